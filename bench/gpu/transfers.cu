// SAXPY from host memory to host memory, on the host's clock.
#include <stdlib.h>
#include <string.h>

#include "bench/gpu/device_workload.cuh"
#include "bench/gpu/workloads.h"
#include "kernels/core/memory.h"
#include "kernels/primitives/primitives.h"

namespace {

enum class TransferMode { PAGEABLE, PINNED, OVERLAPPED, OVERLAPPED_WITHOUT_KERNEL };

// Long enough to reach the bus's full rate, and short enough that the last download, which overlaps
// nothing, is a small part of the whole.
constexpr size_t CHUNK_VALUES = size_t{2} << 20;

template <TransferMode MODE>
class Transfers : public DeviceWorkload {
    static constexpr bool OVERLAPS = MODE >= TransferMode::OVERLAPPED;

    const float *host_x = nullptr, *host_y = nullptr;
    float *host_out = nullptr, *x = nullptr, *y = nullptr, *out = nullptr;
    cudaStream_t downloads = nullptr;
    cudaEvent_t computed = nullptr;

    ~Transfers() override {
        if (computed)
            (void)cudaEventDestroy(computed);
        if (downloads)
            (void)cudaStreamDestroy(downloads);
        if (MODE == TransferMode::PAGEABLE)
            free(host_out);
    }

    bool pin(const float *&values, Error *error) {
        float *pinned_values = nullptr;
        if (!pinned(pinned_values, problem.length, error))
            return false;
        values =
            static_cast<float *>(memcpy(pinned_values, values, problem.length * sizeof(float)));
        return true;
    }

    bool set_up_host(Error *error) {
        host_x = static_cast<const float *>(problem.values);
        host_y = static_cast<const float *>(problem.addends);
        if (MODE != TransferMode::PAGEABLE)
            return pin(host_x, error) && pin(host_y, error) &&
                   pinned(host_out, problem.length, error);
        host_out = static_cast<float *>(memory_bulk(problem.length, sizeof(float), error));
        return host_out != nullptr;
    }

    bool set_up(Error *error) override {
        const char *doing = "making a stream";
        stream = nullptr;
        return set_up_host(error) && on_device(x, problem.length, error) &&
               on_device(y, problem.length, error) && on_device(out, problem.length, error) &&
               cuda_ok(cudaStreamCreateWithFlags(&downloads, cudaStreamNonBlocking), doing,
                       error) &&
               cuda_ok(cudaEventCreateWithFlags(&computed, cudaEventDisableTiming), doing, error);
    }

    bool renew(Error *error) override {
        memset(host_out, UNWRITTEN_BYTE, problem.length * sizeof(float));
        return fill(x, UNWRITTEN_BYTE, problem.length, error) &&
               fill(y, UNWRITTEN_BYTE, problem.length, error) &&
               fill(out, UNWRITTEN_BYTE, problem.length, error) && wait(error);
    }

    bool queue_chunk(size_t first, size_t length, Error *error) {
        const char *doing = "queueing a download";
        const bool computes = MODE != TransferMode::OVERLAPPED_WITHOUT_KERNEL;
        return copy(x + first, host_x + first, length, error) &&
               copy(y + first, host_y + first, length, error) &&
               (!computes || primitive_saxpy(SAXPY_SCALE, x + first, y + first, out + first, length,
                                             queue, error)) &&
               cuda_ok(cudaEventRecord(computed, queue), doing, error) &&
               cuda_ok(cudaStreamWaitEvent(downloads, computed), doing, error) &&
               cuda_ok(cudaMemcpyAsync(host_out + first, (computes ? out : x) + first,
                                       length * sizeof(float), cudaMemcpyDeviceToHost, downloads),
                       doing, error);
    }

    bool launch(Error *error) override {
        const size_t chunk = OVERLAPS ? CHUNK_VALUES : problem.length;
        for (size_t first = 0; first < problem.length; first += chunk)
            if (!queue_chunk(first, MIN_OF(chunk, problem.length - first), error))
                return false;
        return cuda_ok(cudaStreamSynchronize(downloads), "downloading", error);
    }

    bool collect(WorkloadOutput *output, Error *) override {
        output->values = host_out;
        output->length = problem.length;
        return true;
    }
};

} // namespace

DEFINE_WORKLOAD(pageable_saxpy_open, Transfers<TransferMode::PAGEABLE>)
DEFINE_WORKLOAD(pinned_saxpy_open, Transfers<TransferMode::PINNED>)
DEFINE_WORKLOAD(overlapped_saxpy_open, Transfers<TransferMode::OVERLAPPED>)
DEFINE_WORKLOAD(transfers_alone_open, Transfers<TransferMode::OVERLAPPED_WITHOUT_KERNEL>)
