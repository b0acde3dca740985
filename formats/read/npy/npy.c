#include "formats/read/npy/npy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/read/columns/column_view.h"
#include "formats/read/columns/labels.h"
#include "formats/read/npy/header.h"
#include "formats/read/series_base.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

enum {
    COPY_STEP = 4 << 20,
    MOST_LABELS = 1 << 24,
    MOST_EMPTY_FRAMES = 100000,
};

typedef struct {
    Series series;
    Source *source;
    const Reporter *reporter;
    NpyHeader header; // with a field for each column, after interpret_shape()
    uint64_t frames, rows;
    uint64_t frame_stride, row_stride, data_size; // in bytes
    // Where the source is not mapped, each table gets a copy of its frame; but Fortran order
    // interleaves the frames, so they share one of the whole array.
    const char *data;
    char *shared_copy;
    bool keeps_digits[SERIES_MAX_COLUMNS];
} Npy;

typedef struct {
    Labels labels;
    float *indices; // exact, given MOST_LABELS; NaN for an empty string
} TextColumn;

typedef struct {
    Table table;
    const Npy *npy;
    const char *data;
    char *copy;
    TextColumn texts[];
} NpyTable;

static ColumnView table_view(const Table *base, size_t column) {
    const NpyTable *table = (const NpyTable *)base;
    const NpyField *field = &table->npy->header.fields[column];
    const float *indices = table->texts[column].indices;
    if (indices)
        return (ColumnView){
            {CELL_FLOAT, sizeof(float), false}, (const char *)indices, sizeof(float)};
    return (ColumnView){dtype_cell_type(field->dtype), table->data + field->offset,
                        table->npy->row_stride};
}

static const char *const *table_labels(const Table *base, size_t column, size_t *count) {
    const TextColumn *texts = &((const NpyTable *)base)->texts[column];
    *count = 0;
    return texts->indices ? labels_list(&texts->labels, count) : NULL;
}

static void table_close(Table *base) {
    NpyTable *table = (NpyTable *)base;
    for (size_t i = 0; i < table->npy->header.columns.count; i++) {
        labels_free(&table->texts[i].labels);
        free(table->texts[i].indices);
    }
    const Npy *self = table->npy;
    if (table->data && self->frames > 1 && !self->header.is_fortran_order)
        source_release_again(self->source, (Bytes){table->data, self->frame_stride});
    free(table->copy);
    free(table);
}

static bool index_texts(NpyTable *table, size_t column, Error *error) {
    const Npy *self = table->npy;
    const NpyField field = self->header.fields[column];
    TextColumn *texts = &table->texts[column];
    texts->indices = memory_bulk(self->rows, sizeof *texts->indices, error);
    char *buffer = memory_zeroed(MAX_OF(field.dtype.size, DTYPE_DIGITS_SIZE), 1, error);
    bool ok = texts->indices && buffer;
    for (uint64_t row = 0; ok && row < self->rows; row++) {
        const Bytes text = dtype_read_text(
            field.dtype, table->data + field.offset + row * self->row_stride, buffer);
        uint32_t index = 0;
        ok = text.size == 0 || labels_index(&texts->labels, text, &index, error);
        texts->indices[row] = text.size > 0 ? (float)index : NAN;
        if (ok && index >= MOST_LABELS)
            ok = error_set(error, "%s: field \"%s\" has more than %d different texts",
                           self->series.name, self->header.columns.items[column].name, MOST_LABELS);
    }
    free(buffer);
    return ok;
}

static bool cut_short(const Npy *self, Error *error) {
    return error_set(error, "%s is cut short: its header declares %" PRIu64 " bytes of data%s",
                     self->series.name, self->data_size,
                     self->data_size == UINT64_MAX ? " or more" : "");
}

// Consumes `size` bytes. Unless `copy` is NULL, it grows to hold them as they arrive.
static bool take_bytes(Npy *self, uint64_t size, char **copy, Error *error) {
    size_t capacity = 0;
    for (uint64_t done = 0; done < size;) {
        if (done > 0)
            source_report_progress(self->source, self->reporter);
        const size_t step = MIN_OF(size - done, COPY_STEP);
        if (!source_extend(self->source, step, error))
            return false;
        if (source_window(self->source).size < step)
            return cut_short(self, error);
        if (copy && !memory_reserve((void *)copy, &capacity, done + step, 1, error))
            return false;
        if (copy)
            memcpy(*copy + done, source_window(self->source).data, step);
        source_consume(self->source, step);
        done += step;
    }
    return true;
}

static void warn_of_excess(const Npy *self) {
    report_notice(self->reporter, NOTICE_WARNING,
                  "%s: more data follows the array, and is not read; to draw several arrays as "
                  "frames, stack them into one",
                  self->series.name);
}

// Looks past the last frame, which is also where gzip data shows whether it was damaged.
static bool check_end(Npy *self, Error *error) {
    if (self->series.frames != UNKNOWN_FRAMES)
        return true;
    if (!source_extend(self->source, 1, error))
        return false;
    if (source_window(self->source).size > 0)
        warn_of_excess(self);
    self->series.frames = self->frames;
    return true;
}

static uint64_t frame_position(const Npy *self, uint64_t frame) {
    return self->header.size + frame * (self->data_size / self->frames);
}

// Passes forward to a frame of a source that is not mapped.
static bool pass_to_frame(Npy *self, uint64_t frame, Error *error) {
    if (self->header.is_fortran_order && self->data_size > 0) {
        if (!self->data && !(source_seek(self->source, self->header.size, error) &&
                             take_bytes(self, self->data_size, &self->shared_copy, error)))
            return false;
        self->data = self->shared_copy;
        return true;
    }
    const uint64_t start = frame_position(self, frame), position = source_position(self->source);
    return start <= position || take_bytes(self, start - position, NULL, error);
}

static bool npy_seek(Series *series, uint64_t frame, Error *error) {
    Npy *self = (Npy *)series;
    if (frame >= series->frames)
        return true;
    return pass_to_frame(self, MIN_OF(frame, self->frames), error) &&
           (frame < self->frames || check_end(self, error));
}

// Points `table` at the bytes of a frame that has been sought.
static bool load_frame(Npy *self, uint64_t frame, NpyTable *table, Error *error) {
    // Seeking in a mapped source releases the pages of earlier frames.
    if (!(self->data && self->header.is_fortran_order) &&
        !source_seek(self->source, frame_position(self, frame), error))
        return false;
    if (!self->data && !take_bytes(self, self->data_size / self->frames, &table->copy, error))
        return false;
    if (frame > 0)
        source_report_progress(self->source, self->reporter);
    table->data =
        self->data && self->rows > 0 ? self->data + frame * self->frame_stride : table->copy;
    // A pipe's last frame is drawn without waiting for its writer to finish.
    return frame + 1 < self->frames || !source_can_seek(self->source) || check_end(self, error);
}

static bool npy_read(Series *series, uint64_t frame, const bool *wanted, Table **result,
                     Error *error) {
    Npy *self = (Npy *)series;
    *result = NULL;
    if (series->seek && !npy_seek(series, frame, error))
        return false;
    if (frame >= self->frames)
        return true;
    const size_t column_count = series->schema.column_count;
    NpyTable *table = memory_zeroed(1, sizeof *table + column_count * sizeof(TextColumn), error);
    if (!table)
        return false;
    table->table = (Table){.rows = self->rows,
                           .read = table_read_views,
                           .gather = table_gather_views,
                           .view = table_view,
                           .labels = table_labels,
                           .close = table_close};
    table->npy = self;
    bool ok = load_frame(self, frame, table, error);
    for (size_t i = 0; ok && i < column_count; i++)
        if (wanted[i] && (series->schema.columns[i].type == COLUMN_TEXT ||
                          (self->keeps_digits[i] && self->rows > 0 &&
                           column_view_loses_digits(table_view(&table->table, i), self->rows))))
            ok = index_texts(table, i, error);
    if (ok)
        *result = &table->table;
    else
        table_close(&table->table);
    return ok;
}

static void npy_keep_digits(Series *series, size_t column) {
    ((Npy *)series)->keeps_digits[column] = true;
}

static void npy_close(Series *series) {
    Npy *self = (Npy *)series;
    npy_header_free(&self->header);
    free(self->shared_copy);
    source_close(self->source);
    free(self);
}

// Makes a column of each index along a plain array's last axis.
static bool spread_columns(NpyHeader *header, uint64_t count, uint64_t stride, Error *error) {
    if (count > SERIES_MAX_COLUMNS) {
        column_limit_error(error);
        return error_prefix(error, "the last axis is the columns, so an array with a row for each "
                                   "coordinate needs transposing");
    }
    column_list_free(&header->columns);
    if (!memory_reserve((void *)&header->fields, &header->field_capacity, count, sizeof(NpyField),
                        error))
        return false;
    for (size_t i = 0; i < count; i++) {
        header->fields[i] = (NpyField){header->fields[0].dtype, i * stride};
        if (!column_list_add(&header->columns, bytes_of(""), COLUMN_NUMBER, ROLE_NONE, error))
            return false;
        header->columns.items[i].dates = header->fields[0].dtype.dates;
    }
    return true;
}

static bool interpret_shape(Npy *self, Error *error) {
    NpyHeader *header = &self->header;
    const size_t dimensions = header->dimensions, still = header->has_names ? 1 : 2;
    if (dimensions != still && dimensions != still + 1)
        return error_set(error, "expected an array of shape %s, but it has %zu dimension%s",
                         header->has_names ? "(points) or (frames, points)"
                                           : "(points, columns) or (frames, points, columns)",
                         dimensions, dimensions == 1 ? "" : "s");
    uint64_t strides[NPY_MOST_DIMENSIONS] = {0};
    self->data_size = header->item_size;
    for (size_t i = 0; i < dimensions; i++) {
        const size_t axis = header->is_fortran_order ? i : dimensions - 1 - i;
        strides[axis] = self->data_size;
        self->data_size = claimed_product(self->data_size, header->shape[axis]);
    }
    const size_t row_axis = dimensions - still;
    self->frames = row_axis > 0 ? header->shape[0] : 1;
    self->frame_stride = strides[0];
    self->rows = header->shape[row_axis];
    self->row_stride = strides[row_axis];
    if (self->rows > FRAME_MAX_CIRCLES)
        return error_set(error, "more than the limit of 4 billion circles in a frame");
    if (!header->has_names &&
        !spread_columns(header, header->shape[row_axis + 1], strides[row_axis + 1], error))
        return false;
    if (header->columns.count == 0 || header->item_size == 0)
        return error_set(error, "the array has no columns");
    // No data backs the frames of an empty array, so a file could claim any number of them.
    if (self->frames == 0 || (self->rows == 0 && self->frames > MOST_EMPTY_FRAMES))
        return error_set(error, "the array is empty, with %" PRIu64 " frames", self->frames);
    return true;
}

static bool read_schema(Npy *self, Error *error) {
    NpyHeader *header = &self->header;
    if (!npy_header_read(header, self->source, error))
        return false;
    if (!interpret_shape(self, error))
        return error_prefix(error, "%s", self->series.name);
    source_consume(self->source, header->size);
    if (source_is_mapped(self->source)) {
        self->data = source_window(self->source).data;
        self->series.frames = self->frames;
        self->series.seek = NULL;
    }
    if (self->data_size == UINT64_MAX ||
        (source_is_complete(self->source) && source_window(self->source).size < self->data_size))
        return cut_short(self, error);
    if (source_is_mapped(self->source) && source_window(self->source).size > self->data_size)
        warn_of_excess(self);
    self->series.schema = (Schema){.columns = header->columns.items,
                                   .column_count = header->columns.count,
                                   .has_header = header->has_names};
    return true;
}

bool npy_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    return source_starts_with(source, bytes_of(NPY_MAGIC), matches, error);
}

Series *npy_open(Source *source, ReadOptions context, Error *error) {
    static const Series methods = {.frames = UNKNOWN_FRAMES,
                                   .seek = npy_seek,
                                   .read = npy_read,
                                   .keep_digits = npy_keep_digits,
                                   .close = npy_close};
    Npy *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->source = source;
    self->reporter = context.reporter;
    source_release_on(source, context.pool);
    if (read_schema(self, error))
        return &self->series;
    npy_close(&self->series);
    return NULL;
}
