// What one pass over a table finds. Only rows that are drawn count toward its ranges.
#pragma once

#include "scenes/mapping/binding.h"

#define EMPTY_INTERVAL ((Interval){INFINITY, -INFINITY})

static inline bool interval_is_empty(Interval interval) {
    return interval.low > interval.high;
}

static inline void interval_include(Interval *interval, Interval other) {
    interval->low = MIN_OF(other.low, interval->low);
    interval->high = MAX_OF(other.high, interval->high);
}

// What tells 0 to 255 from 0 to 1.
typedef struct {
    double largest;
    bool has_fraction;
} Magnitude;

typedef struct {
    uint64_t skipped, first_skipped; // rows without a usable coordinate or radius
    Interval centres[2];             // along x and y
    Interval discs[2];               // with the radius column, where that is in data units
    Interval radius;                 // as the column has it
    bool lacks_radius;               // a scene's circle leaves it to the style
    Interval value, positive_value;  // of the colour column
    Magnitude rgb, alpha;
} Tally;

Tally tally_empty(void);
void tally_merge(Tally *tally, const Tally *other);

// The same for any pool.
bool tally_table(const Binding *binding, const Table *table, Pool *pool, const Reporter *reporter,
                 Tally *tally, Error *error) MUST_CHECK;
