// What a series that changes another's cells passes on unchanged.
#pragma once

#include "formats/read/series.h"

// Each is the first member of a larger struct.
typedef struct {
    Series series;
    Series *source; // borrowed
    Column *columns;
    bool *wanted; // of the source's columns
} WrappedSeries;

typedef struct {
    Table table;
    Table *source;
} WrappedTable;

// Allocates `size` bytes for a series with the source's columns, and room for one more. The caller
// sets `read`.
void *wrapped_series_create(size_t size, Series *source, Error *error) MUST_CHECK;

// Reads the columns of `self->wanted`, and puts a zeroed table of `size` bytes around them, with
// the source's rows, box, clock, labels and lines. The caller sets `read` and `gather`. Leaves NULL
// in `table` where there is no such frame.
bool wrapped_table_read(WrappedSeries *self, uint64_t frame, size_t size, Table **table,
                        Error *error) MUST_CHECK;

void wrapped_table_close(Table *table);
