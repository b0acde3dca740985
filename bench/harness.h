// What a suite works with: it describes results, and the harness verifies, times and records them.
#pragma once

#include "bench/bench.h"
#include "bench/workload.h"

// Fails, saying where, if an output is wrong.
typedef bool Verifier(void *context, const WorkloadOutput *output, Error *error);

// One piece of work, which several variants do.
typedef struct {
    const char *name;
    WorkUnit unit;
    double amount;
    BenchProblem problem;
    Verifier *verify; // NULL only where the work has no output
    void *context;
} BenchCase;

const BenchOptions *bench_options(const Bench *bench);

// Whether the options choose one of these and its back end is there, so that their input is worth
// making.
bool bench_can_run(const Bench *bench, const BenchVariant *variants, size_t count);

// Each of these adds the results that the options choose, and fails only if it cannot.

// Runs the workload once and verifies it, times it, and verifies its last run too.
bool bench_measure(Bench *bench, const BenchCase *work, const BenchVariant *variant,
                   WorkloadOpen *open, Error *error) MUST_CHECK;
// The same, with a result for the whole run and then one for each of the workload's stages.
bool bench_measure_stages(Bench *bench, const BenchCase *work, const BenchVariant *variants,
                          size_t count, WorkloadOpen *open, Error *error) MUST_CHECK;
bool bench_skip(Bench *bench, const BenchCase *work, const BenchVariant *variant,
                const char *reason, Error *error) MUST_CHECK;
// The time that starting CUDA took in this process, which can be measured only once.
bool bench_add_gpu_start(Bench *bench, Error *error) MUST_CHECK;
