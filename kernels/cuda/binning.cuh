// What the two ways of binning share.
#pragma once

#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/list_entry.cuh"

// The bins that a circle touches: a byte for each figure, to fit one register. Zero is no bins.
struct BinBox {
    uint32_t packed;
    uint32_t sides; // of its entries in lists

    __device__ static BinBox between(unsigned left, unsigned top, unsigned last_column,
                                     unsigned last_row, uint32_t sides) {
        return {left + (top << 8) + ((last_column - left + 1) << 16) + ((last_row - top + 1) << 24),
                sides};
    }
    __device__ unsigned left() const {
        return packed & 0xFF;
    }
    __device__ unsigned top() const {
        return __byte_perm(packed, 0, 0x4441);
    }
    __device__ unsigned width() const {
        return __byte_perm(packed, 0, 0x4442);
    }
    __device__ unsigned height() const {
        return packed >> 24;
    }
    // For a box of at most 2 x 2.
    __device__ bool is_two_wide() const {
        return (packed & 2U << 16) != 0;
    }
    __device__ bool is_two_high() const {
        return (packed & 2U << 24) != 0;
    }
    __device__ uint32_t columns() const {
        return bit_run(left(), width());
    }
    __device__ uint32_t rows() const {
        return bit_run(top(), height());
    }
    // The same in a grid of bins twice as wide and high.
    __device__ BinBox coarser() const {
        return packed == 0 ? *this
                           : between(left() / 2, top() / 2, (left() + width() - 1) / 2,
                                     (top() + height() - 1) / 2, ENTRY_WHOLE_BIN);
    }
};

// Begins a binning kernel, and returns the bins worth filling.
__device__ inline OpenBins binning_begin(const RegionState &region) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); // the shader waits before it reads any result
#endif
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *region.open_after = {0, 0};
    return region.is_first ? OpenBins{~0U, ~0U} : *region.open_before;
}

// Reads past the slab's end as its last disc, so that loads need no branch and can overlap. Unlike
// load_disc(), it is not moved across a barrier by the compiler.
__device__ inline Disc load_disc_clamped(const DeviceCircles &circles, uint32_t index) {
    const float4 disc =
        __ldcg(reinterpret_cast<const float4 *>(circles.discs) + min(index, circles.count - 1));
    return {disc.x, disc.y, disc.z, disc.w};
}

__device__ inline BinBox bin_box(const SlabJob &job, uint32_t index, Disc disc, OpenBins open) {
    const PixelBox window = job.target.window;
    const PixelBox box = disc_box(&job.target.canvas, disc, window);
    const Sixteenths fine = box_sixteenths(job, box);
    const BinBox bins = BinBox::between(fine.left / 16, fine.top / 16, fine.last_column / 16,
                                        fine.last_row / 16, entry_sides(fine));
    // A branch here would keep the loads of later discs from starting early.
    const bool shows = (index < job.circles.count) & !box_is_empty(box) &
                       ((bins.columns() & open.columns) != 0) & ((bins.rows() & open.rows) != 0);
    return {shows ? bins.packed : 0, bins.sides};
}
