// A batch of a tile's circles in shared memory, and the loop that paints it.
//
// Masks tell which circles touch each column, row and diagonal of the tile's cells. A thread ANDs
// those that pass through its cell, and visits only the circles whose octagon reaches it. So the
// lanes of a warp paint different circles at once, and small ones leave few lanes idle.
//
// `Cells` is TileCells, ListCells or PartCells. A part's cell uses only some of the lanes, and the
// compiler drops the work for the others.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/stages.cuh"

constexpr CellSize CELL = {TileCells::WIDTH, TileCells::HEIGHT};

#include "kernels/cuda/lanes_cell.cuh"

#include "kernels/core/shade.h"

constexpr int BATCH_WORDS = LARGEST_BATCH / WARP;
constexpr int BATCH_ROUNDS = LARGEST_BATCH / SHADE_THREADS; // slots a thread
static_assert(SHADE_THREADS == 4 * WARP, "a round's part of a line is one 16-byte load");

// The columns come first among the straight lines, and then the rows.
constexpr int STRAIGHT_LINES = TileCells::COLUMNS + TileCells::ROWS;
static_assert(PartCells::COLUMNS + PartCells::ROWS <= STRAIGHT_LINES);

// Slots fill from the last, which is the front, and a thread handles every SHADE_THREADS-th.
struct CircleBatch {
    float4 discs[LARGEST_BATCH]; // a Disc, and once staged a PreparedDisc
    float4 colors[LARGEST_BATCH];
    // An odd number of 16-byte pieces spreads a warp's lines over the banks.
    alignas(16) uint32_t straight[STRAIGHT_LINES][BATCH_WORDS | 4];
    alignas(16) uint32_t rising[WARP][BATCH_WORDS | 4], falling[WARP][BATCH_WORDS | 4];
};

// A thread's pixels.
struct PixelCell {
    Lanes x, y;
    Pixels pixels;
};

template <typename Cells>
__device__ constexpr bool is_in_cell(int lane) {
    return lane % CELL.width < Cells::WIDTH && lane / CELL.width < Cells::HEIGHT;
}

// The pixels of a block whose corner is at (left, top) in the window.
template <typename Cells>
__device__ inline PixelBox cells_box(PixelBox window, int left, int top) {
    left += window.left, top += window.top;
    return {left, top, min(left + Cells::COLUMNS * Cells::WIDTH, window.right),
            min(top + Cells::ROWS * Cells::HEIGHT, window.bottom)};
}

struct CellPlace {
    unsigned column, row; // among the block's cells
};

// A warp takes a quarter of the box, since neighbouring cells meet similar numbers of circles.
template <typename Cells>
__device__ inline CellPlace own_cell() {
    static_assert(Cells::COLUMNS * Cells::ROWS == SHADE_THREADS);
    constexpr unsigned ACROSS = Cells::COLUMNS / 2, DOWN = WARP / ACROSS;
    const unsigned thread = fresh_thread_index();
    return {thread / WARP % 2 * ACROSS + thread % ACROSS,
            thread / WARP / 2 * DOWN + thread % WARP / ACROSS};
}

template <typename Cells>
__device__ inline PixelCell blank_cell(const Canvas &canvas, PixelBox box) {
    const CellPlace place = own_cell<Cells>();
    const int left = box.left + static_cast<int>(place.column) * Cells::WIDTH;
    const int top = box.top + static_cast<int>(place.row) * Cells::HEIGHT;
    PixelCell cell;
    cell.x = each_pixel([&](int column, int) { return canvas_column_x(&canvas, left + column); });
    cell.y = each_pixel([&](int, int row) { return canvas_row_y(&canvas, top + row); });
    // Pixels beyond the picture start closed, or they would hold their tile open for ever.
    cell.pixels = pixels_blank();
    cell.pixels.clear = each_pixel([&](int column, int row) {
        return is_in_cell<Cells>(row * CELL.width + column) && left + column < box.right &&
                       top + row < box.bottom
                   ? 1.0F
                   : 0.0F;
    });
    return cell;
}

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

// The lines that come within `reach` of `centre`. There are COUNT lines, STEP pixels apart, and
// each holds SPAN pixels.
template <int STEP, int SPAN, int COUNT>
__device__ inline uint32_t lines_near(float centre, float reach) {
    constexpr float MARGIN = 0x1p-10F; // in pixels; more than the rounding errors below
    const auto first_line_from = [](float at, float offset) {
        return __float2uint_ru(fminf(fmaf(at, 1.0F / STEP, offset / STEP), COUNT));
    };
    const unsigned first = first_line_from(centre - reach, 1 - SPAN - MARGIN);
    return bit_run(first, first_line_from(centre + reach, MARGIN) - first);
}

// The slot that this thread fetches and stages in a round. The first round is the front.
__device__ inline int own_slot(int round) {
    return LARGEST_BATCH - (round + 1) * SHADE_THREADS + static_cast<int>(threadIdx.x);
}

__device__ inline bool is_filled(unsigned slot, int count) {
    return static_cast<int>(slot) >= LARGEST_BATCH - count;
}

// Makes a slot's disc ready to paint, and returns it as it was fetched.
__device__ inline Disc prepare_slot(CircleBatch &batch, unsigned slot, bool has_disc,
                                    DrawMode mode) {
    const float4 fetched = has_disc ? batch.discs[slot] : float4{};
    const Disc disc = {fetched.x, fetched.y, fetched.z, fetched.w};
    if (mode_needs_inverse_radius(mode))
        batch.discs[slot].w = disc_prepare(disc, mode).extra;
    return disc;
}

// From the lines that each lane's circle touches, to the circles that touch each lane's line.
__device__ inline uint32_t transpose_slots(uint32_t lines) {
    return warp_transpose(lines, fresh_thread_index() % WARP);
}

// A whole warp calls this, for 32 consecutive slots, with the cells that each one's circle touches.
template <typename Cells>
__device__ inline void store_straight_lines(CircleBatch &batch, unsigned slot, bool touches,
                                            uint32_t columns, uint32_t rows) {
    const uint32_t straight = transpose_slots(touches ? columns + (rows << Cells::COLUMNS) : 0);
    if (lane_index() < STRAIGHT_LINES)
        batch.straight[lane_index()][slot / WARP] = straight;
}

// A whole warp calls this, for 32 consecutive slots. Returns whether the slot holds a giant.
template <typename Cells>
__device__ inline bool stage_slot(CircleBatch &batch, unsigned slot, int count,
                                  const Canvas &canvas, PixelBox tile, DrawMode mode) {
    const Disc disc = prepare_slot(batch, slot, is_filled(slot, count), mode);
    const Footprint at = disc_footprint(&canvas, disc);
    const float i = at.column - static_cast<float>(tile.left);
    const float j = at.row - static_cast<float>(tile.top);
    const uint32_t columns = lines_near<Cells::WIDTH, Cells::WIDTH, Cells::COLUMNS>(i, at.reach);
    const uint32_t rows = lines_near<Cells::HEIGHT, Cells::HEIGHT, Cells::ROWS>(j, at.reach);
    const bool touches = is_filled(slot, count) && columns != 0 && rows != 0;
    store_straight_lines<Cells>(batch, slot, touches, columns, rows);

    if constexpr (Cells::HAS_DIAGONALS) {
        static_assert(Cells::WIDTH == 4 && Cells::HEIGHT == 2, "diagonals are numbered for these");
        uint32_t rising = ~0U, falling = ~0U;
        if (__any_sync(ALL_LANES, touches && at.reach >= LEAST_OCTAGON_REACH)) {
            // The root of 2, and room for the corners of tiny_coverage()'s plus sign.
            const float reach = fmaf(at.reach, 1.4143F, 0.75F);
            // Pixel (i, j) of a tile is at i + j across the rising diagonals, and at
            // i - j + TILE - 1 across the falling ones. A cell spans five such places.
            rising = transpose_slots(lines_near<2, 5, WARP>(i + j, reach));
            falling = transpose_slots(lines_near<2, 5, WARP>(i - j + (TILE - 1), reach));
        }
        batch.rising[lane_index()][slot / WARP] = rising;
        batch.falling[lane_index()][slot / WARP] = falling;
    }
    return touches && disc.radius > mode.giant_radius;
}

// Makes the masks of a warp's slots from their discs. Returns whether the thread met a giant.
template <typename Cells>
__device__ inline bool stage_own_slots(CircleBatch &batch, int count, const Canvas &canvas,
                                       PixelBox tile, DrawMode mode) {
    bool has_giant = false;
#pragma unroll 1
    for (int round = 0; round * SHADE_THREADS < count; round++)
        has_giant |= stage_slot<Cells>(batch, own_slot(round), count, canvas, tile, mode);
    return has_giant;
}

// Waits for the `count` circles being fetched, and makes their masks. Returns whether one is a
// giant.
template <typename Cells>
__device__ inline bool batch_stage(CircleBatch &batch, int count, const Canvas &canvas,
                                   PixelBox tile, DrawMode mode) {
    batch_await_fetches();
    return __syncthreads_or(stage_own_slots<Cells>(batch, count, canvas, tile, mode));
}

// The lines through a cell. Without diagonals, its column stands in for them.
template <typename Cells>
struct CellLines {
    const uint32_t *column, *row, *rising, *falling;

    __device__ CellLines(const CircleBatch &batch, CellPlace cell)
        : column(batch.straight[cell.column]), row(batch.straight[Cells::COLUMNS + cell.row]),
          rising(column), falling(column) {
        if constexpr (Cells::HAS_DIAGONALS) {
            rising = batch.rising[2 * cell.column + cell.row];
            falling = batch.falling[2 * cell.column + Cells::ROWS - 1 - cell.row];
        }
    }

    __device__ uint32_t circles(int word) const {
        return column[word] & row[word] & rising[word] & falling[word];
    }

    __device__ uint32_t count(int first_slot) const {
        uint32_t sum = 0;
#pragma unroll 1
        for (int word = first_slot / WARP; word < BATCH_WORDS; word++)
            sum += __popc(circles(word));
        return sum;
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
template <typename Cells>
__device__ inline void paint_where_it_shows(Pixels &pixels, Fragment fragment, ClearLimits limits) {
    const LaneMask shows = pixels_open(pixels, limits.closed_below) & fragment.reached;
    fragment.reached = each_lane<LaneMask>([](int) { return true; });
    const Pixels painted = pixels_paint_behind(pixels, fragment.reached, fragment);
#pragma unroll
    for (int i = 0; i < LANE_COUNT; i++)
        if (is_in_cell<Cells>(i) && shows.at[i]) {
            pixels.red.at[i] = painted.red.at[i];
            pixels.green.at[i] = painted.green.at[i];
            pixels.blue.at[i] = painted.blue.at[i];
            pixels.clear.at[i] = painted.clear.at[i];
        }
}

// Paints the batch's `count` circles behind the cell's pixels. Left to itself, the compiler
// calls this or the functions for parts out of line, and the cell then leaves its registers.
template <typename Cells>
__device__ __forceinline__ void batch_paint(const CircleBatch &batch, int count, PixelCell &cell,
                                            DrawMode mode, ClearLimits limits) {
    const CellLines<Cells> lines(batch, own_cell<Cells>());
    uint32_t words = lines.words_with_circles(LARGEST_BATCH - count), circles = 0;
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
        // For these, the compiler would shade each pixel behind a branch of its own.
        if (is_in_cell<Cells>(LANE_COUNT - 1) && mode.edges == EDGES_SMOOTH &&
            mode.shading == SHADING_SNOW)
            cell.pixels = pixels_paint_behind(
                cell.pixels, pixels_open(cell.pixels, limits.closed_below), fragment);
        else
            paint_where_it_shows<Cells>(cell.pixels, fragment, limits);
    }
}
