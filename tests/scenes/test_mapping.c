// Columns become radii, colours, alphas and an order as the manual says.
#include <stdio.h>

#include "tests/scenes/filming.h"

#define assert_values(text, options, which, expected)                                              \
    assert_string_equal(filmed_values(film_text(text, options), which), expected)
#define assert_colors(text, options, expected)                                                     \
    assert_string_equal(filmed_colors(film_text(text, options)), expected)

static void radii_come_from_the_file_or_the_options(void **state) {
    (void)state;
    const char *table = "x,y,r,m\n1,1,2,0\n2,2,6,4\n3,3,0,16\n";
    assert_values(table, "", FILMED_RADIUS, "2 6 0");
    assert_values(table, "view=0,0,50,50", FILMED_RADIUS, "4 12 0");
    assert_values(table, "view=0,0,50,500 aspect=stretch", FILMED_RADIUS, "4 12 0");
    assert_values(table, "view=0,0,50,50 radius=3", FILMED_RADIUS, "6 6 6");
    assert_values(table, "view=0,0,50,50 radius=3px radius_scale=3", FILMED_RADIUS, "9 9 9");
    assert_values(table, "radius_by=m radius_scale=0.5 min_radius=1", FILMED_RADIUS, "1 2 8");
    assert_values(table, "radius_by=m radius_range=0,8", FILMED_RADIUS, "0 4 8");
    assert_values(table, "radius_by=m radius_range=3,5 radius_domain=4,8", FILMED_RADIUS, "3 3 5");
    assert_values("x,y,Diameter\n1,1,5\n", "", FILMED_RADIUS, "2.5");
    assert_values("x,y,r,g,b\n1,1,50,0,0\n", "", FILMED_RADIUS, "1");
    assert_values("r,y\n50,1\n", "x=r", FILMED_RADIUS, "1");
    assert_contains(try_text("x,y\n1,1\n", "radius_range=1,2").error, "add --radius-by");
}

static void rows_that_cannot_be_drawn_are_counted_once(void **state) {
    (void)state;
    const Filmed filmed = film_text("x,y,r,v\n1,1,1,0\n2,2,-1,90\n3,,1,90\n4,4,,90\ninf,5,1,90\n"
                                    "6,6,1,10\n",
                                    "min_radius=2 color_by=v colormap=grey");
    assert_string_equal(filmed_values(filmed, FILMED_RADIUS), "2 0 0 0 0 2");
    assert_true(filmed.colors[5].red == 1); // they do not stretch the range
    assert_string_equal(filmed.notices, "warning: skipped 4 rows; the first is line 3 of data.txt, "
                                        "where column \"r\" holds a negative radius\n");
    assert_contains(film_text("x,y,r\n1,1,1\n,2,1\n", "").notices, "skipped 1 row: line 3");
}

static void a_files_colours_are_scaled_on_their_evidence(void **state) {
    (void)state;
    assert_colors("x,y,r,g,b\n1,1,255,51,0\n2,2,1,1,1\n", "", "#ff3300 #010101");
    assert_colors("x,y,red,green,blue\n1,1,1,0,2\n2,2,,,\n", "", "#ff00ff #b3b3b3");
    assert_colors("x,y,ColorR,ColorG,ColorB\n1,1,1,0.2,0\n", "", "#ff3300");
    assert_colors("x,y,r,g,b,a\n1,1,255,0,0,0.2\n", "", "#ff000033");
    assert_colors("x,y,r,g,b,a\n1,1,1,0.2,0,51\n", "", "#ff330033");
    assert_colors("x,y,r,g,b\n1,1,10,2,0\n", "rgb_max=10", "#ff3300");
    assert_colors("x,y,r,g,b\n1,1,255,0,0\n", "color=blue", "#0000ff");
    assert_colors("x,y,Colour\n1,1,tomato\n2,2,#00f8\n", "", "#ff6347 #0000ff88");
    const Filmed doubtful = film_text("x,y,r,g,b\n1,1,99.5,-3,inf\n", "");
    assert_contains(doubtful.notices, "--rgb-max");
    assert_memory_equal(doubtful.colors, (&(Color){2, 0, 2, 1}), sizeof(Color));
}

static void the_default_colour_stands_out(void **state) {
    (void)state;
    assert_true(film_text("x,y\n1,1\n", "").colors[0].green < 0.4F);
    assert_true(film_text("x,y\n1,1\n", "background=black").colors[0].green > 0.7F);
    assert_true(film_text("x,y\n1,1\n", "background=#1d5a9e").colors[0].green > 0.9F);
    assert_true(film_text("x,y\n1,1\n", "blend=add").canvas.background_top.red == 0);
}

static void scales_spread_values_over_the_map(void **state) {
    (void)state;
    const char *table = "x,y,v\n1,1,1\n2,2,11\n3,3,100\n4,4,\n";
#define BLUES "color_by=v colormap=black,blue "
    assert_colors(table, BLUES, "#000000 #000019 #0000ff #b3b3b3");
    assert_colors(table, BLUES "color_scale=log", "#000000 #000085 #0000ff #b3b3b3");
    assert_colors(table, BLUES "color_scale=equalize", "#000000 #000080 #0000ff #b3b3b3");
    assert_colors(table, BLUES "color_range=21,5", "#0000ff #00009f #000000 #b3b3b3");
    assert_colors(table, BLUES "color_range=0,11,1000", "#00000b #000080 #00008b #b3b3b3");
    assert_colors("x,y,v\n1,1,7\n", BLUES, "#000080");
    assert_colors("x,y,v\n1,1,0\n1,1,1\n1,1,9\n", BLUES "color_scale=log",
                  "#b3b3b3 #000000 #0000ff");
    assert_colors("x,y,v\n1,1,-1.7e308\n1,1,0\n1,1,1.7e308\n", BLUES, "#000000 #000080 #0000ff");
    assert_contains(try_text(table, BLUES "color_scale=log color_range=0,1").error, "above 0");
    assert_contains(film_text(table, "colormap=magma").notices, "no effect without --color-by");
}

static void categories_take_colours_in_natural_order(void **state) {
    (void)state;
    const char *table = "x,y,k,n\n1,1,a10,10\n2,2,\"b,c\",-1\n3,3,a2,2\n4,4,,\n";
#define THREE "colormap=red,lime,blue "
    assert_colors(table, THREE "color_by=k", "#00ff00 #0000ff #ff0000 #b3b3b3");
    assert_colors(table, THREE "color_by=k categories=b\\,c,a2", "#b3b3b3 #ff0000 #00ff00 #b3b3b3");
    assert_colors(table, THREE "color_by=n color_scale=category",
                  "#0000ff #ff0000 #00ff00 #b3b3b3");
    assert_colors(table, THREE "color_by=n categories=10,z,2", "#ff0000 #b3b3b3 #0000ff #b3b3b3");
    assert_contains(try_text(table, "color_by=k color_scale=log").error, "holds text");
    assert_contains(try_text(table, "color_by=k categories=a,a").error, "twice");
}

static void alphas_replace_or_multiply(void **state) {
    (void)state;
    const char *table = "x,y,alpha,w\n1,1,0.5,2.5\n2,2,,10\n";
    assert_values(table, "", FILMED_ALPHA, "0.5 1");
    assert_values(table, "alpha=0.2 color=1,0,0,0.5", FILMED_ALPHA, "0.1 0.1");
    assert_values(table, "alpha_by=w", FILMED_ALPHA, "0.25 1");
    assert_values(table, "alpha_by=w alpha_max=5 alpha=0.5", FILMED_ALPHA, "0.25 0.5");
    const Filmed angles = film_text("x,y,alpha\n1,1,0.5\n2,2,135.7\n", "");
    assert_string_equal(filmed_values(angles, FILMED_ALPHA), "1 1");
    assert_contains(angles.notices, "not taken for opacity");
}

static void a_circle_beats_its_scene_and_an_option_beats_both(void **state) {
    (void)state;
    const char *scene = "{\"color\": \"blue\", \"alpha\": 0.2, \"radius\": \"7px\", \"circles\": ["
                        "{\"x\": 1, \"y\": 1, \"r\": 2, \"color\": \"red\", \"alpha\": 1},"
                        "{\"x\": 2, \"y\": 2}]}";
    assert_colors(scene, "", "#ff0000 #0000ff33");
    assert_colors(scene, "color=lime alpha=0.4", "#00ff0066 #00ff0066");
    assert_values(scene, "", FILMED_RADIUS, "2 7");
    assert_values(scene, "radius=3", FILMED_RADIUS, "3 3");
}

static void order_is_stable_with_missing_keys_at_the_bottom(void **state) {
    (void)state;
    const char *table = "x,y,z,k\n1,1,0,b\n2,1,-3,a10\n3,1,,a9\n4,1,-0,b\n5,1,1e300,\n";
    assert_values(table, "order=z", FILMED_X, "3 2 1 4 5");
    assert_values(table, "order=-z", FILMED_X, "3 5 1 4 2");
    assert_values(table, "order=k", FILMED_X, "5 3 2 1 4");
    assert_values(table, "order=input", FILMED_X, "1 2 3 4 5");
    assert_colors(table, "order=-x color_by=k colormap=red,lime,blue",
                  "#b3b3b3 #0000ff #ff0000 #00ff00 #0000ff");
}

static void dumps_are_ordered_and_shuffled_by_id(void **state) {
    (void)state;
#define DUMP                                                                                       \
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n4\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"      \
    "ITEM: ATOMS id x y z\n"
    const char *mixed = DUMP "3 3 0 0\n1 1 0 0\n4 4 0 0\n2 2 0 0\n";
    const char *sorted = DUMP "1 1 0 0\n2 2 0 0\n3 3 0 0\n4 4 0 0\n";
    assert_values(mixed, "", FILMED_X, "1 2 3 4");
    assert_values(mixed, "order=input", FILMED_X, "3 1 4 2");
    assert_values(mixed, "order=shuffle", FILMED_X,
                  filmed_values(film_text(sorted, "order=shuffle seed=1"), FILMED_X));
}

// Enough for many buckets, with x as the row's number and y as a key that often repeats.
static void large_tables_are_sorted_and_shuffled(void **state) {
    (void)state;
    enum { ROWS = 300007 };
    FILE *file = fopen("large.csv", "w");
    if (!file)
        test_fail("cannot create large.csv");
    assert_true(fputs("x,y\n", file) >= 0);
    for (uint32_t i = 0; i < ROWS; i++)
        assert_true(fprintf(file, "%u,%d\n", i, i % 2 ? 5 : (int)(i * 2654435761U >> 18) - 8000) >
                    0);
    assert_int_equal(fclose(file), 0);

    const Filmed sorted = film_frame("large.csv", "size=100 view=0,0,100,100 order=y", 0);
    assert_int_equal(sorted.count, ROWS);
    for (size_t i = 1; i < ROWS; i++) {
        const Disc a = sorted.discs[i - 1], b = sorted.discs[i];
        assert_true(a.y < b.y || (a.y == b.y && a.x < b.x));
    }
    const Filmed shuffled = film_frame("large.csv", "size=100 view=0,0,100,100 order=shuffle", 0);
    static bool seen[ROWS];
    size_t rises = 0;
    for (size_t i = 0; i < ROWS; i++) {
        assert_false(seen[(size_t)shuffled.discs[i].x]);
        seen[(size_t)shuffled.discs[i].x] = true;
        rises += i > 0 && shuffled.discs[i - 1].x < shuffled.discs[i].x;
    }
    assert_in_range(rises, ROWS / 2 - 1000, ROWS / 2 + 1000);
    assert_contains(film_frame("large.csv", "color_by=x color_scale=category", 0).error,
                    "limit of 4096 categories");
}

static void weights_keep_their_ratios_in_any_unit(void **state) {
    (void)state;
    static const double UNITS[] = {1e-10, 1e-290, 0.45, 1e9, -3, -1e-12};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        const double unit = UNITS[i];
        const char *table = test_text("x,y,w\n1,1,%g\n5,5,%g\n9,9,%g\n", unit, 2 * unit, 4 * unit);
        assert_values(table, "blend=density alpha_by=w", FILMED_ALPHA, "0.25 0.5 1");
    }
    assert_values("x,y,w\n1,1,1.2\n5,5,1.6\n", "alpha_by=w", FILMED_ALPHA, "0.75 1");
    const char *signed_weights = "x,y,w\n1,1,-0.5\n5,5,0.5\n";
    assert_contains(film_text(signed_weights, "alpha_by=w").notices, "--alpha-max -0.5 draws");
    assert_values(signed_weights, "alpha_by=w alpha_max=-0.5", FILMED_ALPHA, "1 0");
}

static void a_column_alpha_that_is_no_opacity_is_left_unused(void **state) {
    (void)state;
    const char *indices = "x,y,alpha\n1,1,-0.7\n5,5,-0.9\n9,1,-1.2\n";
    assert_values(indices, "", FILMED_ALPHA, "1 1 1");
    assert_contains(film_text(indices, "").notices, "reaches -1.2, so it is not taken for opacity");
    assert_values("x,y,alpha\n1,1,-0.7\n5,5,0.2\n9,1,-0.1\n", "", FILMED_ALPHA, "1 1 1");
    assert_values("x,y,alpha\n1,1,-0.01\n5,5,0.5\n", "", FILMED_ALPHA, "0 0.5");
}

static void categories_survive_their_type(void **state) {
    (void)state;
    const char *options = "color_by=k colormap=red,lime,blue,black";
    file_write_text("0.csv", "x,y,k\n0,0,1\n1,1,2\n");
    file_write_text("1.csv", "x,y,k\n0,0,1\n1,1,X\n2,2,Y\n");
    assert_string_equal(filmed_colors(film_frame("0.csv 1.csv", options, 0)), "#ff0000 #00ff00");
    assert_string_equal(filmed_colors(film_frame("0.csv 1.csv", options, 1)),
                        "#ff0000 #0000ff #000000");
    options = test_text("%s color_scale=category", options);
    assert_colors("x,y,k\n0,0,5853498713190525696\n1,1,5853498713190525697\n", options,
                  "#ff0000 #00ff00");
    assert_colors("x,y,k\n0,0,007\n1,1,07\n2,2,7\n", options, "#ff0000 #00ff00 #0000ff");
}

static void maps_for_categories_keep_their_colours_apart(void **state) {
    (void)state;
    const char *atoms = "x,y,k,n\n1,1,O,8\n2,2,FE2+,26\n3,3,C1,6\n4,4,OW,0\n";
    assert_colors(atoms, "color_by=k colormap=elements", "#ff0d0d #e06633 #909090 #d9363e");
    assert_contains(film_text(atoms, "color_by=k colormap=elements").notices, "\"OW\" in column");
    assert_colors(atoms, "color_by=n colormap=elements", "#ff0d0d #e06633 #909090 #2b6cb8");
    assert_colors(atoms, "color_by=k colormap=tab10", "#2ca02c #ff7f0e #1f77b4 #d62728");
    assert_colors("x,y,v\n1,1,0\n2,2,0.95\n3,3,1.1\n4,4,10\n", "color_by=v colormap=tab10",
                  "#1f77b4 #1f77b4 #ff7f0e #17becf");
    assert_colors("x,y,k\n1,1,a\n2,2,b\n", "color_by=k colormap=twilight", "#e2d9e2 #301437");
    const char *eleven = "x,y,k\n";
    for (int i = 0; i < 11; i++)
        eleven = test_text("%s%d,1,k%d\n", eleven, i, i);
    assert_contains(film_text(eleven, "color_by=k colormap=tab10").notices,
                    "has 10 colours for the 11 categories");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(radii_come_from_the_file_or_the_options),
        scratch_test(rows_that_cannot_be_drawn_are_counted_once),
        scratch_test(a_files_colours_are_scaled_on_their_evidence),
        scratch_test(the_default_colour_stands_out),
        scratch_test(scales_spread_values_over_the_map),
        scratch_test(categories_take_colours_in_natural_order),
        scratch_test(alphas_replace_or_multiply),
        scratch_test(a_circle_beats_its_scene_and_an_option_beats_both),
        scratch_test(order_is_stable_with_missing_keys_at_the_bottom),
        scratch_test(dumps_are_ordered_and_shuffled_by_id),
        scratch_test(large_tables_are_sorted_and_shuffled),
        scratch_test(weights_keep_their_ratios_in_any_unit),
        scratch_test(a_column_alpha_that_is_no_opacity_is_left_unused),
        scratch_test(categories_survive_their_type),
        scratch_test(maps_for_categories_keep_their_colours_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
