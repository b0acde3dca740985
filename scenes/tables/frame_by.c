#include "scenes/tables/frame_by.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "kernels/core/sort.h"
#include "scenes/tables/columns.h"

enum { GATHERED_ROWS = 512 };

typedef struct {
    Series series;
    Series *source;
    ReadOptions options;
    bool can_reread, is_key_text;
    size_t key;
    bool is_read[SERIES_MAX_COLUMNS]; // the columns of the latest table
    Table **tables;                   // earlier ones lack a column, and may still be in use
    size_t table_count, table_capacity;
    double *values;   // of the key in each frame; the rank of a text
    uint32_t *starts; // of each frame in `rows`, and then the end
    uint32_t *rows;   // of the source, grouped by frame
    Column columns[];
} SplitSeries;

typedef struct {
    Table table;
    const Table *whole;
    const uint32_t *rows;
} RowSubset;

static void subset_read(const Table *table, uint64_t first, size_t count, const size_t *columns,
                        size_t column_count, double *const *values) {
    const RowSubset *subset = (const RowSubset *)table;
    subset->whole->gather(subset->whole, subset->rows + first, count, columns, column_count,
                          values);
}

static void subset_gather(const Table *table, const uint32_t *rows, size_t count,
                          const size_t *columns, size_t column_count, double *const *values) {
    const RowSubset *subset = (const RowSubset *)table;
    for (size_t done = 0; done < count; done += GATHERED_ROWS) {
        uint32_t own[GATHERED_ROWS];
        const size_t batch = MIN_OF(count - done, GATHERED_ROWS);
        for (size_t i = 0; i < batch; i++)
            own[i] = subset->rows[rows[done + i]];
        for (size_t i = 0; i < column_count; i++)
            subset->whole->gather(subset->whole, own, batch, &columns[i], 1,
                                  (double *[]){values[i] + done});
    }
}

static const char *const *subset_labels(const Table *table, size_t column, size_t *count) {
    const Table *whole = ((const RowSubset *)table)->whole;
    return whole->labels(whole, column, count);
}

static uint64_t subset_line_of_row(const Table *table, uint64_t row) {
    const RowSubset *subset = (const RowSubset *)table;
    return subset->whole->line_of_row(subset->whole, subset->rows[row]);
}

static void subset_close(Table *table) {
    free(table);
}

// Each points into the table's labels. "t2" comes before "t10".
static int compare_labels(const void *a, const void *b) {
    return strverscmp(**(const char *const *const *)a, **(const char *const *const *)b);
}

static bool rank_labels(const Table *table, size_t column, double *keys, Error *error) {
    size_t count = 0;
    const char *const *labels = table->labels(table, column, &count);
    const char *const **sorted = (const char *const **)memory_zeroed(count, sizeof *sorted, error);
    double *ranks = sorted ? memory_zeroed(count, sizeof *ranks, error) : NULL;
    if (ranks) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = &labels[i];
        qsort((void *)sorted, count, sizeof *sorted, compare_labels);
        for (size_t i = 0; i < count; i++)
            ranks[sorted[i] - labels] = (double)i;
        for (uint64_t row = 0; row < table->rows; row++)
            keys[row] = isnan(keys[row]) ? keys[row] : ranks[(size_t)keys[row]];
    }
    free((void *)sorted);
    free(ranks);
    return ranks != NULL;
}

// Sets `values`. A table that is in order already has few values left to sort.
static bool find_distinct(SplitSeries *self, const double *keys, uint64_t rows, size_t *count,
                          Error *error) {
    size_t runs = 0, capacity = 0;
    for (uint64_t row = 0; row < rows; row++) {
        if (isnan(keys[row]) || (runs > 0 && keys[row] == self->values[runs - 1]))
            continue;
        if (!memory_reserve((void *)&self->values, &capacity, runs + 1, sizeof(double), error))
            return false;
        self->values[runs++] = keys[row];
    }
    if (runs == 0)
        return error_set(error, "%s: column %s holds no value to make a frame of",
                         self->series.name, column_label(&self->series.schema, self->key).text);
    numbers_sort(self->values, runs);
    *count = 1;
    for (size_t i = 1; i < runs; i++)
        if (self->values[i] != self->values[*count - 1])
            self->values[(*count)++] = self->values[i];
    return true;
}

// A counting sort, which keeps the order of a frame's rows. It turns `keys` into frame numbers.
static bool sort_rows(SplitSeries *self, double *keys, uint64_t rows, size_t frames, Error *error) {
    self->starts = memory_zeroed(frames + 2, sizeof *self->starts, error);
    self->rows = self->starts ? memory_bulk(rows, sizeof *self->rows, error) : NULL;
    if (!self->rows)
        return false;
    const double *value = self->values;
    for (uint64_t row = 0; row < rows; row++) {
        if (isnan(keys[row]))
            continue;
        if (*value != keys[row])
            value = bsearch(&keys[row], self->values, frames, sizeof(double), numbers_compare);
        keys[row] = (double)(value - self->values);
        self->starts[value - self->values + 2]++;
    }
    for (size_t i = 2; i < frames + 2; i++)
        self->starts[i] += self->starts[i - 1];
    for (uint64_t row = 0; row < rows; row++)
        if (!isnan(keys[row]))
            self->rows[self->starts[(size_t)keys[row] + 1]++] = (uint32_t)row;
    return true;
}

static bool report_unplaced_rows(const SplitSeries *self, uint64_t count, Error *error) {
    if (count == 0)
        return true;
    error_format(error, false, "%s: %" PRIu64 " row%s no value in column %s, and so no frame",
                 self->series.name, count, count == 1 ? " has" : "s have",
                 column_label(&self->series.schema, self->key).text);
    if (!self->options.strict)
        report_notice(self->options.reporter, NOTICE_WARNING, "%s", error->message);
    return !self->options.strict;
}

static bool split_rows(SplitSeries *self, const Table *table, Error *error) {
    double *keys = memory_bulk(table->rows, sizeof *keys, error);
    if (!keys)
        return false;
    table_copy(table, &self->key, 1, &keys, self->options.pool);
    self->is_key_text = column_is_text(self->source, table, self->key);
    size_t frames = 0;
    const bool ok = (!self->is_key_text || rank_labels(table, self->key, keys, error)) &&
                    find_distinct(self, keys, table->rows, &frames, error) &&
                    sort_rows(self, keys, table->rows, frames, error) &&
                    report_unplaced_rows(self, table->rows - self->starts[frames], error);
    free(keys);
    if (ok)
        self->series.frames = frames;
    return ok;
}

// Reads the source, unless its latest table has the wanted columns.
static bool read_source(SplitSeries *self, const bool *wanted, Error *error) {
    Series *source = self->source;
    bool lacks_column = self->table_count == 0;
    for (size_t i = 0; i < source->schema.column_count; i++) {
        lacks_column |= wanted[i] && !self->is_read[i];
        self->is_read[i] |= wanted[i];
    }
    if (!lacks_column)
        return true;
    Table *table = NULL;
    if (!memory_reserve((void *)&self->tables, &self->table_capacity, self->table_count + 1,
                        sizeof(Table *), error) ||
        !source->read(source, 0, self->is_read, &table, error))
        return false;
    if (table)
        self->tables[self->table_count++] = table;
    if (source->seek && !source->seek(source, 2, error))
        return false;
    if (!table || source->frames != 1)
        return error_set(
            error, "%s has frames of its own, and only a single table can be split by column %s",
            source->name, column_label(&source->schema, self->key).text);
    if (self->table_count > 1)
        return table->rows == self->tables[0]->rows ||
               error_set(error, "%s changed while it was being read", source->name);
    return (!table->prepare || table->prepare(table, true, self->options.pool, error)) &&
           split_rows(self, table, error);
}

static bool split_seek(Series *series, uint64_t frame, Error *error) {
    SplitSeries *self = (SplitSeries *)series;
    if (frame == 0 || self->table_count > 0)
        return true;
    bool wanted[SERIES_MAX_COLUMNS];
    memset(wanted, !self->can_reread, sizeof wanted);
    return read_source(self, wanted, error);
}

static bool split_read(Series *series, uint64_t frame, const bool *wanted, Table **result,
                       Error *error) {
    SplitSeries *self = (SplitSeries *)series;
    *result = NULL;
    if (!read_source(self, wanted, error))
        return false;
    if (frame >= series->frames)
        return true;
    RowSubset *subset = memory_zeroed(1, sizeof *subset, error);
    if (!subset)
        return false;
    const Table *whole = subset->whole = self->tables[self->table_count - 1];
    subset->rows = self->rows + self->starts[frame];
    subset->table = (Table){.rows = self->starts[frame + 1] - self->starts[frame],
                            .has_time = !self->is_key_text && isfinite(self->values[frame]),
                            .time = self->values[frame],
                            .read = subset_read,
                            .gather = subset_gather,
                            .labels = subset_labels,
                            .line_of_row = whole->line_of_row ? subset_line_of_row : NULL,
                            .close = subset_close};
    table_copy_box(&subset->table, whole);
    *result = &subset->table;
    return true;
}

static void split_close(Series *series) {
    SplitSeries *self = (SplitSeries *)series;
    for (size_t i = 0; i < self->table_count; i++)
        self->tables[i]->close(self->tables[i]);
    self->source->close(self->source);
    free((void *)self->tables);
    free(self->values);
    free(self->starts);
    free(self->rows);
    free(self);
}

Series *frame_by_open(Series *source, const char *option, const char *column, bool can_reread,
                      ReadOptions options, Error *error) {
    const size_t column_count = source->schema.column_count;
    size_t key = 0;
    SplitSeries *self = column_find(source, option, column, &key, error)
                            ? memory_zeroed(1, sizeof *self + column_count * sizeof(Column), error)
                            : NULL;
    if (!self) {
        source->close(source);
        return NULL;
    }
    *self = (SplitSeries){.series = {.name = source->name,
                                     .schema = source->schema,
                                     .frames = UNKNOWN_FRAMES,
                                     .seek = split_seek,
                                     .read = split_read,
                                     .close = split_close},
                          .source = source,
                          .options = options,
                          .can_reread = can_reread,
                          .key = key};
    self->is_read[key] = true;
    self->series.schema.columns = self->columns;
    for (size_t i = 0; i < column_count; i++) {
        self->columns[i] = source->schema.columns[i];
        self->columns[i].is_constant = false;
    }
    if (self->columns[key].role == ROLE_NONE)
        self->columns[key].role = ROLE_COUNTER;
    return &self->series;
}
