// `circler info` tells the truth, about small tables and about the public data sets.
#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/picture.h"
#include "tests/support/run.h"
#include "tests/support/shared.h"

// One field of the report, by a path such as "layers/0/x", as compact JSON.
static const char *field(Run run, const char *path) {
    cJSON *root = cJSON_Parse(assert_succeeds(run).out);
    const cJSON *item = root;
    for (char *rest = test_text("%s", path); rest;) {
        const char *key = strsep(&rest, "/");
        item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(item, key);
    }
    const char *text = item ? test_keep(cJSON_PrintUnformatted(item)) : "absent";
    cJSON_Delete(root);
    return text;
}

static void the_report_matches_the_picture(void **state) {
    (void)state;
    file_write_text("t.csv", "lon,lat,kind\n0,0,b\n8,,b\n10,4,a\n");
    const char *options = "t.csv -s 200x100 --view 0,-1,10,9 --radius 0.5 --color-by kind";
    const Run run = run_shell("circler info %s --json", options);
    assert_string_equal(field(run, "circles"), "2");
    assert_string_equal(field(run, "skipped"), "1");
    assert_contains(field(run, "first_skipped"), "line 3");
    assert_string_equal(field(run, "bounds"), "[0,0,10,4]");
    assert_string_equal(field(run, "view"), "[-5,-1,15,9]");
    assert_string_equal(field(run, "layers/0/x"), "\"lon\"");
    assert_succeeds(run_shell("circler render %s", options));
    assert_string_equal(field(run, "layers/0/categories/0"),
                        test_text("{\"name\":\"a\",\"color\":\"#%06x\"}",
                                  picture_pixel(picture_read("t.png"), 150, 50)));
}

static void write_frames(void) {
    assert_succeeds(run_shell(
        "for f in 1 2 3; do awk -v f=$f 'BEGIN { srand(f); print \"a1,a2,v,kind,r,g,b,alpha\";"
        "for (i = 0; i < 300 * f; i++) print f * rand() \",\" 1e6 + rand() \",\" 0.1 + f * rand()"
        " \",\\\"it\\047s \" int(f * 2 * rand()) \",\\\\\\\",\" int(rand() * 1.9 ^ (f * f - 1))"
        " \",1,0,\" f * f * rand() }' > f$f.csv; done"));
}

// Each frame is drawn alone, so nothing but the options can carry what the others hold.
static void the_printed_options_fix_everything(void **state) {
    (void)state;
    static const char *const CASES[] = {
        "",
        "--color-by v --color-scale equalize --aspect stretch",
        "--color-by kind --radius-by v --radius-range 1,6",
        "--color-by g --color-scale category --alpha-by v --view fit --order -v",
        "--color-by v --color-range 10%,90% --color-scale log",
        "--blend density",
        "--blend density --color-range 5%,95%",
        "--blend density --color-scale equalize --edges hard"};
    write_frames();
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_succeeds(run_shell(
            "set -e; circler render f?.csv -s 90x70 %s -o all/%%d.png\n"
            "eval \"set -- $(circler info f?.csv -s 90x70 %s | sed -n 's/^options *//p')\"\n"
            "for k in 0 1 2; do circler render f$((k + 1)).csv \"$@\" -o one.png\n"
            "cmp one.png all/$k.png >&2; done; ! cmp -s all/0.png all/2.png",
            CASES[i], CASES[i]));
}

static void percentiles_are_those_of_the_drawn_rows(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("{ echo x,y,v; echo 1,,1e9; seq -100 100 | sed 's/^/1,2,/'; } >t.csv"));
    static const char *const CASES[][2] = {{"1%,99%", "[-98,98]"},
                                           {"0,87.75%", "[0,75.5]"},
                                           {"100%,25%", "[100,-50]"},
                                           {"0%,50% --color-scale log", "[1,50.5]"},
                                           {"25%,75% --color-scale equalize", "[-50,50]"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Run run =
            run_shell("circler info t.csv --json --color-by v --color-range %s", CASES[i][0]);
        assert_string_equal(field(run, "layers/0/color_range"), CASES[i][1]);
    }
    file_write_text("s.json", "{\"file\": \"t.csv\", \"color_by\": \"v\", "
                              "\"color_range\": [-3, \"75%\"]}");
    assert_contains(run_shell("circler info s.json").out, " --color-range=-3,50");
}

static void frames_limit_the_counts_but_not_the_view(void **state) {
    (void)state;
    write_frames();
    const Run all = run_shell("circler info f?.csv --json");
    const Run some = run_shell("circler info f?.csv --json --frames 0::2");
    assert_string_equal(field(all, "circles"), "1800");
    assert_string_equal(field(some, "circles"), "1200");
    assert_string_equal(field(some, "view"), field(all, "view"));
    assert_string_equal(field(run_shell("circler info f?.csv --json --frames 0"), "frames"), "3");
    assert_contains(run_shell("circler info snow --frames 1").out, "100000 in 1 of the frames");
    assert_contains(run_shell("circler info f?.csv --frames 3").err, "there is no frame 3");
}

static void a_long_computed_film_is_counted_in_its_first_frame(void **state) {
    (void)state;
    const Run first = run_shell("circler info snow");
    assert_contains(first.out, "100000 in 1 of the frames");
    assert_contains(first.err, "--frames 0: computes all");
    assert_contains(run_shell("circler info bouncingballs").out, "18000 in all");
    file_write_text("long.json",
                    "{\"frames\": 1001, \"generate\": {\"count\": 100000, \"formulas\": "
                    "[\"x = frame\", \"y = 0\"]}}");
    assert_contains(run_shell("circler info long.json").out, "x from 0 to 0");
    assert_contains(run_shell("circler info long.json --frames 0:").out, "x from 0 to 1000");
    assert_string_equal(field(run_shell("circler info long.json --json"), "bounds"),
                        "[0,0,1000,0]");
}

static void a_pipe_is_counted_to_its_end(void **state) {
    (void)state;
    const Run run = run_shell("echo '[{\"x\": 1, \"y\": 2}] [] [{\"x\": 5, \"y\": 0}]' | "
                              "circler info - --json");
    assert_string_equal(field(run, "frames"), "3");
    assert_string_equal(field(run, "bounds"), "[1,0,5,2]");
    assert_string_equal(field(run_shell("echo '[]' | circler info - --json"), "bounds"), "null");
}

static void text_from_a_file_stays_text(void **state) {
    (void)state;
    file_write_text("t.csv", "x,y,\"k\033[2J\"\"\"\n1,2,\033]0;a\xc2\x9b\x7f\n3,4,b\n");
    const Run text = run_circler("info", "t.csv", "--color-by", "3");
    const Run json = run_circler("info", "t.csv", "--color-by", "3", "--json");
    assert_string_equal(field(json, "layers/0/color_by"), "\"k\\u001b[2J\\\"\"");
    assert_contains(assert_succeeds(text).out, "k\\x1b[2J\"");
    assert_null(strpbrk(text.out, "\033\x9b\x7f"));
    assert_null(strpbrk(json.out, "\033\x9b\x7f"));
}

// `cells` is a row of the data sets' own table of counts and bounds.
static void check_data_set(const char *const *cells) {
    enum { NAME, CIRCLES = 6, FRAMES, BOUNDS };
    const char *path = shared_path(test_text("real-files/%s", cells[NAME]));
    const char *options = strstr(cells[NAME], "hipparcos") ? "-x B-V -y Vmag" : "";
    const Run run = run_shell("circler info '%s' %s --json", path, options);
    assert_string_equal(field(run, "circles"), cells[CIRCLES]);
    assert_string_equal(field(run, "frames"), cells[FRAMES]);
    for (int i = 0; i < 4; i++) {
        const double found = strtod(field(run, test_text("bounds/%d", i / 2 + i % 2 * 2)), NULL);
        const double expected = strtod(cells[BOUNDS + i], NULL);
        if (!(fabs(found - expected) <= 1e-12 * (1 + fabs(expected))))
            test_fail("%s: a bound is %.17g, not %.17g", path, found, expected);
    }

    assert_succeeds(run_shell("circler render '%s' %s -o set.png", path, options));
    const Image image = picture_read("set.png");
    size_t inked = 0;
    for (uint32_t row = 0; row < image.rows; row++)
        for (uint32_t column = 0; column < image.width; column++)
            inked += picture_pixel(image, column, row) != 0xffffff;
    assert_in_range(inked * 200 / ((size_t)image.rows * image.width), 1, 140); // no blank or blot
}

static void public_data_sets_have_their_counts_and_bounds(void **state) {
    (void)state;
    char *rest = test_text("%s", file_read(shared_path("real-files/SOURCES.tsv")).data);
    size_t checked = 0;
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && line[0]; checked++) {
        const char *cells[12];
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            cells[i] = line ? strsep(&line, "\t") : "";
        check_data_set(cells);
    }
    assert_true(checked >= 9);
    const Run stars = run_circler("info", shared_path("real-files/hipparcos_vizier.tsv"));
    assert_contains(assert_status(stars, 1).err, "-x and -y");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_report_matches_the_picture),
        scratch_test(the_printed_options_fix_everything),
        scratch_test(percentiles_are_those_of_the_drawn_rows),
        scratch_test(frames_limit_the_counts_but_not_the_view),
        scratch_test(a_long_computed_film_is_counted_in_its_first_frame),
        scratch_test(a_pipe_is_counted_to_its_end),
        scratch_test(text_from_a_file_stays_text),
        scratch_test(public_data_sets_have_their_counts_and_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
