#include "bench/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/sampler.h"
#include "formats/io/encoding.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

struct Bench {
    const BenchOptions *options;
    Machine machine;
    Error no_gpu; // why, where the machine has none
    double gpu_start_ms;
    const Suite *suite; // the one that is running
    Rows rows;
    size_t row_capacity;
};

bool names_contain(Names names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

static bool names_allow(Names names, const char *name) {
    return names.count == 0 || names_contain(names, name);
}

static void name_cpu(Machine *machine) {
    (void)snprintf(machine->cpu, sizeof machine->cpu, "unknown CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %127[^\n]", machine->cpu) == 1)
            break;
    (void)fclose(file); // only read
}

static void start_gpu(Bench *bench) {
    const int device = bench->options->device;
    const double start = clock_seconds();
    const bool started = gpu_start(device, &bench->no_gpu);
    bench->gpu_start_ms = (clock_seconds() - start) * 1e3;
    bench->machine.has_gpu = started && gpu_describe(device, &bench->machine.gpu, &bench->no_gpu);
}

Bench *bench_open(const BenchOptions *options, Error *error) {
    Bench *bench = memory_zeroed(1, sizeof *bench, error);
    if (!bench)
        return NULL;
    bench->options = options;
    name_cpu(&bench->machine);
    bench->machine.cores = pool_size(options->pool);
    if (names_allow(options->backends, "gpu"))
        start_gpu(bench);
    return bench;
}

static void row_release(Row *row) {
    free(row->case_name);
    free(row->reason);
}

void bench_close(Bench *bench) {
    if (!bench)
        return;
    for (size_t i = 0; i < bench->rows.count; i++)
        row_release(&bench->rows.items[i]);
    free(bench->rows.items);
    free(bench);
}

bool bench_run(Bench *bench, const Suite *suite, Error *error) {
    bench->suite = suite;
    return suite->run(bench, error);
}

const BenchOptions *bench_options(const Bench *bench) {
    return bench->options;
}

const Machine *bench_machine(const Bench *bench) {
    return &bench->machine;
}

Rows bench_rows(const Bench *bench) {
    return bench->rows;
}

static bool has_variant(Rows rows, const char *variant) {
    for (size_t i = 0; i < rows.count; i++)
        if (strcmp(rows.items[i].contender.variant, variant) == 0)
            return true;
    return false;
}

bool bench_verdict(const Bench *bench, Error *error) {
    for (size_t i = 0; i < bench->rows.count; i++) {
        const Row *row = &bench->rows.items[i];
        if (row->state == ROW_FAILED)
            return error_set(error, "%s, %s, %s on %s: %s", row->suite, row->case_name,
                             row->contender.variant, row->contender.backend, row->reason);
    }
    const Names variants = bench->options->variants;
    for (size_t i = 0; i < variants.count; i++)
        if (!has_variant(bench->rows, variants.items[i]))
            return error_usage(error,
                               "no row has the variant \"%s\"; run without --variant to see those "
                               "of these suites and back ends",
                               variants.items[i]);
    return bench->rows.count > 0 ||
           error_usage(error, "these suites have no row for that back end; run without --backend");
}

static bool is_wanted(const Bench *bench, const Contender *contender) {
    return names_allow(bench->options->variants, contender->variant) &&
           names_allow(bench->options->backends, contender->backend);
}

static bool lacks_backend(const Bench *bench, const Contender *contender) {
    return !bench->machine.has_gpu && strcmp(contender->backend, "gpu") == 0;
}

bool bench_can_run(const Bench *bench, const Contender *contenders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_wanted(bench, &contenders[i]) && !lacks_backend(bench, &contenders[i]))
            return true;
    return false;
}

// Completes `row`, which has its state and times. `reason` may be NULL.
static bool add_row(Bench *bench, const Case *work, const Contender *contender, Row row,
                    const char *reason, Error *error) {
    if (!is_wanted(bench, contender))
        return true;
    row.suite = bench->suite->name;
    row.contender = *contender;
    row.unit = work->unit;
    row.amount = work->amount;
    row.case_name = utf8_copy((Bytes){work->name, strlen(work->name)}, error);
    row.reason = reason ? utf8_copy((Bytes){reason, strlen(reason)}, error) : NULL;
    Rows *rows = &bench->rows;
    if (!row.case_name || (reason && !row.reason) ||
        !memory_reserve(&rows->items, &bench->row_capacity, rows->count + 1, sizeof row, error)) {
        row_release(&row);
        return false;
    }
    rows->items[rows->count++] = row;
    report_progress(bench->options->reporter, "measuring", rows->count, 0);
    return true;
}

bool bench_skip(Bench *bench, const Case *work, const Contender *contender, const char *reason,
                Error *error) {
    return add_row(bench, work, contender, (Row){.state = ROW_SKIPPED}, reason, error);
}

bool bench_measure_stages(Bench *bench, const Case *work, const Contender *contenders, size_t count,
                          TrialOpen *open, Error *error) {
    Refusal refusal = {bench->no_gpu, true};
    Row rows[1 + MOST_STAGES] = {0};
    bool measured = false;
    if (bench_can_run(bench, contenders, count)) {
        refusal.is_unfit = false;
        Trial *trial = open(&work->problem, &refusal);
        measured = trial && sample_trial(trial, work, bench->options, rows, count, &refusal.error);
        if (trial)
            trial->close(trial);
    }
    const char *reason = measured ? NULL : refusal.error.message;
    const RowState unmeasured = refusal.is_unfit ? ROW_SKIPPED : ROW_FAILED;
    for (size_t i = 0; i < count; i++) {
        rows[i].state = measured ? ROW_MEASURED : unmeasured;
        if (!add_row(bench, work, &contenders[i], rows[i], reason, error))
            return false;
    }
    return true;
}

bool bench_measure(Bench *bench, const Case *work, const Contender *contender, TrialOpen *open,
                   Error *error) {
    return bench_measure_stages(bench, work, contender, 1, open, error);
}

bool bench_add_gpu_start(Bench *bench, Error *error) {
    static const Case work = {.name = "start-up"};
    static const Contender contender = {"cuda-start", "gpu", LEAGUE_NONE, PART_ENTRANT};
    if (!bench_can_run(bench, &contender, 1))
        return bench_skip(bench, &work, &contender, bench->no_gpu.message, error);
    const double ms = bench->gpu_start_ms;
    const Row row = {.state = ROW_MEASURED, .repeats = 1, .ms = ms, .min_ms = ms, .max_ms = ms};
    return add_row(bench, &work, &contender, row, NULL, error);
}
