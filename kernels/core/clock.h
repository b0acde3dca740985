#pragma once

#include <time.h>

// Seconds on a clock that never steps back.
static inline double clock_seconds(void) {
    struct timespec now = {0, 0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); // cannot fail for this clock
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
