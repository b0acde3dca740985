#include "formats/read/gsd/chunks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

enum { NAME_SLOT = 64, MOST_NAMES = 1 << 16 };

// Both are little-endian, like the machines that circler runs on.
typedef struct {
    uint64_t signature, index_start, index_slots, names_start, name_slots;
    uint32_t schema_version, file_version;
    char application[NAME_SLOT], schema[NAME_SLOT], reserved[80];
} FileHeader;

typedef struct {
    uint64_t frame, rows, start; // a start of 0 ends the index
    uint32_t width;
    uint16_t name;
    uint8_t type, flags;
} IndexEntry;

_Static_assert(sizeof(FileHeader) == 256 && sizeof(IndexEntry) == 32, "they have no padding");

// By their numbers in the index. The last is for text.
static const CellType TYPES[] = {
    [1] = {CELL_UNSIGNED, 1, false}, {CELL_UNSIGNED, 2, false}, {CELL_UNSIGNED, 4, false},
    {CELL_UNSIGNED, 8, false},       {CELL_SIGNED, 1, false},   {CELL_SIGNED, 2, false},
    {CELL_SIGNED, 4, false},         {CELL_SIGNED, 8, false},   {CELL_FLOAT, 4, false},
    {CELL_FLOAT, 8, false},          {CELL_UNSIGNED, 1, false},
};

static IndexEntry entry_at(const GsdFile *file, size_t index) {
    IndexEntry entry;
    memcpy(&entry, file->index + index * sizeof entry, sizeof entry);
    return entry;
}

static bool holds(const GsdFile *file, uint64_t start, uint64_t count, uint64_t size) {
    return start <= file->bytes.size && (size == 0 || count <= (file->bytes.size - start) / size);
}

// Version 1 gives each name a slot, and version 2 packs them.
static bool read_names(GsdFile *file, Bytes list, bool has_slots, Error *error) {
    while (list.size > 0 && list.data[0] != '\0' && file->name_count < MOST_NAMES) {
        const size_t room = has_slots ? NAME_SLOT : list.size, length = strnlen(list.data, room);
        if (length == room)
            return error_set(error, "is damaged: the name of a chunk has no end");
        if (!memory_reserve((void *)&file->names, &file->name_capacity, file->name_count + 1,
                            sizeof *file->names, error))
            return false;
        file->names[file->name_count++] = list.data;
        list = bytes_after(list, has_slots ? NAME_SLOT : length + 1);
    }
    return true;
}

// The library keeps a slot for each frame, even for one with no chunk.
static bool read_index(GsdFile *file, uint64_t slots, Error *error) {
    for (; file->chunk_count < slots; file->chunk_count++) {
        const IndexEntry entry = entry_at(file, file->chunk_count);
        if (entry.start == 0)
            break;
        if (entry.type == 0 || entry.type >= COUNT_OF(TYPES) || entry.name >= file->name_count ||
            entry.frame >= slots || entry.frame + 1 < file->frames)
            return error_set(error, "is damaged: entry %zu of its index is impossible",
                             file->chunk_count);
        if (!holds(file, entry.start, entry.rows, (uint64_t)entry.width * TYPES[entry.type].size))
            return error_set(error,
                             "is cut short or damaged: %.64s of frame %" PRIu64
                             " would end after the file does",
                             file->names[entry.name], entry.frame);
        file->frames = entry.frame + 1;
    }
    return true;
}

bool gsd_file_read(GsdFile *file, Bytes bytes, Error *error) {
    *file = (GsdFile){.bytes = bytes};
    FileHeader header;
    if (!bytes_start_with(bytes, GSD_SIGNATURE))
        return error_set(error, "does not start as a GSD file does");
    if (bytes.size < sizeof header)
        return error_set(error, "is cut short, in its header");
    memcpy(&header, bytes.data, sizeof header);
    const unsigned version = header.file_version >> 16;
    if (version > 2)
        return error_set(error, "has version %u of GSD, and only versions 1 and 2 are read",
                         version);
    if (!holds(file, header.index_start, header.index_slots, sizeof(IndexEntry)) ||
        !holds(file, header.names_start, header.name_slots, NAME_SLOT))
        return error_set(error, "is cut short or damaged: its index would end after the file does");
    file->schema.data = bytes.data + offsetof(FileHeader, schema);
    file->schema.size = strnlen(file->schema.data, NAME_SLOT);
    file->index = bytes.data + header.index_start;
    return read_names(file, (Bytes){bytes.data + header.names_start, header.name_slots * NAME_SLOT},
                      version < 2, error) &&
           read_index(file, header.index_slots, error);
}

void gsd_file_free(GsdFile *file) {
    free((void *)file->names);
}

bool gsd_has_name(const GsdFile *file, const char *name) {
    size_t at = 0;
    while (at < file->name_count && strcmp(file->names[at], name) != 0)
        at++;
    return at < file->name_count;
}

GsdChunk gsd_chunk_at(const GsdFile *file, size_t index) {
    const IndexEntry entry = entry_at(file, index);
    return (GsdChunk){file->names[entry.name],
                      file->bytes.data + entry.start,
                      entry.frame,
                      entry.rows,
                      entry.width,
                      TYPES[entry.type]};
}

GsdChunk gsd_find_chunk(const GsdFile *file, uint64_t frame, const char *name) {
    size_t first = 0;
    for (size_t end = file->chunk_count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (entry_at(file, middle).frame < frame)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < file->chunk_count && entry_at(file, first).frame == frame; first++)
        if (strcmp(file->names[entry_at(file, first).name], name) == 0)
            return gsd_chunk_at(file, first);
    return (GsdChunk){.name = name};
}
