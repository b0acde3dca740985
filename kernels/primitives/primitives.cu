#include "kernels/primitives/primitives.h"

#include <initializer_list>

#include "kernels/cuda/check.cuh"
#include "kernels/primitives/find_repeats.cuh"
#include "kernels/primitives/saxpy.cuh"
#include "kernels/primitives/scan.cuh"
#include "kernels/primitives/tuning.cuh"

// Each launch takes two tags. After this many, the links are cleared and the tags start again: too
// seldom to cost anything, and often enough for a test to get there.
constexpr uint32_t LAUNCHES_PER_CLEARING = 4096;

static bool check_arrays(std::initializer_list<const void *> arrays, size_t length, Error *error) {
    if (length > PRIMITIVE_MAX_LENGTH)
        return error_set(error, "an array may have %zu values, not %zu", PRIMITIVE_MAX_LENGTH,
                         length);
    for (const void *array : arrays)
        if (reinterpret_cast<uintptr_t>(array) % sizeof(uint4) != 0)
            return error_set(error, "an array must be aligned to %zu bytes", sizeof(uint4));
    return true;
}

// An empty array has one block too, which writes find-repeats' count.
static unsigned blocks_for(size_t length, unsigned values_per_block) {
    return static_cast<unsigned>(MAX_OF(DIVIDE_UP(length, values_per_block), 1));
}

size_t scan_scratch_bytes(size_t length) {
    return blocks_for(length, MIN_OF(ScanShape::VALUES, RepeatsShape::VALUES)) * sizeof(Link);
}

static bool chain_begin(Chain *chain, ScanScratch *scratch, size_t length, cudaStream_t stream,
                        Error *error) {
    if (scratch->bytes < scan_scratch_bytes(length))
        return error_set(error, "%zu values need %zu bytes of scratch memory, not %zu", length,
                         scan_scratch_bytes(length), scratch->bytes);
    scratch->launches %= LAUNCHES_PER_CLEARING;
    if (scratch->launches == 0 &&
        !cuda_ok(cudaMemsetAsync(scratch->memory, 0, scratch->bytes, stream), "clearing", error))
        return false;
    *chain = {static_cast<Link *>(scratch->memory), 2 * ++scratch->launches};
    return true;
}

template <class Shape, class Kernel, class... Outputs>
static bool launch_chained(Kernel kernel, const int32_t *in, size_t length, ScanScratch *scratch,
                           void *stream, Error *error, Outputs *...outputs) {
    const auto queue = static_cast<cudaStream_t>(stream);
    Chain chain = {};
    if (!chain_begin(&chain, scratch, length, queue, error))
        return false;
    kernel<<<blocks_for(length, Shape::VALUES), Shape::THREADS, Shape::BYTES, queue>>>(
        reinterpret_cast<const unsigned *>(in), static_cast<unsigned>(length), chain,
        reinterpret_cast<unsigned *>(outputs)...);
    return cuda_ok(cudaGetLastError(), "launching a scan", error);
}

bool primitive_scan(const int32_t *in, int32_t *out, size_t length, ScanScratch *scratch,
                    void *stream, Error *error) {
    return check_arrays({in, out, scratch->memory}, length, error) &&
           launch_chained<ScanShape>(scan_tiles<ScanShape>, in, length, scratch, stream, error,
                                     out);
}

bool primitive_find_repeats(const int32_t *in, size_t length, int32_t *indices, uint32_t *count,
                            ScanScratch *scratch, void *stream, Error *error) {
    return check_arrays({in, indices, scratch->memory}, length, error) &&
           launch_chained<RepeatsShape>(find_repeats_in_tiles<RepeatsShape>, in, length, scratch,
                                        stream, error, indices, count);
}

bool primitive_saxpy(float scale, const float *x, const float *y, float *out, size_t length,
                     void *stream, Error *error) {
    if (!check_arrays({x, y, out}, length, error))
        return false;
    saxpy_quads<<<blocks_for(length, 4 * SAXPY_THREADS), SAXPY_THREADS, 0,
                  static_cast<cudaStream_t>(stream)>>>(scale, x, y, out,
                                                       static_cast<unsigned>(length));
    return cuda_ok(cudaGetLastError(), "launching SAXPY", error);
}
