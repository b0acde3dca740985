// Stands in for the benchmark's .cu files in a build without CUDA. The harness skips GPU rows there
// before it comes to any of these.
#include "bench/baselines/baselines.h"
#include "bench/gpu/stopwatch.h"
#include "bench/gpu/trials.h"

static bool refuse(Error *error) {
    return error_set(error, "this circler was built without CUDA");
}

Stopwatch *stopwatch_open(Error *error) {
    refuse(error);
    return NULL;
}

void stopwatch_close(Stopwatch *stopwatch) {
    (void)stopwatch;
}

bool stopwatch_time(Stopwatch *stopwatch, Trial *trial, double *ms, Error *error) {
    (void)stopwatch, (void)trial;
    *ms = 0;
    return refuse(error);
}

#define ABSENT_TRIAL(open)                                                                         \
    Trial *open(const Problem *problem, Refusal *refusal) {                                        \
        (void)problem;                                                                             \
        refuse(&refusal->error);                                                                   \
        return NULL;                                                                               \
    }

ABSENT_TRIAL(empty_kernel_open)
ABSENT_TRIAL(gpu_render_open)
ABSENT_TRIAL(gpu_copy_open)
ABSENT_TRIAL(gpu_saxpy_open)
ABSENT_TRIAL(gpu_scan_open)
ABSENT_TRIAL(gpu_find_repeats_open)
ABSENT_TRIAL(pageable_saxpy_open)
ABSENT_TRIAL(pinned_saxpy_open)
ABSENT_TRIAL(overlapped_saxpy_open)
ABSENT_TRIAL(transfers_alone_open)
ABSENT_TRIAL(pixel_lists_open)
ABSENT_TRIAL(tile_batches_open)
ABSENT_TRIAL(sorted_tiles_open)
ABSENT_TRIAL(textbook_scan_open)
ABSENT_TRIAL(cub_scan_open)
ABSENT_TRIAL(three_step_repeats_open)
ABSENT_TRIAL(cub_repeats_open)
