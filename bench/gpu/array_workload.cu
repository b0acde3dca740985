#include "bench/gpu/array_workload.cuh"

// Values after the output that must stay unwritten: more than any kernel's block writes.
constexpr size_t GUARD = 32768;
constexpr auto UNWRITTEN_VALUE = static_cast<int32_t>(UNWRITTEN_BYTE * 0x01010101U);

// The filler is all zeros, so nothing is written; but the compiler cannot know that.
static __global__ void read_filler(uint4 *filler, size_t quads) {
    if (thread_in_grid() < quads && filler[thread_in_grid()].x != 0)
        filler[thread_in_grid()] = {};
}

bool ArrayWorkload::upload(int32_t *&array, const void *values, Error *error) {
    return on_device(array, problem.length, error) &&
           copy(array, static_cast<const int32_t *>(values), problem.length, error);
}

bool ArrayWorkload::set_up(Error *error) {
    int cache_bytes = 0;
    if (!cuda_ok(
            cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, problem.options.device),
            "describing itself", error))
        return false;
    filler_quads = 2 * static_cast<size_t>(cache_bytes) / sizeof *filler;
    return upload(in, problem.values, error) &&
           (!problem.addends || upload(addends, problem.addends, error)) &&
           on_device(out, capacity() + GUARD, error) &&
           pinned(host_out, problem.length + GUARD, error) &&
           on_device(filler, filler_quads, error) && fill(filler, 0, filler_quads, error);
}

bool ArrayWorkload::set_up_count(Error *error) {
    return on_device(count, 1, error);
}

bool ArrayWorkload::set_up_scratch(Error *error) {
    char *memory = nullptr;
    const size_t bytes = scan_scratch_bytes(problem.length);
    if (!on_device(memory, bytes, error))
        return false;
    scratch = {memory, bytes, 0};
    return fill(memory, UNWRITTEN_BYTE, bytes, error);
}

bool ArrayWorkload::renew(Error *error) {
    // A scan of other values, so that the last run's sums in the scratch memory are of no use.
    if (scratch.memory && !(fill(out, UNWRITTEN_BYTE, problem.length, error) &&
                            primitive_scan(out, out, problem.length, &scratch, queue, error)))
        return false;
    return fill(out, UNWRITTEN_BYTE, capacity() + GUARD, error) &&
           (!count || fill(count, UNWRITTEN_BYTE, 1, error)) && evict_cache(error);
}

bool ArrayWorkload::evict_cache(Error *error) {
    read_filler<<<blocks_for_threads(filler_quads), BLOCK_THREADS, 0, queue>>>(filler,
                                                                               filler_quads);
    return launched(error);
}

bool ArrayWorkload::collect(WorkloadOutput *output, Error *error) {
    auto length = static_cast<uint32_t>(problem.length);
    if (count && !(copy(&length, count, 1, error) && wait(error)))
        return false;
    if (length > problem.length)
        return error_set(error, "it counted %u results in %zu values", length, problem.length);
    const int32_t *guard = out + (count ? length : capacity());
    if (!copy(host_out, out, length, error) || !copy(host_out + length, guard, GUARD, error) ||
        !wait(error))
        return false;
    for (size_t i = 0; i < GUARD; i++)
        if (host_out[length + i] != UNWRITTEN_VALUE)
            return error_set(error, "it wrote past the end of its %u results", length);
    output->values = host_out;
    output->length = length;
    return true;
}
