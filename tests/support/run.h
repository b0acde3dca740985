// Runs the built program as a user would, and captures what it says.
//
// `circler` is first on every child's PATH. It is $CIRCLER, or else the nearest file of that name
// in a folder above the test program. A child that hangs or trips a sanitizer fails the test.
#pragma once

#include <sys/types.h>

#include "tests/support/scratch.h"

typedef struct {
    int status;      // the exit status, or 128 + the signal that ended it
    const char *out; // standard output and standard error, each followed by a zero
    const char *err;
    size_t out_size;
    size_t peak_memory; // resident bytes of the largest process; never less than the test's own
} Run;

const char *circler_path(void);

// Runs `argv`, which ends with NULL, with `input` coming through a pipe.
Run run_program(const char *const argv[], const void *input, size_t input_size);

// run_circler("render", "rgb", "-o", "out.png")
#define run_circler(...) run_program((const char *const[]){"circler", __VA_ARGS__, NULL}, NULL, 0)

// run_shell("cat %s | circler render - -o out.png", path), in bash with pipefail.
Run run_shell(const char *format, ...) PRINTF_LIKE(1);

// A child that is still running, for tests that signal it or feed it by degrees.
typedef struct {
    pid_t id;
    int input, out, err; // this side's ends of its pipes; set one to -1 after closing it
} Process;

Process process_start(const char *const argv[]);

// Sends it `input`, closes its standard input, and waits for it to end.
Run process_finish(Process *process, const void *input, size_t input_size);

// Skips the test where `program` is not on PATH; fails it where $CIRCLER_REQUIRE_TOOLS is set.
void require_program(const char *program);

// Each shows standard error when the status is another, and yields the run.
Run check_status(Run run, int status, const char *file, int line);
#define assert_status(run, status) check_status(run, status, __FILE__, __LINE__)
#define assert_succeeds(run) assert_status(run, 0)
