// The right answers for outlines, soft circles, means and weights, on every back end.
#include <math.h>
#include <string.h>

#include "tests/cmd/samples.h"
#include "tests/support/gpu.h"

#define SQUARE " -s 100 --view 0,0,100,100 "
// The red level of such a picture is its place in the colour range, from 0 to 255.
#define RAMP " --colormap black,red "

// Scratch folders take the tests' state, so each group finds its back end here.
static const char *backend;

static Image draw(const char *input, const char *options) {
    if (strcmp(backend, "gpu") == 0)
        require_gpu();
    const Run run = assert_succeeds(run_shell("circler render --backend %s -o - %s %s", backend,
                                              file_write_text("input", input), options));
    assert_string_equal(run.err, "");
    return picture_decode(run.out, run.out_size);
}

static unsigned red_at(Image image, uint32_t column, uint32_t row) {
    return picture_pixel(image, column, row) >> (image.channels == 4 ? 24 : 16);
}

static void a_stroke_lies_inside_the_rim_and_fades_with_its_circle(void **state) {
    (void)state;
    const char *one = "x,y,r\n50,50,20\n";
    const Image filled = draw(one, SQUARE "--color red --stroke 4,blue");
    const Image ring = draw(one, SQUARE "--color transparent --stroke 4px --alpha 0.5");
    const Image glazed = draw(one, SQUARE "--color red --stroke 4,0,0,1,0.5 --edges hard");
    for (uint32_t column = 50; column < 75; column++) {
        const unsigned zone = column < 65 ? 0 : column < 69 ? 1 : 2;
        if (column == 65 || column == 69) // they hold the edges
            continue;
        assert_int_equal(picture_pixel(filled, column, 50),
                         ((uint32_t[]){0xFF0000, 0x0000FF, 0xFFFFFF})[zone]);
        assert_int_equal(picture_pixel(ring, column, 50), zone == 1 ? 0x808080 : 0xFFFFFF);
        assert_int_equal(picture_pixel(glazed, column, 50),
                         ((uint32_t[]){0xFF0000, 0x800080, 0xFFFFFF})[zone]);
    }
    assert_pictures_equal(draw(one, SQUARE "--stroke 0,red"), draw(one, SQUARE));
    assert_pictures_within(draw(one, SQUARE "--stroke 99,red"), draw(one, SQUARE "--color red"), 1);
}

static void a_circle_with_a_transparent_colour_of_its_own_keeps_its_outline(void **state) {
    (void)state;
    const Image image = draw(
        "{\"stroke\": [4, [0, 0, 1]], \"circles\": [{\"x\": 25, \"y\": 50, \"r\": 20, \"color\": "
        "\"transparent\"}, {\"x\": 75, \"y\": 50, \"r\": 20, \"color\": \"red\", \"alpha\": 0.5}]}",
        SQUARE);
    assert_int_equal(picture_pixel(image, 25, 50), 0xFFFFFF);
    assert_int_equal(picture_pixel(image, 42, 50), 0x0000FF);
    assert_int_equal(picture_pixel(image, 75, 50), 0xFF8080);
    assert_int_equal(picture_pixel(image, 92, 50), 0x8080FF);
}

static void a_soft_circle_follows_its_kernel(void **state) {
    (void)state;
    const Image image =
        draw("x,y,r\n50.5,49.5,40\n", SQUARE "--shading soft --color red --background black");
    for (uint32_t step = 0; step < 50; step++) {
        const double expected = 255 * pow(fmax(1 - step * step / 1600.0, 0), 3);
        assert_true(fabs(red_at(image, 50 + step, 50) - expected) < 0.7);
    }
}

static void a_mean_mixes_colours_in_any_order(void **state) {
    (void)state;
    const char *options = SQUARE "--blend mean --radius 20";
    const Image image = draw("x,y,color\n50,50,red\n50,50,red\n50,50,red\n50,50,blue\n", options);
    assert_int_equal(picture_pixel(image, 50, 50), 0xBF0040);
    assert_int_equal(picture_pixel(image, 5, 5), 0xFFFFFF);
    assert_pictures_equal(
        image, draw("x,y,color\n50,50,blue\n50,50,red\n50,50,red\n50,50,red\n", options));
    assert_int_equal(picture_pixel(draw("x,y,color\n50,50,red\n", options), 50, 50), 0xFF0000);
}

static void a_mean_grows_more_opaque_with_the_ink(void **state) {
    (void)state;
    const Image image = draw("x,y\n20,50\n50,50\n50,50\n80,50\n80,50\n80,50\n80,50\n",
                             SQUARE "--blend mean --radius 9 --color red --background black");
    assert_in_range(red_at(image, 20, 50), 63, 65);
    assert_in_range(red_at(image, 50, 50), 158, 161);
    assert_int_equal(red_at(image, 80, 50), 255);
}

static unsigned mean_level(const char *first, const char *second, const char *options) {
    const char *table = test_text("x,y,v\n50,50,%s\n50,50,%s\n", first, second);
    const Run run = assert_succeeds(run_shell(
        "circler render --backend %s -o - %s --blend mean --radius 9 --color-by v" SQUARE RAMP "%s",
        backend, file_write_text("input", table), options));
    return red_at(picture_decode(run.out, run.out_size), 50, 50);
}

static void values_are_averaged_before_they_take_a_colour(void **state) {
    (void)state;
    if (strcmp(backend, "gpu") == 0)
        require_gpu();
    assert_int_equal(mean_level("10", "90", "--color-range 0,256"), 50);
    assert_int_equal(mean_level("-1000", "1100", "--color-range 0,256"), 50);
    assert_int_equal(mean_level("10", "90", "--color-range 256,0"), 205);
    assert_int_equal(mean_level("NA", "90", "--color-range 0,256"), 90);
    assert_int_equal(mean_level("0", "2", "--color-range 0,1,1000"), 128);
    // Each of the levels is a sixteenth of a decade.
    const char *log_scale = "--color-scale log --color-range 1e-8,1e8";
    assert_int_equal(mean_level("0", "2.1e-7", log_scale), 16);
    assert_int_equal(mean_level("1e-8", "2.1e7", log_scale), 240);
}

// The weight that a picture shows, where its ramp runs from 0 to `top` on black.
static double weight_shown(Image image, double top, double pixel_area) {
    double sum = 0;
    for (uint32_t row = 0; row < image.rows; row++)
        for (uint32_t column = 0; column < image.width; column++) {
            const unsigned level = red_at(image, column, row);
            sum += level > 0 ? (level + 0.5) / 256 * top * pixel_area : 0;
        }
    return sum;
}

static void a_circle_lays_down_its_weight_whatever_its_radius(void **state) {
    (void)state;
    static const double RADII[] = {0, 0.3, 2, 7, 30};
    for (size_t i = 0; i < 2 * COUNT_OF(RADII); i++) {
        const double radius = RADII[i / 2];
        const double top = 6e6 * (i % 2 ? 4.1 : 1.1) / fmax(M_PI * radius * radius, i % 2 ? 16 : 4);
        const Image image = draw(test_text("x,y,r,w\n50.2,50.1,%g,6e6\n", radius),
                                 test_text("-s 50 --view 0,0,100,100 --blend density --weight-by w "
                                           "--background black --shading %s "
                                           "--color-scale linear --color-range=-1e-9,%g" RAMP,
                                           i % 2 ? "soft" : "flat", top));
        const double shown = weight_shown(image, top, 4);
        if (fabs(shown / 6e6 - 1) > 0.06)
            test_fail("case %zu shows a weight of %g", i, shown);
    }
}

static void a_zoom_keeps_the_colours_of_weights(void **state) {
    (void)state;
    static const char *const VIEWS[] = {"0,0,100,100", "45,45,55,55",
                                        "-99,-40,199,140 --aspect equal"};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        const Image image = draw("x,y,r,w\n50,50,10,31600\n45,45,3,0\n",
                                 test_text("-s 100 --view=%s --blend density --weight-by w "
                                           "--color-scale linear --color-range 0,256 --quiet" RAMP,
                                           VIEWS[i]));
        assert_int_equal(red_at(image, 50, 50), 100);
    }
}

static const char *weighed_rows(int exponent) {
    const char *table = "x,y,r,v,w\n";
    for (int i = 0; i < 60; i++)
        table = test_text("%s%d,%d,%g,%d,%.17g\n", table, i * 37 % 100, i * 59 % 100, i % 13 * 1.7,
                          i % 5, ldexp(1 + i * i * i % 997, exponent));
    return table;
}

static void the_unit_of_weights_changes_no_pixel(void **state) {
    (void)state;
    static const char *const BLENDS[] = {"density", "density --color-scale equalize --shading soft",
                                         "mean --color-by v --color-scale linear"};
    for (size_t i = 0; i < COUNT_OF(BLENDS); i++) {
        const char *options = test_text(SQUARE "--weight-by w --blend %s", BLENDS[i]);
        const Image image = draw(weighed_rows(0), options);
        assert_int_not_equal(picture_pixel(image, 37, 41), picture_pixel(image, 74, 82));
        assert_pictures_equal(draw(weighed_rows(-40), options), image);
        assert_pictures_equal(draw(weighed_rows(140), options), image);
    }
    const Image mixed = draw("x,y,color,w\n50,50,red,3e-30\n50,50,blue,1e-30\n50,50,lime,NA\n",
                             SQUARE "--blend mean --radius 20 --weight-by w");
    assert_int_equal(picture_pixel(mixed, 50, 50), 0xBF0040);
}

static void contradictions_are_refused(void **state) {
    (void)state;
    file_write_text("in.csv", "x,y,w,name\n1,2,3,a\n2,1,4,b\n");
    check_refusal("circler render in.csv --weight-by w", 2, "needs --blend density or");
    check_refusal("circler render in.csv --blend density --weight-by name", 1, "holds text");
    check_refusal("circler render in.csv --blend mean --weight-by w --alpha-by w", 2,
                  "one of the two");
    check_refusal("circler render in.csv --blend mean --weight-by w --stroke 1", 2, "whole disc");
    check_refusal("circler render in.csv --blend mean --color-by w --stroke 1", 2, "no value");
    check_refusal("circler render in.csv --ink-range 1,2", 2, "needs --blend mean");
    check_refusal("circler render in.csv --blend mean --ink-range 2,1", 2, "rising");
    check_refusal("circler render in.csv --stroke red", 2, "such as 0.1 or 2px,black");
    check_refusal("circler render in.csv --stroke 1px,", 2, "expected a colour");
}

static void rings_that_cannot_be_seen_get_a_warning(void **state) {
    (void)state;
    file_write_text("in.csv", "x,y\n1,2\n");
    const char *rings = "circler render in.csv -o out.png --color transparent --stroke";
    assert_contains(run_shell("%s 1px,white", rings).err, "change that of --stroke");
    assert_contains(run_shell("%s 1px,transparent", rings).err, "change that of --stroke");
    assert_string_equal(assert_succeeds(run_shell("%s 1px", rings)).err, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_stroke_lies_inside_the_rim_and_fades_with_its_circle),
        scratch_test(a_circle_with_a_transparent_colour_of_its_own_keeps_its_outline),
        scratch_test(a_soft_circle_follows_its_kernel),
        scratch_test(a_mean_mixes_colours_in_any_order),
        scratch_test(a_mean_grows_more_opaque_with_the_ink),
        scratch_test(values_are_averaged_before_they_take_a_colour),
        scratch_test(a_circle_lays_down_its_weight_whatever_its_radius),
        scratch_test(a_zoom_keeps_the_colours_of_weights),
        scratch_test(the_unit_of_weights_changes_no_pixel),
    };
    const struct CMUnitTest messages[] = {scratch_test(contradictions_are_refused),
                                          scratch_test(rings_that_cannot_be_seen_get_a_warning)};
    int failures = cmocka_run_group_tests(messages, NULL, NULL);
    static const char *const BACKENDS[] = {"serial", "cpu", "gpu"};
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++) {
        backend = BACKENDS[i];
        failures += cmocka_run_group_tests_name(backend, tests, NULL, NULL);
    }
    return failures;
}
