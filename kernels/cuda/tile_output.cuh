// Where a tile's pixels go after a slab: to memory for the next one, or into the picture.
#pragma once

#include "kernels/cuda/batch.cuh"

__device__ inline float4 *saved_quad(const Progress &progress, unsigned tile_index) {
    return progress.saved_pixels + size_t{tile_index} * 4 * SHADE_THREADS + threadIdx.x;
}

__device__ inline void tile_save(const Progress &progress, unsigned tile_index, Pixels pixels) {
    float4 *saved = saved_quad(progress, tile_index);
    const auto save = [&](int plane, Lanes lanes) {
        saved[plane * SHADE_THREADS] = {lanes.at[0], lanes.at[1], lanes.at[2], lanes.at[3]};
    };
    save(0, pixels.red), save(1, pixels.green), save(2, pixels.blue), save(3, pixels.clear);
}

__device__ inline Pixels tile_restore(const Progress &progress, unsigned tile_index) {
    const float4 *saved = saved_quad(progress, tile_index);
    const auto restore = [&](int plane) {
        const float4 lanes = saved[plane * SHADE_THREADS];
        return Lanes{{lanes.x, lanes.y, lanes.z, lanes.w}};
    };
    return {restore(0), restore(1), restore(2), restore(3)};
}

// Truncates a level into the low byte, at four times the rate of a conversion.
__device__ inline uint32_t low_byte_level(float level) {
    return __float_as_uint(__fadd_rz(level, 0x1p23F));
}

__device__ inline uint16_t two_levels(float first, float second) {
    return static_cast<uint16_t>(__byte_perm(low_byte_level(first), low_byte_level(second), 0x40));
}

using TileBytes = uint4[TILE * TILE * 4 / sizeof(uint4)];

// Goes through shared memory, so that the picture is written in whole 16-byte pieces.
template <int CHANNELS>
__device__ inline void tile_finish(const Target &target, PixelBox tile, const Quad &quad,
                                   TileBytes &bytes) {
    const Color upper = background_of_row(&target.canvas, tile.top + 2 * quad.row);
    const Color lower = background_of_row(&target.canvas, tile.top + 2 * quad.row + 1);
    const Pixels background = {
        lanes_by_row(upper.red, lower.red), lanes_by_row(upper.green, lower.green),
        lanes_by_row(upper.blue, lower.blue), lanes_by_row(1 - upper.alpha, 1 - lower.alpha)};
    const Levels levels = pixels_finish(quad.pixels, background, CHANNELS == 4);
    const Lanes channels[] = {levels.red, levels.green, levels.blue, levels.alpha};

#pragma unroll
    for (int row = 0; row < 2; row++) {
        const auto byte = [&](int i) { return channels[i % CHANNELS].at[2 * row + i / CHANNELS]; };
        uint16_t *pairs = reinterpret_cast<uint16_t *>(bytes) +
                          ((2 * quad.row + row) * TILE_QUADS + quad.column) * CHANNELS;
#pragma unroll
        for (int pair = 0; pair < CHANNELS; pair++)
            pairs[pair] = two_levels(byte(2 * pair), byte(2 * pair + 1));
    }
    __syncthreads();

    constexpr unsigned PIECES_PER_ROW = TILE * CHANNELS / sizeof(uint4);
    const unsigned row = threadIdx.x / PIECES_PER_ROW, piece = threadIdx.x % PIECES_PER_ROW;
    if (row < TILE) {
        uint8_t *out = target.pixels + size_t{blockIdx.y * TILE + row} * target.stride;
        reinterpret_cast<uint4 *>(out)[blockIdx.x * PIECES_PER_ROW + piece] = bytes[threadIdx.x];
    }
}
