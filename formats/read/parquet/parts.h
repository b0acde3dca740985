// The files that make one Parquet table: a single one, or all those in a folder.
#pragma once

#include "formats/io/source.h"
#include "formats/read/parquet/footer.h"

// From a folder on the way to a part that is named "key=value", as Hive and Spark name them.
typedef struct {
    char *key;
    const char *value; // in the key's block; empty for null
} PartitionValue;

typedef struct {
    Source *source;
    ParquetFooter footer;
    PartitionValue *partition;
    size_t partition_count, partition_capacity;
} ParquetPart;

typedef struct {
    ParquetPart *items; // in the order of their names, with numbers compared as numbers
    size_t count, capacity;
    Source *folder;
    uint64_t rows;
} ParquetParts;

// Takes over the source. `parts` starts as zeros, and is to be closed even after a failure.
bool parquet_parts_open(ParquetParts *parts, Source *source, FileSet *opened_files,
                        Error *error) MUST_CHECK;
void parquet_parts_close(ParquetParts *parts);
