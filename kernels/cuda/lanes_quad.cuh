// Lanes for shade.h (see kernels/core/lanes_scalar.h): the 2 x 2 pixels of one thread, in reading
// order. The compiler shares the work that a row's or a column's two pixels have in common.
#pragma once

#define LANES_INLINE static __device__ __forceinline__
enum { LANE_COUNT = 4 };

struct Lanes {
    float at[LANE_COUNT];
};

struct LaneMask {
    bool at[LANE_COUNT];
};

template <typename Result = Lanes, typename Operation>
LANES_INLINE Result each_lane(Operation operation) {
    return {{operation(0), operation(1), operation(2), operation(3)}};
}

LANES_INLINE Lanes lanes_all(float value) {
    return {{value, value, value, value}};
}

LANES_INLINE Lanes lanes_by_column(float left, float right) {
    return {{left, right, left, right}};
}

LANES_INLINE Lanes lanes_by_row(float upper, float lower) {
    return {{upper, upper, lower, lower}};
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

LANES_INLINE float lanes_largest(Lanes a) {
    return fmaxf(fmaxf(a.at[0], a.at[1]), fmaxf(a.at[2], a.at[3]));
}
