// The benchmark as its caller sees it: choose, run suite by suite, and read the results.
#pragma once

#include "bench/result.h"
#include "formats/io/pending_file.h"
#include "kernels/core/pool.h"
#include "kernels/gpu.h"

typedef struct {
    const char *const *items;
    size_t count;
} NameList;

bool names_contain(NameList names, const char *name);

typedef enum { PATTERN_RANDOM, PATTERN_ONES, PATTERN_RAMP } ArrayPattern;

// The longest array whose indices fit in an int32.
#define BENCH_MAX_LENGTH ((size_t)INT32_MAX)

// Zero or empty asks for the default.
typedef struct {
    bool quick;
    NameList scenes, variants, backends;
    const size_t *lengths; // of the primitives' arrays
    size_t length_count;
    ArrayPattern pattern;
    uint32_t width, height;
    unsigned repeats;
    int device;
    Pool *pool;
    const Reporter *reporter;
    // Only the pipeline suite needs these. It writes the two files, and the caller removes them.
    const char *table_path, *picture_path;
    TemporaryFiles *temporaries;
} BenchOptions;

typedef struct {
    char cpu[128];
    unsigned cores;
    bool has_gpu; // false too where no chosen result needs one
    GpuInfo gpu;
} BenchMachine;

typedef struct Bench Bench;

typedef struct {
    const char *name;
    // Adds results. A wrong output is a failed result; false means that the suite could not go on.
    bool (*run)(Bench *bench, Error *error);
} BenchSuite;

extern const BenchSuite saxpy_suite;
extern const BenchSuite scan_suite;
extern const BenchSuite find_repeats_suite;
extern const BenchSuite render_suite;
extern const BenchSuite pipeline_suite;

// Starts CUDA unless the options rule the GPU out. They must outlive the result.
Bench *bench_open(const BenchOptions *options, Error *error);
void bench_close(Bench *bench);

bool bench_run(Bench *bench, const BenchSuite *suite, Error *error) MUST_CHECK;

const BenchMachine *bench_machine(const Bench *bench);
BenchResults bench_results(const Bench *bench);

// Fails if any result did, or if the options name a variant or back ends that no suite had.
bool bench_check_results(const Bench *bench, Error *error) MUST_CHECK;
