// Lanes for shade.h (see kernels/core/lanes_scalar.h): the cell of pixels that one thread paints,
// in reading order. The compiler shares the work that a row's or a column's pixels have in common.
//
// Define a CellSize named CELL before including this.
#pragma once

#include "kernels/cuda/tuning.cuh"

#define LANES_INLINE static __device__ __forceinline__
enum { LANE_COUNT = CELL.width * CELL.height };

struct Lanes {
    float at[LANE_COUNT];
};

struct LaneMask {
    bool at[LANE_COUNT];
};

template <typename Result = Lanes, typename Operation>
LANES_INLINE Result each_lane(Operation operation) {
    Result result;
#pragma unroll
    for (int i = 0; i < LANE_COUNT; i++)
        result.at[i] = operation(i);
    return result;
}

// `operation` takes a column and a row within the cell.
template <typename Operation>
LANES_INLINE Lanes each_pixel(Operation operation) {
    return each_lane([&](int i) { return operation(i % CELL.width, i / CELL.width); });
}

LANES_INLINE Lanes lanes_all(float value) {
    return each_lane([&](int) { return value; });
}

LANES_INLINE Lanes lanes_load(const float *values) {
    return each_lane([&](int i) { return values[i]; });
}

LANES_INLINE void lanes_store(float *values, Lanes lanes) {
    for (int i = 0; i < LANE_COUNT; i++)
        values[i] = lanes.at[i];
}

LANES_INLINE Lanes operator+(Lanes a, Lanes b) {
    return each_lane([&](int i) { return a.at[i] + b.at[i]; });
}

LANES_INLINE Lanes operator-(Lanes a, Lanes b) {
    return each_lane([&](int i) { return a.at[i] - b.at[i]; });
}

LANES_INLINE Lanes operator*(Lanes a, Lanes b) {
    return each_lane([&](int i) { return a.at[i] * b.at[i]; });
}

LANES_INLINE Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return each_lane([&](int i) { return fmaf(a.at[i], b.at[i], c.at[i]); });
}

LANES_INLINE Lanes lanes_divide(Lanes a, Lanes b) {
    return each_lane([&](int i) { return a.at[i] / b.at[i]; });
}

LANES_INLINE Lanes lanes_abs(Lanes a) {
    return each_lane([&](int i) { return fabsf(a.at[i]); });
}

LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return each_lane([&](int i) { return fminf(a.at[i], b.at[i]); });
}

LANES_INLINE Lanes lanes_saturate(Lanes a) {
    return each_lane([&](int i) { return __saturatef(a.at[i]); });
}

LANES_INLINE LaneMask lanes_at_most(Lanes a, Lanes b) {
    return each_lane<LaneMask>([&](int i) { return a.at[i] <= b.at[i]; });
}

LANES_INLINE LaneMask operator&(LaneMask a, LaneMask b) {
    return each_lane<LaneMask>([&](int i) { return a.at[i] && b.at[i]; });
}

LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a) {
    return each_lane([&](int i) { return mask.at[i] ? a.at[i] : 0.0F; });
}

// For values that are not negative, which order as their bits do. Integers can be compared three
// at a time.
LANES_INLINE float lanes_largest(Lanes a) {
    int largest = __float_as_int(a.at[0]);
#pragma unroll
    for (int i = 1; i < LANE_COUNT; i++)
        largest = max(largest, __float_as_int(a.at[i]));
    return __int_as_float(largest);
}
