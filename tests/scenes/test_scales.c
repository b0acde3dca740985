// Log and Mercator scales, and flipped axes.
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

static const char *places(const char *text, const char *options, FilmedValue axis) {
    const Filmed filmed = try_text(text, test_text("size=100 %s", options));
    if (filmed.error)
        test_fail("%s", filmed.error);
    return filmed_values(filmed, axis);
}

static const char DECADES[] = "x,y\n1,0.5\n10,0.5\n100,0.5\n";

static void decades_are_evenly_spaced(void **state) {
    (void)state;
    assert_string_equal(places(DECADES, "x_scale=log view=0.1,0,1000,1", FILMED_X), "25 50 75");
    assert_string_equal(places(DECADES, "x=y y=x y_scale=log view=0,0.1,1,1000", FILMED_Y),
                        "25 50 75");
    assert_string_equal(places(DECADES, "x_scale=log radius=2px", FILMED_X), "5 50 95");
    // With equal units, one along y takes as much room as a decade.
    assert_string_equal(places(DECADES, "x_scale=log view=1,0,10,2 aspect=equal", FILMED_X),
                        "25 75 125");
    assert_string_equal(places(DECADES, "x_scale=log view=0.1,0,1000,1 radius=0.2", FILMED_RADIUS),
                        "5 5 5");
    assert_string_equal(places("x,y\n7,7\n", "x_scale=log y_scale=mercator", FILMED_Y), "50");
}

static void the_whole_world_is_a_square(void **state) {
    (void)state;
    const char *towns = "lon,lat\n0,0\n90,66.51326044\n-90,-66.51326044\n";
    const char *world = "y_scale=mercator view=-180,-90,180,90";
    assert_string_equal(places(towns, world, FILMED_X), "50 75 25");
    assert_string_equal(places(towns, world, FILMED_Y), "50 75 25");
}

static void a_flip_says_which_way_values_grow(void **state) {
    (void)state;
    const char *point = "x,y\n2,3\n";
    assert_string_equal(places(point, "view=0,0,10,10 flip_x=true", FILMED_X), "80");
    assert_string_equal(places(point, "view=0,0,10,10 flip_x=true", FILMED_Y), "30");
    assert_string_equal(places(point, "view=0,0,10,10 flip_y=true", FILMED_Y), "70");
    assert_string_equal(places(point, "view=0,10,10,0 flip_y=true", FILMED_Y), "70");
    assert_string_equal(places(DECADES, "x_scale=log radius=2px flip_x=true", FILMED_X), "95 50 5");
}

static void rows_without_a_place_are_counted_and_explained(void **state) {
    (void)state;
    assert_contains(try_text("x,y\n1,1\n0,1\n-3,1\n", "x_scale=log").notices,
                    "skipped 2 rows; the first is line 3 of data.txt, where column \"x\" holds a "
                    "value of 0 or less, which a log scale cannot place");
    assert_contains(try_text("x,y\n1,1\n,1\n1,90\n1,-120\n", "y_scale=mercator").notices,
                    "skipped 3 rows, 2 of them for a value at or past a pole");
    assert_contains(try_text("{\"x\": [0, 1], \"y\": [1, 1]}", "x_scale=log view=1,0,9,2").notices,
                    "skipped 1 row");
    assert_contains(try_text(DECADES, "x_scale=log view=0,0,9,1").error, "--view reaches x = 0");
    assert_contains(try_text(DECADES, "y_scale=mercator view=0,0,9,91").error, "y = 91");
}

static void info_speaks_in_data_units(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y\n0.3,10\n700,60\n-1,0\n");
    const char *options = "-s 80 --x-scale log --y-scale mercator --flip-y";
    assert_contains(assert_succeeds(run_shell("circler info a.csv --json %s", options)).out,
                    "\"bounds\":\t[0.3, 10, 700, 60]");
    assert_contains(
        assert_succeeds(run_shell("circler info a.csv --json %s --view 0.1,5,1000,70", options))
            .out,
        "\"view\":\t[0.1, 70, 1000, 5]");
    assert_succeeds(run_shell(
        "circler render a.csv %s -o a.ppm && circler render a.csv $(circler info a.csv %s --json | "
        "sed -n 's/.*\"options\":.\\[//p' | tr -d '\"]' | sed 's/, / /g') -o b.ppm && "
        "cmp a.ppm b.ppm",
        options, options));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(decades_are_evenly_spaced),
        scratch_test(the_whole_world_is_a_square),
        scratch_test(a_flip_says_which_way_values_grow),
        scratch_test(rows_without_a_place_are_counted_and_explained),
        scratch_test(info_speaks_in_data_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
