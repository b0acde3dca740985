// Allocation that checks its arithmetic and explains its failure. Release all of it with free().
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

BEGIN_C_API

// `count` items of `size` bytes, zeroed. A count of 0 succeeds.
void *memory_zeroed(size_t count, size_t size, Error *error) MUST_CHECK;

// For pixels and other bulk data: not zeroed, aligned for any vector, and on huge pages where it
// is large, since first touching small pages can cost more than the work done on them.
void *memory_bulk(size_t count, size_t size, Error *error) MUST_CHECK;

// Makes room for `needed` items in the array whose pointer is at `array_address`, growing it
// geometrically. On failure the array is as it was.
bool memory_reserve(void *array_address, size_t *capacity, size_t needed, size_t size,
                    Error *error) MUST_CHECK;

// A terminated copy of `length` bytes.
char *memory_text(const char *text, size_t length, Error *error) MUST_CHECK;

END_C_API
