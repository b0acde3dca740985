// What every test program includes: cmocka, and memory that a test need not free.
//
// The helpers in this folder fail the running test when something goes wrong, so callers check
// nothing. Call them from the test's own thread. Test programs start in the repository's root.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kernels/core/api.h"

// Like fail_msg() and skip(), but the compiler and the static analyser know that these end the
// test.
_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void test_skip(const char *reason);

// Skips the test, or fails it where the environment variable `required_by` is set.
_Noreturn void test_skip_unless_required(const char *required_by, const char *reason);

// Takes over a block from malloc(), and frees it when the program ends or test_release() is called.
// Everything that these helpers return is held so.
void *test_keep(void *block) __attribute__((returns_nonnull));

// For loops that would pile up memory: frees all that was kept since test_mark() returned `mark`.
size_t test_mark(void);
void test_release(size_t mark);

char *test_text(const char *format, ...) PRINTF_LIKE(1);
char *test_text_from(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

uint64_t number_from_environment(const char *name, uint64_t otherwise);

// The absolute path of a file in the repository, whatever the current folder has become.
const char *repository_path(const char *relative);

void check_contains(const char *text, const char *part, bool expected, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
