#include "scenes/mapping/tally.h"

#include <float.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"

enum { TASK_ROWS = 64 * BLOCK_ROWS, TASKS_PER_REPORT = 64 };

typedef struct {
    const Binding *binding;
    const Table *table;
    const Reporter *reporter;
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

// The reach of discs about their centres, or with NULL radii of the centres alone. NaN is passed
// over. Each place in a group has its own interval, so that the loop is vector code.
SHARED_INLINE Interval reach_of(const double *centres, const double *radii, double factor,
                                size_t count) {
    double low[GROUP_ROWS], high[GROUP_ROWS];
    for (size_t i = 0; i < GROUP_ROWS; i++) {
        low[i] = INFINITY;
        high[i] = -INFINITY;
    }
    for (size_t first = 0; first < count; first += GROUP_ROWS)
        for (size_t i = 0; i < GROUP_ROWS; i++) {
            const double centre = centres[first + i];
            const double left = radii ? centre - radii[first + i] * factor : centre;
            const double right = radii ? centre + radii[first + i] * factor : centre;
            low[i] = MIN_OF(left, low[i]);
            high[i] = MAX_OF(right, high[i]);
        }
    Interval reach = EMPTY_INTERVAL;
    for (size_t i = 0; i < GROUP_ROWS; i++)
        interval_include(&reach, (Interval){low[i], high[i]});
    return reach;
}

SHARED_INLINE Interval range_of(const double *values, size_t count) {
    return reach_of(values, NULL, 0, count);
}

SHARED_INLINE bool all_reach(const double *values, double least, size_t count) {
    int64_t faults = 0;
    for (size_t i = 0; i < count; i++)
        faults += ((values[i] >= least) & (values[i] <= DBL_MAX)) ? 0 : 1;
    return faults == 0;
}

// Counts the rows that are not drawn, and blanks them.
static void drop_unusable(const Binding *binding, Block *block, uint64_t first, size_t count,
                          Tally *tally) {
    const double *x = block->values[CHANNEL_X], *y = block->values[CHANNEL_Y];
    const double *radius =
        binding_has(binding, CHANNEL_RADIUS) ? block->values[CHANNEL_RADIUS] : NULL;
    const double least_radius = binding_maps_radius(binding) ? -DBL_MAX : 0;
    for (size_t i = 0; i < block_rows(block); i++) {
        bool is_drawn = fabs(x[i]) <= DBL_MAX && fabs(y[i]) <= DBL_MAX;
        if (radius && !(radius[i] >= least_radius && radius[i] <= DBL_MAX)) {
            const bool is_left_out = binding->is_authored && isnan(radius[i]);
            tally->lacks_radius |= is_left_out;
            is_drawn = is_drawn && is_left_out;
        }
        if (is_drawn)
            continue;
        tally->skipped += i < count;
        tally->first_skipped = MIN_OF(tally->first_skipped, first + i);
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
            block->values[channel][i] = NAN;
    }
}

// Blanks the values that are not finite, or lie below `least`.
SHARED_INLINE Interval range_from(double *values, double least, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ((values[i] >= least) & (values[i] <= DBL_MAX)) ? values[i] : (double)NAN;
    return range_of(values, count);
}

SHARED_INLINE Magnitude magnitude_of(double *values, size_t count) {
    const double largest = range_from(values, 0, count).high;
    int64_t fractions = 0;
    for (size_t i = 0; i < count; i++) // the sum has no bits left for a fraction
        fractions += fabs(values[i] + 0x1p52 - 0x1p52 - values[i]) > 0 ? 1 : 0;
    return (Magnitude){MAX_OF(largest, 0), fractions > 0};
}

typedef struct {
    const Binding *binding;
    Block *block;
    uint64_t first;
    size_t count;
    Tally tally;
} Work;

SHARED_INLINE void tally_block(Work *work) {
    const Binding *binding = work->binding;
    double(*values)[BLOCK_ROWS] = work->block->values, *radii = values[CHANNEL_RADIUS];
    const size_t count = block_rows(work->block);
    const bool has_radii = binding_has(binding, CHANNEL_RADIUS);
    Tally *tally = &work->tally;
    if (!all_reach(values[CHANNEL_X], -DBL_MAX, count) ||
        !all_reach(values[CHANNEL_Y], -DBL_MAX, count) ||
        (has_radii && !all_reach(radii, 0, count)))
        drop_unusable(binding, work->block, work->first, work->count, tally);
    for (int axis = 0; axis < 2; axis++) {
        tally->centres[axis] = range_of(values[CHANNEL_X + axis], count);
        if (has_radii && !binding_maps_radius(binding))
            tally->discs[axis] =
                reach_of(values[CHANNEL_X + axis], radii, binding->radius_factor, count);
    }
    if (has_radii)
        tally->radius = range_of(radii, count);
    if (binding->paint == PAINT_SCALE) {
        tally->value = range_from(values[CHANNEL_COLOR], -DBL_MAX, count);
        tally->positive_value = range_from(values[CHANNEL_COLOR], DBL_MIN, count);
    }
    for (Channel part = CHANNEL_RED; binding->paint == PAINT_RGB && part <= CHANNEL_BLUE; part++)
        magnitude_merge(&tally->rgb, magnitude_of(values[part], count));
    if (binding_has(binding, CHANNEL_ALPHA))
        tally->alpha = magnitude_of(values[CHANNEL_ALPHA], count);
}
VECTOR_VARIANTS(TALLY_BLOCK, tally_block);

static void tally_task(void *context, size_t task, unsigned worker) {
    const Pass *pass = context;
    const uint64_t start = (uint64_t)task * TASK_ROWS;
    const uint64_t end = MIN_OF(start + TASK_ROWS, pass->table->rows);
    if (task % TASKS_PER_REPORT == TASKS_PER_REPORT - 1) // a mapped file is really read only now
        report_progress(pass->reporter, "scanning rows", start, pass->table->rows);
    Block block;
    Tally sum = pass->tallies[worker];
    for (uint64_t first = start; first < end; first += BLOCK_ROWS) {
        const size_t count = (size_t)MIN_OF(end - first, BLOCK_ROWS);
        binding_read(pass->binding, pass->table, first, count, &block);
        Work work = {pass->binding, &block, first, count, tally_empty()};
        TALLY_BLOCK[vectors_widest()](&work);
        tally_merge(&sum, &work.tally);
    }
    pass->tallies[worker] = sum;
}

bool tally_table(const Binding *binding, const Table *table, Pool *pool, const Reporter *reporter,
                 Tally *tally, Error *error) {
    Pass pass = {binding, table, reporter, memory_zeroed(pool_size(pool), sizeof(Tally), error)};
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
