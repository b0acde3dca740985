#include "tests/kernels/pools.h"

Pool *pools[3];

int create_pools(void **state) {
    (void)state;
    Error error;
    pools[1] = pool_create(3, &error);
    pools[2] = pool_create(16, &error);
    return pools[1] && pools[2] ? 0 : -1;
}

int destroy_pools(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        pool_destroy(pools[i]);
    return 0;
}
