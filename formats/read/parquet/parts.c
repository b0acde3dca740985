#include "formats/read/parquet/parts.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>

#include "formats/io/encoding.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

// Takes over the source.
static bool add_part(ParquetParts *parts, Source *source, Error *error) {
    if (!memory_reserve((void *)&parts->items, &parts->capacity, parts->count + 1,
                        sizeof *parts->items, error)) {
        source_close(source);
        return false;
    }
    ParquetPart *part = &parts->items[parts->count++];
    *part = (ParquetPart){.source = source};
    // The footer comes last, so a pipe is held whole.
    if (!source_extend(source, SIZE_MAX, error))
        return false;
    if (!parquet_footer_read(&part->footer, source_window(source), error))
        return error_prefix(error, "%s", source_name(source));
    if (part->footer.schema.count == 0)
        return error_set(error,
                         "%s has no flat column, and lists and maps are not read: save each "
                         "coordinate as a column of its own",
                         source_name(source));
    source_release(source, source_window(source));
    parts->rows += part->footer.rows;
    return parts->rows <= FRAME_MAX_CIRCLES ||
           error_set(error, "%s: more than the limit of 4 billion circles in a frame",
                     source_name(source));
}

// Turns each %XX into its byte, and returns the new size.
static size_t unescape(char *text) {
    size_t size = 0;
    for (const char *at = text; *at; size++) {
        const bool is_escape = *at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        text[size] = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    return size;
}

// Adds the values of a folder and of those above it, the outermost first.
static bool add_partition(ParquetPart *part, const FTSENT *folder, Error *error) {
    if (folder->fts_level <= FTS_ROOTLEVEL)
        return true;
    if (!add_partition(part, folder->fts_parent, error))
        return false;
    char name[NAME_MAX + 1] = "";
    memcpy(name, folder->fts_name, MIN_OF(folder->fts_namelen, NAME_MAX));
    if (!memory_reserve((void *)&part->partition, &part->partition_capacity,
                        part->partition_count + 1, sizeof *part->partition, error))
        return false;
    char *key = utf8_copy((Bytes){name, unescape(name)}, error);
    char *equals = key ? strchr(key, '=') : NULL;
    if (!equals) {
        const bool ok = key != NULL;
        free(key);
        return ok;
    }
    *equals = '\0';
    const bool is_null = strcmp(equals + 1, "__HIVE_DEFAULT_PARTITION__") == 0;
    part->partition[part->partition_count++] = (PartitionValue){key, is_null ? "" : equals + 1};
    return true;
}

static bool refuse_folder(const ParquetParts *parts, const char *stray, Error *error) {
    const char *name = source_name(parts->folder);
    if (parts->count == 0)
        return error_set(error, "%s is a folder: name the files in it, as in %s/*", name, name);
    return error_set(error,
                     "%s is a folder of Parquet files, but %s is none: remove it, or name the "
                     "others and give --merge",
                     name, stray);
}

static bool add_entry(ParquetParts *parts, const FTSENT *entry, FileSet *opened_files,
                      Error *error) {
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
        return true;
    if (entry->fts_errno != 0)
        return error_errno(error, entry->fts_errno, "cannot open %s", entry->fts_path);
    if (entry->fts_info != FTS_F)
        return refuse_folder(parts, entry->fts_path, error);
    Source *source = source_open(entry->fts_path, opened_files, error);
    bool is_parquet = false;
    const bool ok =
        source && source_starts_with(source, bytes_of(PARQUET_MAGIC), &is_parquet, error);
    if (!ok || !(is_parquet || strstr(entry->fts_name, ".parquet"))) {
        source_close(source);
        return ok && refuse_folder(parts, entry->fts_path, error);
    }
    return add_part(parts, source, error) &&
           add_partition(&parts->items[parts->count - 1], entry->fts_parent, error);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

// Writers keep their own records under such names: _SUCCESS, _metadata, .part-0.crc.
static bool is_hidden(const FTSENT *entry) {
    const char first = entry->fts_name[0];
    return entry->fts_level > FTS_ROOTLEVEL &&
           (first == '.' || (first == '_' && !strchr(entry->fts_name, '=')));
}

// The folders of such tables also keep the files of earlier versions, which only their logs tell
// apart. The last two names are Iceberg's.
static bool is_table_log(const char *name) {
    return strcmp(name, "_delta_log") == 0 || strcmp(name, ".hoodie") == 0 ||
           strstr(name, ".metadata.json") || strstr(name, "-m0.avro");
}

static bool add_folder(ParquetParts *parts, FileSet *opened_files, Error *error) {
    const char *name = source_name(parts->folder);
    FTS *walk = fts_open((char *[]){(char *)name, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    bool ok = walk || error_errno(error, errno, "cannot open %s", name);
    while (ok) {
        errno = 0;
        FTSENT *entry = fts_read(walk);
        if (!entry) {
            ok = errno == 0 || error_errno(error, errno, "cannot read %s", name);
            break;
        }
        if (is_table_log(entry->fts_name))
            ok = error_set(error, "%s is a Delta Lake, Hudi or Iceberg table: export it to Parquet",
                           name);
        else if (is_hidden(entry))
            (void)fts_set(walk, entry, FTS_SKIP);
        else
            ok = add_entry(parts, entry, opened_files, error);
    }
    if (walk)
        (void)fts_close(walk);
    return ok && (parts->count > 0 || refuse_folder(parts, "", error));
}

bool parquet_parts_open(ParquetParts *parts, Source *source, FileSet *opened_files, Error *error) {
    if (!source_is_folder(source))
        return add_part(parts, source, error);
    parts->folder = source;
    return add_folder(parts, opened_files, error);
}

void parquet_parts_close(ParquetParts *parts) {
    for (ParquetPart *part = parts->items; parts->count > 0; part++, parts->count--) {
        for (size_t i = 0; i < part->partition_count; i++)
            free(part->partition[i].key);
        free(part->partition);
        parquet_footer_free(&part->footer);
        source_close(part->source);
    }
    free(parts->items);
    source_close(parts->folder);
}
