// What the two ways of binning share.
#pragma once

#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/warp.cuh"

// The bins that a circle touches, with both ends included. A byte each, to fit one register.
struct BinBox {
    uint32_t packed;

    __device__ static BinBox of(int left, int top, int right, int bottom) {
        return {static_cast<uint32_t>(left | top << 8 | right << 16 | bottom << 24)};
    }
    // No columns and no rows, yet safe to pass to bit_span().
    __device__ static BinBox none() {
        return of(1, 1, 0, 0);
    }
    __device__ int left() const {
        return packed & 0xFF;
    }
    __device__ int top() const {
        return packed >> 8 & 0xFF;
    }
    __device__ int right() const {
        return packed >> 16 & 0xFF;
    }
    __device__ int bottom() const {
        return packed >> 24;
    }
    __device__ uint32_t columns() const {
        return bit_span(left(), right());
    }
    __device__ uint32_t rows() const {
        return bit_span(top(), bottom());
    }
    __device__ uint32_t area() const {
        return (right() - left() + 1) * (bottom() - top() + 1);
    }
    // The same in a grid of bins twice as wide and high.
    __device__ BinBox coarser() const {
        return area() == 0 ? none() : BinBox{packed >> 1 & 0x7F7F7F7FU};
    }
};

// Begins a binning kernel, and returns the bins worth filling.
__device__ inline OpenBins binning_begin(const Progress &progress) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); // the shader waits before it reads any result
#endif
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *progress.open_after = {0, 0};
    return progress.is_first ? OpenBins{~0U, ~0U} : *progress.open_before;
}

// Reads past the slab's end as its last disc, so that loads need no branch and can overlap.
__device__ inline Disc load_disc_clamped(const Circles &circles, uint32_t index) {
    return load_disc(circles, min(index, circles.count - 1));
}

__device__ inline BinBox bin_box(const SlabJob &job, uint32_t index, Disc disc, OpenBins open) {
    const PixelBox window = job.target.window;
    const PixelBox box = disc_box(&job.target.canvas, disc, window);
    if (index >= job.circles.count || box_is_empty(box))
        return BinBox::none();
    const int left = (box.left - window.left) >> job.bins.column_shift;
    const int right = (box.right - 1 - window.left) >> job.bins.column_shift;
    const int top = (box.top - window.top) >> job.bins.row_shift;
    const int bottom = (box.bottom - 1 - window.top) >> job.bins.row_shift;
    const bool shows =
        (bit_span(left, right) & open.columns) && (bit_span(top, bottom) & open.rows);
    return shows ? BinBox::of(left, top, right, bottom) : BinBox::none();
}
