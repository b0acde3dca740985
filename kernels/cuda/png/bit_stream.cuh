// A stream of bits to which all threads of a block add at once, in the order of their indices.
// The bits meet in a ring in shared memory, and leave it in whole words.
#pragma once

#include "kernels/core/png_scheme.h"
#include "kernels/cuda/warp.cuh"

constexpr uint32_t RING_WORDS = 8192;

// One thread's part of the stream.
struct BitPacker {
    uint32_t *ring;
    uint32_t word;
    uint32_t bits, count; // that the word has yet to get

    __device__ void put(BitString string) {
        bits |= string.value << count;
        const uint32_t spilled = __funnelshift_l(string.value, 0, count);
        count += string.count;
        if (count >= 32) {
            atomicOr(&ring[word++ % RING_WORDS], bits);
            bits = spilled;
            count -= 32;
        }
    }
};

template <int WARPS>
struct BitStream {
    uint32_t *ring; // starts out zeroed
    uint32_t (&warp_totals)[WARPS];
    uint32_t *words;
    uint32_t size; // in bits

    // `put_all` puts exactly `count` bits into a BitPacker. Those of all threads fit in the ring.
    template <typename PutAll>
    __device__ void append(uint32_t count, PutAll put_all) {
        const BlockScan scan = block_scan(count, warp_totals);
        if (count > 0) {
            const uint32_t start = size + scan.before;
            BitPacker packer = {ring, start / 32, 0, start % 32};
            put_all(packer);
            atomicOr(&ring[packer.word % RING_WORDS], packer.bits);
        }
        __syncthreads();
        const uint32_t first = size / 32;
        size += scan.total;
        for (uint32_t word = first + threadIdx.x; word < size / 32; word += WARPS * WARP) {
            words[word] = ring[word % RING_WORDS];
            ring[word % RING_WORDS] = 0;
        }
    }

    // Writes the word that is not full.
    __device__ void close() {
        if (threadIdx.x == 0)
            words[size / 32] = ring[size / 32 % RING_WORDS];
    }
};
