#include "bench/gpu/timer.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"

struct GpuTimer {
    cudaEvent_t start, stop;
    unsigned *releases; // pinned; the host adds 1 to end the waiting kernel
};

// About 50 ms. The waiting kernel then ends by itself, so a launch that waits for the stream, as
// every launch does under a profiler, is only delayed.
constexpr long long LONGEST_WAIT_CYCLES = 100000000;

static __global__ void wait_for_release(const volatile unsigned *releases,
                                        unsigned earlier_releases) {
    const long long start = clock64();
    while (*releases == earlier_releases && clock64() - start < LONGEST_WAIT_CYCLES) {
    }
}

GpuTimer *gpu_timer_open(Error *error) {
    const char *doing = "making a timer";
    auto *timer = static_cast<GpuTimer *>(memory_zeroed(1, sizeof(GpuTimer), error));
    if (timer && cuda_ok(cudaEventCreate(&timer->start), doing, error) &&
        cuda_ok(cudaEventCreate(&timer->stop), doing, error) &&
        cuda_ok(cudaMallocHost(&timer->releases, sizeof(unsigned)), doing, error)) {
        *timer->releases = 0;
        return timer;
    }
    gpu_timer_close(timer);
    return nullptr;
}

void gpu_timer_close(GpuTimer *timer) {
    if (!timer)
        return;
    if (timer->start)
        (void)cudaEventDestroy(timer->start);
    if (timer->stop)
        (void)cudaEventDestroy(timer->stop);
    (void)cudaFreeHost(timer->releases);
    free(timer);
}

bool gpu_timer_measure(GpuTimer *timer, Workload *workload, double *ms, Error *error) {
    const char *doing = "timing a run";
    const auto stream = static_cast<cudaStream_t>(workload->stream);
    const unsigned earlier_releases = *timer->releases;
    wait_for_release<<<1, 1, 0, stream>>>(timer->releases, earlier_releases);
    const bool queued = cuda_ok(cudaGetLastError(), doing, error) &&
                        cuda_ok(cudaEventRecord(timer->start, stream), doing, error) &&
                        workload->run(workload, error) &&
                        cuda_ok(cudaEventRecord(timer->stop, stream), doing, error);
    __atomic_store_n(timer->releases, earlier_releases + 1, __ATOMIC_SEQ_CST);

    float elapsed = 0;
    const bool timed =
        queued && cuda_ok(cudaEventSynchronize(timer->stop), doing, error) &&
        cuda_ok(cudaEventElapsedTime(&elapsed, timer->start, timer->stop), doing, error);
    *ms = elapsed;
    return timed;
}
