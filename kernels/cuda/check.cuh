// Turns CUDA's status codes into Errors.
#pragma once

#include <cuda_runtime.h>

#include "kernels/core/error.h"

// `doing` completes "the GPU failed while ...".
MUST_CHECK static inline bool cuda_ok(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess)
        return true;
    (void)cudaGetLastError(); // so that a later launch is not blamed for it
    return error_set(error, "the GPU failed while %s: %s", doing, cudaGetErrorString(status));
}
