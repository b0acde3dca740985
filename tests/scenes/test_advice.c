// A poor picture comes with the option that mends it, and a good one with nothing.
#include <string.h>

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

static void a_blank_picture_names_its_cause(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"x,y,z,r\n0,0,5,1\n", "shading=snow background=black", "depth in column \"z\""},
        {"x,y\n5,5\n6,7\n", "view=0,0,1,1", "all the circles are out of view: x runs from 5 to 6"},
        {"x,y\n5,5\n6,7\n", "radius=1e-9", "try --min-radius 1"},
        {"x,y,r\n5,5,0\n6,7,0\n", "", "no radius is over 0 pixels"},
        {"{\"generate\": {\"count\": 9, \"formulas\": [\"x = sqrt(-1 - i)\", \"y = 0.5\"]}}", "",
         "all the circles lack a finite x, y or radius"},
        {"x,y\n5,5\n6,7\n", "alpha=0", "an alpha of at most 0"},
        {"x,y\n5,5\n6,7\n", "color=transparent", "an alpha of at most 0"},
        {"x,y,alpha\n5,5,0\n6,7,0\n", "", "column \"alpha\" leaves the circles an alpha"},
        {"x,y,w\n5,5,1\n6,7,2\n", "alpha_by=w alpha_max=1e6", "a smaller --alpha-max"},
        {"x,y\n5,5\n6,7\n", "color=white", "the background's colour"},
        {"x,y,color\n5,5,white\n6,7,#fff\n", "", "the background's colour"},
        {"x,y\n5,5\n6,7\n", "blend=add background=white", "on a dark --background"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *notices = advice("", CASES[i][0], CASES[i][1]);
        assert_contains(notices, "warning: data.txt: the picture is blank");
        assert_contains(notices, CASES[i][2]);
    }
    assert_string_equal(advice("x y", grid(0, 0, 1, 1, ""), "alpha=0.002 radius=3"), "");
    assert_string_equal(advice("x y", "5 5\n6 7\n", "color=white background=transparent"), "");
}

static void a_picture_of_one_colour_names_its_cause(void **state) {
    (void)state;
    const char *table = "0,0,0,7,a,\n1,0,-1,7,a,\n2,1,-2,7,a,\n";
    static const char *const CASES[][2] = {
        {"color_by=v color_scale=log", "column \"v\" has no value above 0"},
        {"color_by=v color_range=5,9", "runs from -2 to 0, outside --color-range"},
        {"color_by=v color_range=-1e6,1e6", "a small part of --color-range"},
        {"color_by=v colormap=red", "a --colormap of one colour"},
        {"color_by=same", "holds only the value 7"},
        {"color_by=k", "holds only \"a\""},
        {"color_by=none", "holds no numbers"},
        {"color_by=k categories=A,b", "the circles are grey; did you mean \"a\" for \"A\""},
        {"color_by=k categories=zebra", "the circles are grey; it holds \"a\""},
        {"color_by=v categories=8,9", "none of --categories is in column \"v\""},
        {"blend=density color_range=10,100", "it lies below --color-range"},
        {"blend=density color_range=0.01,0.1", "it lies above --color-range"},
        {"radius=100 view=0,0,2,2", "circles cover the whole picture in one colour"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(advice("x,y,v,same,k,none", table, CASES[i][0]), CASES[i][1]);
    const Filmed red = film_text("x,y,k\n5,5,a\n9,9,a\n", "color_by=k colormap=red");
    assert_string_equal(test_text("%s%s", filmed_colors(red), red.notices), "#ff0000 #ff0000");
}

static void names_that_only_look_alike_are_told(void **state) {
    (void)state;
    assert_contains(advice("x,y,k", "0,0,caf\u00e9\n1,1,cafe\u0301\n", "color_by=k"),
                    "differ only in Unicode normalisation");
    assert_string_equal(advice("x,y,k", "0,0,cafe\u0301\n1,1,cafe\n", "color_by=k"), "");
}

// `columns` is awk for a row's cells, from its number i and two random numbers u and v.
static const char *advice_on_rows(int count, const char *columns, const char *options) {
    assert_succeeds(run_shell("awk 'BEGIN { print \"x y c\"; for (i = 0; i < %d; i++) "
                              "{ u = rand(); v = rand(); print %s } }' > rows.txt",
                              count, columns));
    const Filmed filmed = film_frame("rows.txt", options, 0);
    assert_null(filmed.error);
    return filmed.notices;
}

static void poor_colours_suggest_a_scale_or_an_order(void **state) {
    (void)state;
    const char *sorted = "u, v, \"k\" int(i / 2000)", *skewed = "u, v, exp(24 * rand() ^ 3)";
    assert_contains(advice_on_rows(6000, sorted, "color_by=c radius=8px"), "--order shuffle");
    assert_string_equal(advice_on_rows(6000, sorted, "color_by=c radius=1px"), "");
    assert_string_equal(advice_on_rows(6000, sorted, "color_by=c radius=8px camera=0,80 z=y"), "");
    assert_string_equal(advice_on_rows(6000, "u, v, \"k\" i % 3", "color_by=c radius=8px"), "");
    assert_string_equal(
        advice_on_rows(6000, "u + int(i / 3000), v, \"k\" int(i / 3000)", "color_by=c radius=8px"),
        "");
    assert_contains(advice_on_rows(900, skewed, "color_by=c"), "--color-scale log");
    assert_string_equal(advice_on_rows(900, skewed, "color_by=c color_scale=log"), "");
    assert_contains(advice_on_rows(900, "u, v, i ? 2000 + v : 300", "color_by=c"),
                    "--color-scale equalize");
    assert_lacks(advice_on_rows(900, "u, v, i < 9 ? 0 : 1960 + 50 * rand()", "color_by=c"), "log");
    assert_contains(advice_on_rows(900, "u, v, i % 6", "color_by=c"), "--color-scale category");
    assert_string_equal(advice_on_rows(900, "u, v, i % 300", "color_by=c"), "");
    assert_string_equal(advice_on_rows(900, "u, v, rand()", "color_by=c"), "");
}

static void poor_radii_suggest_a_range_or_a_size(void **state) {
    (void)state;
    assert_contains(advice_on_rows(90, "u, v, 1000 * rand()", "radius_by=c"), "--radius-range");
    assert_string_equal(advice_on_rows(90, "u, v, rand() / 20", "radius_by=c"), "");
    assert_contains(advice_on_rows(90000, "u, v, 1", "view=0,0,0.2,0.2"), "try --radius 3");
    assert_string_equal(film_frame("rows.txt", "view=0,0,0.9,0.9", 0).notices, "");
    assert_contains(film_frame("rows.txt", "view=0.5,0.5,0.50001,0.50001", 0).notices,
                    "note: rows.txt: few of the circles or none are in view");
    assert_contains(film_frame("rows.txt", "view=2,2,3,3", 0).notices, "the picture is blank");
}

static void ejected_bodies_and_the_date_line_are_not_told_to_stretch(void **state) {
    (void)state;
    const char *ejected = advice_on_rows(1000, "(i < 70 ? 3 + 15 * u : u), v, 1", "");
    assert_contains(ejected, "a few far rows leave little room for the others; --view ");
    const char *islands = advice_on_rows(60, "(i % 2 ? 177 : -180) + 3 * u, v * 4 - 20, 1", "");
    assert_contains(islands, "-x 'x % 360' brings them together");
    assert_contains(run_shell("circler info rows.txt -x 'x %% 360'").out, "x from 177.");
    assert_contains(advice("", "359 50\n1 51\n358 52\n", ""), "-x '(`1` + 180) % 360 - 180'");
    assert_contains(run_shell("circler info data.txt -x '(`1` + 180) %% 360 - 180' -y 2").out,
                    "x from -2 to 1");
    assert_null(strstr(test_text("%s%s", ejected, islands), "stretch"));
    assert_string_equal(advice_on_rows(600, "360 * u - 180, 160 * v - 80, 1", ""), "");
}

// Two frames in a box of side 10. One atom of the second is at this x.
static const char *write_run(double x) {
    const char *head = "2\nLattice=\"10 0 0 0 10 0 0 0 10\" Properties=species:S:1:pos:R:3\n";
    return file_write_text(
        "run.xyz", test_text("%sAr 2 2 0\nAr 8 6 0\n%sAr 2 2 0\nAr %g 6 0\n", head, head, x));
}

static void a_film_that_loses_particles_in_any_frame_says_so(void **state) {
    (void)state;
    assert_string_equal(film_frame(write_run(10.1), "", 0).notices, "");
    assert_contains(film_frame(write_run(25), "", 0).notices,
                    "in some frames: x runs from 2 to 25 and y from 2 to 6; try --view fit");
    assert_string_equal(film_frame("run.xyz", "view=fit", 0).notices, "");
    const char *piped = "cat run.xyz | circler render - -s 64 -o %%d.png %s";
    assert_contains(run_shell(piped, "").err, "in frame 1 circles leave the view");
    assert_null(strstr(run_shell(piped, "--view 0,0,9,9").err, "leave the view"));
}

static void a_scene_may_take_its_view_from_a_box(void **state) {
    (void)state;
    write_run(9);
    const char *scene = "{\"file\": \"run.xyz\", \"size\": 100%s}";
    assert_contains(try_text(test_text(scene, ""), "").notices, "try --view box");
    assert_string_equal(filmed_values(try_text(test_text(scene, ""), "view=box"), FILMED_X),
                        "20 80");
    const Filmed keyed = try_text(test_text(scene, ", \"view\": \"box\""), "");
    assert_string_equal(test_text("%s%s", filmed_values(keyed, FILMED_Y), keyed.notices), "20 60");
    assert_contains(try_text("x,y\n1,2\n", "view=box").error, "has no simulation box");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_default_view_that_misses_the_circles_suggests_fit),
        scratch_test(a_sliver_suggests_stretch),
        scratch_test(outliers_suggest_a_view_of_the_rest),
        scratch_test(a_blot_from_column_r_suggests_a_radius),
        scratch_test(millions_of_points_suggest_density),
        scratch_test(a_blank_picture_names_its_cause),
        scratch_test(a_picture_of_one_colour_names_its_cause),
        scratch_test(names_that_only_look_alike_are_told),
        scratch_test(poor_colours_suggest_a_scale_or_an_order),
        scratch_test(poor_radii_suggest_a_range_or_a_size),
        scratch_test(ejected_bodies_and_the_date_line_are_not_told_to_stretch),
        scratch_test(a_film_that_loses_particles_in_any_frame_says_so),
        scratch_test(a_scene_may_take_its_view_from_a_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
