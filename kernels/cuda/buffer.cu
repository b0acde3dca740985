// Pinning huge pages of our own takes a quarter of the time of cudaMallocHost().
#include "kernels/cuda/buffer.cuh"

#include <stdlib.h>

#include "kernels/core/memory.h"

namespace {

// Under WSL, for one, a kernel needs another address for memory that the host has registered.
cudaError_t can_register(int *answer) {
    int device = 0;
    const cudaError_t status = cudaGetDevice(&device);
    return status != cudaSuccess
               ? status
               : cudaDeviceGetAttribute(answer, cudaDevAttrCanUseHostPointerForRegisteredMem,
                                        device);
}

} // namespace

cudaError_t pinned_allocate(uint8_t **bytes, size_t size) {
    int registers = 0;
    cudaError_t status = can_register(&registers);
    if (status != cudaSuccess || !registers)
        return status != cudaSuccess ? status : cudaMallocHost(bytes, size);

    const size_t units = DIVIDE_UP(size, PINNED_UNIT);
    Error ignored;
    *bytes = static_cast<uint8_t *>(memory_bulk(units, PINNED_UNIT, &ignored));
    if (!*bytes)
        return cudaErrorMemoryAllocation;
    for (size_t i = 0; i < units; i++)
        (*bytes)[i * PINNED_UNIT] = 0; // faults the page in here, and not under the driver's lock
    status = cudaHostRegister(*bytes, units * PINNED_UNIT, cudaHostRegisterMapped);
    if (status != cudaSuccess)
        free(*bytes);
    return status;
}

cudaError_t pinned_free(uint8_t *bytes) {
    int registers = 0;
    cudaError_t status = can_register(&registers);
    if (status != cudaSuccess || !registers)
        return status != cudaSuccess ? status : cudaFreeHost(bytes);
    if ((status = cudaDeviceSynchronize()) == cudaSuccess &&
        (status = cudaHostUnregister(bytes)) == cudaSuccess)
        free(bytes);
    return status;
}
