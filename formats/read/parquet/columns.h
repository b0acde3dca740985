// Decodes the wanted columns of a Parquet table, with a task for each chunk of each part.
#pragma once

#include "formats/read/columns/typed_table.h"
#include "formats/read/options.h"
#include "formats/read/parquet/parts.h"
#include "formats/read/series.h"

// A part's field for one of the schema's columns, matched by name; NULL if it has none.
const ParquetField *parquet_field_for(const ParquetPart *part, const Column *columns,
                                      size_t column);

// The value that a part's folders give to a key; NULL if they give none.
const char *parquet_partition_value(const ParquetPart *part, const char *key);

// Fills the table's wanted columns. `keeps_digits` is as Series.keep_digits() asks.
bool parquet_read_columns(const ParquetParts *parts, const Schema *schema, const bool *wanted,
                          const bool *keeps_digits, const ReadOptions *options, TypedTable *table,
                          Error *error) MUST_CHECK;
