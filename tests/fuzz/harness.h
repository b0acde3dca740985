// What the libFuzzer targets share. A broken promise aborts, which the fuzzer reports.
#pragma once

#include <stdint.h>

#include "formats/read/series.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *promise, const char *file, int line);
#define fuzz_require(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__, __LINE__))

// Reads the first frames of a series in every way that it offers, and holds it to its contract.
void fuzz_series(Series *series);

// Opens the bytes as `format`, or as what they look like for NULL, and calls fuzz_series().
void fuzz_reader(const char *format, const uint8_t *data, size_t size);
