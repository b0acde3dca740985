#include "bench/gpu/device_workload.cuh"

static DeviceWorkload *of(Workload *workload) {
    return static_cast<DeviceWorkload *>(workload);
}

DeviceWorkload::DeviceWorkload() : Workload() {
    prepare = [](Workload *workload, Error *error) { return of(workload)->renew(error); };
    run = [](Workload *workload, Error *error) { return of(workload)->launch(error); };
    fetch = [](Workload *workload, WorkloadOutput *output, Error *error) {
        return of(workload)->collect(output, error);
    };
    close = [](Workload *workload) { delete of(workload); };
}

DeviceWorkload::~DeviceWorkload() {
    for (size_t i = 0; i < allocation_count; i++)
        (void)(allocations[i].is_pinned ? cudaFreeHost : cudaFree)(allocations[i].address);
    if (queue)
        (void)cudaStreamDestroy(queue);
}

Workload *DeviceWorkload::start(DeviceWorkload *workload, const BenchProblem *problem,
                                WorkloadFailure *failure) {
    Error *error = &failure->error;
    if (!workload) {
        error_format(error, false, "out of memory");
        return nullptr;
    }
    workload->problem = *problem;
    const char *doing = "making a stream";
    if (cuda_ok(cudaSetDevice(problem->options.device), doing, error) &&
        cuda_ok(cudaStreamCreateWithFlags(&workload->queue, cudaStreamNonBlocking), doing, error)) {
        workload->stream = workload->queue;
        if (workload->set_up(error))
            return workload;
    }
    failure->is_unsupported = workload->is_unsupported;
    delete workload;
    return nullptr;
}

bool DeviceWorkload::allocate(void **address, size_t bytes, bool is_pinned, Error *error) {
    if (allocation_count == COUNT_OF(allocations))
        return error_set(error, "a workload may have only %zu buffers", COUNT_OF(allocations));
    bytes = MAX_OF(bytes, 1);
    const cudaError_t status =
        is_pinned ? cudaMallocHost(address, bytes) : cudaMalloc(address, bytes);
    if (cuda_ok(status, "allocating", error)) {
        allocations[allocation_count++] = {*address, is_pinned};
        return true;
    }
    is_unsupported = status == cudaErrorMemoryAllocation;
    return is_unsupported &&
           error_set(error, "a buffer of %.1f GB does not fit in %s memory",
                     static_cast<double>(bytes) / 1e9, is_pinned ? "pinned" : "the GPU's");
}

bool DeviceWorkload::launched(Error *error) {
    return cuda_ok(cudaGetLastError(), "launching a kernel", error);
}

bool DeviceWorkload::wait(Error *error) {
    return cuda_ok(cudaStreamSynchronize(queue), "running a workload", error);
}
