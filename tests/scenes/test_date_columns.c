// Dates as coordinates, as colours and in formulas.
#include <stdio.h>

#include "tests/scenes/filming.h"
#include "tests/support/run.h"

#define TEN_DAYS "size=100 view=2024-02-25,0,2024-03-06,100 "

static const char READINGS[] = "when,y\n2024-02-26,1\n2024-02-29T12:00Z,2\n"
                               "2024-03-05 02:00:00+02:00,3\n";

static const char *xs_of(const char *input, const char *options) {
    const Filmed filmed = film_frame(input, options, 0);
    if (filmed.error)
        test_fail("%s", filmed.error);
    return filmed_values(filmed, FILMED_X);
}

// Three rows, with y = 1.
static const char *write_dates(const char *unit, const int64_t counts[3]) {
    char file[128 + 3 * 2 * sizeof(int64_t)] = "\x93NUMPY\x01\x00\x76";
    (void)snprintf(file + 10, 119, "%-117s\n",
                   test_text("{'descr': [('when', '=M8[%s]'), ('y', '=i8')], "
                             "'fortran_order': False, 'shape': (3,)}",
                             unit));
    for (size_t i = 0; i < 3; i++)
        memcpy(file + 128 + 16 * i, (int64_t[]){counts[i], 1}, 16);
    return file_write("dates.npy", file, sizeof file);
}

static void text_is_placed_in_utc(void **state) {
    (void)state;
    const char *table = file_write_text("a.csv", READINGS);
    assert_string_equal(xs_of(table, TEN_DAYS "x=when"), "10 45 90");
    assert_string_equal(xs_of(table, TEN_DAYS "x=when+43200"), "15 50 95");
    assert_string_equal(xs_of(table, TEN_DAYS "x=when where=when>\"2024-02-29\""), "45 90");
    assert_string_equal(xs_of(table, TEN_DAYS "x=when where=when==\"2024-03-05\""), "90");
    assert_string_equal(xs_of(table, "size=100 view=0,0,100,100 x=(when-\"2024-02-25\")/86400"),
                        "1 4.5 9");
    file_write_text("a.jsonl",
                    "{\"t\": \"2024-03-01\", \"v\": 1}\n{\"t\": \"2024-03-02\", \"v\": 2}");
    assert_string_equal(xs_of("a.jsonl", TEN_DAYS "x=t y=v"), "50 60");
    file_write_text("a.json", "{\"file\": \"a.csv\", \"x\": \"when\", \"size\": 100, "
                              "\"view\": [\"2024-02-25\", 0, \"2024-03-06\", 100]}");
    assert_string_equal(xs_of("a.json", ""), "10 45 90");
}

static void arrays_keep_their_unit_and_take_dates_too(void **state) {
    (void)state;
    const char *array = write_dates("D", (int64_t[]){19779, 19782, 19787});
    assert_string_equal(xs_of(array, TEN_DAYS "x=when"), "10 40 90");
    assert_string_equal(xs_of(array, "size=100 view=19778,0,19788,10 x=when"), "10 40 90");
    assert_string_equal(xs_of(array, TEN_DAYS "x=when+86400"), "20 50 100");
    write_dates("ns", (int64_t[]){1708905600000000000, 1709208000000000000, INT64_MIN});
    assert_string_equal(xs_of(array, TEN_DAYS "x=when where=when==\"2024-02-29T12\""), "45");
    write_dates("M", (int64_t[]){649, 650, 651});
    assert_string_equal(xs_of(array, TEN_DAYS "x=when+0 where=when==\"2024-03-01\""), "50");
}

static void dates_colour_by_value_unless_they_are_few_and_shared(void **state) {
    (void)state;
    const char *days = "x,y,day,count\n1,1,2024-01-01,1\n2,1,2024-01-02,2\n3,1,2024-01-11,11\n";
    const char *by_count = filmed_colors(film_text(days, "color_by=count"));
    assert_string_equal(filmed_colors(film_text(days, "color_by=day")), by_count);
    assert_string_equal(filmed_colors(film_text(days, "color_by=day where=x>0")), by_count);
    assert_string_equal(
        filmed_colors(film_text(days, "color_by=day color_range=2024-01-01,2024-01-31")),
        filmed_colors(film_text(days, "color_by=count color_range=1,31")));
    const char *batches = test_text("%s%s", days, strchr(days, '\n') + 1);
    assert_string_equal(filmed_colors(film_text(batches, "color_by=day")),
                        filmed_colors(film_text(batches, "color_by=count color_scale=category")));
    assert_string_equal(filmed_colors(film_text(batches, "color_by=day color_scale=linear")),
                        filmed_colors(film_text(batches, "color_by=count")));
}

static void what_is_no_date_is_explained(void **state) {
    (void)state;
    assert_contains(try_text("t,y\n03/09/2024,1\n03/10/2024,2\n", "x=t").error,
                    "holds text such as \"03/09/2024\", where numbers or ISO 8601 dates");
    assert_contains(try_text(READINGS, "x=when where=when>2024-02-29").error, "in quotes");
    assert_contains(try_text("x,y\n1990,1\n", TEN_DAYS).error, "column \"x\" holds none");
    assert_contains(try_text(READINGS, "x=when color_by=y color_range=2024-01,2024-02").error,
                    "column \"y\" holds none");
    const Filmed filmed = try_text(test_text("%s2024-02-30,4\n", READINGS), "x=when");
    assert_contains(filmed.notices, "no date and is taken as missing: \"2024-02-30\"");
    assert_contains(filmed.notices, "skipped 1 row: line 5");
}

static void an_axis_of_dates_is_stretched_and_can_be_fixed(void **state) {
    (void)state;
    file_write_text("a.csv", READINGS);
    assert_succeeds(run_shell(
        "circler render a.csv -x when -s 64 -o a.ppm && "
        "circler render a.csv -x when -s 64 --aspect stretch -o b.ppm && cmp a.ppm b.ppm && "
        "circler render a.csv $(circler info a.csv -x when -s 64 --json | "
        "sed -n 's/.*\"options\":.\\[//p' | tr -d '\"]' | sed 's/, / /g') -o b.ppm && cmp a.ppm "
        "b.ppm"));
}

static void plain_years_get_a_warning_and_info_shows_dates(void **state) {
    (void)state;
    const char *table = file_write_text("a.csv", READINGS);
    assert_contains(film_frame(table, "x=when view=2024,0,2025,5", 0).notices,
                    "2024 in --view means seconds");
    assert_contains(film_frame(table, "x=y y=y color_by=when color_range=1980,2030", 0).notices,
                    "write 1980-01-01");
    const char *times = file_write_text("b.csv", "when,y\n00:20,1\n00:30,2\n");
    assert_lacks(film_frame(times, "x=when view=1000,0,2000,5", 0).notices, "means seconds");
    const Run run = assert_succeeds(run_circler("info", table, "-x", "when", "--color-by", "when"));
    assert_contains(run.out, "when  date");
    assert_contains(run.out, "x from 1708905600 to 1709596800 (2024-02-26 to 2024-03-05)");
    assert_contains(run.out, "linear (2024-02-26 to 2024-03-05)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(text_is_placed_in_utc),
        scratch_test(arrays_keep_their_unit_and_take_dates_too),
        scratch_test(dates_colour_by_value_unless_they_are_few_and_shared),
        scratch_test(what_is_no_date_is_explained),
        scratch_test(an_axis_of_dates_is_stretched_and_can_be_fixed),
        scratch_test(plain_years_get_a_warning_and_info_shows_dates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
