// Decodes one column of one row group: its pages in turn, with their nulls.
#pragma once

#include "formats/io/source.h"
#include "formats/read/parquet/footer.h"
#include "formats/read/parquet/values.h"

typedef struct {
    const Source *source;
    Bytes pages; // as in the footer
    const ColumnChunk *chunk;
    const ParquetField *field;
} ChunkInput;

// Whether the chunk can be read, and its pages have the rows that the footer claims. Call it before
// allocating for them.
bool chunk_check(ChunkInput input, Error *error) MUST_CHECK;

// Writes a cell of the type for each row. Where the type cannot be missing, it stops at the first
// null and sets `needs_missing`.
bool chunk_decode(ChunkInput input, ValueDecoder decoder, CellType type, char *cells,
                  bool *needs_missing, Error *error) MUST_CHECK;
