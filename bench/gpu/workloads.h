// Workloads of the shipped GPU code, and of the limits that it is held against.
#pragma once

#include "bench/workload.h"

BEGIN_C_API

// A kernel that does nothing: the least that the timer can show.
WorkloadOpen empty_kernel_open;

// The renderer, from circles on the device to pixels on the device.
WorkloadOpen gpu_render_open;

// From device memory to device memory.
WorkloadOpen gpu_copy_open;
WorkloadOpen gpu_saxpy_open;
WorkloadOpen gpu_scan_open;
WorkloadOpen gpu_find_repeats_open;

// From host memory to host memory.
WorkloadOpen pageable_saxpy_open;
WorkloadOpen pinned_saxpy_open;
WorkloadOpen overlapped_saxpy_open;
// The overlapped transfers with no kernel between them. Its output is x.
WorkloadOpen transfers_alone_open;

END_C_API
