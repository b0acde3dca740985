#include "scenes/mapping/order.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/categories.h"
#include "scenes/mapping/scramble.h"
#include "scenes/mapping/sort.h"

enum { MAX_COPIES = CHANNEL_COUNT + 1, COPY_TASK_ROWS = 1 << 14 };

typedef struct {
    Table table;
    const Table *source;
    uint32_t *rows;
    // The columns of a source that cannot gather, since a generator jumps slowly.
    size_t copied[MAX_COPIES], copy_count;
    double *copies; // [copy][row of the source]
} Ordered;

typedef struct {
    const Ordered *ordered;
    const Binding *binding;
    uint64_t salt;
    const double *ranks; // of a text column's labels
} Keys;

static const double *copy_of(const Ordered *ordered, size_t column) {
    size_t place = 0;
    while (ordered->copied[place] != column)
        place++;
    return ordered->copies + place * ordered->source->rows;
}

static void gather(const Ordered *ordered, const uint32_t *rows, size_t count,
                   const size_t *columns, size_t column_count, double *const *values) {
    if (ordered->source->gather) {
        ordered->source->gather(ordered->source, rows, count, columns, column_count, values);
        return;
    }
    for (size_t column = 0; column < column_count; column++) {
        const double *copy = copy_of(ordered, columns[column]);
        for (size_t i = 0; i < count; i++)
            values[column][i] = copy[rows[i]];
    }
}

static void ordered_read(const Table *table, uint64_t first, size_t count, const size_t *columns,
                         size_t column_count, double *const *values) {
    const Ordered *ordered = (const Ordered *)table;
    gather(ordered, ordered->rows + first, count, columns, column_count, values);
}

static const char *const *ordered_labels(const Table *table, size_t column, size_t *count) {
    const Table *source = ((const Ordered *)table)->source;
    return source->labels(source, column, count);
}

static void ordered_close(Table *table) {
    Ordered *ordered = (Ordered *)table;
    free(ordered->rows);
    free(ordered->copies);
    free(ordered);
}

static void copy_rows(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Ordered *ordered = context;
    const Table *source = ordered->source;
    const uint64_t first = (uint64_t)task * COPY_TASK_ROWS;
    double *values[MAX_COPIES];
    for (size_t i = 0; i < ordered->copy_count; i++)
        values[i] = ordered->copies + i * source->rows + first;
    source->read(source, first, (size_t)MIN_OF(source->rows - first, COPY_TASK_ROWS),
                 ordered->copied, ordered->copy_count, values);
}

static bool copy_columns(Ordered *ordered, const Binding *binding, Pool *pool, Error *error) {
    const uint64_t rows = ordered->source->rows;
    size_t count = 0;
    for (size_t i = 0; i < MAX_COPIES; i++) {
        const size_t column = i == 0 ? binding->order_column : binding->columns[i - 1];
        bool is_new = column != NO_COLUMN;
        for (size_t j = 0; j < count; j++)
            is_new = is_new && ordered->copied[j] != column;
        if (is_new)
            ordered->copied[count++] = column;
    }
    ordered->copies = memory_bulk(count * rows, sizeof(double), error);
    if (!ordered->copies)
        return false;
    ordered->copy_count = count;
    pool_run(pool, DIVIDE_UP(rows, COPY_TASK_ROWS), copy_rows, ordered);
    return true;
}

static void read_keys(const void *source, const uint32_t *rows, size_t count, uint64_t *keys) {
    const Keys *from = source;
    const Binding *binding = from->binding;
    double values[SORT_BATCH];
    if (binding->order_column != NO_COLUMN)
        gather(from->ordered, rows, count, &binding->order_column, 1, (double *const[]){values});
    for (size_t i = 0; i < count; i++) {
        double value = binding->order_column != NO_COLUMN ? values[i] : rows[i];
        if (from->ranks && !isnan(value))
            value = from->ranks[(size_t)value];
        keys[i] = sort_key(binding->order == ORDER_FALLING ? -value : value);
        if (binding->order == ORDER_SHUFFLE)
            keys[i] = scramble(keys[i] ^ from->salt) >> 20; // fewer bits, fewer passes
    }
}

static double *rank_labels(const Table *table, size_t column, Error *error) {
    size_t count = 0;
    const char *const *labels = table->labels(table, column, &count);
    Categories sorted = {0};
    double *ranks = categories_add(&sorted, labels, count, error)
                        ? memory_zeroed(count, sizeof *ranks, error)
                        : NULL;
    for (size_t i = 0; ranks && i < count; i++)
        ranks[i] = (double)categories_find(&sorted, labels[i])->place;
    categories_free(&sorted);
    return ranks;
}

static bool sort_table(Ordered *ordered, const Binding *binding, uint32_t seed, Pool *pool,
                       Error *error) {
    const Table *table = ordered->source;
    double *ranks = NULL;
    if (binding->order_column != NO_COLUMN &&
        binding->series->schema.columns[binding->order_column].type == COLUMN_TEXT &&
        !(ranks = rank_labels(table, binding->order_column, error)))
        return false;
    // Seeds 0 and 1 are one stream, as they are for generators.
    const Keys keys = {ordered, binding, scramble(MAX_OF(seed, 1)), ranks};
    const bool sorted =
        sort_rows(read_keys, &keys, (uint32_t)table->rows, pool, &ordered->rows, error);
    free(ranks);
    return sorted;
}

bool order_rows(const Binding *binding, const Table *table, uint32_t seed, Pool *pool,
                Table **ordered, Error *error) {
    *ordered = NULL;
    if (binding->order == ORDER_INPUT || table->rows < 2)
        return true;
    Ordered *made = memory_zeroed(1, sizeof *made, error);
    if (!made)
        return false;
    made->table = (Table){.rows = table->rows,
                          .read = ordered_read,
                          .labels = ordered_labels,
                          .close = ordered_close};
    made->source = table;
    const bool sorted = (table->gather || copy_columns(made, binding, pool, error)) &&
                        sort_table(made, binding, seed, pool, error);
    if (sorted && made->rows)
        *ordered = &made->table;
    else
        ordered_close(&made->table);
    return sorted;
}
