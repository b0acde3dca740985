// Workloads that run on the CPU, with the threads of the problem's pool.
#pragma once

#include "bench/workload.h"

// The shipped renderer and the serial painter, from circles in memory to pixels in memory.
WorkloadOpen cpu_render_open;
WorkloadOpen serial_render_open;

// Plain loops over blocks of the array.
WorkloadOpen cpu_saxpy_open;
WorkloadOpen cpu_scan_open;
WorkloadOpen cpu_find_repeats_open;
