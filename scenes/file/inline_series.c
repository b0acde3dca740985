#include "scenes/file/inline_series.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

static const InlineSeries *series_of(const Table *table) {
    return (const InlineSeries *)((const char *)table - offsetof(InlineSeries, table));
}

static const Table *extra_array(const InlineSeries *self, size_t column) {
    return self->arrays[self->first_extra + column - self->leading_count];
}

// Reads the rows that `rows` lists, or those from `first` on if it is NULL.
static void read_column(const InlineSeries *self, size_t column, uint64_t first,
                        const uint32_t *rows, size_t count, double *values) {
    const bool is_extra = column >= self->leading_count;
    const size_t index = is_extra ? 0 : self->leading[column];
    const Table *array = is_extra ? extra_array(self, column) : self->properties[index];
    if (array && rows)
        array->gather(array, rows, count, &index, 1, &values);
    else if (array)
        array->read(array, first, count, &index, 1, &values);
    for (size_t i = 0; !array && i < count; i++)
        values[i] = NAN;
    if (index < PROPERTY_RED)
        return;
    const ColorUnit unit = index < PROPERTY_ALPHA ? self->rgb : self->alpha;
    const double given = index == PROPERTY_COLOR_ALPHA ? 1 : unit.given;
    const double scale = given / unit.written;
    for (size_t i = 0; i < count; i++)
        values[i] = MAX_OF(values[i] * scale, -values[i] * given);
}

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count; i++)
        read_column(series_of(table), columns[i], first, NULL, count, values[i]);
}

static void gather_rows(const Table *table, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count; i++)
        read_column(series_of(table), columns[i], 0, rows, count, values[i]);
}

static const char *const *labels(const Table *table, size_t column, size_t *count) {
    *count = 0;
    if (column < series_of(table)->leading_count)
        return NULL;
    const Table *array = extra_array(series_of(table), column);
    return array->labels(array, 0, count);
}

// The table is part of its series.
static void leave_open(Table *table) {
    (void)table;
}

static bool read_frame(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    (void)wanted, (void)error;
    *table = frame == 0 ? &((InlineSeries *)series)->table : NULL;
    return true;
}

static void close_series(Series *series) {
    InlineSeries *self = (InlineSeries *)series;
    for (size_t i = 0; i < self->array_count; i++)
        self->arrays[i]->close(self->arrays[i]);
    free((void *)self->arrays);
    column_list_free(&self->extras);
    free((void *)series->schema.columns);
    free(self);
}

InlineSeries *inline_series_create(Error *error) {
    InlineSeries *self = memory_zeroed(1, sizeof *self, error);
    if (self)
        *self = (InlineSeries){
            .series = {.frames = 1, .read = read_frame, .close = close_series},
            .table = {
                .read = read_rows, .gather = gather_rows, .labels = labels, .close = leave_open}};
    return self;
}

bool inline_series_finish(InlineSeries *self, const char *name, Error *error) {
    static const char *const NAMES[PROPERTY_COUNT] = {
        "x", "y", "z", "vx", "vy", "r", "red", "green", "blue", "alpha", "color_alpha"};
    static const ColumnRole ROLES[PROPERTY_COUNT] = {
        ROLE_X,   ROLE_Y,     ROLE_Z,    ROLE_NONE,  ROLE_NONE,       ROLE_RADIUS,
        ROLE_RED, ROLE_GREEN, ROLE_BLUE, ROLE_ALPHA, ROLE_COLOR_ALPHA};
    Column *columns = memory_zeroed(PROPERTY_COUNT + self->extras.count, sizeof *columns, error);
    if (!columns)
        return false;
    size_t count = 0;
    for (CircleProperty property = 0; property < PROPERTY_COUNT; property++) {
        self->leading[count] = property;
        columns[count] =
            (Column){NAMES[property], COLUMN_NUMBER, ROLES[property], true, .dates = NO_DATES};
        count += property <= PROPERTY_Y || self->properties[property];
    }
    self->leading_count = count;
    for (const Column *extra = self->extras.items; count < self->leading_count + self->extras.count;
         extra++)
        columns[count++] = (Column){extra->name, extra->type, ROLE_NONE, true, .dates = NO_DATES};
    self->series.name = name;
    self->series.schema = (Schema){"json", columns, count, true, {0}};
    self->table.rows = self->array_count > 0 ? self->arrays[0]->rows : 0;
    return true;
}
