#include "formats/read/arrays/array_series.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/arrays/cells.h"
#include "formats/read/columns/column_view.h"
#include "formats/read/series_base.h"
#include "kernels/core/frame.h"

enum { MOST_EMPTY_FRAMES = 100000 };

typedef struct {
    Series series;
    Source *source;
    Pool *pool;
    ArrayStore *store;
    ArrayLayout layout;
    bool keeps_digits[SERIES_MAX_COLUMNS];
} ArraySeries;

static uint64_t step_of_frame(const ArrayLayout *layout, uint64_t frame) {
    const double step = number_of_frame(&layout->steps, frame);
    return step >= 0 && step < 0x1p63 ? (uint64_t)step : NO_STEP;
}

static void set_box(const ArrayLayout *layout, uint64_t frame, Table *table) {
    const size_t axes = layout->box_axes, edges = layout->has_box_edges ? axes : 1;
    const size_t size = axes * edges, first = layout->boxes.count > size ? frame * size : 0;
    table->has_box = size > 0 && first + size <= layout->boxes.count;
    for (size_t i = 0; table->has_box && i < size; i++)
        table->box_edges[layout->has_box_edges ? i / axes : i][i % axes] =
            layout->boxes.values[first + i];
    table_bound_box(table);
    table->has_box &=
        table->box_high[0] > table->box_low[0] && table->box_high[1] > table->box_low[1];
}

static bool read_columns(ArraySeries *self, uint64_t frame, const bool *wanted, TypedTable *table,
                         Error *error) {
    const ArrayLayout *layout = &self->layout;
    for (size_t i = 0; i < layout->array_count; i++) {
        const LayoutArray *array = &layout->arrays[i];
        if (memchr(wanted + array->first_column, true, array->width) &&
            !layout_array_read(self->store, array, frame, layout->rows,
                               wanted + array->first_column, table->columns + array->first_column,
                               self->pool, error))
            return false;
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (wanted[i] && self->keeps_digits[i] &&
            column_view_loses_digits(table->columns[i].view, layout->rows) &&
            !typed_column_to_labels(&table->columns[i], layout->rows, error))
            return false;
    return true;
}

static bool array_series_read(Series *series, uint64_t frame, const bool *wanted, Table **result,
                              Error *error) {
    ArraySeries *self = (ArraySeries *)series;
    *result = NULL;
    if (frame >= series->frames)
        return true;
    TypedTable *typed = typed_table_create(series->schema.column_count, self->layout.rows, error);
    if (!typed)
        return false;
    Table *table = &typed->table;
    table->step = step_of_frame(&self->layout, frame);
    table->has_step = table->step != NO_STEP;
    table->time = number_of_frame(&self->layout.times, frame);
    table->has_time = isfinite(table->time);
    set_box(&self->layout, frame, table);
    if (read_columns(self, frame, wanted, typed, error))
        *result = table;
    else
        table->close(table);
    if (series->frames == 1 && self->store->pause)
        self->store->pause(self->store);
    return *result || error_prefix(error, "%s", series->name);
}

static void array_series_keep_digits(Series *series, size_t column) {
    ((ArraySeries *)series)->keeps_digits[column] = true;
}

static void array_series_close(Series *series) {
    ArraySeries *self = (ArraySeries *)series;
    array_layout_free(&self->layout);
    if (self->store)
        self->store->close(self->store);
    source_close(self->source);
    free(self);
}

// A lone array is like a .npy file, whose columns go by number.
static bool forget_names(ArrayLayout *layout) {
    ColumnList *columns = &layout->columns;
    if (layout->array_count > 1 || strcmp(columns->items[0].name, "x") == 0)
        return false;
    for (size_t i = 0; i < columns->count; i++)
        ((char *)columns->items[i].name)[0] = '\0';
    return true;
}

static bool make_schema(ArraySeries *self, const ReadOptions *options, LayoutFinder *find_layout,
                        Error *error) {
    char path[STORE_PATH_SIZE] = "";
    if (options->dataset &&
        !store_path_join(path, "", options->dataset + strspn(options->dataset, "/")))
        return error_set(error, "--dataset: the path is longer than %d bytes", STORE_PATH_SIZE - 1);
    for (size_t size = strlen(path); size > 0 && path[size - 1] == '/';)
        path[--size] = '\0';
    const LayoutRequest request = {self->store, self->series.name, options->dataset ? path : NULL,
                                   options->is_merged, options->reporter};
    ArrayLayout *layout = &self->layout;
    if (!find_layout(&request, layout, error))
        return false;
    self->series.frames = layout->has_frames ? layout->frames : 1;
    if (layout->rows > FRAME_MAX_CIRCLES)
        return error_set(error, "more than the limit of 4 billion circles in a frame");
    // No data backs the frames of an empty array, so a file could claim any number of them.
    if (self->series.frames == 0 || self->series.frames == UNKNOWN_FRAMES ||
        layout->columns.count == 0 ||
        (layout->rows == 0 && self->series.frames > MOST_EMPTY_FRAMES))
        return error_set(error, "the arrays are empty, with %" PRIu64 " frames",
                         self->series.frames);
    self->series.schema = (Schema){.columns = layout->columns.items,
                                   .column_count = layout->columns.count,
                                   .has_header = !forget_names(layout)};
    if (self->store->pause)
        self->store->pause(self->store);
    return true;
}

Series *array_series_open(Source *source, ReadOptions options, StoreOpen *open_store,
                          LayoutFinder *find_layout, Error *error) {
    static const Series methods = {.read = array_series_read,
                                   .keep_digits = array_series_keep_digits,
                                   .close = array_series_close};
    ArraySeries *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->source = source;
    self->pool = options.pool;
    if (source_extend(source, SIZE_MAX, error)) {
        self->store = open_store(source, error);
        if (self->store && make_schema(self, &options, find_layout, error))
            return &self->series;
        error_add_prefix(error, "%s", self->series.name);
    }
    array_series_close(&self->series);
    return NULL;
}
