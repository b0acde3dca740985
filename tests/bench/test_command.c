// `circler bench` as a user runs it, on small problems.
#include <cjson/cJSON.h>
#include <signal.h>
#include <string.h>

#include "tests/support/gpu.h"
#include "tests/support/run.h"

static const char *text_at(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

static double number_at(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

// Checks every row, and lists them as " suite/case/variant/backend ".
static const char *checked_rows(Run run) {
    cJSON *root = cJSON_Parse(assert_succeeds(run).out);
    assert_true(number_at(cJSON_GetObjectItemCaseSensitive(root, "machine"), "cores") >= 1);
    const char *names = " ";
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, cJSON_GetObjectItemCaseSensitive(root, "rows")) {
        const bool is_skipped = strcmp(text_at(row, "backend"), "gpu") == 0 && !gpu_is_present();
        const bool has_output = strcmp(text_at(row, "variant"), "cuda-start") != 0 &&
                                strcmp(text_at(row, "variant"), "empty-kernel") != 0;
        assert_int_equal(*text_at(row, "skipped") != '\0', is_skipped);
        assert_int_equal(cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(row, "verified")),
                         !is_skipped && has_output);
        assert_true(is_skipped || (number_at(row, "min_ms") <= number_at(row, "ms") &&
                                   number_at(row, "ms") <= number_at(row, "max_ms")));
        names = test_text("%s%s/%s/%s/%s ", names, text_at(row, "suite"), text_at(row, "case"),
                          text_at(row, "variant"), text_at(row, "backend"));
    }
    cJSON_Delete(root);
    return names;
}

static void every_suite_runs_with_or_without_a_gpu(void **state) {
    (void)state;
    const char *rows = checked_rows(run_shell("TMPDIR=. circler bench --all --json --repeats 2 "
                                              "--length 5k,1 --scene pattern --size 75x50"));
    const char *const expected[] = {
        "saxpy/5000/circler/gpu",
        "saxpy/5000/overlapped/gpu",
        "saxpy/start-up/cuda-start/gpu",
        "scan/1/cub/gpu",
        "scan/5000/textbook/gpu",
        "scan/5000/copy/gpu",
        "find-repeats/5000/loop/cpu",
        "render/pattern/circler/cpu",
        "render/pattern/pixel-lists/gpu",
        "render/pattern/serial/serial",
        "render/pattern/circler-smooth/cpu",
        "pipeline/pattern/circler/gpu",
        "pipeline/pattern/encode/cpu",
        "pipeline/pattern/draw/serial",
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(rows, test_text(" %s ", expected[i]));
    assert_string_equal(folder_listing("."), "");
}

static void any_input_file_is_a_scene(void **state) {
    (void)state;
    file_write_text("a,b.json", "{\"size\": [40, 30], \"background\": \"transparent\", \"circles\":"
                                "[{\"x\": 0.5, \"y\": 0.5, \"r\": 0.3, \"alpha\": 0.4}]}");
    assert_string_equal(
        checked_rows(run_circler("bench", "pipeline", "render", "--scene", "a,b.json", "--json",
                                 "--backend", "cpu", "--variant", "circler", "--repeats", "1")),
        " render/a,b.json/circler/cpu pipeline/a,b.json/circler/cpu ");
}

static void the_quick_pipeline_reads_a_table_and_removes_it(void **state) {
    (void)state;
    const Run run = run_shell("TMPDIR=. circler bench pipeline --quick -s 48 --backend cpu");
    assert_contains(assert_succeeds(run).out, "table100k  read     cpu");
    assert_string_equal(folder_listing("."), "");
}

static void an_interrupted_pipeline_leaves_nothing(void **state) {
    (void)state;
    assert_status(run_shell("TMPDIR=. circler bench pipeline --scene rgb --backend cpu --repeats "
                            "100000 & until test -e circler-bench-*/picture.png; do kill -0 $! || "
                            "exit; done; kill $!; wait $!"),
                  128 + SIGTERM);
    assert_string_equal(folder_listing("."), "");
}

static void wrong_usage_says_what_was_expected(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"sacn", "find-repeats"},
        {"--all scan", "not both"},
        {"--length 0", "--length"},
        {"--length 3000M", "2147483647"},
        {"--length 5x", "\"5x\""},
        {"--length 5k,", "--length"},
        {"--size 0", "--size"},
        {"--backend auto", "gpu, cpu or serial"},
        {"--pattern zeros", "ones"},
        {"--repeats 0", "--repeats"},
        {"--scene -", "save it to a file"},
        {"scan --variant nobody", "\"nobody\""},
        {"scan --backend serial", "no row for that back end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(assert_status(run_shell("circler bench %s", cases[i][0]), 2).err,
                        cases[i][1]);
}

static void a_missing_input_or_folder_fails(void **state) {
    (void)state;
    const Run missing = assert_status(run_circler("bench", "--scene", "gone.csv"), 1);
    assert_contains(missing.err, "gone.csv");
    assert_string_equal(missing.out, "");
    assert_contains(assert_status(run_shell("echo [] | circler bench --scene /dev/stdin"), 2).err,
                    "save it to a file");
    assert_contains(assert_status(run_shell("TMPDIR=gone circler bench pipeline"), 1).err,
                    "TMPDIR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_suite_runs_with_or_without_a_gpu),
        scratch_test(any_input_file_is_a_scene),
        scratch_test(the_quick_pipeline_reads_a_table_and_removes_it),
        scratch_test(an_interrupted_pipeline_leaves_nothing),
        scratch_test(wrong_usage_says_what_was_expected),
        scratch_test(a_missing_input_or_folder_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
