#include "kernels/core/row_statistics.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/packed_floats.h"
#include "kernels/core/vectors.h"

// Threads that fault in the same 2 MB of a mapped file wait for each other, so tasks are long.
enum {
    LEAST_TASK_ROWS = 16 * BLOCK_ROWS,
    MOST_TASK_ROWS = 1024 * BLOCK_ROWS,
    TASKS_PER_THREAD = 2
};
enum { TASKS_PER_REPORT = 16 };
// Few enough to be still in the cache, if one of them has a missing cell.
enum { PACKED_ROWS = 256 * PACKED_FLOAT_LANES };

typedef struct {
    const Table *table;
    const Channels *channels;
    const Reporter *reporter;
    RowStatistics *sums;        // one for each worker; in a task's own copy, its worker's
    const PackedFloats *packed; // or NULL
    uint64_t task_rows;
    uint64_t first, end;
} MeasureJob;

SHARED_INLINE bool all_are_finite(const double *values, size_t count) {
    double zeros[GROUP_ROWS] = {0}, zero = 0; // NaN after a cell that is not finite
    for (size_t first = 0; first < count; first += GROUP_ROWS) {
        UNROLL(16)
        for (size_t i = 0; i < GROUP_ROWS; i++)
            zeros[i] += values[first + i] * 0;
    }
    for (size_t i = 0; i < GROUP_ROWS; i++)
        zero += zeros[i];
    return zero == 0;
}

// A short way for bare points that can all be drawn, since GCC makes vector code of
// measure_block()'s checks only with AVX-512. False for other blocks.
SHARED_INLINE bool measure_points(RowStatistics *sum, const Channels *channels, RowBlock *block) {
    const size_t rows = block_rows(block);
    bool is_plain = channels_are_linear(channels);
    for (Channel channel = CHANNEL_Y + 1; channel < CHANNEL_COUNT; channel++)
        is_plain &= !channels_have(channels, channel);
    for (int axis = 0; axis < 2; axis++)
        is_plain = is_plain && all_are_finite(block->values[CHANNEL_X + axis], rows);
    for (int axis = 0; is_plain && axis < 2; axis++)
        include_discs(&sum->centres[axis], block->values[CHANNEL_X + axis], NULL, 0, rows);
    return is_plain;
}

SHARED_INLINE void measure_rows(const MeasureJob *job) {
    const uint64_t end = job->end;
    _Alignas(64) RowBlock block;
    RowStatistics sum = *job->sums;
    for (uint64_t first = job->first; first < end; first += BLOCK_ROWS) {
        const size_t count = (size_t)MIN_OF(end - first, BLOCK_ROWS);
        block_read(&block, job->channels, job->table, NULL, first, count);
        if (!measure_points(&sum, job->channels, &block))
            measure_block(&sum, job->channels, &block, first, count);
    }
    *job->sums = sum;
}
VECTOR_VARIANTS(MEASURE_ROWS, measure_rows);

static void measure_task(void *context, size_t task, unsigned worker) {
    MeasureJob job = *(const MeasureJob *)context;
    job.sums += worker;
    job.first = (uint64_t)task * job.task_rows;
    // A mapped file is really read only now.
    if (job.task_rows == MOST_TASK_ROWS && task % TASKS_PER_REPORT == TASKS_PER_REPORT - 1)
        report_progress(job.reporter, "scanning rows", job.first, job.table->rows);
    const uint64_t end = MIN_OF(job.first + job.task_rows, job.table->rows);
    for (; job.first < end; job.first = job.end) {
        const size_t count =
            MIN_OF(end - 1 - job.first, PACKED_ROWS) / PACKED_FLOAT_LANES * PACKED_FLOAT_LANES;
        const bool is_packed = job.packed && count > 0;
        job.end = is_packed ? job.first + count : end;
        if (!is_packed || !packed_floats_measure(job.packed, job.first, count, job.sums))
            MEASURE_ROWS[vectors_widest()](&job);
    }
}

bool table_measure(const Table *table, const Channels *channels, Pool *pool,
                   const Reporter *reporter, RowStatistics *statistics, Error *error) {
    RowStatistics *sums = memory_zeroed(pool_size(pool), sizeof *sums, error);
    if (!sums)
        return false;
    for (unsigned i = 0; i < pool_size(pool); i++)
        sums[i] = row_statistics_empty();
    const uint64_t share =
        ROUND_UP(DIVIDE_UP(table->rows, TASKS_PER_THREAD * pool_size(pool)), BLOCK_ROWS);
    const uint64_t task_rows = MIN_OF(MAX_OF(share, LEAST_TASK_ROWS), MOST_TASK_ROWS);
    PackedFloats packed;
    MeasureJob job = {table,
                      channels,
                      reporter,
                      sums,
                      packed_floats_find(&packed, table, channels) ? &packed : NULL,
                      .task_rows = task_rows};
    pool_run(pool, DIVIDE_UP(table->rows, task_rows), measure_task, &job);
    *statistics = row_statistics_empty();
    for (unsigned i = 0; i < pool_size(pool); i++)
        row_statistics_merge(statistics, &sums[i]);
    free(sums);
    return true;
}
