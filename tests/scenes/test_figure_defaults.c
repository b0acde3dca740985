// --figure brings the defaults of a plot, and any option overrides its part.
#include <stdlib.h>
#include <string.h>

#include "scenes/color.h"
#include "tests/scenes/filming.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

// `cells` is awk for a row, from its number i and two random numbers u and v.
static const char *write_rows(const char *name, const char *header, int count, const char *cells) {
    assert_succeeds(run_shell("awk 'BEGIN { print \"%s\"; for (i = 0; i < %d; i++) "
                              "{ u = rand(); v = rand(); print %s } }' > %s",
                              header, count, cells, name));
    return name;
}

static const char *printed_options(const char *inputs, const char *options) {
    const Run run = assert_succeeds(run_shell("circler info %s %s", inputs, options));
    return strstr(run.out, "\noptions");
}

static double radius_of(const char *input, const char *options) {
    const Filmed filmed = film_frame(input, options, 0);
    assert_null(filmed.error);
    return (double)(filmed.discs[0].radius * filmed.canvas.pixel_count);
}

static void lone_points_stay_visible_at_any_size(void **state) {
    (void)state;
    const char *many = write_rows("many.txt", "x y", 60000, "u, v");
    assert_true(radius_of(many, "size=400") < 0.5);
    assert_float_equal(radius_of(many, "size=400 figure=true"), 1.2, 0.01);
    assert_float_equal(radius_of(many, "size=3000 figure=true"), 5.4, 0.01);
    assert_float_equal(radius_of(many, "size=400 figure=true radius=0.3px"), 0.3, 0.01);
    assert_float_equal(radius_of(many, "size=400 figure=true blend=density"), 1.2, 0.01);
    const char *specks = write_rows("specks.txt", "x y r", 9, "u, v, 1e-6");
    assert_float_equal(radius_of(specks, "figure=true"), 0.75, 0.01);
    assert_true(radius_of(specks, "figure=true min_radius=0") < 0.01);
    assert_float_equal(radius_of(specks, "figure=true min_radius=2px font_size=12px"), 2, 0.01);
}

static void the_lowest_colour_shows_on_black(void **state) {
    (void)state;
    const char *table = "x,y,v\n1,1,0.5\n2,2,9\n",
               *dark = "color_by=v figure=true background=black";
    assert_string_equal(filmed_colors(try_text(table, dark)), "#3b528b #fde725");
    assert_string_equal(filmed_colors(try_text(table, test_text("%s colormap=viridis", dark))),
                        "#440154 #fde725");
    assert_string_equal(filmed_colors(try_text(table, "color_by=v figure=true")),
                        "#440154 #fde725");
    const Filmed ink = try_text(table, "blend=density figure=true background=black");
    assert_string_equal(color_text(ink.density.colors[0]).text, "#3b528b");
}

static void the_darkest_categories_show_on_black(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"figure=true background=black", "#2b6cb8 #48618e"},
        {"figure=true", "#2b6cb8 #1b3a73"},
        {"background=black", "#2b6cb8 #1b3a73"},
        {"figure=true background=black colormap=navy", "#000080 #000080"},
    };
    static const char *const TABLES[] = {"x,y,k\n1,1,1\n2,2,10\n", "x,y,k\n1,1,a\n2,2,b\n"};
    static const char *const LISTS[] = {"1,2,3,4,5,6,7,8,9,10", "a,2,3,4,5,6,7,8,9,b"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (size_t j = 0; j < COUNT_OF(TABLES); j++) {
            const char *options =
                test_text("color_by=k order=input categories=%s %s", LISTS[j], CASES[i][0]);
            assert_string_equal(filmed_colors(try_text(TABLES[j], options)), CASES[i][1]);
        }
}

static void a_size_key_of_categories_has_a_disc_for_each(void **state) {
    (void)state;
    enum { KEY_GREY = 0x8c8c8c, LEAST_WIDTH = 6 }; // letters have narrower runs of grey
    write_rows("t.txt", "x y k", 50, "u, v, i % 2");
    const Run run = assert_succeeds(run_shell(
        "circler render t.txt -s 600 --figure --color-by k --radius-by k --radius-range 6,9 -o -"));
    const Image image = picture_decode(run.out, run.out_size);
    size_t discs = 0;
    bool was_in_disc = false;
    for (uint32_t row = 0; row < image.rows; row++) {
        size_t grey = 0;
        for (uint32_t x = 0; x < image.width && grey < LEAST_WIDTH; x++)
            grey = picture_pixel(image, x, row) == KEY_GREY ? grey + 1 : 0;
        discs += grey >= LEAST_WIDTH && !was_in_disc;
        was_in_disc = grey >= LEAST_WIDTH;
    }
    assert_int_equal(discs, 2);
}

static void the_radius_suits_the_points_in_view(void **state) {
    (void)state;
    const char *few = write_rows("few.txt", "x y", 2000, "u / 10, v / 10");
    const char *all = write_rows("all.txt", "x y", 200000, "u, v");
    const char *zoom = "figure=true view=0,0,0.1,0.1";
    assert_float_equal(radius_of(all, zoom), radius_of(few, zoom), 0.2);
    assert_true(radius_of(all, zoom) > 2 * radius_of(all, "figure=true"));
}

static void a_few_whole_numbers_are_categories(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"i % 30", "--figure", "--categories=0,1,2,3,"},
        {"i % 5 - 1", "--figure", "--categories=-1,0,1,2,3"},
        {"2020 + i % 3", "--figure", "--categories=2020,2021,2022"},
        {"i % 3", "--colormap tab10", "--categories=0,1,2"},
        {"i % 3", "", "--color-range=0,2"},
        {"i % 3", "--figure --color-scale linear", "--color-range=0,2"},
        {"i % 3", "--figure --color-range 0%,100%", "--color-range=0,2"},
        {"i % 100", "--figure", "--color-range=0,99"},
        {"18 + i % 40", "--figure", "--color-range=18,57"},
        {"i < 20 ? i : i % 5", "--figure", "--color-range=0,19"},
        {"i == 599 ? 0.5 : i % 3", "--figure", "--color-range=0,2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_rows("t.txt", "x y k", 600, test_text("u, v, (%s)", CASES[i][0]));
        assert_contains(printed_options("t.txt --color-by k", CASES[i][1]), CASES[i][2]);
    }
}

static void every_frame_has_a_say_in_that(void **state) {
    (void)state;
    write_rows("a.txt", "x y k", 60, "u, v, i % 2");
    write_rows("b.txt", "x y k", 60, "u, v, i % 4");
    write_rows("c.txt", "x y k", 60, "u, v, u");
    assert_contains(printed_options("a.txt b.txt", "--figure --color-by k"), "=0,1,2,3");
    assert_contains(printed_options("a.txt c.txt", "--figure --color-by k"), "--color-range=0,1");
}

// How often the colour changes from one circle to the next.
static size_t color_changes(const char *options) {
    const Filmed filmed = film_frame("sorted.txt", options, 0);
    size_t changes = 0;
    for (size_t i = 1; i < filmed.count; i++)
        changes += filmed.colors[i].red != filmed.colors[i - 1].red;
    return changes;
}

static void categories_are_shuffled(void **state) {
    (void)state;
    write_rows("sorted.txt", "x y n k", 400, "u, v, int(i / 200), \"k\" int(i / 200)");
    assert_in_range(color_changes("figure=true color_by=k"), 150, 250);
    assert_in_range(color_changes("figure=true color_by=n"), 150, 250);
    assert_int_equal(color_changes("figure=true color_by=n color_scale=linear"), 1);
    assert_int_equal(color_changes("figure=true color_by=k order=input"), 1);
    assert_int_equal(color_changes("axes=true color_by=k"), 1);
}

static void axes_of_unlike_quantities_are_stretched(void **state) {
    (void)state;
    static const char *const CASES[][4] = {
        {"height weight", "u, v", "", "stretch"},
        {"height weight", "u, v", "--aspect equal", "equal"},
        {"lon lat", "u, 3 * v", "", "equal"},
        {"vx vy vz", "u, v, 3 * v", "-x vx -y vz", "equal"},
        {"PC1 PC2 PC3", "u, v, v / 2", "-x PC1 -y PC3", "equal"},
        {"x y vx", "u, v, v", "-y vx", "stretch"},
        {"x y", "u, 1000 * v", "", "stretch"},
        {"x y", "u, 1000 * v", "--view 0,0,1,2", "equal"},
        {"x y r", "u, 1000 * v, 1", "", "equal"},
        {"", "u, v", "", "equal"},
        {"", "u, 4 * v", "", "stretch"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_rows("t.txt", CASES[i][0], 50, CASES[i][1]);
        assert_contains(printed_options("t.txt --figure", CASES[i][2]),
                        test_text("--aspect=%s", CASES[i][3]));
    }
}

static void sizes_are_areas_where_the_axes_share_no_length(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"gdp life", "", "--radius-range=2.5,30"},
        {"lon lat", "--y-scale mercator", "--radius-range=2.5,30"},
        {"gdp life", "--radius-range 1,9", "--radius-range=1,9"},
        {"lon lat", "", "--radius-range=2.5,30"},
        {"Längengrad Breitengrad", "", "--radius-range=2.5,30"},
        {"経度 緯度", "", "--radius-range=2.5,30"},
        {"x(lon) y(lat)", "", "--radius-range=2.5,30"},
        {"easting northing", "", NULL},
        {"colon_plate_x colon_plate_y", "", NULL},
        {"x y", "", NULL},
        {"gdp life", "--aspect equal", NULL},
        {"gdp life", "--radius-scale 1", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_rows("t.txt", test_text("%s size", CASES[i][0]), 50, "u, v, i");
        const char *options =
            printed_options("t.txt -x 1 -y 2 -s 1000 --figure --radius-by size", CASES[i][1]);
        if (CASES[i][2])
            assert_contains(options, CASES[i][2]);
        else
            assert_lacks(options, "--radius-range");
    }
}

static void small_circles_lie_on_large_ones(void **state) {
    (void)state;
    const char *table = file_write_text("t.csv", "a,b,size,k\n1,1,0,p\n2,2,9,q\n3,3,4,p\n");
    const char *sized = "x=a y=b radius_by=size color_by=k figure=true";
    assert_float_equal(radius_of(table, sized), 31, 0.01);
    assert_float_equal(radius_of(table, test_text("%s order=input", sized)), 2.6, 0.01);
    assert_float_equal(radius_of(table, test_text("%s radius_range=2,7", sized)), 7, 0.01);
}

static long top_of_view(const char *table) {
    const char *view =
        strstr(printed_options(file_write_text("t.csv", table), "--figure"), "--view=");
    for (int corner = 0; corner < 3; corner++)
        view = strchr(view, ',') + 1;
    return strtol(view, NULL, 10);
}

static void an_equal_frame_fits_the_data(void **state) {
    (void)state;
    assert_in_range(top_of_view("lon,lat\n-180,-80\n180,80\n"), 81, 90);
    assert_in_range(top_of_view("lon,lat,r\n-180,0,1\n180,0,1\n"), 70, 85);
}

// The first frame alone would have other categories, another radius and another aspect.
static void the_printed_options_fix_these_too(void **state) {
    (void)state;
    write_rows("f1.txt", "x y k", 300, "u, v, 1 + i % 2");
    write_rows("f2.txt", "x y k", 9000, "u, 50 * v, i % 4");
    static const char *const CASES[] = {"", "--view 0,0,1,5", "--y-scale mercator --radius-by x"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_succeeds(
            run_shell("set -e; set -- -s 400 --figure --color-by k %s\n"
                      "circler render f?.txt \"$@\" -o all%%d.png\n"
                      "eval \"set -- $(circler info f?.txt \"$@\" | sed -n 's/^options *//p')\"\n"
                      "circler render f1.txt \"$@\" -o one.png; cmp one.png all0.png >&2",
                      CASES[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(lone_points_stay_visible_at_any_size),
        scratch_test(the_lowest_colour_shows_on_black),
        scratch_test(the_darkest_categories_show_on_black),
        scratch_test(a_size_key_of_categories_has_a_disc_for_each),
        scratch_test(the_radius_suits_the_points_in_view),
        scratch_test(a_few_whole_numbers_are_categories),
        scratch_test(every_frame_has_a_say_in_that),
        scratch_test(categories_are_shuffled),
        scratch_test(axes_of_unlike_quantities_are_stretched),
        scratch_test(sizes_are_areas_where_the_axes_share_no_length),
        scratch_test(small_circles_lie_on_large_ones),
        scratch_test(an_equal_frame_fits_the_data),
        scratch_test(the_printed_options_fix_these_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
