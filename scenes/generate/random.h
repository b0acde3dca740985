// glibc's rand(), from any place in its stream.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RANDOM_LAG = 31 };

typedef struct {
    uint32_t recent[RANDOM_LAG]; // the last words made, oldest first
} RandomStream;

// Where rand() stands after srand(seed) and `position` calls. It takes a few microseconds.
RandomStream random_at(uint32_t seed, uint64_t position);

// Makes the next `count` words in `buffer`, which has room for RANDOM_LAG more, and returns the
// first. rand() would return each word shifted right by one bit.
const uint32_t *random_fill(RandomStream *stream, uint32_t *buffer, size_t count);
