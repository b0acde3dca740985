// The camera's right answers on every back end, and its films, defaults and refusals.
#include <math.h>
#include <string.h>

#include "tests/support/gpu.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

#define TEN_UNITS " -s 100 --center 0,0,0 --view -5,-5,5,5 --color black "
#define CUBE "x,y,z\n0,0,0\n4,0,0\n0,4,0\n4,4,0\n0,0,4\n4,0,4\n0,4,4\n4,4,4\n"

// Scratch folders take the tests' state, so each group finds its back end here.
static const char *backend = "cpu";

static Run try_render(const char *input, const char *options) {
    if (strcmp(backend, "gpu") == 0)
        require_gpu();
    return run_shell("circler render --backend %s --format ppm -o - %s %s", backend,
                     file_write_text("input", input), options);
}

static Image draw(const char *input, const char *options) {
    const Run run = assert_succeeds(try_render(input, options));
    return picture_decode(run.out, run.out_size);
}

typedef struct {
    size_t count;
    Image frames[128];
} DrawnFrames;

static DrawnFrames frames_of(Run run) {
    DrawnFrames drawn = {0};
    assert_succeeds(run);
    for (; run.out_size > 0; drawn.count++) {
        assert_true(drawn.count < COUNT_OF(drawn.frames));
        drawn.frames[drawn.count] = picture_next(&run.out, &run.out_size);
    }
    return drawn;
}

// The darkness of a picture on white, as one disc: from the left and from the bottom.
static void check_spot(Image image, double x, double y, double radius, int line) {
    double area = 0, across = 0, up = 0;
    for (uint32_t row = 0; row < image.rows; row++)
        for (uint32_t column = 0; column < image.width; column++) {
            const double ink = 1 - (picture_pixel(image, column, row) & 0xff) / 255.0;
            area += ink;
            across += ink * (column + 0.5);
            up += ink * (image.rows - row - 0.5);
        }
    const double found = sqrt(area / M_PI);
    if (!(hypot(across / area - x, up / area - y) < 0.2 && fabs(found - radius) < 0.03 * radius))
        test_fail("line %d: a spot of radius %g lies at %g, %g", line, found, across / area,
                  up / area);
}
#define assert_spot(image, x, y, radius) check_spot(image, x, y, radius, __LINE__)

static void a_point_lies_where_the_camera_sees_it(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"2,0,3", "--camera 0,0"},           {"0,2,3", "--camera 90,0"},
        {"2,3,9", "--camera 0,90"},          {"2,3,9", "--camera 0,0 --up y"},
        {"3,2,9", "--camera 0,0 --up x"},    {"1,0,1.5", "--camera 0,0 --zoom 2"},
        {"2,3,0", "--camera 0,0 -z y -y z"}, {"3,1,4", "--camera 0,0 --center 1,1,1"},
        {"2,0,1", "--camera 0,0 -z '3 * z'"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_spot(draw(test_text("x,y,z\n%s\n", CASES[i][0]),
                         test_text(TEN_UNITS "--radius 6px %s", CASES[i][1])),
                    70, 80, 6);
}

// At 90 degrees the eye is 5 units from the centre.
static void perspective_shrinks_with_depth_and_leaves_out_what_is_behind(void **state) {
    (void)state;
    const char *options = TEN_UNITS "--radius 1 --camera 0,0 --perspective 90";
    assert_spot(draw("x,y,z\n4,5,6\n0,-6,0\n", options), 70, 80, 5);
    assert_spot(draw("x,y,z\n0,-2.5,0\n", options), 50, 50, 20);
}

// Its own outline covers a sphere with black, whatever the light.
static void a_sphere_lies_where_its_disc_does(void **state) {
    (void)state;
    static const char *const VIEWS[] = {"", "--view -2,-7,8,3", "--view 5,-5,-5,5", "--title T"};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        const char *options = test_text(
            TEN_UNITS "--radius 1 --camera 20,10 --perspective 12 --stroke 9,black %s", VIEWS[i]);
        assert_pictures_within(draw("x,y,z\n1,20,-2\n", test_text("%s --spheres", options)),
                               draw("x,y,z\n1,20,-2\n", options), 100);
    }
}

static void near_circles_cover_far_ones_from_either_side(void **state) {
    (void)state;
    const char *row = "x,y,z,color\n0,-1,0,red\n0,1,0,blue\n0,0,0,lime\n0,1,0,yellow\n";
    const DrawnFrames turn =
        frames_of(try_render(row, "-s 9 --radius 9px --camera 0,0 --spin 360 --length 2"));
    assert_int_equal(picture_pixel(turn.frames[0], 4, 4), 0xff0000);
    assert_int_equal(picture_pixel(turn.frames[1], 4, 4), 0xffff00);
    assert_int_equal(picture_pixel(draw(row, "-s 9 --radius 9px --camera 0,0 --order input"), 4, 4),
                     0xffff00);
    const uint32_t glass =
        picture_pixel(draw(row, "-s 31 --radius 0.4 --camera 0,0 --spheres --alpha 0.9"), 15, 15);
    assert_true(glass >> 16 > 2 * (glass >> 8 & 0xff));
}

static void spheres_cut_into_each_other_in_either_row_order(void **state) {
    (void)state;
    const char *options = "-s 100 --radius 1 --spheres --camera 0,90";
    const Image image = draw("x,y,color\n-0.5,0,red\n0.5,0,blue\n", options);
    assert_pictures_equal(draw("x,y,color\n0.5,0,blue\n-0.5,0,red\n", options), image);
    const uint32_t left = picture_pixel(image, 48, 50), right = picture_pixel(image, 51, 50);
    assert_true(left >> 16 > 2 * (left & 0xff) && (right & 0xff) > 2 * (right >> 16));
}

static void a_view_from_above_sums_as_a_flat_picture_does(void **state) {
    (void)state;
    static const char *const BLENDS[] = {"add", "density", "mean --color-by z"};
    for (size_t i = 0; i < COUNT_OF(BLENDS); i++) {
        const char *options = test_text("-s 64 --view -8,-8,8,8 --radius 3 --blend %s", BLENDS[i]);
        assert_pictures_equal(draw(CUBE, test_text("%s --camera 0,90 --center 0,0,0", options)),
                              draw(CUBE, options));
    }
}

static void a_flat_picture_moves_evenly_and_zooms_geometrically(void **state) {
    (void)state;
    const char *options = "-s 100 --view -5,-5,5,5 --color black --radius 0.5 --length 3";
    const DrawnFrames zoom =
        frames_of(try_render("x,y\n0.5,0\n", test_text("%s --zoom 1:4", options)));
    const DrawnFrames pan =
        frames_of(try_render("x,y\n0.5,0\n", test_text("%s --center 0,0:2,4", options)));
    assert_int_equal(zoom.count, 3);
    for (int i = 0; i < 3; i++) {
        assert_spot(zoom.frames[i], 50 + (5 << i), 50, 5 << i);
        assert_spot(pan.frames[i], 55 - 10 * i, 50 - 20 * i, 5);
    }
}

static void a_spin_loops_and_a_path_meets_its_keys(void **state) {
    (void)state;
    const char *one = "x,y,z\n2,0,3\n";
    const DrawnFrames turn =
        frames_of(try_render(one, TEN_UNITS "--radius 5px --camera 0,0 --spin 360 --length 4"));
    for (int i = 0; i < 4; i++)
        assert_spot(turn.frames[i], ((int[]){70, 50, 30, 50})[i], 80, 5);
    const DrawnFrames path = frames_of(try_render(
        "{\"x\": [2], \"y\": [0], \"z\": [3], \"camera_path\": [{\"frame\": 0, \"camera\": [0, 0]},"
        "{\"frame\": 2, \"camera\": [90, 0]}, {\"camera\": [180, 0], \"frame\": 7}]}",
        TEN_UNITS "--radius 5px"));
    assert_int_equal(path.count, 8);
    assert_pictures_equal(path.frames[2], turn.frames[1]);
    assert_pictures_equal(path.frames[7], turn.frames[2]);
}

static void a_still_lasts_four_seconds_and_a_film_keeps_its_frames(void **state) {
    (void)state;
    const DrawnFrames whole = frames_of(try_render(CUBE, "-s 24 --spin 360"));
    assert_int_equal(whole.count, 120);
    assert_pictures_equal(draw(CUBE, "-s 24 --spin 360 --frames last"), whole.frames[119]);
    const DrawnFrames piped = frames_of(
        run_shell("cat input | circler render - -s 24 --spin 360 --frames 5: --format ppm -o -"));
    assert_int_equal(piped.count, 115);
    assert_pictures_equal(piped.frames[9], whole.frames[14]);
    assert_int_equal(frames_of(try_render(CUBE, "-s 8 --spin 9 --fps 5")).count, 20);

    const char *film = "1\n\nH 0 0 0\n1\n\nH 1 2 3\n";
    const Run run = try_render(film, "-s 24 --spin 90 --length 9");
    assert_int_equal(frames_of(run).count, 2);
    assert_contains(run.err, "--length is for a still input");
    const char *pipe = "cat input | circler render - -s 24 --spin 90 --format ppm -o -";
    assert_contains(assert_status(run_shell("%s", pipe), 2).err, "give their number with --length");
    assert_int_equal(frames_of(run_shell("%s --length 2", pipe)).count, 2);
}

// The least distance in pixels between the picture's edge and anything drawn.
static uint32_t margin_of(Image image) {
    uint32_t least = UINT32_MAX;
    for (uint32_t row = 0; row < image.rows; row++)
        for (uint32_t column = 0; column < image.width; column++)
            if (picture_pixel(image, column, row) != 0xffffff)
                least = MIN_OF(least, MIN_OF(MIN_OF(row, image.rows - 1 - row),
                                             MIN_OF(column, image.width - 1 - column)));
    return least;
}

static void a_fitted_view_holds_the_whole_path_and_little_more(void **state) {
    (void)state;
    static const char *const MOVES[] = {"--spin 360", "--camera 0,0:70,80 --perspective 60",
                                        "--spheres --spin 90 --perspective 30 --center 0,0,0:5,1,1",
                                        "--center 0,0:6,2"};
    for (size_t i = 0; i < COUNT_OF(MOVES); i++) {
        const DrawnFrames drawn = frames_of(
            try_render(CUBE, test_text("-s 120x90 --radius 0.4 --length 12 %s", MOVES[i])));
        uint32_t least = UINT32_MAX;
        for (size_t frame = 0; frame < drawn.count; frame++)
            least = MIN_OF(least, margin_of(drawn.frames[frame]));
        assert_in_range(least, 1, 9);
    }
}

static void a_fitted_view_holds_near_spheres_that_are_sized_in_pixels(void **state) {
    (void)state;
    assert_in_range(margin_of(draw(CUBE, "-s 400 --spheres --perspective 60 --radius 30px")), 1,
                    60);
}

static void a_path_that_outlasts_the_input_gets_a_warning(void **state) {
    (void)state;
    const char *two_frames = "1\n\nC 0 0 0\n1\n\nC 1 1 1\n";
    assert_contains(
        assert_succeeds(try_render(two_frames, "-s 40 --camera-path '0 zoom=1; 2 zoom=2'")).err,
        "a key at frame 2, but the input's last frame is 1");
    assert_lacks(
        assert_succeeds(try_render(two_frames, "-s 40 --camera-path '0 zoom=1; 1 zoom=2'")).err,
        "a key at");
}

static void the_options_of_info_fix_the_whole_look(void **state) {
    (void)state;
    static const char *const LOOKS[] = {"--spheres --fog 1 --perspective 40 --legend --color-by x",
                                        "--spin 90 --length 2 --center 1,1:2,2 --axes",
                                        "--camera 10,50 --blend density --zoom 1:2 --length 2"};
    const char *rows = "x,y,z,r\n0,0,0,1\n1,1,1,0.5\n3,1,2,1.5\n";
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++) {
        const Run first = assert_succeeds(try_render(rows, test_text("-s 200 %s", LOOKS[i])));
        const Run info = assert_succeeds(run_shell(
            "circler info input -s 200 %s | sed -n 's/^options *//p' | tr -d '\\n'", LOOKS[i]));
        const Run again =
            try_render(test_text("%s900,0,-300,0.01\n900,0,-301,0.01\n", rows), info.out);
        assert_int_equal(assert_succeeds(again).out_size, first.out_size);
        assert_memory_equal(again.out, first.out, first.out_size);
    }
}

static void axes_follow_the_camera(void **state) {
    (void)state;
    const char *plot = "-s 240 --axes --alpha 0 -q --length 3";
    const DrawnFrames turn = frames_of(try_render(CUBE, test_text("%s --camera 0,0:360,0", plot)));
    const DrawnFrames zoom = frames_of(try_render(CUBE, test_text("%s --zoom 1:100", plot)));
    const size_t size = turn.frames[0].rows * turn.frames[0].stride;
    assert_pictures_equal(turn.frames[0], turn.frames[2]);
    assert_memory_not_equal(turn.frames[0].pixels, turn.frames[1].pixels, size);
    assert_memory_not_equal(zoom.frames[0].pixels, zoom.frames[2].pixels, size);
    for (uint32_t column = 0; column < 240; column++) // a tripod has no frame
        assert_int_equal(picture_pixel(turn.frames[0], column, 100), 0xffffff);
}

static void z_is_found_by_name_or_missed_aloud(void **state) {
    (void)state;
    static const char *const HEADERS[] = {"pos_x,pos_y,pos_z\n", "PC1,PC2,PC3\n", ""};
    const char *options = TEN_UNITS "--radius 5px --camera 0,0";
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        assert_spot(draw(test_text("%s2,0.5,3\n", HEADERS[i]), options), 70, 80, 5);
    assert_contains(try_render("x,y,h\n2,0,3\n", options).err, "-z names one");
    assert_contains(try_render("x,y,z\n2,0,3\n1,1,\n", options).err,
                    "column \"z\" holds no number");
    assert_contains(try_render("x,y,h\n2,0,3\n", "-z h").err, "add --camera");
    assert_pictures_equal(draw("x,y,z\n0,0,7\n1,2,7\n", "-s 40 --spheres"),
                          draw("x,y,z\n0,0,7\n1,2,7\n", "-s 40 --spheres --camera 0,90"));
}

static void a_flat_picture_of_a_solid_names_the_spheres(void **state) {
    (void)state;
    const char *solid = "x,y,z\n", *sheet = solid;
    for (int i = 0; i < 125; i++) {
        solid = test_text("%s%d,%d,%d\n", solid, i % 5, i / 5 % 5, i / 25);
        sheet = test_text("%s%d,%d,0\n", sheet, i % 12, i / 12);
    }
    assert_contains(try_render(solid, "-s 100").err, "--spheres");
    assert_string_equal(try_render(solid, "-s 100 --camera 0,90").err, "");
    assert_string_equal(try_render(sheet, "-s 100").err, "");
}

typedef struct {
    double of_pixels, of_brightness;
} Flicker;

// How far a frame lies from the mean of the two beside it, in levels: on average over the pixels,
// and at most for the mean of the picture.
static Flicker flicker_of(const char *input, const char *options) {
    const DrawnFrames drawn = frames_of(try_render(input, options));
    const size_t count = drawn.frames[0].stride * drawn.frames[0].rows;
    Flicker flicker = {0};
    assert_true(drawn.count > 2);
    for (const Image *frame = drawn.frames + 1; frame + 1 < drawn.frames + drawn.count; frame++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            const double jump = frame->pixels[i] - (frame[-1].pixels[i] + frame[1].pixels[i]) / 2.0;
            flicker.of_pixels += fabs(jump) / (double)(count * (drawn.count - 2));
            sum += jump;
        }
        flicker.of_brightness = fmax(flicker.of_brightness, fabs(sum) / (double)count);
    }
    print_message("%s: pixels %.2f, brightness %.3f\n", options, flicker.of_pixels,
                  flicker.of_brightness);
    return flicker;
}

// Spheres fill the view, and move by under half a pixel in a frame, so true change is nearly even.
// The zoom takes their radius from 7 to 9 pixels, across a step in the occlusion's blur.
static void a_slow_film_does_not_flicker(void **state) {
    (void)state;
    const char *packing = "x,y,z\n";
    for (int i = 0; i < 1000; i++)
        packing =
            test_text("%s%.2f,%.2f,%.2f\n", packing, i % 10 + 0.2 * sin(i * i),
                      i / 10 % 10 + 0.2 * sin(2 * i * i), floor(i / 100.0) + 0.2 * sin(3 * i * i));
    static const char *const MOVES[] = {"--spin 15", "--zoom 1:1.28"};
    for (size_t i = 0; i < COUNT_OF(MOVES); i++) {
        const char *options =
            test_text("--spheres --radius 0.5 --view -4,-4,4,4 -s 112 --length 60 %s", MOVES[i]);
        const Flicker shaded = flicker_of(packing, options);
        const Flicker bare = flicker_of(packing, test_text("%s --occlusion 0", options));
        assert_true(shaded.of_pixels < 1.5 && shaded.of_pixels < bare.of_pixels);
        assert_true(shaded.of_brightness < 0.5);
    }
}

static void contradictions_and_bad_values_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"--spheres --blend add", "--blend add"},
        {"--spheres --aspect stretch", "--aspect equal"},
        {"--spheres --shading snow", "--shading snow"},
        {"--camera 30", "AZIMUTH,ELEVATION"},
        {"--zoom 0:1", "such as 1:40"},
        {"--center 0,0:1,1,1", "two alike"},
        {"--camera-path '5 zoom=1; 5 zoom=2'", "key frame 2: expected a later frame"},
        {"--camera-path '0 tilt=1'", "not \"tilt=1\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(assert_status(try_render(CUBE, CASES[i][0]), 2).err, CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest behaviour[] = {
        scratch_test(a_still_lasts_four_seconds_and_a_film_keeps_its_frames),
        scratch_test(a_fitted_view_holds_the_whole_path_and_little_more),
        scratch_test(a_fitted_view_holds_near_spheres_that_are_sized_in_pixels),
        scratch_test(a_path_that_outlasts_the_input_gets_a_warning),
        scratch_test(the_options_of_info_fix_the_whole_look),
        scratch_test(axes_follow_the_camera),
        scratch_test(z_is_found_by_name_or_missed_aloud),
        scratch_test(a_flat_picture_of_a_solid_names_the_spheres),
        scratch_test(a_slow_film_does_not_flicker),
        scratch_test(contradictions_and_bad_values_are_refused),
    };
    const struct CMUnitTest answers[] = {
        scratch_test(a_point_lies_where_the_camera_sees_it),
        scratch_test(perspective_shrinks_with_depth_and_leaves_out_what_is_behind),
        scratch_test(a_sphere_lies_where_its_disc_does),
        scratch_test(near_circles_cover_far_ones_from_either_side),
        scratch_test(spheres_cut_into_each_other_in_either_row_order),
        scratch_test(a_view_from_above_sums_as_a_flat_picture_does),
        scratch_test(a_flat_picture_moves_evenly_and_zooms_geometrically),
        scratch_test(a_spin_loops_and_a_path_meets_its_keys),
    };
    static const char *const BACKENDS[] = {"serial", "cpu", "gpu"};
    int failed = cmocka_run_group_tests(behaviour, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++) {
        backend = BACKENDS[i];
        failed += cmocka_run_group_tests_name(backend, answers, NULL, NULL);
    }
    return failed;
}
