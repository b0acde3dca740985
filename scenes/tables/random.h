// glibc's rand(), from any place in its stream.
#pragma once

#include "kernels/core/formula_steps.h"

typedef struct {
    uint32_t recent[RANDOM_LAG]; // the last words made, oldest first
} RandomStream;

// As srand(seed). Only the places up to `last_position` can be found from it.
void random_source_make(RandomSource *source, uint32_t seed, uint64_t last_position);

// Where rand() stands after `position` calls. It takes a few microseconds.
RandomStream random_at(const RandomSource *source, uint64_t position);

// Makes the next `count` words in `buffer`, which has room for RANDOM_LAG more, and returns the
// first. rand() would return each word shifted right by one bit.
const uint32_t *random_fill(RandomStream *stream, uint32_t *buffer, size_t count);
