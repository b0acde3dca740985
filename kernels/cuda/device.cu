// Finding and starting a GPU.
#include <stdio.h>

#include "kernels/cuda/check.cuh"
#include "kernels/gpu.h"

#define QUOTE(number) #number
#define VERSION_TEXT(major, minor) QUOTE(major) "." QUOTE(minor)

const char *gpu_toolkit_version(void) {
    return VERSION_TEXT(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
}

bool gpu_count(int *count, Error *error) {
    const cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaSuccess && *count > 0)
        return true;
    *count = 0;
    // CUDA gives the same status for an old driver and for none.
    int driver = 0;
    if (status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess) {
        if (driver == 0)
            return error_set(error, "no NVIDIA driver is installed");
        return error_set(error,
                         "the NVIDIA driver offers CUDA %d.%d, and this circler was built with "
                         "%s; update the driver, or build with an older toolkit",
                         driver / 1000, driver % 1000 / 10, gpu_toolkit_version());
    }
    if (status == cudaSuccess || status == cudaErrorNoDevice)
        return error_set(error, "no NVIDIA GPU is visible to this process");
    return cuda_ok(status, "starting", error);
}

static bool check_device(int device, Error *error) {
    int count = 0;
    if (!gpu_count(&count, error))
        return false;
    if (device < 0 || device >= count)
        return error_set(error, "there is no GPU %d: this process sees %d, numbered from 0", device,
                         count);
    return true;
}

bool gpu_describe(int device, GpuInfo *info, Error *error) {
    cudaDeviceProp properties;
    if (!check_device(device, error) ||
        !cuda_ok(cudaGetDeviceProperties(&properties, device), "describing itself", error))
        return false;
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory = properties.totalGlobalMem;
    info->capability = properties.major * 10 + properties.minor;
    return cuda_ok(cudaDriverGetVersion(&info->driver), "describing its driver", error);
}

bool gpu_seems_present(void) {
    int driver = 0, count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    return cudaDriverGetVersion(&driver) == cudaSuccess && driver != 0 &&
           status != cudaErrorNoDevice && status != cudaErrorStubLibrary;
}

// Clocks differ little between GPUs, and asking for them is slow.
static bool find_speed(int device, GpuSpeed *speed, Error *error) {
    constexpr double H100_MULTIPROCESSORS = 132, H100_SINGLES_PER_DOUBLE = 2;
    int multiprocessors = 0, singles_per_double = 0;
    const auto ask = [&](int *value, cudaDeviceAttr attribute) {
        return cuda_ok(cudaDeviceGetAttribute(value, attribute, device), "describing itself",
                       error);
    };
    if (!ask(&multiprocessors, cudaDevAttrMultiProcessorCount) ||
        !ask(&singles_per_double, cudaDevAttrSingleToDoublePrecisionPerfRatio))
        return false;
    const double share = multiprocessors / H100_MULTIPROCESSORS;
    *speed = {share, share * H100_SINGLES_PER_DOUBLE / MAX_OF(singles_per_double, 1)};
    return true;
}

bool gpu_start(int device, GpuSpeed *speed, Error *error) {
    // Since CUDA 12, selecting a device creates its context. Threads that wait for the GPU yield,
    // because encoders want their cores.
    return check_device(device, error) && cuda_ok(cudaSetDevice(device), "starting", error) &&
           cuda_ok(cudaSetDeviceFlags(cudaDeviceScheduleYield), "starting", error) &&
           (!speed || find_speed(device, speed, error));
}
