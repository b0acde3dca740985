// A table's rows in painting order.
#pragma once

#include "scenes/mapping/binding.h"

// Leaves in `ordered` a table of the binding's columns that reads from `table`, and must be closed
// before it, or NULL where the rows need no moving. Rows without a key go to the bottom.
bool order_rows(const Binding *binding, const Table *table, uint32_t seed, Pool *pool,
                Table **ordered, Error *error) MUST_CHECK;
