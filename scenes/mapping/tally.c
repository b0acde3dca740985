#include "scenes/mapping/tally.h"

#include <float.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

enum { TASK_ROWS = 64 * BLOCK_ROWS };

typedef struct {
    const Binding *binding;
    const Table *table;
    Tally *tallies; // one for each worker
} Pass;

Tally tally_empty(void) {
    const Interval none = EMPTY_INTERVAL;
    return (Tally){.first_skipped = UINT64_MAX,
                   .centres = {none, none},
                   .discs = {none, none},
                   .radius = none,
                   .value = none,
                   .positive_value = none};
}

static void magnitude_merge(Magnitude *magnitude, Magnitude other) {
    magnitude->largest = MAX_OF(magnitude->largest, other.largest);
    magnitude->has_fraction |= other.has_fraction;
}

void tally_merge(Tally *tally, const Tally *other) {
    tally->skipped += other->skipped;
    tally->first_skipped = MIN_OF(tally->first_skipped, other->first_skipped);
    for (int axis = 0; axis < 2; axis++) {
        interval_include(&tally->centres[axis], other->centres[axis]);
        interval_include(&tally->discs[axis], other->discs[axis]);
    }
    interval_include(&tally->radius, other->radius);
    tally->lacks_radius |= other->lacks_radius;
    interval_include(&tally->value, other->value);
    interval_include(&tally->positive_value, other->positive_value);
    magnitude_merge(&tally->rgb, other->rgb);
    magnitude_merge(&tally->alpha, other->alpha);
}

// NaN is passed over. Four intervals grow at once, so that no comparison waits for the last.
static Interval range_of(const double *values, size_t count) {
    enum { WAYS = 4 };
    Interval ways[WAYS] = {EMPTY_INTERVAL, EMPTY_INTERVAL, EMPTY_INTERVAL, EMPTY_INTERVAL};
    size_t i = 0;
    for (; i + WAYS <= count; i += WAYS)
#pragma GCC unroll 4
        for (size_t way = 0; way < WAYS; way++)
            interval_include(&ways[way], (Interval){values[i + way], values[i + way]});
    for (; i < count; i++)
        interval_include(&ways[0], (Interval){values[i], values[i]});
    for (size_t way = 1; way < WAYS; way++)
        interval_include(&ways[0], ways[way]);
    return ways[0];
}

// Counts the rows that are not drawn, and blanks them.
static void drop_unusable(const Binding *binding, Block *block, uint64_t first, size_t count,
                          Tally *tally) {
    const double *x = block->values[CHANNEL_X], *y = block->values[CHANNEL_Y];
    const double *radius =
        binding_has(binding, CHANNEL_RADIUS) ? block->values[CHANNEL_RADIUS] : NULL;
    const double least_radius = binding_maps_radius(binding) ? -DBL_MAX : 0;
    for (size_t i = 0; i < count; i++) {
        bool is_drawn = fabs(x[i]) <= DBL_MAX && fabs(y[i]) <= DBL_MAX;
        if (radius && !(radius[i] >= least_radius && radius[i] <= DBL_MAX)) {
            const bool is_left_out = binding->is_authored && isnan(radius[i]);
            tally->lacks_radius |= is_left_out;
            is_drawn = is_drawn && is_left_out;
        }
        if (is_drawn)
            continue;
        tally->skipped++;
        tally->first_skipped = MIN_OF(tally->first_skipped, first + i);
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
            block->values[channel][i] = NAN;
    }
}

static Interval reach_of(const double *centres, const double *radii, double factor, size_t count) {
    Interval reach = EMPTY_INTERVAL;
    for (size_t i = 0; i < count; i++)
        interval_include(
            &reach, (Interval){centres[i] - radii[i] * factor, centres[i] + radii[i] * factor});
    return reach;
}

static Magnitude magnitude_of(const double *values, size_t count) {
    Magnitude magnitude = {0};
    for (size_t i = 0; i < count; i++)
        if (values[i] >= 0 && values[i] < 0x1p53)
            magnitude_merge(&magnitude,
                            (Magnitude){values[i], (double)(int64_t)values[i] != values[i]});
    return magnitude;
}

static void tally_values(double *values, size_t count, bool is_log, Tally *tally) {
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i]) <= DBL_MAX ? values[i] : (double)NAN;
    tally->value = range_of(values, count);
    if (!is_log)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > 0 ? values[i] : (double)NAN;
    tally->positive_value = range_of(values, count);
}

static Tally tally_block(const Binding *binding, Block *block, uint64_t first, size_t count) {
    Tally tally = tally_empty();
    drop_unusable(binding, block, first, count, &tally);
    for (int axis = 0; axis < 2; axis++) {
        const double *centres = block->values[CHANNEL_X + axis];
        tally.centres[axis] = range_of(centres, count);
        if (binding_has(binding, CHANNEL_RADIUS) && !binding_maps_radius(binding))
            tally.discs[axis] =
                reach_of(centres, block->values[CHANNEL_RADIUS], binding->radius_factor, count);
    }
    if (binding_has(binding, CHANNEL_RADIUS))
        tally.radius = range_of(block->values[CHANNEL_RADIUS], count);
    if (binding->paint == PAINT_SCALE)
        tally_values(block->values[CHANNEL_COLOR], count, binding->style.color_scale == SCALE_LOG,
                     &tally);
    for (Channel part = CHANNEL_RED; binding->paint == PAINT_RGB && part <= CHANNEL_BLUE; part++)
        magnitude_merge(&tally.rgb, magnitude_of(block->values[part], count));
    if (binding_has(binding, CHANNEL_ALPHA))
        tally.alpha = magnitude_of(block->values[CHANNEL_ALPHA], count);
    return tally;
}

static void tally_task(void *context, size_t task, unsigned worker) {
    const Pass *pass = context;
    const uint64_t start = (uint64_t)task * TASK_ROWS;
    const uint64_t end = MIN_OF(start + TASK_ROWS, pass->table->rows);
    Block block;
    Tally sum = pass->tallies[worker];
    for (uint64_t first = start; first < end; first += BLOCK_ROWS) {
        const size_t count = (size_t)MIN_OF(end - first, BLOCK_ROWS);
        binding_read(pass->binding, pass->table, first, count, &block);
        const Tally tally = tally_block(pass->binding, &block, first, count);
        tally_merge(&sum, &tally);
    }
    pass->tallies[worker] = sum;
}

bool tally_table(const Binding *binding, const Table *table, Pool *pool, Tally *tally,
                 Error *error) {
    Pass pass = {binding, table, memory_zeroed(pool_size(pool), sizeof(Tally), error)};
    if (!pass.tallies)
        return false;
    for (unsigned i = 0; i < pool_size(pool); i++)
        pass.tallies[i] = tally_empty();
    pool_run(pool, DIVIDE_UP(table->rows, TASK_ROWS), tally_task, &pass);
    *tally = tally_empty();
    for (unsigned i = 0; i < pool_size(pool); i++)
        tally_merge(tally, &pass.tallies[i]);
    free(pass.tallies);
    return true;
}
