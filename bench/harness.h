// What a suite works with: it describes rows, and the harness verifies, times and records them.
#pragma once

#include "bench/bench.h"
#include "bench/trial.h"

// Fails, saying where, if an outcome is wrong.
typedef bool Verifier(void *context, const Outcome *outcome, Error *error);

// What the rows that do one piece of work have in common.
typedef struct {
    const char *name;
    Unit unit;
    double amount;
    Problem problem;
    Verifier *verify; // NULL only where the work has no output
    void *context;
} Case;

const BenchOptions *bench_options(const Bench *bench);

// Whether the options choose one of these and its back end is there, so that their input is worth
// making.
bool bench_can_run(const Bench *bench, const Contender *contenders, size_t count);

// Each of these adds the rows that the options choose, and fails only if it cannot.

// Runs the trial once and verifies it, times it, and verifies its last run too.
bool bench_measure(Bench *bench, const Case *work, const Contender *contender, TrialOpen *open,
                   Error *error) MUST_CHECK;
// The same, with a row for the whole run and then one for each of the trial's stages.
bool bench_measure_stages(Bench *bench, const Case *work, const Contender *contenders, size_t count,
                          TrialOpen *open, Error *error) MUST_CHECK;
bool bench_skip(Bench *bench, const Case *work, const Contender *contender, const char *reason,
                Error *error) MUST_CHECK;
// The time that starting CUDA took in this process, which can be measured only once.
bool bench_add_gpu_start(Bench *bench, Error *error) MUST_CHECK;
