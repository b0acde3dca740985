// Sorting doubles, none of which may be NaN.
#pragma once

#include <stdlib.h>

// For qsort() and bsearch().
static inline int numbers_compare(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline void numbers_sort(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, numbers_compare);
}
