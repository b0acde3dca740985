#include "bench/gpu/device_trial.cuh"

static DeviceTrial *of(Trial *trial) {
    return static_cast<DeviceTrial *>(trial);
}

DeviceTrial::DeviceTrial() : Trial() {
    prepare = [](Trial *trial, Error *error) { return of(trial)->renew(error); };
    run = [](Trial *trial, Error *error) { return of(trial)->launch(error); };
    fetch = [](Trial *trial, Outcome *outcome, Error *error) {
        return of(trial)->collect(outcome, error);
    };
    close = [](Trial *trial) { delete of(trial); };
}

DeviceTrial::~DeviceTrial() {
    for (size_t i = 0; i < allocation_count; i++)
        (void)(allocations[i].is_pinned ? cudaFreeHost : cudaFree)(allocations[i].address);
    if (queue)
        (void)cudaStreamDestroy(queue);
}

Trial *DeviceTrial::start(DeviceTrial *trial, const Problem *problem, Refusal *refusal) {
    Error *error = &refusal->error;
    if (!trial) {
        error_format(error, false, "out of memory");
        return nullptr;
    }
    trial->problem = *problem;
    const char *doing = "making a stream";
    if (cuda_ok(cudaSetDevice(problem->options.device), doing, error) &&
        cuda_ok(cudaStreamCreateWithFlags(&trial->queue, cudaStreamNonBlocking), doing, error)) {
        trial->stream = trial->queue;
        if (trial->set_up(error))
            return trial;
    }
    refusal->is_unfit = trial->is_unfit;
    delete trial;
    return nullptr;
}

bool DeviceTrial::allocate(void **address, size_t bytes, bool is_pinned, Error *error) {
    if (allocation_count == COUNT_OF(allocations))
        return error_set(error, "a trial may have only %zu buffers", COUNT_OF(allocations));
    bytes = MAX_OF(bytes, 1);
    const cudaError_t status =
        is_pinned ? cudaMallocHost(address, bytes) : cudaMalloc(address, bytes);
    if (cuda_ok(status, "allocating", error)) {
        allocations[allocation_count++] = {*address, is_pinned};
        return true;
    }
    is_unfit = status == cudaErrorMemoryAllocation;
    return is_unfit &&
           error_set(error, "a buffer of %.1f GB does not fit in %s memory",
                     static_cast<double>(bytes) / 1e9, is_pinned ? "pinned" : "the GPU's");
}

bool DeviceTrial::launched(Error *error) {
    return cuda_ok(cudaGetLastError(), "launching a kernel", error);
}

bool DeviceTrial::wait(Error *error) {
    return cuda_ok(cudaStreamSynchronize(queue), "running a trial", error);
}
