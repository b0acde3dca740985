// What a frame is likely to cost on the CPU and on the GPU. bench/auto.sh shows how well it
// guesses.
#pragma once

#include "kernels/core/frame.h"

// What CUDA adds to a process, in seconds, before its first frame and after its last.
#define GPU_START_SECONDS 0.19
#define GPU_LEAVE_SECONDS 0.10

// Reading the circles costs both sides the same, and is left out.
typedef struct {
    double cpu_core_seconds;
    double gpu_seconds;
} FrameCost;

// Reads a few hundred of the frame's circles.
FrameCost cost_of_frame(const Frame *frame, bool exact);

// Before the input is read: as if it were full of the smallest circles.
FrameCost cost_of_input(uint64_t bytes, uint64_t pixels);

double cost_cpu_seconds(FrameCost cost, unsigned cores);
