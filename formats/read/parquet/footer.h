// A Parquet file's footer: its columns, and where each row group keeps them.
#pragma once

#include "formats/read/parquet/schema.h"

#define PARQUET_MAGIC "PAR1"
#define PARQUET_ENCRYPTED_MAGIC "PARE"

// One column of one row group.
typedef struct {
    uint64_t offset, size, rows;
    int64_t codec;
    const char *obstacle; // why it cannot be read, or NULL
} ColumnChunk;

typedef struct {
    Bytes pages; // the file up to its footer
    ParquetSchema schema;
    uint64_t rows;
    size_t group_count;
    ColumnChunk *chunks; // for each row group, one for each of the schema's fields
    size_t chunk_capacity;
} ParquetFooter;

// `footer` starts as zeros, and is to be freed even after a failure. It borrows the file.
bool parquet_footer_read(ParquetFooter *footer, Bytes file, Error *error) MUST_CHECK;
void parquet_footer_free(ParquetFooter *footer);
