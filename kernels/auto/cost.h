// What a frame is likely to cost on the CPU and on the GPU. bench/auto.sh shows how well it
// guesses.
#pragma once

#include "kernels/gpu.h"

// What CUDA adds to a process, in seconds, before its first frame and after its last.
#define GPU_START_SECONDS 0.19
#define GPU_LEAVE_SECONDS 0.10

// In seconds. Parsing a file costs both sides the same, and is left out.
typedef struct {
    double cpu_core, cpu_core_compressing;
    double bus;                    // launches and copies, which take about as long with any GPU
    double gpu_single, gpu_double; // an H100's arithmetic, by its precision
} WorkCost;

// Reads a few hundred of the frame's circles.
WorkCost cost_of_frame(const Frame *frame, bool exact);

// Of computing a table's rows, and going over them once.
WorkCost cost_of_rows(const Layer *layer);

// Before the input is read: as if it were full of the smallest circles.
WorkCost cost_of_input(uint64_t bytes, uint64_t pixels);

double cost_cpu_seconds(WorkCost cost, unsigned cores, bool compresses);
double cost_gpu_seconds(WorkCost cost, GpuSpeed speed);
