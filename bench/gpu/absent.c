// Stands in for the benchmark's .cu files in a build without CUDA. The harness skips GPU rows there
// before it comes to any of these.
#include "bench/baselines/baselines.h"
#include "bench/gpu/timer.h"
#include "bench/gpu/workloads.h"

static bool refuse(Error *error) {
    return error_set(error, "this circler was built without CUDA");
}

GpuTimer *gpu_timer_open(Error *error) {
    refuse(error);
    return NULL;
}

void gpu_timer_close(GpuTimer *timer) {
    (void)timer;
}

bool gpu_timer_measure(GpuTimer *timer, Workload *workload, double *ms, Error *error) {
    (void)timer, (void)workload;
    *ms = 0;
    return refuse(error);
}

#define ABSENT_WORKLOAD(open)                                                                      \
    Workload *open(const BenchProblem *problem, WorkloadFailure *failure) {                        \
        (void)problem;                                                                             \
        refuse(&failure->error);                                                                   \
        return NULL;                                                                               \
    }

ABSENT_WORKLOAD(empty_kernel_open)
ABSENT_WORKLOAD(gpu_render_open)
ABSENT_WORKLOAD(gpu_copy_open)
ABSENT_WORKLOAD(gpu_saxpy_open)
ABSENT_WORKLOAD(gpu_scan_open)
ABSENT_WORKLOAD(gpu_find_repeats_open)
ABSENT_WORKLOAD(pageable_saxpy_open)
ABSENT_WORKLOAD(pinned_saxpy_open)
ABSENT_WORKLOAD(overlapped_saxpy_open)
ABSENT_WORKLOAD(transfers_alone_open)
ABSENT_WORKLOAD(pixel_lists_open)
ABSENT_WORKLOAD(tile_batches_open)
ABSENT_WORKLOAD(sorted_tiles_open)
ABSENT_WORKLOAD(textbook_scan_open)
ABSENT_WORKLOAD(cub_scan_open)
ABSENT_WORKLOAD(three_step_repeats_open)
ABSENT_WORKLOAD(cub_repeats_open)
