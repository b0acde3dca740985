// Trials of the shipped GPU code, and of the limits that it is held against.
#pragma once

#include "bench/trial.h"

BEGIN_C_API

// A kernel that does nothing: the least that the stopwatch can show.
TrialOpen empty_kernel_open;

// The renderer, from circles on the device to pixels on the device.
TrialOpen gpu_render_open;

// From device memory to device memory.
TrialOpen gpu_copy_open;
TrialOpen gpu_saxpy_open;
TrialOpen gpu_scan_open;
TrialOpen gpu_find_repeats_open;

// From host memory to host memory.
TrialOpen pageable_saxpy_open;
TrialOpen pinned_saxpy_open;
TrialOpen overlapped_saxpy_open;
// The overlapped transfers with no kernel between them. Its output is x.
TrialOpen transfers_alone_open;

END_C_API
