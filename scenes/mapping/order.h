// A table's rows in painting order.
#pragma once

#include "scenes/mapping/plan.h"

// Leaves in `ordered` a table of the plan's columns that reads from `table`, and must be closed
// before it, or NULL where the rows need no moving. Rows without a key go to the bottom.
bool order_rows(const Plan *plan, const Table *table, uint32_t seed, Pool *pool, Table **ordered,
                Error *error) MUST_CHECK;
