// Running the benchmark's workloads in tests.
#pragma once

#include "bench/arrays.h"
#include "tests/support/testing.h"

// Each fails the test, naming `what`, if the workload fails or does not support the problem.
Workload *workload_must_open(WorkloadOpen *open, const BenchProblem *problem, const char *what);
WorkloadOutput workload_must_run(Workload *workload, const char *what);

// Runs a primitive's workload `runs` times, and checks each answer against a plain loop's.
void assert_solves(WorkloadOpen *open, Primitive primitive, ArrayPattern pattern, size_t length,
                   unsigned runs, Pool *pool);
