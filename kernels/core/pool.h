// Threads that share out a loop. Every function accepts NULL, which is a pool of one thread.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

BEGIN_C_API

typedef struct Pool Pool;

// `worker` is below pool_size(), and no two tasks of one pool_run() have the same one at once,
// so it can index scratch memory.
typedef void PoolTask(void *context, size_t task, unsigned worker);

// The caller of pool_run() counts as one of `threads`. The others start when first needed; if the
// system refuses some, the rest do the work.
Pool *pool_create(unsigned threads, Error *error) MUST_CHECK;
void pool_destroy(Pool *pool);
unsigned pool_size(const Pool *pool);

// Runs tasks 0 to `tasks` - 1, started in that order, and returns when all have ended. Where the
// pool is busy with another loop, the caller runs this one alone.
void pool_run(Pool *pool, size_t tasks, PoolTask *run, void *context);

END_C_API
