// Numbers that look random and need no state, for samples and shuffles.
#pragma once

#include <stdint.h>

// The finaliser of SplitMix64 (Steele, Lea and Flood): one to one, and every bit stirs every other.
static inline uint64_t scramble(uint64_t bits) {
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

// A place in part `index` of `parts` equal parts of [0, total), with `length` places left in that
// part. Evenly spaced places would fall into step with data that repeats. A part must be at least
// `length` long, and `total` times `parts` must fit in 64 bits.
static inline uint64_t sample_place(uint64_t total, uint64_t parts, uint64_t index,
                                    uint64_t length) {
    const uint64_t first = total * index / parts, end = total * (index + 1) / parts;
    return first + scramble(index) % (end - first - length + 1);
}
