// Spheres' own colours and radii, --radii, and the box: its edges, --wrap and --replicate.
#include <stdlib.h>

#include "tests/scenes/filming.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

// At this view, a unit of the data is a pixel.
static const char FLAT[] = "size=100 view=0,0,100,100";
static const char FROM_ABOVE[] =
    "size=100 min_radius=0 spheres=true camera=0,90 center=0,0,0 view=0,0,100,100";

static const char *write_dump(const char *bounds, const char *columns, int count,
                              const char *rows) {
    return file_write_text(
        "run.dump",
        test_text(
            "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS %s\nITEM: ATOMS %s\n%s",
            count, bounds, columns, rows));
}

// Its edges are (10, 0, 0), (4, 10, 0) and (0, 0, 10).
static const char TILTED[] = "xy xz yz pp pp pp\n0 14 4\n0 10 0\n0 10 0";

static Filmed film_of(const char *input, const char *view, const char *options) {
    const Filmed filmed = film_frame(input, test_text("%s %s", view, options), 0);
    if (filmed.error)
        test_fail("%s", filmed.error);
    return filmed;
}

static void wrapping_follows_a_tilted_box(void **state) {
    (void)state;
    const char *dump = write_dump(TILTED, "x y z", 4, "5 5 5\n1 9 5\n7 12 5\n-21 -1 5\n");
    const Filmed filmed = film_of(dump, FLAT, "wrap=true");
    assert_string_equal(filmed_values(filmed, FILMED_X), "5 11 3 13");
    assert_string_equal(filmed_values(filmed, FILMED_Y), "5 9 2 9");
}

static void images_lie_along_the_edges_and_are_seen_by_formulas(void **state) {
    (void)state;
    const char *dump = write_dump(TILTED, "x y z", 1, "1 2 3\n");
    const Filmed filmed = film_of(dump, FLAT, "replicate=2,2");
    assert_string_equal(filmed_values(filmed, FILMED_X), "1 11 5 15");
    assert_string_equal(filmed_values(filmed, FILMED_Y), "2 2 12 12");
    const Run run = assert_succeeds(
        run_circler("info", dump, "--replicate", "2,2,3", "--where", "z > 20", "--color-by", "z"));
    assert_contains(run.out, "--color-range=11.5,34.5");
}

static void a_file_without_a_box_is_refused(void **state) {
    (void)state;
    file_write_text("points.csv", "x,y\n1,2\n3,4\n");
    file_write_text("bare.xyz", "1\n\nC 0 0 0\n");
    static const char *const OPTIONS[] = {"--box", "--wrap", "--replicate=2,2"};
    for (size_t i = 0; i < 2 * COUNT_OF(OPTIONS); i++)
        assert_contains(assert_status(run_circler("render", i % 2 ? "points.csv" : "bare.xyz",
                                                  OPTIONS[i / 2], "-o", "out.png"),
                                      1)
                            .err,
                        "simulation box");
    assert_false(file_exists("out.png"));
}

static void radii_go_by_colour_then_by_type(void **state) {
    (void)state;
    const char *table =
        file_write_text("a.csv", "x,y,type,phase\n1,1,1,ice\n5,5,2,ice\n9,9,2,gas\n");
    assert_string_equal(filmed_values(film_of(table, FLAT, "radii=1=3,2=0.5"), FILMED_RADIUS),
                        "3 0.5 0.5");
    assert_string_equal(
        filmed_values(film_of(table, FLAT, "color_by=phase radii=gas=2 radius=7"), FILMED_RADIUS),
        "7 7 2");
    assert_contains(film_frame(table, "radii=1=3", 0).error, "none for 2 in column \"type\"");
    assert_contains(film_of(table, FLAT, "radii=1=3,2=1,7=1").notices, "--radii names \"7\"");
    assert_contains(assert_status(run_circler("info", table, "--radii", "1=big"), 2).err, "Si=1.1");
    assert_contains(assert_status(run_circler("info", table, "--radii", "1=1,1=2"), 2).err,
                    "different names");
}

static void elements_have_their_colours_and_radii_in_the_unit_of_the_file(void **state) {
    (void)state;
    const Filmed water =
        film_of(file_write_text("w.xyz", "2\n\nO 1 1 0\nH 1.96 1 0\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_colors(water), "#ff0d0d #d9d9d9");
    assert_string_equal(filmed_values(water, FILMED_RADIUS), "0.66 0.31");
    const char *gro =
        file_write_text("w.gro", "water\n2\n    1SOL     OW    1   0.100   0.100   0.100\n    1SOL "
                                 "   HW1    2   0.196   0.100   0.100\n   1.0   1.0   1.0\n");
    assert_string_equal(filmed_values(film_of(gro, FROM_ABOVE, ""), FILMED_RADIUS), "0.152 0.12");
}

static void other_particles_touch_and_are_coloured_by_type(void **state) {
    (void)state;
    const Filmed typed =
        film_of(write_dump(TILTED, "type x y z", 3, "1 1 1 1\n2 1 1 3\n1 1 3 3\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_values(typed, FILMED_RADIUS), "1.04 1.04 1.04");
    assert_true(colors_equal(typed.colors[0], typed.colors[2]) &&
                !colors_equal(typed.colors[0], typed.colors[1]));
    // Boron would be pink, and argon twice as large.
    const Filmed mixture =
        film_of(file_write_text("m.xyz", "2\n\nA 1 1 0\nB 2 1 0\n"), FROM_ABOVE, "");
    assert_lacks(filmed_colors(mixture), "#ffb5b5");
    const Filmed argon =
        film_of(file_write_text("lj.xyz", "2\n\nAr 1 1 0\nAr 2 1 0\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_values(argon, FILMED_RADIUS), "0.52 0.52");
    assert_contains(assert_succeeds(run_circler("info", "lj.xyz", "--spheres")).out,
                    "--radius=0.52");
}

static void a_virtual_site_hides_no_atom(void **state) {
    (void)state;
    const char *gro =
        file_write_text("w.gro", "water\n2\n"
                                 "    1SOL     OW    1   0.100   0.100   0.100\n"
                                 "    1SOL     MW    2   0.250   0.100   0.100\n1 1 1\n");
    assert_string_equal(filmed_values(film_of(gro, FROM_ABOVE, ""), FILMED_RADIUS), "0.152 0.031");
    const Filmed water =
        film_of(file_write_text("w.xyz", "3\n\nO 1 1 0\nM 1.15 1 0\nH 1.96 1 0\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_values(water, FILMED_RADIUS), "0.66 0.31 0.31");
    assert_contains(filmed_colors(water), "#ff0d0d");
}

static void type_numbers_are_not_elements(void **state) {
    (void)state;
    const Filmed melt =
        film_of(file_write_text("m.xyz", "2\n\n1 1 1 0\n2 3 1 0\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_values(melt, FILMED_RADIUS), "1.04 1.04");
    assert_lacks(filmed_colors(melt), "#d9d9d9");
    const Filmed water =
        film_of(file_write_text("w.xyz", "2\n\n8 1 1 0\n1 1.96 1 0\n"), FROM_ABOVE, "");
    assert_string_equal(filmed_colors(water), "#ff0d0d #d9d9d9");
}

static void fog_spans_the_particles_and_not_their_box(void **state) {
    (void)state;
    write_dump(TILTED, "x y z", 2, "5 4 5\n5 7 5\n");
    const Run run = assert_succeeds(
        run_shell("circler info run.dump --spheres --radius 1 --fog 1 --camera 0,0"));
    char *rest = strstr(run.out, "--fog-range=");
    assert_non_null(rest);
    assert_float_equal(strtod(strchr(rest, '=') + 1, &rest), -2, 1e-6);
    assert_float_equal(strtod(rest + 1, NULL), 3, 1e-6);
}

// Seen along its tilted edge, the cell is 9.3 wide, where its bounds would be 16.7.
static void a_view_fits_a_tilted_box_closely(void **state) {
    (void)state;
    write_dump(TILTED, "x y z", 1, "7 5 5\n");
    const Run run = assert_succeeds(run_shell("circler info run.dump --camera -21.8,0 --view box | "
                                              "awk -F '[ ,]+' '$1 == \"view\" { print $4 - $2 }'"));
    assert_in_range(lround(strtod(run.out, NULL)), 10, 11);
}

static void particles_keep_their_radius_when_others_are_left_out(void **state) {
    (void)state;
    write_dump(TILTED, "type x y z", 4, "1 1 1 1\n2 1 1 2\n2 1 1 8\n1 1 1 9\n");
    const Run run =
        assert_succeeds(run_circler("info", "run.dump", "--spheres", "--where", "type == 1"));
    assert_contains(run.out, "--radius=0.52 ");
    assert_string_equal(run.err, "");
}

static void far_clusters_of_spheres_show(void **state) {
    (void)state;
    file_write_text("pairs.csv", "x,y\n0,0\n1,0\n1e6,1e6\n1000001,1e6\n");
    assert_string_equal(
        filmed_values(film_of("pairs.csv", "size=400", "spheres=true"), FILMED_RADIUS),
        "1.5 1.5 1.5 1.5");
    assert_contains(assert_succeeds(run_circler("info", "pairs.csv", "--spheres")).out,
                    "--min-radius=1.5");
}

static void the_radii_of_categories_are_no_column_of_the_file(void **state) {
    (void)state;
    file_write_text("w.xyz", "2\n\nO 1 1 0\nH 1.96 1 0\n");
    const char *text = assert_succeeds(run_circler("info", "w.xyz", "--spheres")).out;
    assert_contains(text, "as radius, colour");
    assert_lacks(text, "by category");
    assert_lacks(assert_succeeds(run_circler("info", "w.xyz", "--spheres", "--json")).out,
                 "by category");
    assert_lacks(assert_status(run_circler("info", "w.xyz", "--spheres", "--color-by=5"), 1).err,
                 "by category");
    file_write_text("bare.txt", "0.5 0.1 ice\n2.5 3.2 gas\n1.5 7.7 ice\n");
    assert_lacks(assert_succeeds(run_circler("info", "bare.txt", "--spheres", "--color-by=3",
                                             "--radii=ice=1,gas=2"))
                     .out,
                 "as z");
}

static void only_a_deep_box_is_said_to_hide_particles(void **state) {
    (void)state;
    const char *rows = "";
    for (int i = 0; i < 100; i++)
        rows = test_text("%s%d %d 0\n", rows, i % 10, i / 10);
    static const char NOTE[] = "behind others", OPTIONS[] = "size=100 radius=1.5";
    assert_contains(film_of(write_dump(TILTED, "x y z", 100, rows), OPTIONS, "").notices, NOTE);
    write_dump("pp pp pp\n0 10\n0 10\n-0.5 0.5", "x y z", 100, rows);
    assert_lacks(film_of("run.dump", OPTIONS, "").notices, NOTE);
}

static void all_files_take_the_first_frame_s_radius(void **state) {
    (void)state;
    file_write_text("0.csv", "x,y,z\n1,1,1\n2,1,1\n");
    file_write_text("1.csv", "x,y,z\n1,1,1\n9,1,1\n");
    assert_string_equal(filmed_values(film_frame("0.csv 1.csv", FROM_ABOVE, 1), FILMED_RADIUS),
                        "0.52 0.52");
}

static void a_sphere_hides_only_the_edges_behind_it(void **state) {
    (void)state;
    // From above, the top's edge at x = 0 lies over the bottom's; the spheres are between and over.
    write_dump("pp pp pp\n0 10\n0 10\n0 10", "x y z", 2, "0 2.5 5\n0 7.5 15\n");
    assert_succeeds(
        run_shell("circler render run.dump --spheres --camera 0,90 --center 0,0,0 --box --view "
                  "-5.05,-5,14.95,15 -s 200 --radius 1 --color red -o box.png"));
    const Image image = picture_read("box.png");
    assert_in_range(image_row(&image, 125)[3 * 50], 0, 80);
    assert_in_range(image_row(&image, 75)[3 * 50], 150, 255);
    assert_in_range(image_row(&image, 100)[3 * 150], 0, 80);
    assert_int_equal(image_row(&image, 100)[3 * 100], 255);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(wrapping_follows_a_tilted_box),
        scratch_test(images_lie_along_the_edges_and_are_seen_by_formulas),
        scratch_test(a_file_without_a_box_is_refused),
        scratch_test(radii_go_by_colour_then_by_type),
        scratch_test(elements_have_their_colours_and_radii_in_the_unit_of_the_file),
        scratch_test(other_particles_touch_and_are_coloured_by_type),
        scratch_test(a_virtual_site_hides_no_atom),
        scratch_test(type_numbers_are_not_elements),
        scratch_test(fog_spans_the_particles_and_not_their_box),
        scratch_test(a_view_fits_a_tilted_box_closely),
        scratch_test(particles_keep_their_radius_when_others_are_left_out),
        scratch_test(far_clusters_of_spheres_show),
        scratch_test(the_radii_of_categories_are_no_column_of_the_file),
        scratch_test(only_a_deep_box_is_said_to_hide_particles),
        scratch_test(all_files_take_the_first_frame_s_radius),
        scratch_test(a_sphere_hides_only_the_edges_behind_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
