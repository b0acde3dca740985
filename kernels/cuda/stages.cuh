// What the renderer's kernels are given, and how each is launched. docs/renderer.md has the design.
#pragma once

#include <cuda_runtime.h>

#include "kernels/core/frame.h"
#include "kernels/cuda/circles.cuh"
#include "kernels/cuda/tuning.cuh"

// The part of the picture being drawn, and where its finished pixels go.
struct DrawTarget {
    Canvas canvas;
    PixelBox window; // tiles and bins start at its top-left corner
    uint8_t *pixels; // that corner; rows and columns are padded to whole tiles
    uint32_t stride;
};

enum class BinFormat {
    NONE,
    MASKS,
    LISTS,
    BY_SAMPLE, // MASKS or LISTS, chosen on the device from a sample of the circles
};

// Which columns and rows of bins hold a tile that can still change.
struct OpenBins {
    uint32_t columns, rows;
};

// One bin's part of a chunk's entries.
struct ListRange {
    uint32_t packed;

    __device__ static ListRange between(unsigned first, unsigned end) {
        return {first + ((end - first) << 16)};
    }
    __device__ unsigned first() const {
        return packed & 0xFFFF;
    }
    __device__ unsigned count() const {
        return packed >> 16;
    }
};

// MASKS: bit i of a line is set where circle i touches that column or row of bins.
// LISTS: for each chunk, each bin's circles in order; see list_entry.cuh.
struct DeviceBins {
    BinFormat format;
    int column_shift, row_shift; // from pixels to bins
    int word_count, chunk_count, chunk_size;
    uint32_t *lines;   // [GRID columns, then GRID rows][word_count]
    ListRange *ranges; // see range()
    uint32_t *entries; // [chunk_count][chunk_size * ENTRIES_PER_CIRCLE]
    BinFormat *chosen; // the format that BY_SAMPLE chose

    // Bins are [column][row]. A bin's ranges in a few chunks lie together, to be read in one load.
    __device__ ListRange *range(unsigned chunk, unsigned bin) const {
        return ranges +
               ((chunk / RANGES_TOGETHER * BINS + bin) * RANGES_TOGETHER + chunk % RANGES_TOGETHER);
    }
    // How many ranges a bin has room for. Those past the last chunk are never written.
    __host__ __device__ int range_count() const {
        return ROUND_UP(chunk_count, RANGES_TOGETHER);
    }
};

enum class TileStatus : uint8_t {
    BLANK,
    SAVED,
    SAVED_IN_PARTS, // by several blocks, none of which knew whether the whole tile is opaque
    FINISHED,
};

struct alignas(4) CrowdedTile {
    uint8_t column, row; // among the region's tiles
    TileStatus status;   // before this slab
};

// The tiles of a region that have too many of a slab's circles for one block.
struct CrowdedTiles {
    // The binning clears these. Blocks poll the first, so it has a cache line to itself.
    alignas(128) uint32_t judged; // tiles, crowded or not
    alignas(128) uint32_t count;
    uint32_t parts_taken;
    CrowdedTile tiles[(REGION / TILE) * (REGION / TILE)];
};
static_assert(REGION / TILE <= UINT8_MAX);

// What a region keeps from one slab to the next.
struct RegionState {
    bool is_first, is_last;
    TileStatus *tile_statuses; // [tiles]
    float *saved_pixels;       // [tiles][4][TILE * TILE]
    const OpenBins *open_before;
    OpenBins *open_after; // cleared by the binning, filled in by the shader

    // Of the block's own tile.
    __device__ TileStatus &status() const {
        return tile_statuses[blockIdx.y * gridDim.x + blockIdx.x];
    }
    __device__ TileStatus status_before_slab() const {
        return is_first ? TileStatus::BLANK : status();
    }
};

// Both apply to how clear a pixel is. They differ only with --exact, which never stops.
struct ClearLimits {
    float closed_below; // the pixel takes no more paint
    float stop_below;   // the pixel no longer keeps its tile open
};

struct SlabJob {
    DeviceCircles circles;
    Shading shading;
    Stroke stroke;
    ClearLimits limits;
    DrawTarget target;
    DeviceBins bins;
    RegionState region;
    CrowdedTiles *crowded;
    float most_for_tile; // circles, weighted as in is_crowded()
};

cudaError_t launch_bin_masks(const SlabJob &job, cudaStream_t stream);
cudaError_t launch_bin_chunks(const SlabJob &job, cudaStream_t stream);

// With `overlap`, the shader's blocks start while the binning ends.
cudaError_t launch_shade(const SlabJob &job, bool overlap, cudaStream_t stream);

// Whether this GPU and this build can overlap launches. Fails where the build has no code for it.
cudaError_t shade_can_overlap(bool *can_overlap);

// Only `over` needs order, and so bins. The others sum ink, as [window's pixels][ink_channels()].
enum InkChannel { INK_ALPHA, INK_RED, INK_GREEN, INK_BLUE };
constexpr __host__ __device__ int ink_channels(Blend blend) {
    return blend == BLEND_DENSITY ? 1 : 4;
}
// `scratch` has a word for each circle, and one more.
cudaError_t launch_splat_ink(const DrawTarget &target, DeviceCircles circles, const Slab &slab,
                             unsigned long long *sums, uint32_t *scratch, cudaStream_t stream);
cudaError_t launch_finish_ink(const DrawTarget &target, const unsigned long long *sums,
                              const DensityMap *density, cudaStream_t stream);

// Leaves double precision out of a loop that is known to meet no giant.
__device__ inline DrawMode without_giants(DrawMode mode) {
    mode.giant_radius = INFINITY;
    return mode;
}

__host__ __device__ inline unsigned box_width(PixelBox box) {
    return static_cast<unsigned>(box.right - box.left);
}

__host__ __device__ inline unsigned box_height(PixelBox box) {
    return static_cast<unsigned>(box.bottom - box.top);
}

// Where a pixel's sums begin.
__device__ inline size_t ink_offset(PixelBox window, int column, int row, int channels) {
    const size_t rows = static_cast<unsigned>(row - window.top);
    return (rows * box_width(window) + static_cast<unsigned>(column - window.left)) * channels;
}

__host__ __device__ inline dim3 window_tiles(PixelBox window) {
    return {DIVIDE_UP(box_width(window), TILE), DIVIDE_UP(box_height(window), TILE)};
}
