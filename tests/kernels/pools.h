// Pools of 1, 3 and 16 threads, for a group of tests to share.
#pragma once

#include "kernels/core/pool.h"

extern Pool *pools[3];

// The group's set-up and tear-down.
int create_pools(void **state);
int destroy_pools(void **state);
