// The distinct values of a column of numbers that stand for categories.
#pragma once

#include "kernels/core/portable_math.h"
#include "kernels/core/table.h"

enum { MAX_NUMBERED_CATEGORIES = 4096, NUMBER_SET_SLOT_BITS = 14 };

typedef struct {
    size_t count;
    bool is_overfull;                          // there are more than it holds
    double values[MAX_NUMBERED_CATEGORIES];    // in no order
    uint16_t slots[1 << NUMBER_SET_SLOT_BITS]; // a hash table of 1 + the index into `values`
} NumberSet;

// Of the column's finite values. The caller frees it.
NumberSet *number_set_of_column(const Table *table, size_t column, Pool *pool,
                                Error *error) MUST_CHECK;

// The slot that holds a finite value, or else the empty one where it belongs.
static inline size_t number_set_slot(const NumberSet *set, double value) {
    // Adding 0 turns -0 into 0.
    size_t slot = scramble(bits_of_double(value + 0.0)) >> (64 - NUMBER_SET_SLOT_BITS);
    while (set->slots[slot] && set->values[set->slots[slot] - 1] != value)
        slot = (slot + 1) % COUNT_OF(set->slots);
    return slot;
}
