// Stands in for the .cu files of this folder in a build without CUDA.
#include "kernels/gpu.h"

static bool refuse(Error *error) {
    return error_set(error, "this circler was built without CUDA; install the CUDA Toolkit and "
                            "build it again, or use --backend cpu");
}

const char *gpu_toolkit_version(void) {
    return NULL;
}

bool gpu_count(int *count, Error *error) {
    *count = 0;
    return refuse(error);
}

bool gpu_describe(int device, GpuInfo *info, Error *error) {
    (void)device, (void)info;
    return refuse(error);
}

bool gpu_seems_present(void) {
    return false;
}

bool gpu_start(int device, GpuSpeed *speed, Error *error) {
    (void)device, (void)speed;
    return refuse(error);
}

Backend *gpu_backend_open(const BackendOptions *options, Error *error) {
    (void)options;
    refuse(error);
    return NULL;
}
