// Sums across the lanes of a warp. All 32 lanes call these together.
#pragma once

constexpr unsigned WARP_LANES = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;

static __device__ __forceinline__ unsigned lane_index() {
    return threadIdx.x % WARP_LANES;
}

static __device__ __forceinline__ unsigned warp_index() {
    return threadIdx.x / WARP_LANES;
}

// The sum of this lane's value and those of the lanes before it.
static __device__ __forceinline__ unsigned warp_running_sum(unsigned value) {
#pragma unroll
    for (unsigned step = 1; step < WARP_LANES; step *= 2) {
        const unsigned before = __shfl_up_sync(ALL_LANES, value, step);
        value += lane_index() >= step ? before : 0;
    }
    return value;
}

static __device__ __forceinline__ unsigned warp_last(unsigned value) {
    return __shfl_sync(ALL_LANES, value, WARP_LANES - 1);
}

static __device__ __forceinline__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    return warp_last(warp_running_sum(value));
#endif
}
