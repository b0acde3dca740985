#include "bench/arrays.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

// Random values are digits, so about a tenth of them repeat. All ones repeat; a ramp never does.
static uint32_t pattern_value(ArrayPattern pattern, uint64_t index) {
    if (pattern != PATTERN_RANDOM)
        return pattern == PATTERN_ONES ? 1 : (uint32_t)index;
    uint64_t bits = (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xBF58476D1CE4E5B9);
    return (uint32_t)((bits >> 32) * 10 >> 32);
}

// The scale is a power of two, so a fused multiply-add gives the same.
static void make_saxpy(PrimitiveArrays *arrays, ArrayPattern pattern) {
    float *x = arrays->values, *y = arrays->addends, *answer = arrays->answer;
    for (size_t i = 0; i < arrays->length; i++) {
        x[i] = (float)pattern_value(pattern, i) * 0.1F;
        y[i] = (float)pattern_value(pattern, arrays->length + i) * 0.7F;
        answer[i] = SAXPY_SCALE * x[i] + y[i];
    }
    arrays->answer_length = arrays->length;
}

static void make_scan(PrimitiveArrays *arrays, ArrayPattern pattern) {
    uint32_t *values = arrays->values, *answer = arrays->answer, sum = 0;
    for (size_t i = 0; i < arrays->length; i++) {
        values[i] = pattern_value(pattern, i);
        answer[i] = sum;
        sum += values[i];
    }
    arrays->answer_length = arrays->length;
}

static void make_find_repeats(PrimitiveArrays *arrays, ArrayPattern pattern) {
    uint32_t *values = arrays->values, *answer = arrays->answer;
    for (size_t i = 0; i < arrays->length; i++) {
        values[i] = pattern_value(pattern, i);
        if (i > 0 && values[i - 1] == values[i])
            answer[arrays->answer_length++] = (uint32_t)(i - 1);
    }
}

bool arrays_make(PrimitiveArrays *arrays, Primitive primitive, ArrayPattern pattern, size_t length,
                 Error *error) {
    static void (*const makers[])(PrimitiveArrays *, ArrayPattern) = {
        [PRIMITIVE_SAXPY] = make_saxpy,
        [PRIMITIVE_SCAN] = make_scan,
        [PRIMITIVE_FIND_REPEATS] = make_find_repeats,
    };
    const bool has_addends = primitive == PRIMITIVE_SAXPY;
    *arrays = (PrimitiveArrays){.length = length};
    arrays->values = memory_bulk(length, sizeof(uint32_t), error);
    arrays->answer = memory_bulk(length, sizeof(uint32_t), error);
    arrays->addends = has_addends ? memory_bulk(length, sizeof(uint32_t), error) : NULL;
    if (!arrays->values || !arrays->answer || (has_addends && !arrays->addends))
        return false;
    makers[primitive](arrays, pattern);
    return true;
}

void arrays_free(PrimitiveArrays *arrays) {
    free(arrays->values);
    free(arrays->addends);
    free(arrays->answer);
}

static bool check(const void *expected, size_t length, const WorkloadOutput *output, Error *error) {
    if (output->length != length)
        return error_set(error, "there are %zu values, not %zu", output->length, length);
    if (memcmp(output->values, expected, length * sizeof(uint32_t)) == 0)
        return true;
    const unsigned char *right = expected, *found = output->values;
    size_t byte = 0;
    while (right[byte] == found[byte])
        byte++;
    return error_set(error, "value %zu of %zu is the first that differs", byte / sizeof(uint32_t),
                     length);
}

bool arrays_check_answer(void *arrays, const WorkloadOutput *output, Error *error) {
    const PrimitiveArrays *known = arrays;
    return check(known->answer, known->answer_length, output, error);
}

bool arrays_check_copy(void *arrays, const WorkloadOutput *output, Error *error) {
    const PrimitiveArrays *known = arrays;
    return check(known->values, known->length, output, error);
}
