#include "scenes/resolve/spacing.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/row_statistics.h"
#include "kernels/core/sort.h"
#include "kernels/core/vectors.h"

// A large table gets fewer probes, so that the pass takes about as long as measuring it.
enum { MOST_PROBES = 63, LEAST_PROBES = 9, PROBE_DISTANCES = 1 << 24, PROBE_TRIES = 4096 };
enum { SPACING_TASK_ROWS = 32 * BLOCK_ROWS };

typedef struct {
    Interval distances2[MOST_PROBES];
} ProbeDistances;

typedef struct {
    const Table *table;
    Channels channels;
    size_t count;
    double probes[MOST_PROBES][3];
    ProbeDistances *found; // for each worker
} SpacingJob;

typedef struct {
    const SpacingJob *job;
    uint64_t first;
    ProbeDistances *found;
} SpacingTask;

SHARED_INLINE void probe_rows(const SpacingTask *task) {
    const SpacingJob *job = task->job;
    _Alignas(64) RowBlock block;
    _Alignas(64) double distances2[BLOCK_ROWS];
    const uint64_t end = MIN_OF(task->first + SPACING_TASK_ROWS, job->table->rows);
    for (uint64_t first = task->first; first < end; first += BLOCK_ROWS) {
        block_read(&block, &job->channels, job->table, NULL, first,
                   (size_t)MIN_OF(end - first, BLOCK_ROWS));
        const size_t count = block_rows(&block);
        block_fill_z(&job->channels, &block, count);
        for (size_t probe = 0; probe < job->count; probe++) {
            const double x = job->probes[probe][0], y = job->probes[probe][1],
                         z = job->probes[probe][2];
            for (size_t i = 0; i < count; i++) {
                const double dx = block.values[CHANNEL_X][i] - x,
                             dy = block.values[CHANNEL_Y][i] - y,
                             dz = block.values[CHANNEL_Z][i] - z;
                distances2[i] = dx * dx + dy * dy + dz * dz;
            }
            include_from(&task->found->distances2[probe], distances2, DBL_MIN, count);
        }
    }
}
VECTOR_VARIANTS(PROBE_ROWS, probe_rows);

static void probe_task(void *context, size_t task, unsigned worker) {
    const SpacingJob *job = context;
    PROBE_ROWS[vectors_widest()](
        &(SpacingTask){job, (uint64_t)task * SPACING_TASK_ROWS, &job->found[worker]});
}

// Rows that cannot be drawn, as those which --where leaves out, are passed over.
static void choose_probes(SpacingJob *job) {
    const uint64_t rows = job->table->rows;
    const size_t wanted =
        (size_t)MIN_OF(MAX_OF(PROBE_DISTANCES / MAX_OF(rows, 1), LEAST_PROBES), MOST_PROBES);
    RowBlock block;
    for (uint64_t try = 0; rows > 0 && try < PROBE_TRIES && job->count < wanted; try++) {
        block_read(&block, &job->channels, job->table, NULL, scramble(try + 1) % rows, 1);
        block_fill_z(&job->channels, &block, 1);
        double *probe = job->probes[job->count];
        for (int axis = 0; axis < 3; axis++)
            probe[axis] = block.values[CHANNEL_X + axis][0];
        job->count += isfinite(probe[0] + probe[1] + probe[2]) != 0;
    }
}

bool table_spacing(const Table *table, const Channels *channels, Pool *pool, double *spacing,
                   Error *error) {
    SpacingJob job = {table, *channels,
                      .found = memory_zeroed(pool_size(pool), sizeof(ProbeDistances), error)};
    if (!job.found)
        return false;
    for (Channel channel = CHANNEL_Z + 1; channel < CHANNEL_COUNT; channel++)
        job.channels.columns[channel] = NO_COLUMN;
    choose_probes(&job);
    for (unsigned worker = 0; worker < pool_size(pool); worker++)
        for (size_t probe = 0; probe < job.count; probe++)
            job.found[worker].distances2[probe] = interval_empty();
    pool_run(pool, DIVIDE_UP(table->rows, SPACING_TASK_ROWS), probe_task, &job);

    double nearest[MOST_PROBES];
    size_t count = 0;
    for (size_t probe = 0; probe < job.count; probe++) {
        Interval all = interval_empty();
        for (unsigned worker = 0; worker < pool_size(pool); worker++)
            interval_include(&all, job.found[worker].distances2[probe]);
        nearest[count] = sqrt(all.low);
        count += !interval_is_empty(all);
    }
    free(job.found);
    numbers_sort(nearest, count);
    *spacing = count > 0 ? nearest[count / 2] : 0;
    return true;
}
