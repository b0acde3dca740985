// Times a workload's device work with CUDA events.
//
// A waiting kernel holds the stream until both events and all the work between them are queued, so
// the time that the host takes to launch kernels is not counted, for any variant.
#pragma once

#include "bench/workload.h"

BEGIN_C_API

typedef struct GpuTimer GpuTimer;

GpuTimer *gpu_timer_open(Error *error);
// Accepts NULL.
void gpu_timer_close(GpuTimer *timer);

// The workload must have run before, since loading a kernel can block until that one ends.
bool gpu_timer_measure(GpuTimer *timer, Workload *workload, double *ms, Error *error) MUST_CHECK;

END_C_API
