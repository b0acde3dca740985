#include "tests/bench/workloads.h"

#include <stdio.h>

Workload *workload_must_open(WorkloadOpen *open, const BenchProblem *problem, const char *what) {
    WorkloadFailure failure = {0};
    Workload *workload = open(problem, &failure);
    if (!workload)
        test_fail("%s: %s", what, failure.error.message);
    return workload;
}

WorkloadOutput workload_must_run(Workload *workload, const char *what) {
    WorkloadOutput output = {0};
    Error error;
    if (!workload->prepare(workload, &error) || !workload->run(workload, &error) ||
        !workload->fetch(workload, &output, &error))
        test_fail("%s: %s", what, error.message);
    return output;
}

void assert_solves(WorkloadOpen *open, Primitive primitive, ArrayPattern pattern, size_t length,
                   unsigned runs, Pool *pool) {
    char what[96];
    (void)snprintf(what, sizeof what, "primitive %d, pattern %d, length %zu", (int)primitive,
                   (int)pattern, length);
    PrimitiveArrays arrays;
    Error error;
    if (!arrays_make(&arrays, primitive, pattern, length, &error))
        test_fail("%s: %s", what, error.message);
    const BenchProblem problem = {
        .options.pool = pool, .values = arrays.values, .addends = arrays.addends, .length = length};
    Workload *workload = workload_must_open(open, &problem, what);
    for (unsigned run = 0; run < runs; run++) {
        const WorkloadOutput output = workload_must_run(workload, what);
        if (!arrays_check_answer(&arrays, &output, &error))
            test_fail("%s, run %u: %s", what, run, error.message);
    }
    workload->close(workload);
    arrays_free(&arrays);
}
