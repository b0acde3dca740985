// How far apart neighbouring particles are.
#pragma once

#include "kernels/core/circle_map.h"

// The median distance from a few rows to their nearest neighbours, in one pass over the table. It
// is 0 where no two rows lie apart, and the same for any pool.
bool table_spacing(const Table *table, const Channels *channels, Pool *pool, double *spacing,
                   Error *error) MUST_CHECK;
