#pragma once

#include "kernels/primitives/tile.cuh"

struct ScanShape : TileShape<4, 16> {
    static constexpr __host__ __device__ unsigned ahead() {
        return 0;
    }
    static constexpr __host__ __device__ unsigned pause() {
        return 200;
    }
    static constexpr __host__ __device__ unsigned spacing() {
        return 4;
    }
    static constexpr __host__ __device__ bool streams() {
        return false;
    }
    static constexpr __host__ __device__ bool reread() {
        return true;
    }
};
struct RepeatsShape : ScanShape {};

constexpr unsigned SAXPY_THREADS = 256;
