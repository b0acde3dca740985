// What the PNG encoder's two kernels work on: one deflates strips, and one sends them to the host.
// Each gives a strip to a block. The scheme is in kernels/core/png_scheme.h.
#pragma once

#include <cuda_runtime.h>

#include "kernels/core/band.h"
#include "kernels/core/png_scheme.h"

// At a time. This is 4096 x 4096 in RGB, and more blocks than any GPU runs at once.
constexpr uint32_t MOST_STRIPS = 256;

// A bit for each byte of a piece. No run holds a row's first byte, so none leaves its row.
struct alignas(uint4) PieceRuns {
    uint32_t literals, in_runs;
    uint32_t ends; // the last byte of each run, whose piece writes all its matches
    uint32_t uniform_ends;
};

// How a picture's strips lie in the device's scratch memory: after a DeflatedStrip for each, each
// has a slot with its deflated bytes, and then the PieceRuns of each of its pieces.
struct StripShape {
    uint32_t channels, row_bytes;
    uint32_t rows;
    uint32_t pieces_across;
    uint32_t deflated_bytes, slot_bytes;
};

constexpr size_t STRIP_RECORD_BYTES = MOST_STRIPS * sizeof(DeflatedStrip);

inline StripShape strip_shape(uint32_t width, uint32_t height, uint32_t channels) {
    constexpr uint32_t LINE = 128;
    StripShape shape = {};
    shape.channels = channels;
    shape.row_bytes = width * channels;
    shape.rows = MIN_OF(strip_rows_for(shape.row_bytes), height);
    shape.pieces_across = DIVIDE_UP(shape.row_bytes, PIECE_BYTES);
    const size_t deflated = deflated_capacity(size_t{shape.rows} * (shape.row_bytes + 1));
    const size_t runs = size_t{shape.rows} * shape.pieces_across * sizeof(PieceRuns);
    shape.deflated_bytes = static_cast<uint32_t>(ROUND_UP(deflated, LINE));
    shape.slot_bytes = shape.deflated_bytes + static_cast<uint32_t>(ROUND_UP(runs, LINE));
    return shape;
}

// For all of a picture's strips at once, or as many as fit in `most`, which is at least 1 MB.
inline size_t strip_scratch_bytes(uint32_t width, uint32_t height, uint32_t channels, size_t most) {
    const StripShape shape = strip_shape(width, height, channels);
    const size_t wanted = MIN_OF(DIVIDE_UP(height, shape.rows), MOST_STRIPS);
    const size_t fitting = (most - STRIP_RECORD_BYTES) / shape.slot_bytes;
    return STRIP_RECORD_BYTES + MIN_OF(wanted, fitting) * shape.slot_bytes;
}

// Consecutive strips of a picture.
struct StripJob {
    StripShape shape;
    // Of the first strip, and after those of the row above it, if there is one. Rows start on 16
    // bytes, and have room for whole pieces.
    const uint8_t *pixels;
    uint32_t stride;
    uint32_t first_row, rows, picture_height;
    uint8_t *scratch;

    __host__ __device__ uint32_t strip_count() const {
        return DIVIDE_UP(rows, shape.rows);
    }
    __device__ DeflatedStrip *records() const {
        return reinterpret_cast<DeflatedStrip *>(scratch);
    }
    __device__ uint8_t *slot(uint32_t strip) const {
        return scratch + STRIP_RECORD_BYTES + size_t{strip} * shape.slot_bytes;
    }
};

// Fills the slots, and their records but for the CRC.
cudaError_t launch_deflate(const StripJob &job, cudaStream_t stream);

// Each strip starts on a cache line, so that the bus carries whole ones.
constexpr size_t DELIVERY_ALIGNMENT = 128;

// Pinned memory of the host, into which the device writes.
struct Delivery {
    DeflatedStrip *strips; // those that do not fit have no bytes
    uint8_t *last_row;     // of the last that does, unless that ends the picture
    uint8_t *bytes;
    uint32_t capacity;
};

// Sends as many strips from `first_strip` on as fit.
cudaError_t launch_deliver(const StripJob &job, uint32_t first_strip, const Delivery &delivery,
                           cudaStream_t stream);
