// An entry of a bin's list: a circle's number in its chunk, and its box in sixteenths of the bin.
// With the box, a block that shades part of a bin skips other parts' circles without loading them.
#pragma once

#include "kernels/cuda/stages.cuh"

constexpr int SIXTEENTHS_SHIFT = 4;

// Above the number are four fields of five bits. Each says how far the box reaches toward one side
// of the bin, from 0 to 15, so its top bit is free to take a carry.
constexpr uint32_t ENTRY_LEFT = 1 << 12, ENTRY_RIGHT = ENTRY_LEFT << 5;
constexpr uint32_t ENTRY_TOP = ENTRY_RIGHT << 5, ENTRY_BOTTOM = ENTRY_TOP << 5;
constexpr uint32_t ENTRY_SIDES = ENTRY_LEFT + ENTRY_RIGHT + ENTRY_TOP + ENTRY_BOTTOM;
constexpr uint32_t ENTRY_WHOLE_BIN = 15 * ENTRY_SIDES;
static_assert(LARGE_CHUNK <= ENTRY_LEFT && TILE_SHIFT >= SIXTEENTHS_SHIFT);

// The first and last sixteenths that a box touches, counted from the region's corner.
struct Sixteenths {
    unsigned left, top, last_column, last_row;
};

__device__ inline Sixteenths box_sixteenths(const SlabJob &job, PixelBox box) {
    const PixelBox region = job.target.window;
    const int across = job.bins.column_shift - SIXTEENTHS_SHIFT;
    const int down = job.bins.row_shift - SIXTEENTHS_SHIFT;
    return {static_cast<unsigned>(box.left - region.left) >> across,
            static_cast<unsigned>(box.top - region.top) >> down,
            static_cast<unsigned>(box.right - 1 - region.left) >> across,
            static_cast<unsigned>(box.bottom - 1 - region.top) >> down};
}

// Each side is measured in the bin that holds it.
__device__ inline uint32_t entry_sides(Sixteenths box) {
    return (~box.left & 15) * ENTRY_LEFT + (box.last_column & 15) * ENTRY_RIGHT +
           (~box.top & 15) * ENTRY_TOP + (box.last_row & 15) * ENTRY_BOTTOM;
}

// The entry for one of the `width` x `height` bins that a circle touches.
__device__ inline uint32_t entry_for_bin(uint32_t entry, unsigned column, unsigned row,
                                         unsigned width, unsigned height) {
    return entry | (column > 0 ? 15 * ENTRY_LEFT : 0) |
           (column + 1 < width ? 15 * ENTRY_RIGHT : 0) | (row > 0 ? 15 * ENTRY_TOP : 0) |
           (row + 1 < height ? 15 * ENTRY_BOTTOM : 0);
}

__device__ inline uint32_t entry_number(uint32_t entry) {
    return entry % ENTRY_LEFT;
}

// The box within the bin.
__device__ inline Sixteenths entry_box(uint32_t entry) {
    return {~entry / ENTRY_LEFT % 16, ~entry / ENTRY_TOP % 16, entry / ENTRY_RIGHT % 16,
            entry / ENTRY_BOTTOM % 16};
}

__device__ inline bool entry_fills_bin(uint32_t entry) {
    return (entry & ENTRY_WHOLE_BIN) == ENTRY_WHOLE_BIN;
}

// Tests entries against a box inside their bin, all four sides in one addition.
struct EntryFilter {
    uint32_t addend;

    __device__ static EntryFilter touching(Sixteenths box) {
        return {(box.last_column % 16 + 1) * ENTRY_LEFT + (16 - box.left % 16) * ENTRY_RIGHT +
                (box.last_row % 16 + 1) * ENTRY_TOP + (16 - box.top % 16) * ENTRY_BOTTOM};
    }
    __device__ bool passes(uint32_t entry) const {
        return (~(entry + addend) & 16 * ENTRY_SIDES) == 0;
    }
};
