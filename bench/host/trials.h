// Trials that run on the CPU, with the threads of the problem's pool.
#pragma once

#include "bench/trial.h"

// The shipped renderer and the serial painter, from circles in memory to pixels in memory.
TrialOpen cpu_render_open;
TrialOpen serial_render_open;

// Plain loops over blocks of the array.
TrialOpen cpu_saxpy_open;
TrialOpen cpu_scan_open;
TrialOpen cpu_find_repeats_open;
