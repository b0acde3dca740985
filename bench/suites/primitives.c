// The `saxpy`, `scan` and `find-repeats` suites. A row's rate counts the fewest bytes that its
// work could move: each input read once and each output written once.
#include <stdio.h>

#include "bench/arrays.h"
#include "bench/baselines/baselines.h"
#include "bench/gpu/workloads.h"
#include "bench/harness.h"
#include "bench/host/workloads.h"

#define MILLION ((size_t)1000000)
#define QUICK_LENGTH (10 * MILLION)

typedef struct {
    BenchVariant variant;
    WorkloadOpen *open; // NULL ends a list
} PrimitiveVariant;

typedef struct {
    Primitive primitive;
    const PrimitiveVariant *variants;
    const size_t *lengths;
    size_t length_count;
} PrimitiveSuite;

static const PrimitiveVariant saxpy_variants[] = {
    {{"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, gpu_saxpy_open},
    {{"copy", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT}, gpu_copy_open},
    {{"from-pageable", "gpu", COMPARISON_TRANSFERS, VARIANT_ORDINARY}, pageable_saxpy_open},
    {{"from-pinned", "gpu", COMPARISON_TRANSFERS, VARIANT_ORDINARY}, pinned_saxpy_open},
    {{"overlapped", "gpu", COMPARISON_TRANSFERS, VARIANT_ORDINARY}, overlapped_saxpy_open},
    {{"transfers", "gpu", COMPARISON_TRANSFERS, VARIANT_LIMIT}, transfers_alone_open},
    {{"loop", "cpu", COMPARISON_TRANSFERS, VARIANT_PEER}, cpu_saxpy_open},
    {{0}, NULL},
};

static const PrimitiveVariant scan_variants[] = {
    {{"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, gpu_scan_open},
    {{"cub", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, cub_scan_open},
    {{"textbook", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, textbook_scan_open},
    {{"copy", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT}, gpu_copy_open},
    {{"loop", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}, cpu_scan_open},
    {{0}, NULL},
};

static const PrimitiveVariant find_repeats_variants[] = {
    {{"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, gpu_find_repeats_open},
    {{"cub", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, cub_repeats_open},
    {{"three-steps", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, three_step_repeats_open},
    {{"copy", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT}, gpu_copy_open},
    {{"loop", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}, cpu_find_repeats_open},
    {{0}, NULL},
};

static const size_t saxpy_lengths[] = {100 * MILLION};
static const size_t scan_lengths[] = {MILLION, 10 * MILLION, 20 * MILLION, 40 * MILLION};

static bool measure_variant(Bench *bench, const char *name, PrimitiveArrays *arrays,
                            const PrimitiveVariant *entry, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const bool is_limit = entry->variant.role == VARIANT_LIMIT;
    const bool reads_addends = arrays->addends && entry->open != gpu_copy_open;
    const size_t values_moved = arrays->length * (reads_addends ? 2 : 1) +
                                (is_limit ? arrays->length : arrays->answer_length);
    const BenchCase work = {
        .name = name,
        .unit = UNIT_BYTES,
        .amount = (double)(values_moved * sizeof(uint32_t)),
        .problem = {.options = {.pool = options->pool, .device = options->device},
                    .values = arrays->values,
                    .addends = reads_addends ? arrays->addends : NULL,
                    .length = arrays->length},
        .verify = is_limit ? arrays_check_copy : arrays_check_answer,
        .context = arrays,
    };
    return bench_measure(bench, &work, &entry->variant, entry->open, error);
}

static bool measure_length(Bench *bench, const PrimitiveSuite *suite, size_t length, Error *error) {
    char name[32];
    if (length % MILLION == 0)
        (void)snprintf(name, sizeof name, "%zuM", length / MILLION);
    else
        (void)snprintf(name, sizeof name, "%zu", length);

    PrimitiveArrays arrays = {0};
    bool ok = true;
    for (const PrimitiveVariant *entry = suite->variants; ok && entry->open; entry++) {
        if (!arrays.values && bench_can_run(bench, &entry->variant, 1))
            ok = arrays_make(&arrays, suite->primitive, bench_options(bench)->pattern, length,
                             error);
        ok = ok && measure_variant(bench, name, &arrays, entry, error);
    }
    arrays_free(&arrays);
    return ok;
}

static bool run_primitive(Bench *bench, const PrimitiveSuite *suite, Error *error) {
    const BenchOptions *options = bench_options(bench);
    if (options->quick && !options->length_count)
        return measure_length(bench, suite, QUICK_LENGTH, error);
    const size_t *lengths = options->length_count ? options->lengths : suite->lengths;
    const size_t count = options->length_count ? options->length_count : suite->length_count;
    for (size_t i = 0; i < count; i++)
        if (!measure_length(bench, suite, lengths[i], error))
            return false;
    return true;
}

static bool run_saxpy(Bench *bench, Error *error) {
    const PrimitiveSuite suite = {PRIMITIVE_SAXPY, saxpy_variants, saxpy_lengths,
                                  COUNT_OF(saxpy_lengths)};
    return run_primitive(bench, &suite, error) && bench_add_gpu_start(bench, error);
}

static bool run_scan(Bench *bench, Error *error) {
    const PrimitiveSuite suite = {PRIMITIVE_SCAN, scan_variants, scan_lengths,
                                  COUNT_OF(scan_lengths)};
    return run_primitive(bench, &suite, error);
}

static bool run_find_repeats(Bench *bench, Error *error) {
    const PrimitiveSuite suite = {PRIMITIVE_FIND_REPEATS, find_repeats_variants, scan_lengths,
                                  COUNT_OF(scan_lengths)};
    return run_primitive(bench, &suite, error);
}

const BenchSuite saxpy_suite = {"saxpy", run_saxpy};
const BenchSuite scan_suite = {"scan", run_scan};
const BenchSuite find_repeats_suite = {"find-repeats", run_find_repeats};
