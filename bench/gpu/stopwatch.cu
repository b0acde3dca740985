#include "bench/gpu/stopwatch.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"

struct Stopwatch {
    cudaEvent_t start, stop;
    unsigned *gate; // pinned; counts the times that it has been opened
};

// About 50 ms. The gate then opens by itself, so a launch that waits for the stream, as every
// launch does under a profiler, is only delayed.
constexpr long long GATE_PATIENCE_CYCLES = 100000000;

static __global__ void wait_at_gate(const volatile unsigned *gate, unsigned closed) {
    const long long arrival = clock64();
    while (*gate == closed && clock64() - arrival < GATE_PATIENCE_CYCLES) {
    }
}

Stopwatch *stopwatch_open(Error *error) {
    const char *doing = "making a stopwatch";
    auto *stopwatch = static_cast<Stopwatch *>(memory_zeroed(1, sizeof(Stopwatch), error));
    if (stopwatch && cuda_ok(cudaEventCreate(&stopwatch->start), doing, error) &&
        cuda_ok(cudaEventCreate(&stopwatch->stop), doing, error) &&
        cuda_ok(cudaMallocHost(&stopwatch->gate, sizeof(unsigned)), doing, error)) {
        *stopwatch->gate = 0;
        return stopwatch;
    }
    stopwatch_close(stopwatch);
    return nullptr;
}

void stopwatch_close(Stopwatch *stopwatch) {
    if (!stopwatch)
        return;
    if (stopwatch->start)
        (void)cudaEventDestroy(stopwatch->start);
    if (stopwatch->stop)
        (void)cudaEventDestroy(stopwatch->stop);
    (void)cudaFreeHost(stopwatch->gate);
    free(stopwatch);
}

bool stopwatch_time(Stopwatch *stopwatch, Trial *trial, double *ms, Error *error) {
    const char *doing = "timing a run";
    const auto stream = static_cast<cudaStream_t>(trial->stream);
    const unsigned closed = *stopwatch->gate;
    wait_at_gate<<<1, 1, 0, stream>>>(stopwatch->gate, closed);
    const bool queued = cuda_ok(cudaGetLastError(), doing, error) &&
                        cuda_ok(cudaEventRecord(stopwatch->start, stream), doing, error) &&
                        trial->run(trial, error) &&
                        cuda_ok(cudaEventRecord(stopwatch->stop, stream), doing, error);
    __atomic_store_n(stopwatch->gate, closed + 1, __ATOMIC_SEQ_CST);

    float elapsed = 0;
    const bool timed =
        queued && cuda_ok(cudaEventSynchronize(stopwatch->stop), doing, error) &&
        cuda_ok(cudaEventElapsedTime(&elapsed, stopwatch->start, stopwatch->stop), doing, error);
    *ms = elapsed;
    return timed;
}
