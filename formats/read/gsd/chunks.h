// GSD's file layer, versions 1 and 2: an index of named matrices, each of which belongs to a frame.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/cells.h"
#include "kernels/core/error.h"

#define GSD_SIGNATURE "\xDF\x65\xDF\x65\xDF\x65\xDF\x65"

typedef struct {
    Bytes bytes, schema;
    const char *index;
    size_t chunk_count; // in the order of their frames
    const char **names;
    size_t name_count, name_capacity;
    uint64_t frames;
} GsdFile;

typedef struct {
    const char *name, *data; // `data` is NULL where there is no such chunk
    uint64_t frame, rows;
    uint32_t width;
    CellType type;
} GsdChunk;

// Borrows the bytes, and checks that every chunk lies within them. The message continues a
// sentence that starts with the file's name. Free the file whether or not this succeeds.
bool gsd_file_read(GsdFile *file, Bytes bytes, Error *error) MUST_CHECK;
void gsd_file_free(GsdFile *file);

bool gsd_has_name(const GsdFile *file, const char *name);
GsdChunk gsd_chunk_at(const GsdFile *file, size_t index);
GsdChunk gsd_find_chunk(const GsdFile *file, uint64_t frame, const char *name);

static inline ColumnView gsd_chunk_column(GsdChunk chunk, size_t column) {
    return (ColumnView){chunk.type, chunk.data + column * chunk.type.size,
                        (size_t)chunk.width * chunk.type.size};
}

// Counted through the rows.
static inline double gsd_chunk_number(GsdChunk chunk, uint64_t index) {
    return cell_number(chunk.type, chunk.data + index * chunk.type.size);
}
