#include "formats/read/parquet/footer.h"

#include <stdlib.h>

#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

// The numbers of fields in parquet.thrift.
enum { FILE_SCHEMA = 2, FILE_ROWS, FILE_ROW_GROUPS };
enum { GROUP_COLUMNS = 1, GROUP_ROW_COUNT = 3 };
enum { CHUNK_FILE_PATH = 1, CHUNK_METADATA = 3, CHUNK_ENCRYPTION = 8 };
enum {
    METADATA_TYPE = 1,
    METADATA_CODEC = 4,
    METADATA_VALUES,
    METADATA_COMPRESSED_SIZE = 7,
    METADATA_DATA_OFFSET = 9,
    METADATA_DICTIONARY_OFFSET = 11,
};

enum { MAGIC_SIZE = 4, TRAILER_SIZE = 4 + MAGIC_SIZE };

static ColumnChunk read_chunk(ByteCursor *cursor, const ParquetField *column, Bytes pages) {
    int64_t metadata[THRIFT_MOST_INTEGERS] = {[METADATA_TYPE] = -1};
    const char *obstacle = NULL;
    for (ThriftField field = {0}; thrift_next(cursor, &field);) {
        if (field.id == CHUNK_METADATA)
            thrift_integers(cursor, field, metadata);
        else if (field.id != CHUNK_FILE_PATH)
            thrift_skip(cursor, field);
        else if (thrift_text(cursor, field).size > 0)
            obstacle = "its values are in other files: name the folder that holds them";
        if (field.id == CHUNK_ENCRYPTION)
            obstacle = "it is encrypted: save it without encryption";
    }
    // Some writers give an offset of 0 for a page that is absent.
    const uint64_t data = (uint64_t)metadata[METADATA_DATA_OFFSET];
    const uint64_t dictionary = (uint64_t)metadata[METADATA_DICTIONARY_OFFSET];
    const ColumnChunk chunk = {dictionary > 0 && (dictionary < data || !data) ? dictionary : data,
                               (uint64_t)metadata[METADATA_COMPRESSED_SIZE],
                               (uint64_t)metadata[METADATA_VALUES], metadata[METADATA_CODEC],
                               obstacle};
    if (!obstacle && (metadata[METADATA_TYPE] != column->physical || chunk.offset > pages.size ||
                      chunk.size > pages.size - chunk.offset))
        byte_cursor_fail(cursor);
    return chunk;
}

static void read_chunks(const ParquetFooter *footer, ByteCursor *cursor, ThriftField list,
                        ColumnChunk *chunks) {
    const ParquetSchema *schema = &footer->schema;
    if (thrift_enter_list(cursor, list) != schema->leaf_count)
        byte_cursor_fail(cursor);
    for (uint64_t leaf = 0, next = 0; leaf < schema->leaf_count && !cursor->failed; leaf++) {
        if (next < schema->count && schema->fields[next].leaf == leaf) {
            const ColumnChunk chunk = read_chunk(cursor, &schema->fields[next], footer->pages);
            while (next < schema->count && schema->fields[next].leaf == leaf)
                chunks[next++] = chunk;
        } else {
            for (ThriftField field = {0}; thrift_next(cursor, &field);)
                thrift_skip(cursor, field);
        }
    }
}

static bool read_row_group(ParquetFooter *footer, ByteCursor *cursor, Error *error) {
    const size_t count = footer->schema.count, first = footer->group_count * count;
    if (!memory_reserve((void *)&footer->chunks, &footer->chunk_capacity, first + count + 1,
                        sizeof(ColumnChunk), error))
        return false;
    ColumnChunk *chunks = footer->chunks + first;
    uint64_t rows = 0;
    bool has_chunks = false;
    for (ThriftField field = {0}; thrift_next(cursor, &field);) {
        if (field.id == GROUP_COLUMNS)
            read_chunks(footer, cursor, field, chunks);
        else if (field.id == GROUP_ROW_COUNT)
            rows = (uint64_t)thrift_integer(cursor, field);
        else
            thrift_skip(cursor, field);
        has_chunks |= field.id == GROUP_COLUMNS;
    }
    if (!has_chunks)
        byte_cursor_fail(cursor);
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        if (!chunks[i].obstacle && chunks[i].rows != rows)
            byte_cursor_fail(cursor);
        chunks[i].rows = rows;
    }
    if (!cursor->failed && rows > FRAME_MAX_CIRCLES - footer->rows)
        return error_set(error, "more than the limit of 4 billion circles in a frame");
    footer->rows += rows;
    footer->group_count += rows > 0;
    return true;
}

static bool read_metadata(ParquetFooter *footer, ByteCursor *cursor, Error *error) {
    uint64_t rows = 0;
    bool has_schema = false, has_groups = false, ok = true;
    for (ThriftField field = {0}; ok && thrift_next(cursor, &field);) {
        if (field.id == FILE_SCHEMA && !has_schema) {
            has_schema = true;
            ok = parquet_schema_read(&footer->schema, cursor, field, error);
        } else if (field.id == FILE_ROW_GROUPS && has_schema) {
            has_groups = true;
            uint64_t left = thrift_enter_list(cursor, field);
            for (; ok && left > 0 && !cursor->failed; left--)
                ok = read_row_group(footer, cursor, error);
        } else if (field.id == FILE_ROWS) {
            rows = (uint64_t)thrift_integer(cursor, field);
        } else {
            thrift_skip(cursor, field);
        }
    }
    // Early versions of the Rust writer left the total at 0.
    return ok && ((!cursor->failed && has_groups && (rows == footer->rows || rows == 0)) ||
                  error_set(error, "the Parquet footer is damaged"));
}

bool parquet_footer_read(ParquetFooter *footer, Bytes file, Error *error) {
    if (bytes_start_with(file, PARQUET_ENCRYPTED_MAGIC))
        return error_set(error, "the Parquet file is encrypted: save it without encryption");
    if (!bytes_start_with(file, PARQUET_MAGIC))
        return error_set(error, "expected a Parquet file, which starts with " PARQUET_MAGIC);
    if (file.size < MAGIC_SIZE + TRAILER_SIZE ||
        !bytes_start_with(bytes_after(file, file.size - MAGIC_SIZE), PARQUET_MAGIC))
        return error_set(error, "the Parquet file is cut short, or is still being written: it "
                                "lacks the footer that says where its columns are");
    const size_t end = file.size - TRAILER_SIZE;
    const uint64_t size = take_little_endian(&(ByteCursor){.rest = bytes_after(file, end)}, 4);
    if (size > end - MAGIC_SIZE)
        return error_set(error, "the Parquet footer is damaged: it is longer than the file");
    footer->pages = (Bytes){file.data, end - size};
    return read_metadata(footer, &(ByteCursor){.rest = {bytes_end(footer->pages), size}}, error);
}

void parquet_footer_free(ParquetFooter *footer) {
    parquet_schema_free(&footer->schema);
    free(footer->chunks);
}
