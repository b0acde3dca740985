// The primitives on all cores. Scan and find-repeats take two passes: one sums each block, and one
// writes it, starting from the sum of the blocks before.
#include <stdlib.h>
#include <string.h>

#include "bench/host/workloads.h"
#include "kernels/core/memory.h"

enum { BLOCK_VALUES = 65536 };

// At -O2, GCC vectorises only loops whose length it knows. These are the peers: let them be fast.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("vect-cost-model=dynamic")
#endif

typedef struct {
    // NULL where blocks do not depend on each other.
    uint32_t (*sum)(const BenchProblem *problem, size_t first, size_t end);
    void (*write)(const BenchProblem *problem, size_t first, size_t end, uint32_t before,
                  void *out);
    bool sum_is_length; // of the output
} LoopPasses;

typedef struct {
    Workload workload;
    BenchProblem problem;
    const LoopPasses *passes;
    size_t blocks;
    uint32_t *sums; // of the blocks before each, and then of all
    uint32_t *out;
} LoopWorkload;

static void saxpy_write(const BenchProblem *problem, size_t first, size_t end, uint32_t before,
                        void *out) {
    (void)before;
    const float *x = problem->values, *y = problem->addends;
    float *results = out;
    for (size_t i = first; i < end; i++)
        results[i] = SAXPY_SCALE * x[i] + y[i];
}

static uint32_t scan_sum(const BenchProblem *problem, size_t first, size_t end) {
    const uint32_t *values = problem->values;
    uint32_t sum = 0;
    for (size_t i = first; i < end; i++)
        sum += values[i];
    return sum;
}

static void scan_write(const BenchProblem *problem, size_t first, size_t end, uint32_t before,
                       void *out) {
    const uint32_t *values = problem->values;
    uint32_t *sums = out;
    for (size_t i = first; i < end; i++) {
        sums[i] = before;
        before += values[i];
    }
}

static uint32_t repeats_sum(const BenchProblem *problem, size_t first, size_t end) {
    const uint32_t *values = problem->values;
    uint32_t count = 0;
    for (size_t i = first, last = MIN_OF(end, problem->length - 1); i < last; i++)
        count += values[i] == values[i + 1];
    return count;
}

// Without a branch, which random values would mispredict. Ending at the block's last repeat keeps
// its stores out of the next block's slots.
static void repeats_write(const BenchProblem *problem, size_t first, size_t end, uint32_t before,
                          void *out) {
    const uint32_t *values = problem->values;
    uint32_t *slot = (uint32_t *)out + before;
    end = MIN_OF(end, problem->length - 1);
    while (end > first && values[end - 1] != values[end])
        end--;
    for (size_t i = first; i < end; i++) {
        *slot = (uint32_t)i;
        slot += values[i] == values[i + 1];
    }
}

static size_t block_end(const LoopWorkload *loop, size_t block) {
    return MIN_OF((block + 1) * BLOCK_VALUES, loop->problem.length);
}

static void sum_block(void *context, size_t block, unsigned worker) {
    (void)worker;
    LoopWorkload *loop = context;
    loop->sums[block + 1] =
        loop->passes->sum(&loop->problem, block * BLOCK_VALUES, block_end(loop, block));
}

static void write_block(void *context, size_t block, unsigned worker) {
    (void)worker;
    LoopWorkload *loop = context;
    loop->passes->write(&loop->problem, block * BLOCK_VALUES, block_end(loop, block),
                        loop->sums[block], loop->out);
}

static bool loop_prepare(Workload *workload, Error *error) {
    (void)error;
    LoopWorkload *loop = (LoopWorkload *)workload;
    memset(loop->out, UNWRITTEN_BYTE, loop->problem.length * sizeof *loop->out);
    return true;
}

static bool loop_run(Workload *workload, Error *error) {
    (void)error;
    LoopWorkload *loop = (LoopWorkload *)workload;
    if (loop->passes->sum) {
        pool_run(loop->problem.options.pool, loop->blocks, sum_block, loop);
        for (size_t block = 0; block < loop->blocks; block++)
            loop->sums[block + 1] += loop->sums[block];
    }
    pool_run(loop->problem.options.pool, loop->blocks, write_block, loop);
    return true;
}

static bool loop_fetch(Workload *workload, WorkloadOutput *output, Error *error) {
    (void)error;
    const LoopWorkload *loop = (LoopWorkload *)workload;
    output->values = loop->out;
    output->length = loop->passes->sum_is_length ? loop->sums[loop->blocks] : loop->problem.length;
    return true;
}

static void loop_close(Workload *workload) {
    LoopWorkload *loop = (LoopWorkload *)workload;
    free(loop->sums);
    free(loop->out);
    free(loop);
}

static Workload *loop_open(const LoopPasses *passes, const BenchProblem *problem, Error *error) {
    LoopWorkload *loop = memory_zeroed(1, sizeof *loop, error);
    if (!loop)
        return NULL;
    loop->workload = (Workload){loop_prepare, loop_run, loop_fetch, loop_close, NULL, NULL};
    loop->problem = *problem;
    loop->passes = passes;
    loop->blocks = DIVIDE_UP(problem->length, BLOCK_VALUES);
    loop->sums = memory_zeroed(loop->blocks + 1, sizeof *loop->sums, error);
    loop->out = memory_bulk(problem->length, sizeof *loop->out, error);
    if (loop->sums && loop->out)
        return &loop->workload;
    loop_close(&loop->workload);
    return NULL;
}

Workload *cpu_saxpy_open(const BenchProblem *problem, WorkloadFailure *failure) {
    static const LoopPasses passes = {NULL, saxpy_write, false};
    return loop_open(&passes, problem, &failure->error);
}

Workload *cpu_scan_open(const BenchProblem *problem, WorkloadFailure *failure) {
    static const LoopPasses passes = {scan_sum, scan_write, false};
    return loop_open(&passes, problem, &failure->error);
}

Workload *cpu_find_repeats_open(const BenchProblem *problem, WorkloadFailure *failure) {
    static const LoopPasses passes = {repeats_sum, repeats_write, true};
    return loop_open(&passes, problem, &failure->error);
}
