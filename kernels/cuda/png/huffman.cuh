// Builds a strip's Huffman code with a thread for each symbol. All threads of a block call it.
#pragma once

#include "kernels/cuda/png/pieces.cuh"

constexpr int SYMBOL_WARPS = DIVIDE_UP(SYMBOL_COUNT, WARP);
constexpr int SYMBOL_THREADS = SYMBOL_WARPS * WARP;

struct HuffmanMemory {
    alignas(uint4) uint32_t keys[SYMBOL_THREADS];
    uint32_t weights[SYMBOL_THREADS];                     // of the symbols that occur, by rank
    alignas(uint2) uint32_t items[2][2 * SYMBOL_THREADS]; // two levels of package-merge
    uint32_t is_used[SYMBOL_WARPS];
    uint32_t with_length[SYMBOL_WARPS][LONGEST_CODE + 1];
};

// How many symbols that occur come before this thread's, by count and then by value.
__device__ inline uint32_t huffman_rank(HuffmanMemory &memory, uint32_t count) {
    const uint32_t key = count > 0 ? count << 9 | threadIdx.x : UINT32_MAX;
    if (threadIdx.x < SYMBOL_THREADS)
        memory.keys[threadIdx.x] = key;
    __syncthreads();
    uint32_t rank = 0;
    if (count > 0) {
#pragma unroll 8
        for (int i = 0; i < SYMBOL_THREADS; i += 4) {
            const uint4 keys = *reinterpret_cast<const uint4 *>(&memory.keys[i]);
            rank += (keys.x < key) + (keys.y < key) + (keys.z < key) + (keys.w < key);
        }
    }
    return rank;
}

// Of `size` rising values, at most SYMBOL_THREADS, how many are below `limit`.
template <typename ValueAt>
__device__ inline uint32_t count_below(uint32_t size, uint32_t limit, ValueAt value_at) {
    uint32_t count = 0;
#pragma unroll
    for (uint32_t step = 256; step > 0; step /= 2)
        count += count + step <= size && value_at(count + step - 1) < limit ? step : 0;
    return count;
}

// Package-merge. At each level, every symbol and package finds its own place by a search.
__device__ inline uint32_t huffman_length(HuffmanMemory &memory, uint32_t count) {
    const uint32_t rank = huffman_rank(memory, count);
    if (count > 0)
        memory.weights[rank] = memory.items[0][rank] = count;
    const uint32_t symbols = __syncthreads_count(count > 0);

    uint32_t places[LONGEST_CODE] = {rank};
    uint32_t packages = symbols / 2;
#pragma unroll
    for (int level = 1; level < LONGEST_CODE; level++) {
        const auto package_at = [&](uint32_t i) {
            const uint2 pair = reinterpret_cast<const uint2 *>(memory.items[(level - 1) % 2])[i];
            return pair.x + pair.y;
        };
        const auto symbol_at = [&](uint32_t i) { return memory.weights[i]; };
        uint32_t *items = memory.items[level % 2];
        if (count > 0) {
            places[level] = rank + count_below(packages, count, package_at);
            items[places[level]] = count;
        }
        // From the block's other end, where most warps have no symbol to place.
        if (const uint32_t package = blockDim.x - 1 - threadIdx.x; package < packages) {
            const uint32_t weight = package_at(package);
            items[package + count_below(symbols, weight + 1, symbol_at)] = weight;
        }
        packages = (symbols + packages) / 2;
        __syncthreads();
    }

    uint32_t length = 0, taken = 2 * symbols - 2;
#pragma unroll
    for (int level = LONGEST_CODE - 1; level >= 0; level--) {
        const bool is_taken = count > 0 && places[level] < taken;
        length += is_taken;
        taken = 2 * (taken - __syncthreads_count(is_taken));
    }
    return length;
}

struct SymbolCode {
    BitString code;
    uint32_t unused_before; // symbols with no code, back to the last with one
};

// `count` is that of the symbol whose value is the thread's index, and 0 past the last.
__device__ inline SymbolCode huffman_code(HuffmanMemory &memory, uint32_t count) {
    const uint32_t length = huffman_length(memory, count);
    uint32_t code = 0;
    if (threadIdx.x < SYMBOL_THREADS) {
        const uint32_t is_used = __ballot_sync(ALL_LANES, length > 0);
        if (lane_index() == 0)
            memory.is_used[warp_index()] = is_used;
#pragma unroll
        for (uint32_t each = 1; each <= LONGEST_CODE; each++) {
            const uint32_t lanes = __ballot_sync(ALL_LANES, length == each);
            if (lane_index() == 0)
                memory.with_length[warp_index()][each] = __popc(lanes);
            code += length == each ? __popc(lanes & ((1U << lane_index()) - 1)) : 0;
        }
    }
    __syncthreads();
    if (length == 0)
        return {};
    // Codes are given out in order of length, and then of value.
#pragma unroll
    for (int warp = 0; warp < SYMBOL_WARPS; warp++)
        code += warp < warp_index() ? memory.with_length[warp][length] : 0;
    for (uint32_t shorter = 1; shorter < length; shorter++)
#pragma unroll
        for (int warp = 0; warp < SYMBOL_WARPS; warp++)
            code += memory.with_length[warp][shorter] << (length - shorter);
    return {bits_of_code(code, length),
            threadIdx.x - 1 - last_bit_below(memory.is_used, threadIdx.x)};
}
