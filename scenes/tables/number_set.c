#include "scenes/tables/number_set.h"

#include "kernels/core/circle_map.h"
#include "kernels/core/memory.h"

enum { ROWS_PER_TASK = 1 << 16 };

static void add_values(NumberSet *set, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint16_t *slot = isfinite(values[i]) ? &set->slots[number_set_slot(set, values[i])] : NULL;
        if (!slot || *slot)
            continue;
        set->is_overfull = set->count == MAX_NUMBERED_CATEGORIES;
        if (set->is_overfull)
            return;
        set->values[set->count++] = values[i] + 0.0;
        *slot = (uint16_t)set->count;
    }
}

typedef struct {
    const Table *table;
    size_t column;
    NumberSet *sets; // one for each thread
} DistinctJob;

static void add_rows(void *context, size_t task, unsigned worker) {
    const DistinctJob *job = context;
    NumberSet *set = &job->sets[worker];
    double values[BLOCK_ROWS];
    const uint64_t start = task * (uint64_t)ROWS_PER_TASK;
    const uint64_t end = MIN_OF(start + ROWS_PER_TASK, job->table->rows);
    for (uint64_t first = start; first < end && !set->is_overfull; first += BLOCK_ROWS) {
        const size_t rows = (size_t)MIN_OF(end - first, BLOCK_ROWS);
        job->table->read(job->table, first, rows, &job->column, 1, (double *const[]){values});
        add_values(set, values, rows);
    }
}

NumberSet *number_set_of_column(const Table *table, size_t column, Pool *pool, Error *error) {
    const size_t tasks = DIVIDE_UP(table->rows, ROWS_PER_TASK);
    pool = tasks > 1 ? pool : NULL;
    NumberSet *sets = memory_zeroed(pool_size(pool), sizeof *sets, error);
    if (!sets)
        return NULL;
    pool_run(pool, tasks, add_rows, &(DistinctJob){table, column, sets});
    for (unsigned worker = 1; worker < pool_size(pool); worker++) {
        add_values(sets, sets[worker].values, sets[worker].count);
        sets->is_overfull |= sets[worker].is_overfull;
    }
    return sets;
}
