// A block of device or pinned memory that only grows, so that later frames allocate nothing.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

enum class Memory { DEVICE, PINNED };

// Pinned memory comes in multiples of a huge page. Kernels may use it by the host's address.
constexpr size_t PINNED_UNIT = size_t{2} << 20;

[[nodiscard]] cudaError_t pinned_allocate(uint8_t **bytes, size_t size);
[[nodiscard]] cudaError_t pinned_free(uint8_t *bytes);

template <Memory WHERE>
struct Buffer {
    uint8_t *bytes;
    size_t size;

    // Growing discards the contents, and waits for all work that uses them.
    [[nodiscard]] cudaError_t reserve(size_t needed) {
        if (needed <= size)
            return cudaSuccess;
        release();
        const cudaError_t status =
            WHERE == Memory::DEVICE ? cudaMalloc(&bytes, needed) : pinned_allocate(&bytes, needed);
        if (status == cudaSuccess)
            size = needed;
        else
            bytes = nullptr;
        return status;
    }

    // A failure here repeats one that was already reported, and leaves nothing to undo.
    void release() {
        if (bytes)
            (void)(WHERE == Memory::DEVICE ? cudaFree(bytes) : pinned_free(bytes));
        *this = {};
    }

    template <typename T>
    T *at(size_t offset) const {
        return reinterpret_cast<T *>(bytes + offset);
    }
};
