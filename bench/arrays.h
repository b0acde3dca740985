// The input of a primitive, with the right answer as one plain loop finds it.
#pragma once

#include "bench/bench.h"
#include "bench/trial.h"

typedef enum { PRIMITIVE_SAXPY, PRIMITIVE_SCAN, PRIMITIVE_FIND_REPEATS } Primitive;

typedef struct {
    void *values, *addends; // floats for SAXPY, and otherwise int32s with no addends
    size_t length;
    void *answer;
    size_t answer_length;
} Arrays;

// Free them whether or not this succeeds.
bool arrays_make(Arrays *arrays, Primitive primitive, Pattern pattern, size_t length,
                 Error *error) MUST_CHECK;
void arrays_free(Arrays *arrays);

// Verifiers whose context is an Arrays: the outcome is, bit for bit, the answer or the values.
bool arrays_check_answer(void *arrays, const Outcome *outcome, Error *error) MUST_CHECK;
bool arrays_check_copy(void *arrays, const Outcome *outcome, Error *error) MUST_CHECK;
