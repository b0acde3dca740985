#include "tests/bench/trials.h"

#include <stdio.h>

Trial *trial_must_open(TrialOpen *open, const Problem *problem, const char *what) {
    Refusal refusal = {0};
    Trial *trial = open(problem, &refusal);
    if (!trial)
        test_fail("%s: %s", what, refusal.error.message);
    return trial;
}

Outcome trial_must_run(Trial *trial, const char *what) {
    Outcome outcome = {0};
    Error error;
    if (!trial->prepare(trial, &error) || !trial->run(trial, &error) ||
        !trial->fetch(trial, &outcome, &error))
        test_fail("%s: %s", what, error.message);
    return outcome;
}

void assert_solves(TrialOpen *open, Primitive primitive, Pattern pattern, size_t length,
                   unsigned runs, Pool *pool) {
    char what[96];
    (void)snprintf(what, sizeof what, "primitive %d, pattern %d, length %zu", (int)primitive,
                   (int)pattern, length);
    Arrays arrays;
    Error error;
    if (!arrays_make(&arrays, primitive, pattern, length, &error))
        test_fail("%s: %s", what, error.message);
    const Problem problem = {
        .options.pool = pool, .values = arrays.values, .addends = arrays.addends, .length = length};
    Trial *trial = trial_must_open(open, &problem, what);
    for (unsigned run = 0; run < runs; run++) {
        const Outcome outcome = trial_must_run(trial, what);
        if (!arrays_check_answer(&arrays, &outcome, &error))
            test_fail("%s, run %u: %s", what, run, error.message);
    }
    trial->close(trial);
    arrays_free(&arrays);
}
