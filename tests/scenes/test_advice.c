// A poor picture comes with the option that mends it, and a good one with nothing.
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

// Rows of a 10 x 10 grid with this corner and these steps, each followed by `rest`.
static const char *grid(double x, double y, double x_step, double y_step, const char *rest) {
    const char *rows = "";
    for (int row = 0; row < 10; row++)
        for (int column = 0; column < 10; column++)
            rows =
                test_text("%s%.10g %.10g%s\n", rows, x + column * x_step, y + row * y_step, rest);
    return rows;
}

static const char *advice(const char *head, const char *rows, const char *options) {
    const Filmed filmed = try_text(test_text("%s\n%s", head, rows), options);
    assert_null(filmed.error);
    return filmed.notices;
}

static void a_default_view_that_misses_the_circles_suggests_fit(void **state) {
    (void)state;
    const char *in_pixels = "[{\"x\": 30, \"y\": 30, \"r\": 50}, {\"x\": 200, \"y\": 9, \"r\": 5}]";
    assert_contains(try_text(in_pixels, "").notices, "try --view fit");
    assert_string_equal(try_text(in_pixels, "view=0,0,100,100").notices, "");
    assert_contains(try_text("[{\"x\": 0.5, \"y\": 0.5, \"r\": 1e-9}]", "edges=hard").notices,
                    "try --min-radius 1");
    assert_string_equal(film_frame("pattern", "", 0).notices, "");

    const char *box = "100\nLattice=\"9 9 9\" Properties=pos:R:2";
    assert_contains(advice(box, grid(-4, -4, 1, 1, ""), ""), "box leaves out many");
    assert_string_equal(advice(box, grid(0, 0, 1, 1, ""), ""), "");
}

static void a_sliver_suggests_stretch(void **state) {
    (void)state;
    const char *narrow = grid(0, 0, 0.5, 1.5, ""), *thread = grid(0, 0, 0.5, 10, "");
    assert_contains(advice("colour magnitude", narrow, ""), "--aspect stretch");
    assert_string_equal(advice("colour magnitude", narrow, "size=100x300"), "");
    assert_string_equal(advice("lon lat", narrow, ""), "");
    assert_string_equal(advice("lon lat", narrow, "x=lon y=lat"), "");
    assert_contains(advice("x y", thread, ""), "--aspect stretch");
    assert_string_equal(advice("x y", thread, "aspect=equal"), "");
    assert_string_equal(advice("x y", grid(0, 0, 1, 0, ""), ""), "");
}

static void outliers_suggest_a_view_of_the_rest(void **state) {
    (void)state;
    const char *city = grid(-74.1, 40.6, 0.03, 0.02, "");
    assert_contains(advice("lon lat\n0 0\n0 0", city, ""), "--view -74.127,40.582,-73.803,40.798 ");
    assert_contains(advice("lon lat\n-74 -1e30", city, "aspect=stretch"), "--view -74.127,40.582,");
    assert_string_equal(advice("lon lat\n0 0", city, "view=fit"), "");
    assert_string_equal(advice("lon lat", city, ""), "");
    assert_string_equal(advice("lon lat", city, "radius=50"), "");
}

static void a_blot_from_column_r_suggests_a_radius(void **state) {
    (void)state;
    const char *stars = grid(0, 0, 0.1, 0.1, " 17");
    assert_contains(advice("x y r", stars, ""), "column \"r\" is taken for the radius");
    assert_string_equal(advice("x y radius", stars, ""), "");
    assert_string_equal(advice("x y r", stars, "alpha=0.01"), "");
    assert_string_equal(advice("x y r", grid(0, 0, 1, 1, " 2"), ""), "");
}

static void millions_of_points_suggest_density(void **state) {
    (void)state;
    assert_succeeds(run_shell("{ echo x y; seq 1000001 | sed 's/.*/1 2/'; } > many.txt"));
    assert_contains(film_frame("many.txt", "size=500", 0).notices, "--blend density");
    assert_string_equal(film_frame("many.txt", "size=2000", 0).notices, "");
    assert_string_equal(advice("x y", grid(0, 0, 1, 1, ""), "size=4"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_default_view_that_misses_the_circles_suggests_fit),
        scratch_test(a_sliver_suggests_stretch),
        scratch_test(outliers_suggest_a_view_of_the_rest),
        scratch_test(a_blot_from_column_r_suggests_a_radius),
        scratch_test(millions_of_points_suggest_density),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
