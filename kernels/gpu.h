// The GPUs of this machine. Calling any of these starts CUDA, which takes about 0.3 s.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

typedef struct {
    char name[256];
    size_t memory;
    int capability; // 90 for compute capability 9.0
    int driver;     // 13000 for a driver that offers CUDA 13.0
} GpuInfo;

// The CUDA version in this build, such as "13.0", or NULL. This one starts nothing.
const char *gpu_toolkit_version(void);

// Fails, with the cause, where there is none.
bool gpu_count(int *count, Error *error) MUST_CHECK;
bool gpu_describe(int device, GpuInfo *info, Error *error) MUST_CHECK;

// Whether this machine has an NVIDIA driver that does not deny having a GPU, usable or not.
bool gpu_seems_present(void);

// Arithmetic, as a share of an H100's.
typedef struct {
    double single_precision, double_precision;
} GpuSpeed;

// Pays for starting CUDA now, so that gpu_backend_open() is quick. Any thread may call it.
// `speed` may be NULL.
bool gpu_start(int device, GpuSpeed *speed, Error *error) MUST_CHECK;

END_C_API
