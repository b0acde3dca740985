// Scan and find-repeats as they are taught, in Stanford's CS149 among other places.
#include "bench/baselines/baselines.h"
#include "bench/gpu/array_workload.cuh"

namespace {

// Each thread joins one pair of neighbouring spans, `span` values long.
__global__ void sweep_up(int32_t *values, size_t span, size_t pairs) {
    const size_t right = 2 * span * (thread_in_grid() + 1) - 1;
    if (thread_in_grid() < pairs)
        values[right] += values[right - span];
}

__global__ void sweep_down(int32_t *values, size_t span, size_t pairs) {
    const size_t right = 2 * span * (thread_in_grid() + 1) - 1;
    if (thread_in_grid() >= pairs)
        return;
    const int32_t left_sum = values[right - span], before = values[right];
    values[right - span] = before;
    values[right] = before + left_sum;
}

// Blelloch's scan, with a launch for each level. It works in place on a power of two of values,
// and is not charged for putting the input there. Spans past the input's end are left out.
class TextbookScan : public ArrayWorkload {
    size_t capacity() const override {
        return size_t{1} << bits_to_index(problem.length);
    }
    bool renew(Error *error) override {
        return copy(out, in, problem.length, error) && evict_cache(error);
    }
    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && ArrayWorkload::renew(error);
    }
    template <class Kernel>
    void sweep(Kernel kernel, size_t span) {
        const size_t pairs = DIVIDE_UP(problem.length, 2 * span);
        kernel<<<blocks_for_threads(pairs), BLOCK_THREADS, 0, queue>>>(out, span, pairs);
    }
    bool launch(Error *error) override {
        for (size_t span = 1; 2 * span < capacity(); span *= 2)
            sweep(sweep_up, span);
        if (!launched(error) || !fill(out + capacity() - 1, 0, 1, error))
            return false;
        for (size_t span = capacity() / 2; span > 0; span /= 2)
            sweep(sweep_down, span);
        return launched(error);
    }
};

__global__ void mark_repeats(const int32_t *in, size_t length, int32_t *marks) {
    const size_t i = thread_in_grid();
    if (i < length)
        marks[i] = i + 1 < length && in[i] == in[i + 1];
}

__global__ void scatter_repeats(const int32_t *slots, size_t length, int32_t *indices,
                                uint32_t *count) {
    const size_t i = thread_in_grid();
    if (i + 1 < length && slots[i] != slots[i + 1])
        indices[slots[i]] = static_cast<int32_t>(i);
    if (i == 0)
        *count = length ? static_cast<uint32_t>(slots[length - 1]) : 0;
}

// The middle step is our own scan, so the row shows what fusing the steps gains.
class ThreeStepRepeats : public ArrayWorkload {
    int32_t *marks = nullptr, *slots = nullptr;

    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && set_up_scratch(error) && set_up_count(error) &&
               on_device(marks, problem.length, error) && on_device(slots, problem.length, error);
    }
    bool launch(Error *error) override {
        const size_t length = problem.length;
        const unsigned blocks = blocks_for_threads(length);
        mark_repeats<<<blocks, BLOCK_THREADS, 0, queue>>>(in, length, marks);
        if (!launched(error) || !primitive_scan(marks, slots, length, &scratch, queue, error))
            return false;
        scatter_repeats<<<blocks, BLOCK_THREADS, 0, queue>>>(slots, length, out, count);
        return launched(error);
    }
};

} // namespace

DEFINE_WORKLOAD(textbook_scan_open, TextbookScan)
DEFINE_WORKLOAD(three_step_repeats_open, ThreeStepRepeats)
