// Running the benchmark's trials in tests.
#pragma once

#include "bench/arrays.h"
#include "tests/support/testing.h"

// Each fails the test, naming `what`, if the trial fails or is unfit.
Trial *trial_must_open(TrialOpen *open, const Problem *problem, const char *what);
Outcome trial_must_run(Trial *trial, const char *what);

// Runs a primitive's trial `runs` times, and checks each answer against a plain loop's.
void assert_solves(TrialOpen *open, Primitive primitive, Pattern pattern, size_t length,
                   unsigned runs, Pool *pool);
