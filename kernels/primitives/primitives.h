// SAXPY, exclusive scan and find-repeats on the GPU, each in one pass and one launch.
//
// All arrays are device memory, aligned to 16 bytes, and do not overlap. A call queues its work on
// `stream`, a cudaStream_t, and does not wait for it.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

BEGIN_C_API

// So that an index fits in an int32.
#define PRIMITIVE_MAX_LENGTH ((size_t)INT32_MAX)

// Device memory through which the blocks of a scan tell each other their sums. The caller owns it,
// and starts with `launches` at 0. One scratch serves any number of calls on one stream, of either
// kind and of any length that it is big enough for. The calls cannot be replayed from a CUDA graph.
typedef struct {
    void *memory;
    size_t bytes;
    uint32_t launches;
} ScanScratch;

size_t scan_scratch_bytes(size_t length);

// out[i] = scale * x[i] + y[i], rounded once.
bool primitive_saxpy(float scale, const float *x, const float *y, float *out, size_t length,
                     void *stream, Error *error) MUST_CHECK;

// out[i] = in[0] + ... + in[i - 1], wrapping round on overflow. `out` may be `in`.
bool primitive_scan(const int32_t *in, int32_t *out, size_t length, ScanScratch *scratch,
                    void *stream, Error *error) MUST_CHECK;

// Writes every i with in[i] == in[i + 1] to `indices`, ascending, and their number to `count`.
bool primitive_find_repeats(const int32_t *in, size_t length, int32_t *indices, uint32_t *count,
                            ScanScratch *scratch, void *stream, Error *error) MUST_CHECK;

END_C_API
