// The sizes with which rows reach the device and become circles, and why each has its value.
#pragma once

#include "kernels/cuda/tuning.cuh"

// Rows that are loaded and mapped at a time. A table that is not kept has two such runs on the
// device.
constexpr uint64_t RUN_ROWS = uint64_t{1} << 21;
// Rows that stay go up ahead of the slab that needs them, as many again as have gone up already and
// at most these. The threads then seldom wait for each other, and hidden rows cost little.
constexpr uint64_t MOST_ROWS_AHEAD = 16 * RUN_ROWS;
// Keeps every array aligned for any cell, whatever the arrays before it hold.
constexpr uint64_t ROW_ALIGNMENT = 64;
// Sizes are rounded up by as much as an eighth, so that a film whose count creeps up seldom frees
// memory, which waits for the whole device.
constexpr size_t GROWTH_STEPS = 8;

// Each thread that uploads fills two pinned pieces in turn. From the page cache, 16 threads then
// send 43 GB/s; pieces of 4 MB take 60% longer, as they leave the cache before they are sent.
constexpr size_t UPLOAD_PIECE = size_t{1} << 20;

// A layer on the device costs some launches and buffers, whatever its size. So in a frame of many
// layers, the host maps the small ones and sends their circles together.
constexpr size_t FEW_LAYERS = 8;
constexpr uint64_t LEAST_ROWS_AMONG_MANY_LAYERS = 16384;

constexpr unsigned ROW_THREADS = 256;

// The values that formulas are working on lie in the shared memory that every GPU grants.
constexpr size_t FORMULA_SHARED_BYTES = 48 << 10;
// For the random words and sorted values that one launch of formulas reads.
constexpr size_t FORMULA_INPUT_BYTES = size_t{64} << 20;
// Finding its place in the random stream costs a thread as much as making 20,000 words, but more
// words than this would leave most of the device idle.
constexpr unsigned RANDOM_WORDS_PER_THREAD = 16 * 31;

// Each block sums the statistics of many rows, and the host sums the blocks'.
constexpr unsigned MEASURE_BLOCKS = 512, MEASURE_THREADS = 128;
