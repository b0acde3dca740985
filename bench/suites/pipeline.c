// The `pipeline` suite: from an input to a PNG file, per stage and in all, on each back end.
#include "bench/host/pipeline.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "bench/harness.h"
#include "bench/reference.h"

// A built-in scene is read in no time, so a table is written for the suite to read as well.
static const char *const default_scenes[] = {"rand100k", "rgb", "snowsingle", "micro2M"};
enum { QUICK_SCENES = 1, TABLE_ROWS = 1000000, QUICK_TABLE_ROWS = 100000 };

// Past these, the serial painter is timed only on request.
#define LONGEST_SERIAL_SECONDS 1.0
#define QUICK_SERIAL_SECONDS 0.2

static const struct {
    const char *name;
    BackendOpen *open;
} backends[] = {
    {"gpu", gpu_backend_open}, {"cpu", cpu_backend_open}, {"serial", serial_backend_open}};

typedef struct {
    const char *name;
    FileJob job;
    ReferencePicture *reference;
} PipelineInput;

static bool verify_file(void *context, const WorkloadOutput *output, Error *error) {
    return reference_check(context, &output->image, error);
}

static bool is_too_slow(const PipelineInput *measured) {
    const BenchOptions *options = measured->job.options;
    return measured->job.open_backend == serial_backend_open &&
           !names_contain(options->backends, "serial") &&
           reference_serial_seconds(measured->reference) >
               (options->quick ? QUICK_SERIAL_SECONDS : LONGEST_SERIAL_SECONDS);
}

static bool measure_backend(Bench *bench, PipelineInput *measured, const char *backend,
                            Error *error) {
    const BenchOptions *options = bench_options(bench);
    const BenchVariant variants[1 + FILE_STAGE_COUNT] = {
        {"circler", backend, COMPARISON_NONE, VARIANT_ORDINARY},
        [1 + FILE_STAGE_READ] = {"read", backend, COMPARISON_NONE, VARIANT_ORDINARY},
        [1 + FILE_STAGE_DRAW] = {"draw", backend, COMPARISON_NONE, VARIANT_ORDINARY},
        [1 + FILE_STAGE_ENCODE] = {"encode", backend, COMPARISON_NONE, VARIANT_ORDINARY},
        [1 + FILE_STAGE_WRITE] = {"write", backend, COMPARISON_NONE, VARIANT_ORDINARY},
    };
    const bool can_run = bench_can_run(bench, variants, COUNT_OF(variants));
    if (can_run && !measured->reference)
        measured->reference = reference_load(options, measured->job.input, false, error);
    if (can_run && !measured->reference)
        return false;
    const BenchCase work = {
        .name = measured->name,
        .unit = UNIT_FRAMES,
        .amount = 1,
        .problem = {.options = {.pool = options->pool, .device = options->device},
                    .job = &measured->job},
        .verify = verify_file,
        .context = measured->reference,
    };
    if (can_run && is_too_slow(measured))
        return bench_skip(bench, &work, variants,
                          "it would take too long; ask for it with --backend serial", error);
    return bench_measure_stages(bench, &work, variants, COUNT_OF(variants), file_workload_open,
                                error);
}

static bool measure_input(Bench *bench, const char *name, const char *input, Error *error) {
    PipelineInput measured = {
        name, .job = {bench_options(bench), input, bench_options(bench)->picture_path, NULL}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(backends); i++) {
        measured.job.open_backend = backends[i].open;
        ok = measure_backend(bench, &measured, backends[i].name, error);
    }
    reference_free(measured.reference);
    return ok;
}

// Points on Peter de Jong's attractor, which has dense folds and empty space as real data has.
static bool write_table(const char *path, size_t rows, Error *error) {
    FILE *file = fopen(path, "we");
    if (!file)
        return error_errno(error, errno, "cannot create %s", path);
    bool written = fputs("x,y\n", file) >= 0;
    double x = 0, y = 0;
    for (size_t row = 0; written && row < rows; row++) {
        const double next_x = sin(1.4 * y) - cos(-2.3 * x);
        y = sin(2.4 * x) - cos(-2.1 * y);
        x = next_x;
        written = fprintf(file, "%.6f,%.6f\n", x, y) > 0;
    }
    return (fclose(file) == 0 && written) || error_errno(error, errno, "cannot write %s", path);
}

static bool run_pipeline(Bench *bench, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const NameList defaults = {default_scenes,
                               options->quick ? QUICK_SCENES : COUNT_OF(default_scenes)};
    const NameList scenes = options->scenes.count ? options->scenes : defaults;
    for (size_t i = 0; i < scenes.count; i++)
        if (!measure_input(bench, scenes.items[i], scenes.items[i], error))
            return false;
    return options->scenes.count ||
           (write_table(options->table_path, options->quick ? QUICK_TABLE_ROWS : TABLE_ROWS,
                        error) &&
            measure_input(bench, options->quick ? "table100k" : "table1M", options->table_path,
                          error));
}

const BenchSuite pipeline_suite = {"pipeline", run_pipeline};
