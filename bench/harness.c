#include "bench/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/gpu/timer.h"
#include "formats/io/encoding.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"
#include "kernels/core/sort.h"

// Unless the options fix the number, a result is repeated until it has used up its time.
enum { FEWEST_REPEATS = 3, MOST_REPEATS = 51 };
#define SECONDS_PER_RESULT 0.08
#define QUICK_SECONDS_PER_RESULT 0.04
// Warming up changes nothing in a host run this long, so its verified run is its one sample.
#define LONG_RUN_MS 400.0

struct Bench {
    const BenchOptions *options;
    BenchMachine machine;
    Error no_gpu; // why, where the machine has none
    double gpu_start_ms;
    const BenchSuite *suite; // the one that is running
    BenchResults results;
    size_t result_capacity;
};

bool names_contain(NameList names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

static bool names_allow(NameList names, const char *name) {
    return names.count == 0 || names_contain(names, name);
}

static void name_cpu(BenchMachine *machine) {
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
    const bool started = gpu_start(device, NULL, &bench->no_gpu);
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

static void result_release(BenchResult *result) {
    free(result->case_name);
    free(result->reason);
}

void bench_close(Bench *bench) {
    if (!bench)
        return;
    for (size_t i = 0; i < bench->results.count; i++)
        result_release(&bench->results.items[i]);
    free(bench->results.items);
    free(bench);
}

bool bench_run(Bench *bench, const BenchSuite *suite, Error *error) {
    bench->suite = suite;
    return suite->run(bench, error);
}

const BenchOptions *bench_options(const Bench *bench) {
    return bench->options;
}

const BenchMachine *bench_machine(const Bench *bench) {
    return &bench->machine;
}

BenchResults bench_results(const Bench *bench) {
    return bench->results;
}

static bool has_variant(BenchResults results, const char *name) {
    for (size_t i = 0; i < results.count; i++)
        if (strcmp(results.items[i].variant.name, name) == 0)
            return true;
    return false;
}

bool bench_check_results(const Bench *bench, Error *error) {
    for (size_t i = 0; i < bench->results.count; i++) {
        const BenchResult *result = &bench->results.items[i];
        if (result->state == RESULT_FAILED)
            return error_set(error, "%s, %s, %s on %s: %s", result->suite, result->case_name,
                             result->variant.name, result->variant.backend, result->reason);
    }
    const NameList variants = bench->options->variants;
    for (size_t i = 0; i < variants.count; i++)
        if (!has_variant(bench->results, variants.items[i]))
            return error_usage(error,
                               "no row has the variant \"%s\"; run without --variant to see those "
                               "of these suites and back ends",
                               variants.items[i]);
    return bench->results.count > 0 ||
           error_usage(error, "these suites have no row for that back end; run without --backend");
}

static bool is_wanted(const Bench *bench, const BenchVariant *variant) {
    return names_allow(bench->options->variants, variant->name) &&
           names_allow(bench->options->backends, variant->backend);
}

static bool lacks_backend(const Bench *bench, const BenchVariant *variant) {
    return !bench->machine.has_gpu && strcmp(variant->backend, "gpu") == 0;
}

bool bench_can_run(const Bench *bench, const BenchVariant *variants, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_wanted(bench, &variants[i]) && !lacks_backend(bench, &variants[i]))
            return true;
    return false;
}

// Completes `result`, which has its state and times. `reason` may be NULL.
static bool add_result(Bench *bench, const BenchCase *work, const BenchVariant *variant,
                       BenchResult result, const char *reason, Error *error) {
    if (!is_wanted(bench, variant))
        return true;
    result.suite = bench->suite->name;
    result.variant = *variant;
    result.unit = work->unit;
    result.amount = work->amount;
    result.case_name = utf8_copy((Bytes){work->name, strlen(work->name)}, error);
    result.reason = reason ? utf8_copy((Bytes){reason, strlen(reason)}, error) : NULL;
    BenchResults *results = &bench->results;
    if (!result.case_name || (reason && !result.reason) ||
        !memory_reserve(&results->items, &bench->result_capacity, results->count + 1, sizeof result,
                        error)) {
        result_release(&result);
        return false;
    }
    results->items[results->count++] = result;
    report_progress(bench->options->reporter, "measuring", results->count, 0);
    return true;
}

bool bench_skip(Bench *bench, const BenchCase *work, const BenchVariant *variant,
                const char *reason, Error *error) {
    return add_result(bench, work, variant, (BenchResult){.state = RESULT_SKIPPED}, reason, error);
}

static bool time_on_host(Workload *workload, double *ms, Error *error) {
    const double start = clock_seconds();
    const bool ran = workload->run(workload, error);
    *ms = (clock_seconds() - start) * 1e3;
    return ran;
}

static bool verify(Workload *workload, const BenchCase *work, Error *error) {
    WorkloadOutput output = {0};
    if (!workload->fetch(workload, &output, error))
        return false;
    return !work->verify || work->verify(work->context, &output, error) ||
           error_prefix(error, "wrong result");
}

// `most` times for each of the results, one result after another.
typedef struct {
    double *ms;
    unsigned count, most;
    size_t results;
} RunTimes;

static void times_add(RunTimes *times, const Workload *workload, double ms) {
    for (size_t result = 0; result < times->results; result++)
        times->ms[result * times->most + times->count] =
            result ? workload->stage_ms[result - 1] : ms;
    times->count++;
}

static void summarise(double *ms, unsigned count, BenchResult *result) {
    numbers_sort(ms, count);
    result->repeats = count;
    result->ms = (ms[(count - 1) / 2] + ms[count / 2]) / 2;
    result->min_ms = ms[0];
    result->max_ms = ms[count - 1];
}

static bool repeat(Workload *workload, const BenchOptions *options, RunTimes *times, Error *error) {
    const unsigned fewest = options->repeats ? options->repeats : FEWEST_REPEATS;
    const double end =
        clock_seconds() + (options->quick ? QUICK_SECONDS_PER_RESULT : SECONDS_PER_RESULT);
    GpuTimer *timer = workload->stream ? gpu_timer_open(error) : NULL;
    bool ok = timer || !workload->stream;
    while (ok && times->count < times->most && (times->count < fewest || clock_seconds() < end)) {
        double ms = 0;
        ok = workload->prepare(workload, error) &&
             (timer ? gpu_timer_measure(timer, workload, &ms, error)
                    : time_on_host(workload, &ms, error));
        times_add(times, workload, ms);
    }
    gpu_timer_close(timer);
    return ok;
}

// Fills in the times of `results`: first the whole run's, then those of the stages. Fails if the
// workload does, or if its output is wrong.
static bool verify_and_time(Workload *workload, const BenchCase *work, const BenchOptions *options,
                            BenchResult *results, size_t result_count, Error *error) {
    RunTimes times = {NULL, 0, options->repeats ? options->repeats : MOST_REPEATS, result_count};
    times.ms = memory_zeroed(times.most * result_count, sizeof *times.ms, error);
    double first_ms = 0;
    bool ok = times.ms && workload->prepare(workload, error) &&
              time_on_host(workload, &first_ms, error) && verify(workload, work, error);
    if (ok && !options->repeats && !workload->stream && first_ms > LONG_RUN_MS)
        times_add(&times, workload, first_ms);
    else
        ok = ok && repeat(workload, options, &times, error) && verify(workload, work, error);
    for (size_t result = 0; ok && result < result_count; result++)
        summarise(times.ms + result * times.most, times.count, &results[result]);
    free(times.ms);
    return ok;
}

bool bench_measure_stages(Bench *bench, const BenchCase *work, const BenchVariant *variants,
                          size_t count, WorkloadOpen *open, Error *error) {
    WorkloadFailure failure = {bench->no_gpu, true};
    BenchResult results[1 + MOST_STAGES] = {0};
    bool measured = false;
    if (bench_can_run(bench, variants, count)) {
        failure.is_unsupported = false;
        Workload *workload = open(&work->problem, &failure);
        measured = workload &&
                   verify_and_time(workload, work, bench->options, results, count, &failure.error);
        if (workload)
            workload->close(workload);
    }
    const char *reason = measured ? NULL : failure.error.message;
    const ResultState unmeasured = failure.is_unsupported ? RESULT_SKIPPED : RESULT_FAILED;
    for (size_t i = 0; i < count; i++) {
        results[i].state = measured ? RESULT_MEASURED : unmeasured;
        results[i].is_verified = measured && work->verify;
        if (!add_result(bench, work, &variants[i], results[i], reason, error))
            return false;
    }
    return true;
}

bool bench_measure(Bench *bench, const BenchCase *work, const BenchVariant *variant,
                   WorkloadOpen *open, Error *error) {
    return bench_measure_stages(bench, work, variant, 1, open, error);
}

bool bench_add_gpu_start(Bench *bench, Error *error) {
    static const BenchCase work = {.name = "start-up"};
    static const BenchVariant variant = {"cuda-start", "gpu", COMPARISON_NONE, VARIANT_ORDINARY};
    if (!bench_can_run(bench, &variant, 1))
        return bench_skip(bench, &work, &variant, bench->no_gpu.message, error);
    const double ms = bench->gpu_start_ms;
    const BenchResult result = {
        .state = RESULT_MEASURED, .repeats = 1, .ms = ms, .min_ms = ms, .max_ms = ms};
    return add_result(bench, &work, &variant, result, NULL, error);
}
