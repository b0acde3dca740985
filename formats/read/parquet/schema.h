// A Parquet file's tree of fields, reduced to its flat columns and what their values mean.
#pragma once

#include "formats/read/parquet/thrift.h"
#include "kernels/core/calendar.h"
#include "kernels/core/cells.h"
#include "kernels/core/error.h"

typedef enum {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTE_ARRAY,
    PHYSICAL_FIXED_BYTES,
} PhysicalType;

typedef enum {
    VALUES_NUMBERS,     // of the type `cell`
    VALUES_BIG_ENDIAN,  // the integers of decimals, of any width
    VALUES_JULIAN_TIME, // nanoseconds of a day, then its Julian number
    VALUES_POINTS,      // shapes in WKB, of which the field takes one coordinate
    VALUES_TEXT,
    VALUES_NONE, // a column that has only nulls, and so no type
} ValueMeaning;

typedef struct {
    char *name;    // "outer_inner" for a structure's field
    uint64_t leaf; // its place among a row group's column chunks, which a point's x and y share
    PhysicalType physical;
    size_t width; // of a value in bytes, once unpacked; 0 where it varies
    ValueMeaning meaning;
    CellType cell;
    double divisor; // which makes a decimal's value, or a time of day's seconds
    DateUnit date_unit;
    unsigned axis;          // of points
    uint32_t defined_level; // the definition level of a value that is not null
} ParquetField;

typedef struct {
    ParquetField *fields; // without those in lists and maps
    size_t count, capacity;
    uint64_t leaf_count; // with them
} ParquetSchema;

// Reads the footer's list of schema elements. Damage fails the cursor, and is no error here.
// `schema` starts as zeros, and is to be freed even after a failure.
bool parquet_schema_read(ParquetSchema *schema, ByteCursor *cursor, ThriftField list,
                         Error *error) MUST_CHECK;
void parquet_schema_free(ParquetSchema *schema);
