// The part of Lanes that the compiler's vector extension can say for any LANE_COUNT.
//
// An instruction set adds the rest of what lanes_scalar.h defines, and:
//   UNROLLED               stands before a loop over a few vectors
//   lanes_max(a, b)        a > b ? a : b
//   lane_mask_bits(mask)   bit i is lane i
//   lanes_even(a, b)       the even lanes of a and then those of b; lanes_odd() likewise
//   first_block(blocks)    the lowest set bit; anything, if there is none
//   words_drop_alpha(w)    moves the RGB of each four RGBA pixels to the start of their 16 bytes
#pragma once

#include <string.h>

#include "kernels/core/canvas.h"

#define LANES_INLINE SHARED_INLINE
typedef float Lanes __attribute__((vector_size(4 * LANE_COUNT)));
typedef int32_t LaneInts __attribute__((vector_size(4 * LANE_COUNT)));
typedef uint32_t LaneWords __attribute__((vector_size(4 * LANE_COUNT)));
typedef uint64_t LanePairs __attribute__((vector_size(4 * LANE_COUNT)));
typedef float UnalignedLanes __attribute__((vector_size(4 * LANE_COUNT), aligned(4)));

LANES_INLINE Lanes lanes_all(float value) {
    return value - (Lanes){0};
}

LANES_INLINE Lanes lanes_load(const float *values) {
    return *(const UnalignedLanes *)values;
}

LANES_INLINE void lanes_store(float *values, Lanes lanes) {
    *(UnalignedLanes *)values = lanes;
}

LANES_INLINE Lanes lanes_divide(Lanes a, Lanes b) {
    return a / b;
}

LANES_INLINE Lanes lanes_abs(Lanes a) {
    return (Lanes)((LaneInts)a & INT32_MAX);
}

LANES_INLINE LaneWords lanes_truncate(Lanes a) {
    return (LaneWords) __builtin_convertvector(a, LaneInts);
}

// Truncates each lane and adds it to an aligned 64-bit sum. The even lanes' sums come first, which
// spares a shuffle; sum_of_lane() finds them again.
LANES_INLINE void lanes_add_to_sums(uint64_t *sums, Lanes a) {
    const LanePairs pairs = (LanePairs)lanes_truncate(a);
    ((LanePairs *)sums)[0] += pairs & UINT32_MAX;
    ((LanePairs *)sums)[1] += pairs >> 32;
}

// For one lane's number or a vector of them.
#define SUM_INDEX_OF_LANE(lane) ((lane) % 2 * (LANE_COUNT / 2) + (lane) / 2)

LANES_INLINE uint64_t sum_of_lane(const uint64_t *sums, int lane) {
    return sums[SUM_INDEX_OF_LANE(lane)];
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are packed low byte first");
