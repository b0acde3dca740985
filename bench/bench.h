// The benchmark as its caller sees it: choose, run suite by suite, and read the rows.
#pragma once

#include "bench/row.h"
#include "formats/io/pending_file.h"
#include "kernels/core/pool.h"
#include "kernels/gpu.h"

typedef struct {
    const char *const *items;
    size_t count;
} Names;

bool names_contain(Names names, const char *name);

typedef enum { PATTERN_RANDOM, PATTERN_ONES, PATTERN_RAMP } Pattern;

// The longest array whose indices fit in an int32.
#define BENCH_MAX_LENGTH ((size_t)INT32_MAX)

// Zero or empty asks for the default.
typedef struct {
    bool quick;
    Names scenes, variants, backends;
    const size_t *lengths; // of the primitives' arrays
    size_t length_count;
    Pattern pattern;
    uint32_t width, height;
    unsigned repeats;
    int device;
    Pool *pool;
    const Reporter *reporter;
    TemporaryFiles *temporaries; // needed by the suite that writes files
} BenchOptions;

typedef struct {
    char cpu[128];
    unsigned cores;
    bool has_gpu; // false too where no chosen row needs one
    GpuInfo gpu;
} Machine;

typedef struct Bench Bench;

typedef struct {
    const char *name;
    // Adds rows. A wrong result is a row that failed; false means that the suite could not go on.
    bool (*run)(Bench *bench, Error *error);
} Suite;

enum { SUITE_COUNT = 5 };
extern const Suite *const bench_suites[SUITE_COUNT];

// Starts CUDA unless the options rule the GPU out. They must outlive the result.
Bench *bench_open(const BenchOptions *options, Error *error);
void bench_close(Bench *bench);

bool bench_run(Bench *bench, const Suite *suite, Error *error) MUST_CHECK;

const Machine *bench_machine(const Bench *bench);
Rows bench_rows(const Bench *bench);

// Fails if any row did, or if the options name a variant or back ends that no suite had.
bool bench_verdict(const Bench *bench, Error *error) MUST_CHECK;

// For a signal handler that is about to end the process: removes the files of a running suite.
void bench_abandon(void);
