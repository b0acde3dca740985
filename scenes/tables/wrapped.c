#include "scenes/tables/wrapped.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

static bool seek_source(Series *series, uint64_t frame, Error *error) {
    Series *source = ((WrappedSeries *)series)->source;
    const bool is_sought = source->seek(source, frame, error);
    series->frames = source->frames;
    return is_sought;
}

static void keep_source_digits(Series *series, size_t column) {
    Series *source = ((WrappedSeries *)series)->source;
    if (column < source->schema.column_count)
        source->keep_digits(source, column);
}

static void close_wrapped_series(Series *series) {
    WrappedSeries *self = (WrappedSeries *)series;
    free(self->columns);
    free(self->wanted);
    free(self);
}

void *wrapped_series_create(size_t size, Series *source, Error *error) {
    const size_t count = source->schema.column_count;
    WrappedSeries *self = memory_zeroed(1, size, error);
    if (!self)
        return NULL;
    *self = (WrappedSeries){{source->name, source->schema, source->frames,
                             .seek = source->seek ? seek_source : NULL,
                             .keep_digits = source->keep_digits ? keep_source_digits : NULL,
                             .close = close_wrapped_series},
                            source,
                            memory_zeroed(count + 1, sizeof(Column), error),
                            memory_zeroed(count, sizeof(bool), error)};
    if (!self->columns || !self->wanted) {
        close_wrapped_series(&self->series);
        return NULL;
    }
    self->series.schema.columns =
        memcpy(self->columns, source->schema.columns, count * sizeof(Column));
    return self;
}

static bool prepare_source(const Table *table, bool for_gathering, Pool *pool, Error *error) {
    const Table *source = ((const WrappedTable *)table)->source;
    return source->prepare(source, for_gathering, pool, error);
}

static const char *const *source_labels(const Table *table, size_t column, size_t *count) {
    const Table *source = ((const WrappedTable *)table)->source;
    return source->labels(source, column, count);
}

// A table with more rows than its source repeats them.
static uint64_t source_line(const Table *table, uint64_t row) {
    const Table *source = ((const WrappedTable *)table)->source;
    return source->line_of_row(source, row % source->rows);
}

void wrapped_table_close(Table *table) {
    Table *source = ((WrappedTable *)table)->source;
    source->close(source);
    free(table);
}

bool wrapped_table_read(WrappedSeries *self, uint64_t frame, size_t size, Table **table,
                        Error *error) {
    Table *rows = *table = NULL;
    const bool is_read = self->source->read(self->source, frame, self->wanted, &rows, error);
    self->series.frames = self->source->frames;
    if (!is_read || !rows)
        return is_read;
    WrappedTable *wrapped = memory_zeroed(1, size, error);
    if (!wrapped) {
        rows->close(rows);
        return false;
    }
    *wrapped = (WrappedTable){{.rows = rows->rows,
                               .has_step = rows->has_step,
                               .has_time = rows->has_time,
                               .step = rows->step,
                               .time = rows->time,
                               .prepare = rows->prepare ? prepare_source : NULL,
                               .labels = source_labels,
                               .line_of_row = rows->line_of_row ? source_line : NULL,
                               .close = wrapped_table_close},
                              rows};
    table_copy_box(&wrapped->table, rows);
    *table = &wrapped->table;
    return true;
}
