// The `pipeline` suite: from an input to a PNG file, per stage and in all, on each back end.
#include "bench/host/pipeline.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/reference.h"
#include "bench/suites/suites.h"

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
    char folder[PATH_MAX - 16], table[PATH_MAX], picture[PATH_MAX];
} Scratch;

static const Scratch *_Atomic scratch_in_use;

static bool scratch_remove(const Scratch *scratch) {
    (void)unlink(scratch->table); // either may never have been made; rmdir() tells if one is left
    (void)unlink(scratch->picture);
    return rmdir(scratch->folder) == 0;
}

void bench_abandon(void) {
    const Scratch *scratch = scratch_in_use;
    if (scratch)
        (void)scratch_remove(scratch);
}

typedef struct {
    const char *name;
    FileJob job;
    Reference *reference;
} Subject;

static bool verify_file(void *context, const Outcome *outcome, Error *error) {
    return reference_check(context, &outcome->image, error);
}

static bool is_too_slow(const Subject *subject) {
    const BenchOptions *options = subject->job.options;
    return subject->job.open_backend == serial_backend_open &&
           !names_contain(options->backends, "serial") &&
           reference_serial_seconds(subject->reference) >
               (options->quick ? QUICK_SERIAL_SECONDS : LONGEST_SERIAL_SECONDS);
}

static bool measure_backend(Bench *bench, Subject *subject, const char *backend, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const Contender rows[1 + STAGE_COUNT] = {
        {"circler", backend, LEAGUE_NONE, PART_ENTRANT},
        [1 + STAGE_READ] = {"read", backend, LEAGUE_NONE, PART_ENTRANT},
        [1 + STAGE_DRAW] = {"draw", backend, LEAGUE_NONE, PART_ENTRANT},
        [1 + STAGE_ENCODE] = {"encode", backend, LEAGUE_NONE, PART_ENTRANT},
        [1 + STAGE_WRITE] = {"write", backend, LEAGUE_NONE, PART_ENTRANT},
    };
    const bool can_run = bench_can_run(bench, rows, COUNT_OF(rows));
    if (can_run && !subject->reference)
        subject->reference = reference_load(options, subject->job.input, false, error);
    if (can_run && !subject->reference)
        return false;
    const Case work = {
        .name = subject->name,
        .unit = UNIT_FRAMES,
        .amount = 1,
        .problem = {.options = {.pool = options->pool, .device = options->device},
                    .job = &subject->job},
        .verify = verify_file,
        .context = subject->reference,
    };
    if (can_run && is_too_slow(subject))
        return bench_skip(bench, &work, rows,
                          "it would take too long; ask for it with --backend serial", error);
    return bench_measure_stages(bench, &work, rows, COUNT_OF(rows), file_trial_open, error);
}

static bool measure_input(Bench *bench, const char *name, const char *input, const Scratch *scratch,
                          Error *error) {
    Subject subject = {name, .job = {bench_options(bench), input, scratch->picture, NULL}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(backends); i++) {
        subject.job.open_backend = backends[i].open;
        ok = measure_backend(bench, &subject, backends[i].name, error);
    }
    reference_free(subject.reference);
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

static bool measure_inputs(Bench *bench, const Scratch *scratch, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const Names defaults = {default_scenes,
                            options->quick ? QUICK_SCENES : COUNT_OF(default_scenes)};
    const Names scenes = options->scenes.count ? options->scenes : defaults;
    for (size_t i = 0; i < scenes.count; i++)
        if (!measure_input(bench, scenes.items[i], scenes.items[i], scratch, error))
            return false;
    return options->scenes.count ||
           (write_table(scratch->table, options->quick ? QUICK_TABLE_ROWS : TABLE_ROWS, error) &&
            measure_input(bench, options->quick ? "table100k" : "table1M", scratch->table, scratch,
                          error));
}

static bool run_pipeline(Bench *bench, Error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    static Scratch scratch; // a signal handler on another thread may still be reading it
    // A name that is cut short loses its Xs, and mkdtemp() refuses it.
    (void)snprintf(scratch.folder, sizeof scratch.folder, "%s/circler-bench-XXXXXX", parent);
    if (!mkdtemp(scratch.folder))
        return error_errno(error, errno, "cannot make a folder in %s, which TMPDIR sets", parent);
    (void)snprintf(scratch.table, sizeof scratch.table, "%s/table.csv", scratch.folder);
    (void)snprintf(scratch.picture, sizeof scratch.picture, "%s/picture.png", scratch.folder);

    scratch_in_use = &scratch;
    const bool measured = measure_inputs(bench, &scratch, error);
    const bool removed = scratch_remove(&scratch);
    scratch_in_use = NULL;
    return measured && (removed || error_errno(error, errno, "cannot remove %s", scratch.folder));
}

const Suite pipeline_suite = {"pipeline", run_pipeline};
