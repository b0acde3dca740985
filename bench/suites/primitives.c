// The `saxpy`, `scan` and `find-repeats` suites. A row's rate counts the fewest bytes that its
// work could move: each input read once and each output written once.
#include <stdio.h>

#include "bench/arrays.h"
#include "bench/baselines/baselines.h"
#include "bench/gpu/trials.h"
#include "bench/host/trials.h"
#include "bench/suites/suites.h"

#define MILLION ((size_t)1000000)
#define QUICK_LENGTH (10 * MILLION)

typedef struct {
    Contender contender;
    TrialOpen *open; // NULL ends a list
} Variant;

typedef struct {
    Primitive primitive;
    const Variant *variants;
    const size_t *lengths;
    size_t length_count;
} Lineup;

static const Variant saxpy_variants[] = {
    {{"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, gpu_saxpy_open},
    {{"copy", "gpu", LEAGUE_DEVICE, PART_LIMIT}, gpu_copy_open},
    {{"from-pageable", "gpu", LEAGUE_BUS, PART_ENTRANT}, pageable_saxpy_open},
    {{"from-pinned", "gpu", LEAGUE_BUS, PART_ENTRANT}, pinned_saxpy_open},
    {{"overlapped", "gpu", LEAGUE_BUS, PART_ENTRANT}, overlapped_saxpy_open},
    {{"transfers", "gpu", LEAGUE_BUS, PART_LIMIT}, transfers_alone_open},
    {{"loop", "cpu", LEAGUE_BUS, PART_PEER}, cpu_saxpy_open},
    {{0}, NULL},
};

static const Variant scan_variants[] = {
    {{"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, gpu_scan_open},
    {{"cub", "gpu", LEAGUE_DEVICE, PART_PEER}, cub_scan_open},
    {{"textbook", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, textbook_scan_open},
    {{"copy", "gpu", LEAGUE_DEVICE, PART_LIMIT}, gpu_copy_open},
    {{"loop", "cpu", LEAGUE_HOST, PART_ENTRANT}, cpu_scan_open},
    {{0}, NULL},
};

static const Variant find_repeats_variants[] = {
    {{"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, gpu_find_repeats_open},
    {{"cub", "gpu", LEAGUE_DEVICE, PART_PEER}, cub_repeats_open},
    {{"three-steps", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, three_step_repeats_open},
    {{"copy", "gpu", LEAGUE_DEVICE, PART_LIMIT}, gpu_copy_open},
    {{"loop", "cpu", LEAGUE_HOST, PART_ENTRANT}, cpu_find_repeats_open},
    {{0}, NULL},
};

static const size_t saxpy_lengths[] = {100 * MILLION};
static const size_t scan_lengths[] = {MILLION, 10 * MILLION, 20 * MILLION, 40 * MILLION};

static bool measure_variant(Bench *bench, const char *name, Arrays *arrays, const Variant *variant,
                            Error *error) {
    const BenchOptions *options = bench_options(bench);
    const bool is_limit = variant->contender.part == PART_LIMIT;
    const bool reads_addends = arrays->addends && variant->open != gpu_copy_open;
    const size_t values_moved = arrays->length * (reads_addends ? 2 : 1) +
                                (is_limit ? arrays->length : arrays->answer_length);
    const Case work = {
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
    return bench_measure(bench, &work, &variant->contender, variant->open, error);
}

static bool measure_length(Bench *bench, const Lineup *lineup, size_t length, Error *error) {
    char name[32];
    if (length % MILLION == 0)
        (void)snprintf(name, sizeof name, "%zuM", length / MILLION);
    else
        (void)snprintf(name, sizeof name, "%zu", length);

    Arrays arrays = {0};
    bool ok = true;
    for (const Variant *variant = lineup->variants; ok && variant->open; variant++) {
        if (!arrays.values && bench_can_run(bench, &variant->contender, 1))
            ok = arrays_make(&arrays, lineup->primitive, bench_options(bench)->pattern, length,
                             error);
        ok = ok && measure_variant(bench, name, &arrays, variant, error);
    }
    arrays_free(&arrays);
    return ok;
}

static bool run_lineup(Bench *bench, const Lineup *lineup, Error *error) {
    const BenchOptions *options = bench_options(bench);
    if (options->quick && !options->length_count)
        return measure_length(bench, lineup, QUICK_LENGTH, error);
    const size_t *lengths = options->length_count ? options->lengths : lineup->lengths;
    const size_t count = options->length_count ? options->length_count : lineup->length_count;
    for (size_t i = 0; i < count; i++)
        if (!measure_length(bench, lineup, lengths[i], error))
            return false;
    return true;
}

static bool run_saxpy(Bench *bench, Error *error) {
    const Lineup lineup = {PRIMITIVE_SAXPY, saxpy_variants, saxpy_lengths, COUNT_OF(saxpy_lengths)};
    return run_lineup(bench, &lineup, error) && bench_add_gpu_start(bench, error);
}

static bool run_scan(Bench *bench, Error *error) {
    const Lineup lineup = {PRIMITIVE_SCAN, scan_variants, scan_lengths, COUNT_OF(scan_lengths)};
    return run_lineup(bench, &lineup, error);
}

static bool run_find_repeats(Bench *bench, Error *error) {
    const Lineup lineup = {PRIMITIVE_FIND_REPEATS, find_repeats_variants, scan_lengths,
                           COUNT_OF(scan_lengths)};
    return run_lineup(bench, &lineup, error);
}

const Suite saxpy_suite = {"saxpy", run_saxpy};
const Suite scan_suite = {"scan", run_scan};
const Suite find_repeats_suite = {"find-repeats", run_find_repeats};
