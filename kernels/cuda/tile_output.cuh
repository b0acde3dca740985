// Where a tile's pixels go after a slab: to memory for the next one, or into the picture.
#pragma once

#include "kernels/cuda/bin_reader.cuh"

static_assert(CELL.width == 4, "a row of a cell is one float4, and one word for each channel");

// A tile is saved as four planes of floats: red, green, blue and clear.
constexpr unsigned SAVED_PLANE = TILE * TILE;

// A pixel's red, by its place in the region. Within a plane, pixels are in the order that lets each
// warp of a tile write one row of its cells to consecutive addresses.
__device__ inline float *saved_pixel(const SlabJob &job, unsigned column, unsigned row) {
    constexpr unsigned HALF = TILE / 2;
    const size_t tile = row / TILE * gridDim.x + column / TILE;
    const unsigned x = column % TILE, y = row % TILE;
    const unsigned line = x / HALF * TILE + y % CELL.height * TileCells::ROWS + y / CELL.height;
    return job.region.saved_pixels + tile * 4 * SAVED_PLANE + (line * HALF + x % HALF);
}

template <typename Cells>
struct alignas(Cells::WIDTH * sizeof(float)) SavedRow {
    float at[Cells::WIDTH];
};

// Calls visit(a row's lanes, their place in memory) for each row of each plane of a cell. Its
// block's pixels start at (left, top) in the region.
template <typename Cells, typename Visit>
__device__ inline void for_each_saved_row(const SlabJob &job, int left, int top, PixelCell &cell,
                                          Visit visit) {
    const CellPlace place = own_cell<Cells>();
    Lanes *planes[] = {&cell.pixels.red, &cell.pixels.green, &cell.pixels.blue, &cell.pixels.clear};
#pragma unroll
    for (int row = 0; row < Cells::HEIGHT; row++) {
        float *red = saved_pixel(job, left + place.column * Cells::WIDTH,
                                 top + place.row * Cells::HEIGHT + row);
#pragma unroll
        for (unsigned plane = 0; plane < COUNT_OF(planes); plane++)
            visit(&planes[plane]->at[row * CELL.width],
                  *reinterpret_cast<SavedRow<Cells> *>(red + plane * SAVED_PLANE));
    }
}

template <typename Cells>
__device__ inline void cell_save(const SlabJob &job, int left, int top, PixelCell &cell) {
    for_each_saved_row<Cells>(job, left, top, cell, [](const float *lanes, SavedRow<Cells> &saved) {
        SavedRow<Cells> row;
        for (int i = 0; i < Cells::WIDTH; i++)
            row.at[i] = lanes[i];
        saved = row;
    });
}

template <typename Cells>
__device__ inline void cell_restore(const SlabJob &job, int left, int top, PixelCell &cell) {
    for_each_saved_row<Cells>(job, left, top, cell, [](float *lanes, SavedRow<Cells> row) {
        for (int i = 0; i < Cells::WIDTH; i++)
            lanes[i] = row.at[i];
    });
}

// Reads first, because atomics from every open tile on the same two words would be slow.
__device__ inline void mark_open(OpenBins *open, TileBin bin) {
    if ((__ldcg(&open->columns) >> bin.column & 1) == 0)
        atomicOr(&open->columns, 1U << bin.column);
    if ((__ldcg(&open->rows) >> bin.row & 1) == 0)
        atomicOr(&open->rows, 1U << bin.row);
}

// Adding 2^23 leaves a level's whole part in the low byte, at eight times a conversion's rate.
__device__ inline uint32_t pack_levels(float a, float b, float c, float d) {
    const auto low_byte = [](float level) { return __float_as_uint(__fadd_rz(level, 0x1p23F)); };
    return __byte_perm(__byte_perm(low_byte(a), low_byte(b), 0x40),
                       __byte_perm(low_byte(c), low_byte(d), 0x40), 0x5410);
}

__device__ inline Pixels cell_background(const Canvas &canvas, int top) {
    const auto at = [&](int row) { return background_of_row(&canvas, top + row); };
    return {each_pixel([&](int, int row) { return at(row).red; }),
            each_pixel([&](int, int row) { return at(row).green; }),
            each_pixel([&](int, int row) { return at(row).blue; }),
            each_pixel([&](int, int row) { return 1 - at(row).alpha; })};
}

__device__ inline void part_finish(const DrawTarget &target, int left, int top,
                                   const PixelCell &cell) {
    const CellPlace place = own_cell<PartCells>();
    const int column = left + static_cast<int>(place.column) * PartCells::WIDTH;
    const int row = top + static_cast<int>(place.row) * PartCells::HEIGHT;
    const uint32_t channels = canvas_channels(&target.canvas);
    const Pixels background = cell_background(target.canvas, target.window.top + row);
    const Levels levels = pixels_finish(cell.pixels, background, channels == 4);
#pragma unroll
    for (int i = 0; i < LANE_COUNT; i++)
        if (is_in_cell<PartCells>(i))
            levels_store({lanes_all(levels.red.at[i]), lanes_all(levels.green.at[i]),
                          lanes_all(levels.blue.at[i]), lanes_all(levels.alpha.at[i])},
                         target.pixels + static_cast<size_t>(row + i / CELL.width) * target.stride +
                             (column + i % CELL.width) * channels,
                         channels);
}

// Goes through shared memory, so that the picture is written in whole 16-byte pieces.
template <int CHANNELS>
__device__ inline void tile_finish(const DrawTarget &target, PixelBox tile, const PixelCell &cell,
                                   TileBytes &bytes) {
    const CellPlace place = own_cell<TileCells>();
    const Pixels background =
        cell_background(target.canvas, tile.top + static_cast<int>(place.row) * CELL.height);
    const Levels levels = pixels_finish(cell.pixels, background, CHANNELS == 4);
    const Lanes channels[] = {levels.red, levels.green, levels.blue, levels.alpha};
#pragma unroll
    for (int row = 0; row < CELL.height; row++) {
        const auto byte = [&](int i) {
            return channels[i % CHANNELS].at[row * CELL.width + i / CHANNELS];
        };
        uint32_t *words =
            reinterpret_cast<uint32_t *>(bytes) +
            ((place.row * CELL.height + row) * TileCells::COLUMNS + place.column) * CHANNELS;
#pragma unroll
        for (int i = 0; i < 4 * CHANNELS; i += 4)
            words[i / 4] = pack_levels(byte(i), byte(i + 1), byte(i + 2), byte(i + 3));
    }
    __syncthreads();

    constexpr unsigned ROW_PIECES = TILE * CHANNELS / sizeof(uint4);
    uint8_t *corner =
        target.pixels + size_t{blockIdx.y * TILE} * target.stride + blockIdx.x * TILE * CHANNELS;
#pragma unroll
    for (unsigned first = 0; first < TILE * ROW_PIECES; first += SHADE_THREADS) {
        const unsigned piece = first + threadIdx.x;
        const unsigned offset = piece / ROW_PIECES * target.stride + piece % ROW_PIECES * 16;
        if (piece < TILE * ROW_PIECES)
            *reinterpret_cast<uint4 *>(corner + offset) = bytes[piece];
    }
}
