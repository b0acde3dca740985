// One frame of a computed series.
#pragma once

#include <stdatomic.h>

#include "scenes/tables/computed.h"
#include "scenes/tables/label_values.h"

// A source's table serves all later frames once the source has ended.
typedef struct {
    atomic_uint users;
    Table *table;
    uint64_t frame;
} SharedTable;

// Accepts NULL.
void shared_table_release(SharedTable *shared);

// What a computed series has compiled. It outlives its tables.
typedef struct {
    const Series *source;
    ComputedSetup setup;
    FormulaScope scope;
    size_t condition; // a variable, or NO_COLUMN
    size_t column_count;
    Column *columns;
    ComputedColumn *origins; // of each column, without lookups
    size_t *dated_by;        // as in Operand, for each column
    bool moves_coordinates;  // so the source's box no longer holds them
} ComputedPlan;

// Sets the entries of `source_wanted` that the wanted columns and the condition need.
void computed_mark_needed(const ComputedPlan *plan, const bool *wanted, bool *source_wanted);

// Takes its own hold on `source`. Marks the plan's formulas that turn out to give dates.
Table *computed_table_open(ComputedPlan *plan, SharedTable *source, uint64_t frame,
                           const bool *wanted, Error *error) MUST_CHECK;

SharedTable *computed_table_source(const Table *table);
