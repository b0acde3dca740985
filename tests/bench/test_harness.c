// The harness and its reports, driven by trials whose faults and times the tests choose.
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"
#include "bench/report/report.h"
#include "tests/support/testing.h"

static struct {
    unsigned prepared, runs, closed;
    unsigned wrong_from_run; // counted from 1; 0 for never
    bool is_unfit;
    double stage_ms[1];
} fake;

static bool fake_prepare(Trial *trial, Error *error) {
    (void)trial, (void)error;
    fake.prepared++;
    return true;
}

static bool fake_run(Trial *trial, Error *error) {
    (void)trial, (void)error;
    static const double times[] = {1000, 7, 1, 9, 3}; // the first run is not a sample
    assert_int_equal(fake.prepared, fake.runs + 1);
    fake.stage_ms[0] = times[fake.runs++ % COUNT_OF(times)];
    return true;
}

static bool fake_fetch(Trial *trial, Outcome *outcome, Error *error) {
    (void)trial, (void)error;
    outcome->length = fake.wrong_from_run && fake.runs >= fake.wrong_from_run;
    return true;
}

static void fake_close(Trial *trial) {
    (void)trial;
    fake.closed++;
}

static Trial *fake_open(const Problem *problem, Refusal *refusal) {
    (void)problem;
    static Trial trial = {fake_prepare, fake_run, fake_fetch, fake_close, NULL, fake.stage_ms};
    refusal->is_unfit = fake.is_unfit;
    error_format(&refusal->error, false, "too big");
    return fake.is_unfit ? NULL : &trial;
}

static bool verify_empty(void *context, const Outcome *outcome, Error *error) {
    (void)context;
    return outcome->length == 0 || error_set(error, "it is not empty");
}

static bool run_fake_suite(Bench *bench, Error *error) {
    const Case work = {"case", .verify = verify_empty};
    const Contender rows[] = {{"whole", "cpu", LEAGUE_HOST, PART_ENTRANT},
                              {"stage", "cpu", LEAGUE_HOST, PART_ENTRANT}};
    return bench_measure_stages(bench, &work, rows, COUNT_OF(rows), fake_open, error);
}

static const char *const only_cpu[] = {"cpu"};
static BenchOptions options;
static Bench *bench;
static Error error;

static int set_up(void **state) {
    (void)state;
    memset(&fake, 0, sizeof fake);
    options = (BenchOptions){.backends = {only_cpu, 1}, .repeats = 4};
    bench = bench_open(&options, &error);
    return bench == NULL;
}

static int tear_down(void **state) {
    (void)state;
    bench_close(bench);
    return 0;
}

static Rows run_suite(void) {
    static const Suite suite = {"fake", run_fake_suite};
    assert_true(bench_run(bench, &suite, &error));
    return bench_rows(bench);
}

static void a_row_is_the_median_of_fresh_runs(void **state) {
    (void)state;
    const Rows rows = run_suite();
    assert_int_equal(rows.count, 2);
    assert_int_equal(fake.runs, 5);
    assert_int_equal(fake.closed, 1);
    const Row *stage = &rows.items[1];
    assert_int_equal(stage->state, ROW_MEASURED);
    assert_int_equal(stage->repeats, 4);
    assert_true(stage->ms == 5 && stage->min_ms == 1 && stage->max_ms == 9);
    assert_true(bench_verdict(bench, &error));
}

static void assert_run_fails(void) {
    assert_int_equal(run_suite().items[0].state, ROW_FAILED);
    assert_int_equal(fake.closed, 1);
    assert_false(bench_verdict(bench, &error));
    assert_false(error.is_usage);
    assert_string_equal(error.message, "fake, case, whole on cpu: wrong result: it is not empty");
}

static void a_wrong_result_fails_before_it_is_timed(void **state) {
    (void)state;
    fake.wrong_from_run = 1;
    assert_run_fails();
    assert_int_equal(fake.runs, 1);
}

static void a_result_that_turns_wrong_fails(void **state) {
    (void)state;
    fake.wrong_from_run = 3;
    assert_run_fails();
}

static void an_unfit_trial_is_skipped(void **state) {
    (void)state;
    fake.is_unfit = true;
    const Row row = run_suite().items[0];
    assert_int_equal(row.state, ROW_SKIPPED);
    assert_string_equal(row.reason, "too big");
    assert_true(bench_verdict(bench, &error));
}

static void options_choose_rows(void **state) {
    (void)state;
    const char *const variants[] = {"stage", "other"};
    options.variants = (Names){variants + 1, 1};
    assert_int_equal(run_suite().count, 0);
    assert_int_equal(fake.runs, 0);

    options.variants = (Names){variants, 2};
    const Rows rows = run_suite();
    assert_int_equal(rows.count, 1);
    assert_string_equal(rows.items[0].contender.variant, "stage");
    assert_false(bench_verdict(bench, &error));
    assert_true(error.is_usage);
    assert_contains(error.message, "\"other\"");
}

#define TIMED(ms) ROW_MEASURED, NULL, 3, ms, (ms) / 2, (ms)*2
static Row sample_rows[] = {
    {"s", "a", {"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, UNIT_BYTES, 12e6, TIMED(2.0)},
    {"s", "a", {"slow", "gpu", LEAGUE_DEVICE, PART_PEER}, UNIT_BYTES, 12e6, TIMED(12.0)},
    {"s", "a", {"cub", "gpu", LEAGUE_DEVICE, PART_PEER}, UNIT_BYTES, 12e6, TIMED(3.0)},
    {"s", "a", {"copy", "gpu", LEAGUE_DEVICE, PART_LIMIT}, UNIT_BYTES, 8e6, TIMED(1.0)},
    {"s", "a", {"loop", "cpu", LEAGUE_HOST, PART_ENTRANT}, UNIT_BYTES, 12e6, TIMED(120.0)},
    {"s", "b\033", {"one", "gpu", 0, 0}, .state = ROW_SKIPPED, .reason = "no GPU"},
    {"s", "b\033", {"two", "gpu", 0, 0}, .state = ROW_SKIPPED, .reason = "no GPU"},
    {"s", "b\033", {"three", "cpu", 0, 0}, .state = ROW_FAILED, .reason = "wrong"},
};

static const char *report_of_samples(bool as_json) {
    const Rows rows = {sample_rows, COUNT_OF(sample_rows)};
    const Machine machine = {"Chip", 8, true, {.name = "Card", .driver = 12040}};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    if (as_json)
        assert_true(report_json(stream, &machine, "1.2", rows, &error));
    else
        report_table(stream, rows);
    assert_int_equal(fclose(stream), 0);
    return test_keep(text);
}

static void the_table_is_aligned_and_compares_like_with_like(void **state) {
    (void)state;
    assert_string_equal(
        report_of_samples(false),
        "\ns\n"
        "  case  variant  back end        ms      min       max      rate  of limit  vs peer\n"
        "  a     circler  gpu         2.0000   1.0000    4.0000  6.0 GB/s     75.0%    1.50x\n"
        "  a     slow     gpu        12.0000   6.0000   24.0000  1.0 GB/s     12.5%    0.25x\n"
        "  a     cub      gpu         3.0000   1.5000    6.0000  4.0 GB/s     50.0%    1.00x\n"
        "  a     copy     gpu         1.0000   0.5000    2.0000  8.0 GB/s    100.0%\n"
        "  a     loop     cpu       120.0000  60.0000  240.0000  0.1 GB/s\n"
        "  b?    one      gpu        skipped\n"
        "  b?    two      gpu        skipped\n"
        "  b?    three    cpu         FAILED\n"
        "  skipped b?, one and 1 more: no GPU\n"
        "  FAILED b?, three: wrong\n");
}

static void assert_json(const cJSON *item, const char *expected) {
    assert_string_equal(test_keep(cJSON_PrintUnformatted(item)), expected);
}

static void json_has_the_promised_fields(void **state) {
    (void)state;
    cJSON *root = cJSON_Parse(report_of_samples(true));
    const cJSON *rows = cJSON_GetObjectItemCaseSensitive(root, "rows");
    assert_json(cJSON_GetObjectItemCaseSensitive(root, "machine"),
                "{\"cpu\":\"Chip\",\"cores\":8,\"gpu\":\"Card\",\"driver\":\"12.4\","
                "\"version\":\"1.2\"}");
    assert_json(cJSON_GetArrayItem(rows, 0),
                "{\"suite\":\"s\",\"case\":\"a\",\"variant\":\"circler\",\"backend\":\"gpu\","
                "\"verified\":true,\"ms\":2,\"min_ms\":1,\"max_ms\":4,\"repeats\":3,"
                "\"bytes_per_second\":6000000000,\"share_of_limit\":0.75,\"ratio_to_peer\":1.5}");
    assert_json(cJSON_GetArrayItem(rows, 5),
                "{\"suite\":\"s\",\"case\":\"b\\u001b\",\"variant\":\"one\",\"backend\":\"gpu\","
                "\"skipped\":\"no GPU\"}");
    assert_json(cJSON_GetArrayItem(rows, 7),
                "{\"suite\":\"s\",\"case\":\"b\\u001b\",\"variant\":\"three\",\"backend\":\"cpu\","
                "\"verified\":false,\"error\":\"wrong\"}");
    cJSON_Delete(root);
}

static void a_floor_limits_every_case_of_its_suite(void **state) {
    (void)state;
    Row items[] = {
        {"s", "launch", {"empty", "gpu", LEAGUE_DEVICE, PART_LIMIT}, UNIT_NONE, 0, TIMED(1.0)},
        {"s", "a", {"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, UNIT_CIRCLES, 9, TIMED(4.0)},
        {"t", "a", {"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, UNIT_CIRCLES, 9, TIMED(4.0)},
    };
    const Rows rows = {items, COUNT_OF(items)};
    assert_true(row_share_of_limit(rows, &items[1]) == 0.25);
    assert_true(row_share_of_limit(rows, &items[2]) == 0);
}

#define harness_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        harness_test(a_row_is_the_median_of_fresh_runs),
        harness_test(a_wrong_result_fails_before_it_is_timed),
        harness_test(a_result_that_turns_wrong_fails),
        harness_test(an_unfit_trial_is_skipped),
        harness_test(options_choose_rows),
        cmocka_unit_test(the_table_is_aligned_and_compares_like_with_like),
        cmocka_unit_test(json_has_the_promised_fields),
        cmocka_unit_test(a_floor_limits_every_case_of_its_suite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
