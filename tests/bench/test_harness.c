// The harness and its reports, driven by workloads whose faults and times the tests choose.
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"
#include "bench/report/report.h"
#include "tests/support/testing.h"

static struct {
    unsigned prepared, runs, closed;
    unsigned wrong_from_run; // counted from 1; 0 for never
    bool is_unsupported, has_no_output;
    double stage_ms[1];
} fake;

static bool fake_prepare(Workload *workload, Error *error) {
    (void)workload, (void)error;
    fake.prepared++;
    return true;
}

static bool fake_run(Workload *workload, Error *error) {
    (void)workload, (void)error;
    static const double times[] = {1000, 7, 1, 9, 3}; // the first run is not a sample
    assert_int_equal(fake.prepared, fake.runs + 1);
    fake.stage_ms[0] = times[fake.runs++ % COUNT_OF(times)];
    return true;
}

static bool fake_fetch(Workload *workload, WorkloadOutput *output, Error *error) {
    (void)workload, (void)error;
    output->length = fake.wrong_from_run && fake.runs >= fake.wrong_from_run;
    return true;
}

static void fake_close(Workload *workload) {
    (void)workload;
    fake.closed++;
}

static Workload *fake_open(const BenchProblem *problem, WorkloadFailure *failure) {
    (void)problem;
    static Workload workload = {fake_prepare, fake_run, fake_fetch,
                                fake_close,   NULL,     fake.stage_ms};
    failure->is_unsupported = fake.is_unsupported;
    error_format(&failure->error, false, "too big");
    return fake.is_unsupported ? NULL : &workload;
}

static bool verify_empty(void *context, const WorkloadOutput *output, Error *error) {
    (void)context;
    return output->length == 0 || error_set(error, "it is not empty");
}

static bool run_fake_suite(Bench *bench, Error *error) {
    const BenchCase work = {"case", .verify = fake.has_no_output ? NULL : verify_empty};
    const BenchVariant results[] = {{"whole", "cpu", COMPARISON_HOST, VARIANT_ORDINARY},
                                    {"stage", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}};
    return bench_measure_stages(bench, &work, results, COUNT_OF(results), fake_open, error);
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

static BenchResults run_suite(void) {
    static const BenchSuite suite = {"fake", run_fake_suite};
    assert_true(bench_run(bench, &suite, &error));
    return bench_results(bench);
}

static void a_row_is_the_median_of_fresh_runs(void **state) {
    (void)state;
    const BenchResults results = run_suite();
    assert_int_equal(results.count, 2);
    assert_int_equal(fake.runs, 5);
    assert_int_equal(fake.closed, 1);
    const BenchResult *stage = &results.items[1];
    assert_int_equal(stage->state, RESULT_MEASURED);
    assert_int_equal(stage->repeats, 4);
    assert_true(stage->ms == 5 && stage->min_ms == 1 && stage->max_ms == 9);
    assert_true(bench_check_results(bench, &error));
}

static void assert_run_fails(void) {
    assert_int_equal(run_suite().items[0].state, RESULT_FAILED);
    assert_int_equal(fake.closed, 1);
    assert_false(bench_check_results(bench, &error));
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

static void an_unsupported_problem_is_skipped(void **state) {
    (void)state;
    fake.is_unsupported = true;
    const BenchResult result = run_suite().items[0];
    assert_int_equal(result.state, RESULT_SKIPPED);
    assert_string_equal(result.reason, "too big");
    assert_true(bench_check_results(bench, &error));
}

static void options_choose_rows(void **state) {
    (void)state;
    const char *const variants[] = {"stage", "other"};
    options.variants = (NameList){variants + 1, 1};
    assert_int_equal(run_suite().count, 0);
    assert_int_equal(fake.runs, 0);

    options.variants = (NameList){variants, 2};
    const BenchResults results = run_suite();
    assert_int_equal(results.count, 1);
    assert_string_equal(results.items[0].variant.name, "stage");
    assert_false(bench_check_results(bench, &error));
    assert_true(error.is_usage);
    assert_contains(error.message, "\"other\"");
}

#define TIMED(ms) RESULT_MEASURED, NULL, 3, ms, (ms) / 2, (ms) * 2, true
static BenchResult sample_results[] = {
    {"s",
     "a",
     {"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY},
     UNIT_BYTES,
     12e6,
     TIMED(2.0)},
    {"s", "a", {"slow", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, UNIT_BYTES, 12e6, TIMED(12.0)},
    {"s", "a", {"cub", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, UNIT_BYTES, 12e6, TIMED(3.0)},
    {"s", "a", {"copy", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT}, UNIT_BYTES, 8e6, TIMED(1.0)},
    {"s", "a", {"loop", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}, UNIT_BYTES, 12e6, TIMED(120.0)},
    {"s", "b\033", {"one", "gpu", 0, 0}, .state = RESULT_SKIPPED, .reason = "no GPU"},
    {"s", "b\033", {"two", "gpu", 0, 0}, .state = RESULT_SKIPPED, .reason = "no GPU"},
    {"s", "b\033", {"three", "cpu", 0, 0}, .state = RESULT_FAILED, .reason = "wrong"},
};

static const BenchResults samples = {sample_results, COUNT_OF(sample_results)};

static const char *report_of(BenchResults results, bool as_json) {
    const BenchMachine machine = {"Chip", 8, true, {.name = "Card", .driver = 12040}};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    if (as_json)
        assert_true(report_json(stream, &machine, "1.2", results, &error));
    else
        report_table(stream, results);
    assert_int_equal(fclose(stream), 0);
    return test_keep(text);
}

static void the_table_is_aligned_and_compares_like_with_like(void **state) {
    (void)state;
    assert_string_equal(
        report_of(samples, false),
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
    cJSON *root = cJSON_Parse(report_of(samples, true));
    const cJSON *results = cJSON_GetObjectItemCaseSensitive(root, "rows");
    assert_json(cJSON_GetObjectItemCaseSensitive(root, "machine"),
                "{\"cpu\":\"Chip\",\"cores\":8,\"gpu\":\"Card\",\"driver\":\"12.4\","
                "\"version\":\"1.2\"}");
    assert_json(cJSON_GetArrayItem(results, 0),
                "{\"suite\":\"s\",\"case\":\"a\",\"variant\":\"circler\",\"backend\":\"gpu\","
                "\"verified\":true,\"ms\":2,\"min_ms\":1,\"max_ms\":4,\"repeats\":3,"
                "\"bytes_per_second\":6000000000,\"share_of_limit\":0.75,\"ratio_to_peer\":1.5}");
    assert_json(cJSON_GetArrayItem(results, 5),
                "{\"suite\":\"s\",\"case\":\"b\\u001b\",\"variant\":\"one\",\"backend\":\"gpu\","
                "\"skipped\":\"no GPU\"}");
    assert_json(cJSON_GetArrayItem(results, 7),
                "{\"suite\":\"s\",\"case\":\"b\\u001b\",\"variant\":\"three\",\"backend\":\"cpu\","
                "\"verified\":false,\"error\":\"wrong\"}");
    cJSON_Delete(root);
}

static void only_a_checked_output_is_called_verified(void **state) {
    (void)state;
    run_suite();
    fake.has_no_output = true;
    const BenchResults results = run_suite();
    const BenchResults checked = {results.items, 1}, unchecked = {results.items + 2, 1};
    assert_contains(report_of(checked, true), "\"verified\":\ttrue");
    assert_lacks(report_of(checked, false), "not verified");
    assert_contains(report_of(unchecked, true), "\"verified\":\tnull");
    assert_contains(report_of(unchecked, false), "not verified case, whole: it has no output");
    assert_true(bench_check_results(bench, &error));
}

static void a_limit_that_does_no_work_holds_for_case(void **state) {
    (void)state;
    BenchResult items[] = {
        {"s",
         "launch",
         {"empty", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT},
         UNIT_NONE,
         0,
         TIMED(1.0)},
        {"s",
         "a",
         {"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY},
         UNIT_CIRCLES,
         9,
         TIMED(4.0)},
        {"t",
         "a",
         {"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY},
         UNIT_CIRCLES,
         9,
         TIMED(4.0)},
    };
    const BenchResults results = {items, COUNT_OF(items)};
    assert_true(result_share_of_limit(results, &items[1]) == 0.25);
    assert_true(result_share_of_limit(results, &items[2]) == 0);
}

#define harness_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        harness_test(a_row_is_the_median_of_fresh_runs),
        harness_test(a_wrong_result_fails_before_it_is_timed),
        harness_test(a_result_that_turns_wrong_fails),
        harness_test(an_unsupported_problem_is_skipped),
        harness_test(options_choose_rows),
        harness_test(only_a_checked_output_is_called_verified),
        cmocka_unit_test(the_table_is_aligned_and_compares_like_with_like),
        cmocka_unit_test(json_has_the_promised_fields),
        cmocka_unit_test(a_limit_that_does_no_work_holds_for_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
