// A batch of a tile's circles in shared memory, and the loop that paints it.
//
// Masks tell which circles touch each column, row and diagonal of the tile's cells. A thread ANDs
// the four that pass through its cell, and visits only the circles whose octagon reaches it. So the
// lanes of a warp paint different circles at once, and small ones leave few lanes idle.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/lanes_cell.cuh"
#include "kernels/cuda/stages.cuh"

#include "kernels/core/shade.h"

constexpr int BATCH_WORDS = LARGEST_BATCH / WARP;
constexpr int BATCH_ROUNDS = LARGEST_BATCH / SHADE_THREADS; // slots a thread
static_assert(SHADE_THREADS == 4 * WARP, "a round's part of a line is one 16-byte load");
static_assert(CELL_WIDTH == 4 && CELL_HEIGHT == 2, "the numbering of diagonals assumes it");

enum LineDirection {
    STRAIGHT,
    RISING,
    FALLING,
    LINE_DIRECTIONS
}; // STRAIGHT has the columns, then the rows

// Slots fill from the last, which is the front, and a thread handles every SHADE_THREADS-th.
struct CircleBatch {
    float4 discs[LARGEST_BATCH]; // a Disc, and once staged a PreparedDisc
    float4 colors[LARGEST_BATCH];
    // An odd number of 16-byte pieces spreads a warp's lines over the banks.
    alignas(16) uint32_t lines[LINE_DIRECTIONS][WARP][BATCH_WORDS | 4];
};

// A thread's pixels.
struct PixelCell {
    unsigned column, row; // among the tile's cells
    Lanes x, y;
    Pixels pixels;
};

// Starts copying a circle, past the registers, into a slot that this thread will stage.
__device__ inline void batch_fetch(CircleBatch &batch, int slot, const DeviceCircles &circles,
                                   uint32_t index) {
    __pipeline_memcpy_async(&batch.discs[slot], &circles.discs[index], sizeof(Disc));
    __pipeline_memcpy_async(&batch.colors[slot], &circles.colors[index], sizeof(Color));
}

__device__ inline void batch_await_fetches() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

// The lines of the cells that hold pixels [first, end).
__device__ inline uint32_t cell_lines(unsigned first, unsigned end, unsigned cell_size,
                                      unsigned first_line) {
    return bit_run(first_line + first / cell_size, DIVIDE_UP(end, cell_size) - first / cell_size);
}

// The diagonals within reach of a circle. Pixel (i, j) of a tile is at i + j across the rising
// ones, and at i - j + TILE - 1 across the falling ones; line n holds 2n to 2n + 4 of either.
__device__ inline uint32_t diagonal_lines(float across, float reach) {
    const auto line = [](float at) { return __float2uint_ru(fminf(at / 2, WARP)); };
    const unsigned first = line(across - reach - 4);
    return bit_run(first, line(across + reach) - first);
}

// A whole warp calls this, for 32 consecutive slots. Returns whether the slot holds a giant.
__device__ inline bool batch_stage(CircleBatch &batch, unsigned slot, bool is_filled,
                                   const Canvas &canvas, PixelBox tile, DrawMode mode) {
    const float4 fetched = is_filled ? batch.discs[slot] : float4{};
    const Disc disc = {fetched.x, fetched.y, fetched.z, fetched.w};
    const PixelBox box = disc_box(&canvas, disc, tile);
    const bool touches = is_filled && !box_is_empty(box);
    uint32_t words[LINE_DIRECTIONS] = {0, ~0U, ~0U};
    if (__any_sync(ALL_LANES, touches)) {
        const uint32_t straight =
            cell_lines(box.left - tile.left, box.right - tile.left, CELL_WIDTH, 0) |
            cell_lines(box.top - tile.top, box.bottom - tile.top, CELL_HEIGHT, CELL_COLUMNS);
        words[STRAIGHT] = warp_transpose(touches ? straight : 0);
        if (mode_needs_inverse_radius(mode))
            batch.discs[slot].w = disc_prepare(disc, mode).extra;

        const Footprint at = disc_footprint(&canvas, disc);
        if (__any_sync(ALL_LANES, at.reach >= LEAST_OCTAGON_REACH)) {
            const float i = at.column - static_cast<float>(tile.left);
            const float j = at.row - static_cast<float>(tile.top);
            // The root of 2, and room for the corners of tiny_coverage()'s plus sign.
            const float reach = fmaf(at.reach, 1.4143F, 0.75F);
            words[RISING] = warp_transpose(diagonal_lines(i + j, reach));
            words[FALLING] = warp_transpose(diagonal_lines(i - j + (TILE - 1), reach));
        }
    }
#pragma unroll
    for (int direction = 0; direction < LINE_DIRECTIONS; direction++)
        batch.lines[direction][lane_index()][slot / WARP] = words[direction];
    return touches && disc.radius > mode.giant_radius;
}

// The four lines through a cell.
struct CellLines {
    const uint32_t *column, *row, *rising, *falling;

    __device__ CellLines(const CircleBatch &batch, const PixelCell &cell)
        : column(batch.lines[STRAIGHT][cell.column]),
          row(batch.lines[STRAIGHT][CELL_COLUMNS + cell.row]),
          rising(batch.lines[RISING][2 * cell.column + cell.row]),
          falling(batch.lines[FALLING][2 * cell.column + CELL_ROWS - 1 - cell.row]) {
    }

    __device__ uint32_t circles(int word) const {
        return column[word] & row[word] & rising[word] & falling[word];
    }

    // Bit i is set where word i has any.
    __device__ uint32_t words_with_circles(int first_slot) const {
        uint32_t words = 0;
#pragma unroll
        for (int word = BATCH_WORDS - 4; word >= 0; word -= 4) {
            const auto four = [&](const uint32_t *line) {
                return *reinterpret_cast<const uint4 *>(line + word);
            };
            const uint4 a = four(column), b = four(row), c = four(rising), d = four(falling);
            words |= (a.x & b.x & c.x & d.x ? 1U << word : 0) |
                     (a.y & b.y & c.y & d.y ? 2U << word : 0) |
                     (a.z & b.z & c.z & d.z ? 4U << word : 0) |
                     (a.w & b.w & c.w & d.w ? 8U << word : 0);
            if (word * WARP <= first_slot)
                break;
        }
        return words;
    }
};

__device__ inline bool is_worth_painting(const Pixels &pixels, ClearLimits limits) {
    return lanes_largest(pixels.clear) >= limits.stop_below;
}

// The result of pixels_paint_behind(), but put so that the compiler skips the other pixels by
// predicate instead of spending an instruction on each to zero its weight.
__device__ inline void paint_where_it_shows(Pixels &pixels, Fragment fragment, ClearLimits limits) {
    const LaneMask shows = pixels_open(pixels, limits.closed_below) & fragment.reached;
    fragment.reached = each_lane<LaneMask>([](int) { return true; });
    const Pixels painted = pixels_paint_behind(pixels, fragment.reached, fragment);
#pragma unroll
    for (int i = 0; i < LANE_COUNT; i++)
        if (shows.at[i]) {
            pixels.red.at[i] = painted.red.at[i];
            pixels.green.at[i] = painted.green.at[i];
            pixels.blue.at[i] = painted.blue.at[i];
            pixels.clear.at[i] = painted.clear.at[i];
        }
}

// Paints the slots from `first_slot` up behind the cell's pixels.
__device__ inline void batch_paint(const CircleBatch &batch, int first_slot, PixelCell &cell,
                                   DrawMode mode, ClearLimits limits) {
    const CellLines lines(batch, cell);
    uint32_t words = lines.words_with_circles(first_slot), circles = 0;
    int word = 0;
    while ((words | circles) != 0 && is_worth_painting(cell.pixels, limits)) {
        if (circles == 0) {
            word = take_highest_bit(words);
            circles = lines.circles(word);
        }
        const int slot = word * WARP + take_highest_bit(circles);
        const float4 prepared = batch.discs[slot], color = batch.colors[slot];
        const Fragment fragment =
            disc_fragment({prepared.x, prepared.y, prepared.z, prepared.w},
                          {color.x, color.y, color.z, color.w}, cell.x, cell.y, mode);
        paint_where_it_shows(cell.pixels, fragment, limits);
    }
}
