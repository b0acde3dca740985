// The input of a primitive, with the right answer as one plain loop finds it.
#pragma once

#include "bench/bench.h"
#include "bench/workload.h"

typedef enum { PRIMITIVE_SAXPY, PRIMITIVE_SCAN, PRIMITIVE_FIND_REPEATS } Primitive;

typedef struct {
    void *values, *addends; // floats for SAXPY, and otherwise int32s with no addends
    size_t length;
    void *answer;
    size_t answer_length;
} PrimitiveArrays;

// Free them whether or not this succeeds.
bool arrays_make(PrimitiveArrays *arrays, Primitive primitive, ArrayPattern pattern, size_t length,
                 Error *error) MUST_CHECK;
void arrays_free(PrimitiveArrays *arrays);

// Verifiers whose context is a PrimitiveArrays: the output is, bit for bit, the answer or the
// values.
bool arrays_check_answer(void *arrays, const WorkloadOutput *output, Error *error) MUST_CHECK;
bool arrays_check_copy(void *arrays, const WorkloadOutput *output, Error *error) MUST_CHECK;
