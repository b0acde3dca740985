// What one pass over a table finds. Only rows that can be drawn count toward its ranges.
#pragma once

#include "kernels/core/circle_map.h"

BEGIN_C_API

typedef struct {
    double low, high;
} Interval;

// What tells components of 0 to 255 from those of 0 to 1.
typedef struct {
    double largest;
    bool has_fraction;
} Magnitude;

typedef struct {
    uint64_t skipped, first_skipped; // rows without a usable coordinate or radius
    Interval centres[3];             // along x, y and any z, in data units on any scale
    Interval discs[2];               // with the radius column, where that is in data units
    Interval radius;                 // as the column has it
    bool lacks_radius;               // some row leaves it to the layer
    Interval value, positive_value;  // of the colour column
    Magnitude rgb, alpha;
    uint64_t unplaced[AXIS_SCALE_COUNT]; // skipped rows with a number that each scale cannot place
} RowStatistics;

// The result is the same for any pool.
bool table_measure(const Table *table, const Channels *channels, Pool *pool,
                   const Reporter *reporter, RowStatistics *statistics, Error *error) MUST_CHECK;

SHARED_INLINE Interval interval_empty(void) {
    const Interval empty = {(double)INFINITY, -(double)INFINITY};
    return empty;
}

SHARED_INLINE bool interval_is_empty(Interval interval) {
    return interval.low > interval.high;
}

SHARED_INLINE void interval_include(Interval *interval, Interval other) {
    interval->low = MIN_OF(other.low, interval->low);
    interval->high = MAX_OF(other.high, interval->high);
}

SHARED_INLINE RowStatistics row_statistics_empty(void) {
    const Interval none = interval_empty();
    const RowStatistics empty = {0,    UINT64_MAX, {none, none, none}, {none, none}, none, false,
                                 none, none,       {0, false},         {0, false},   {0}};
    return empty;
}

SHARED_INLINE void magnitude_merge(Magnitude *magnitude, Magnitude other) {
    magnitude->largest = MAX_OF(magnitude->largest, other.largest);
    magnitude->has_fraction |= other.has_fraction;
}

SHARED_INLINE void row_statistics_merge(RowStatistics *sum, const RowStatistics *other) {
    sum->skipped += other->skipped;
    for (int scale = AXIS_LOG; scale < AXIS_SCALE_COUNT; scale++)
        sum->unplaced[scale] += other->unplaced[scale];
    sum->first_skipped = MIN_OF(sum->first_skipped, other->first_skipped);
    for (int axis = 0; axis < 2; axis++) {
        interval_include(&sum->centres[axis], other->centres[axis]);
        interval_include(&sum->discs[axis], other->discs[axis]);
    }
    interval_include(&sum->centres[2], other->centres[2]);
    interval_include(&sum->radius, other->radius);
    sum->lacks_radius |= other->lacks_radius;
    interval_include(&sum->value, other->value);
    interval_include(&sum->positive_value, other->positive_value);
    magnitude_merge(&sum->rgb, other->rgb);
    magnitude_merge(&sum->alpha, other->alpha);
}

// Widens `reach` to hold the discs, or with NULL radii their centres. NaN is passed over. Each
// place in a group has its own interval, so that the loop is vector code.
SHARED_INLINE void include_discs(Interval *reach, const double *centres, const double *radii,
                                 double factor, size_t count) {
    double low[GROUP_ROWS], high[GROUP_ROWS];
    for (size_t i = 0; i < GROUP_ROWS; i++)
        low[i] = reach->low, high[i] = reach->high;
    for (size_t first = 0; first < count; first += GROUP_ROWS)
        for (size_t i = 0; i < GROUP_ROWS; i++) {
            const double centre = centres[first + i];
            const double left = radii ? centre - radii[first + i] * factor : centre;
            const double right = radii ? centre + radii[first + i] * factor : centre;
            low[i] = MIN_OF(left, low[i]);
            high[i] = MAX_OF(right, high[i]);
        }
    for (size_t i = 0; i < GROUP_ROWS; i++) {
        const Interval part = {low[i], high[i]};
        interval_include(reach, part);
    }
}

// Widens `range` to hold the finite values from `least` up, and turns the others into NaN.
SHARED_INLINE void include_from(Interval *range, double *values, double least, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ((values[i] >= least) & (values[i] <= DBL_MAX)) ? values[i] : (double)NAN;
    include_discs(range, values, NULL, 0, count);
}

SHARED_INLINE void include_components(Magnitude *magnitude, double *values, size_t count) {
    Interval range = interval_empty();
    include_from(&range, values, 0, count);
    int64_t fractions = 0;
    for (size_t i = 0; i < count; i++) // the sum has no bits left for a fraction
        fractions += fabs(values[i] + 0x1p52 - 0x1p52 - values[i]) > 0 ? 1 : 0;
    const Magnitude found = {range.high, fractions > 0};
    magnitude_merge(magnitude, found);
}

SHARED_INLINE bool all_between(const double *values, double least, double most, size_t count) {
    int64_t faults = 0;
    for (size_t i = 0; i < count; i++)
        faults += ((values[i] >= least) & (values[i] <= most)) ? 0 : 1;
    return faults == 0;
}

SHARED_INLINE bool all_have_places(AxisScale scale, const double *values, size_t count) {
    return all_between(values, scale_least(scale), scale_most(scale), count);
}

// Counts the rows that cannot be drawn, and turns their cells into NaN.
SHARED_INLINE void drop_unusable(RowStatistics *sum, const Channels *channels, RowBlock *block,
                                 uint64_t first, size_t count) {
    const double *x = block->values[CHANNEL_X], *y = block->values[CHANNEL_Y];
    const double *radii = block->values[CHANNEL_RADIUS];
    const double least_radius = channels->sizes_by_area ? -DBL_MAX : 0;
    for (size_t i = 0; i < block_rows(block); i++) {
        const bool has_x_place = scale_can_place(channels->scales[0], x[i]);
        bool is_drawn = has_x_place && scale_can_place(channels->scales[1], y[i]);
        if (!is_drawn && i < count && fabs(has_x_place ? y[i] : x[i]) <= DBL_MAX) {
            // A constant index keeps the sum in a GPU's registers.
            const AxisScale scale = has_x_place ? channels->scales[1] : channels->scales[0];
            sum->unplaced[AXIS_LOG] += scale == AXIS_LOG;
            sum->unplaced[AXIS_MERCATOR] += scale == AXIS_MERCATOR;
        }
        if (channels_have(channels, CHANNEL_Z))
            is_drawn = is_drawn && fabs(block->values[CHANNEL_Z][i]) <= DBL_MAX;
        if (channels_have(channels, CHANNEL_RADIUS) &&
            !all_between(&radii[i], least_radius, DBL_MAX, 1)) {
            const bool is_left_out = channels->has_optional_cells && isnan(radii[i]);
            sum->lacks_radius |= is_left_out;
            is_drawn = is_drawn && is_left_out;
        }
        if (is_drawn)
            continue;
        sum->skipped += i < count;
        sum->first_skipped = MIN_OF(sum->first_skipped, first + i);
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            block->values[channel][i] = NAN;
    }
}

// Adds a block that holds rows [first, first + count), and overwrites its cells.
SHARED_INLINE void measure_block(RowStatistics *sum, const Channels *channels, RowBlock *block,
                                 uint64_t first, size_t count) {
    double(*values)[BLOCK_ROWS] = block->values, *radii = values[CHANNEL_RADIUS];
    const size_t rows = block_rows(block);
    const bool has_radii = channels_have(channels, CHANNEL_RADIUS);
    const bool has_z = channels_have(channels, CHANNEL_Z);
    if (has_z)
        block_fill_z(channels, block, rows);
    if (!all_have_places(channels->scales[0], values[CHANNEL_X], rows) ||
        !all_have_places(channels->scales[1], values[CHANNEL_Y], rows) ||
        (has_z && !all_have_places(AXIS_LINEAR, values[CHANNEL_Z], rows)) ||
        (has_radii && !all_between(radii, 0, DBL_MAX, rows)))
        drop_unusable(sum, channels, block, first, count);
    for (int axis = 0; axis < 2; axis++) {
        include_discs(&sum->centres[axis], values[CHANNEL_X + axis], NULL, 0, rows);
        if (has_radii && !channels->sizes_by_area)
            include_discs(&sum->discs[axis], values[CHANNEL_X + axis], radii,
                          channels->radius_factor, rows);
    }
    if (has_z)
        include_discs(&sum->centres[2], values[CHANNEL_Z], NULL, 0, rows);
    if (has_radii)
        include_discs(&sum->radius, radii, NULL, 0, rows);
    if (channels_have(channels, CHANNEL_COLOR)) {
        include_from(&sum->value, values[CHANNEL_COLOR], -DBL_MAX, rows);
        include_from(&sum->positive_value, values[CHANNEL_COLOR], DBL_MIN, rows);
    }
    if (channels_have(channels, CHANNEL_RED))
        for (int channel = CHANNEL_RED; channel <= CHANNEL_BLUE; channel++)
            include_components(&sum->rgb, values[channel], rows);
    if (channels_have(channels, CHANNEL_ALPHA))
        include_components(&sum->alpha, values[CHANNEL_ALPHA], rows);
}

END_C_API
