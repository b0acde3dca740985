#pragma once

#include "kernels/primitives/tile.cuh"

struct ScanShape : TileShape<8, 8> {
    static constexpr int WINDOWS = 4;
    static constexpr bool BULK = false;
    static constexpr __host__ __device__ unsigned ahead() {
        return 0;
    }
    static constexpr __host__ __device__ unsigned pause() {
        return 200;
    }
    static constexpr __host__ __device__ unsigned spacing() {
        return 1;
    }
    static constexpr __host__ __device__ bool streams() {
        return false;
    }
};
struct RepeatsShape : ScanShape {};

constexpr unsigned SAXPY_THREADS = 256;
