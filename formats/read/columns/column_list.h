// The columns of a schema, while a reader finds them out. All zeros is an empty list.
#pragma once

#include "formats/io/bytes.h"
#include "formats/read/series.h"

typedef struct {
    Column *items;
    size_t count, capacity;
} ColumnList;

// Copies the name. Fails past SERIES_MAX_COLUMNS.
bool column_list_add(ColumnList *list, Bytes name, ColumnType type, ColumnRole role,
                     Error *error) MUST_CHECK;

// Adds a property of `width` values. Positions become x, y, z, velocities vx, vy, vz, forces fx,
// fy, fz, and colours red, green, blue, alpha; any other becomes name_1, name_2 and so on.
bool column_list_add_vector(ColumnList *list, Bytes name, ColumnType type, uint64_t width,
                            Error *error) MUST_CHECK;

// The first column of exactly that name, or `count`.
size_t column_list_find(const ColumnList *list, const char *name);

// Leaves an empty list.
void column_list_free(ColumnList *list);

// Fills in the error for too many columns, and returns false.
bool column_limit_error(Error *error);
