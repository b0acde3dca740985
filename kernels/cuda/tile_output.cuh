// Where a tile's pixels go after a slab: to memory for the next one, or into the picture.
#pragma once

#include "kernels/cuda/batch.cuh"

__device__ inline float4 *saved_cell(const PaneState &pane, unsigned tile_index) {
    return pane.saved_pixels + size_t{tile_index} * TILE * TILE + threadIdx.x;
}

__device__ inline void tile_save(const PaneState &pane, unsigned tile_index, Pixels pixels) {
    float4 *saved = saved_cell(pane, tile_index);
    const auto save_plane = [&](Lanes plane) {
        for (int i = 0; i < LANE_COUNT; i += 4, saved += SHADE_THREADS)
            *saved = {plane.at[i], plane.at[i + 1], plane.at[i + 2], plane.at[i + 3]};
    };
    save_plane(pixels.red), save_plane(pixels.green), save_plane(pixels.blue);
    save_plane(pixels.clear);
}

__device__ inline Pixels tile_restore(const PaneState &pane, unsigned tile_index) {
    const float4 *saved = saved_cell(pane, tile_index);
    const auto next_plane = [&] {
        Lanes plane;
        for (int i = 0; i < LANE_COUNT; i += 4, saved += SHADE_THREADS) {
            const float4 four = *saved;
            plane.at[i] = four.x, plane.at[i + 1] = four.y;
            plane.at[i + 2] = four.z, plane.at[i + 3] = four.w;
        }
        return plane;
    };
    return {next_plane(), next_plane(), next_plane(), next_plane()};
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

using TileBytes = uint4[TILE * TILE * 4 / sizeof(uint4)];

// Goes through shared memory, so that the picture is written in whole 16-byte pieces.
template <int CHANNELS>
__device__ inline void tile_finish(const DrawTarget &target, PixelBox tile, const PixelCell &cell,
                                   TileBytes &bytes) {
    static_assert(CELL_WIDTH == 4, "a row of a cell is one word for each channel");
    const Pixels background =
        cell_background(target.canvas, tile.top + static_cast<int>(cell.row) * CELL_HEIGHT);
    const Levels levels = pixels_finish(cell.pixels, background, CHANNELS == 4);
    const Lanes channels[] = {levels.red, levels.green, levels.blue, levels.alpha};
#pragma unroll
    for (int row = 0; row < CELL_HEIGHT; row++) {
        const auto byte = [&](int i) {
            return channels[i % CHANNELS].at[row * CELL_WIDTH + i / CHANNELS];
        };
        uint32_t *words = reinterpret_cast<uint32_t *>(bytes) +
                          ((cell.row * CELL_HEIGHT + row) * CELL_COLUMNS + cell.column) * CHANNELS;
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
