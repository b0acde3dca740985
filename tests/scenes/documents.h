// Opens scenes and reads their columns, for the tests of scene files.
#pragma once

#include "scenes/file/document.h"
#include "tests/support/scratch.h"

// The first document of a file or a built-in scene. Close it with document_close().
Document *document_named(const char *name, uint32_t seed);

// Writes `text` as scene.json, with each ' turned into ", and returns that name.
const char *scene_write(const char *text);
Document *document_of(const char *text);

// The message with which the input is refused.
const char *refusal_of(const char *name);

// What has been reported since the last call, a line for each notice.
const char *notices_taken(void);

typedef struct {
    const double *values;
    size_t count;
} Values;

size_t column_index(const Series *series, const char *name);
Table *table_at(Series *series, uint64_t frame);
Values column_at(const Document *document, size_t layer, uint64_t frame, const char *name);

// NaN equals NaN here.
void check_values(Values actual, Values expected, double tolerance, const char *file, int line);
#define assert_values_within(actual, tolerance, ...)                                               \
    check_values(actual, (Values){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))},   \
                 tolerance, __FILE__, __LINE__)
#define assert_values(actual, ...) assert_values_within(actual, 0, __VA_ARGS__)
#define assert_same_values(actual, expected) check_values(actual, expected, 0, __FILE__, __LINE__)
