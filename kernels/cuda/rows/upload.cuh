// Sends arrays to the device from all of a pool's threads, through small pinned pieces.
#pragma once

#include "kernels/core/circle_map.h"
#include "kernels/core/motion.h"
#include "kernels/cuda/rows/memory.cuh"

// A layer's channels and its order, and what its particles start from.
constexpr size_t MOST_COLUMNS = CHANNEL_COUNT + 1 + PARTICLE_PROPERTY_COUNT;

// Arrays with an item for each row.
struct Upload {
    size_t array_count;
    size_t item_sizes[MOST_COLUMNS];
    uintptr_t addresses[MOST_COLUMNS]; // where row 0 would be on the device
    // Writes the items of some rows to the start of each array. Several threads call it at once.
    void (*fill)(const void *context, RowRange rows, uint8_t *const *arrays);
    const void *context;
};

struct PinnedPieces;

// Set the members down to `stream`, and zero the rest.
struct Uploader {
    Pool *pool;
    int device;
    cudaStream_t stream; // whose later work sees the rows

    PinnedPieces *pieces; // for each of the pool's threads
    cudaStream_t side_stream;
    cudaEvent_t queued[2],
        copied; // the first marks `stream` as it was at each of the last two calls
    unsigned calls;
};

// With `overlaps`, the copies do not wait for work that was queued since the last such call. That
// work must not use the memory which they fill.
MUST_CHECK bool upload_rows(Uploader &uploader, const Upload &upload, RowRange rows, bool overlaps,
                            Error *error);

// After `stream` has finished.
void uploader_close(Uploader &uploader);
