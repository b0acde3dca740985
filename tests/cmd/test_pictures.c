// The whole program draws the reference pictures and the right answers, on every back end.
#include <string.h>

#include "tests/cmd/samples.h"
#include "tests/support/gpu.h"
#include "tests/support/shared.h"

// Scratch folders take the tests' state, so each group finds its back end here.
static const char *backend;

static bool backend_is(const char *name) {
    return strcmp(backend, name) == 0;
}

static Run run_on_backend(const char *command, const char *arguments) {
    if (backend_is("gpu"))
        require_gpu();
    return assert_succeeds(run_shell("circler %s --backend %s %s", command, backend, arguments));
}

static Image draw(const char *arguments) {
    const Run run = run_on_backend("render -o -", arguments);
    return picture_decode(run.out, run.out_size);
}

static void assert_matches_reference(const char *scene, int frame) {
    const size_t mark = test_mark();
    const char *reference = shared_path(test_text("reference/%s-f%d.png", scene, frame));
    assert_pictures_within(draw(test_text("%s --frames %d", scene, frame)), picture_read(reference),
                           1);
    test_release(mark);
}

static void the_light_scenes_match_their_references(void **state) {
    (void)state;
    static const char *const LIGHT[] = {"rgb", "rgby", "pattern"};
    for (size_t i = 0; i < COUNT_OF(LIGHT); i++)
        assert_matches_reference(LIGHT[i], 0);
    const Image snow = picture_read(shared_path("reference/snow-par.png"));
    assert_pictures_within(draw(shared_unpack("reference/snow.par.xz")), snow, 1);
}

static void the_heavy_scenes_match_their_references(void **state) {
    (void)state;
    static const char *const HEAVY[] = {"rand10k", "rand100k",  "rand1M",
                                        "micro2M", "biglittle", "littlebig"};
    if (SANITIZED && backend_is("serial"))
        test_skip("under a sanitizer, the serial painter needs minutes for these");
    for (size_t i = 0; i < COUNT_OF(HEAVY); i++)
        assert_matches_reference(HEAVY[i], 0);
}

static void the_moving_scenes_match_their_references(void **state) {
    (void)state;
    static const char *const SCENES[] = {"bouncingballs", "hypnosis", "fireworks"};
    static const int FRAMES[] = {0, 40, 200};
    for (size_t scene = 0; scene < COUNT_OF(SCENES); scene++)
        for (size_t frame = 0; frame < COUNT_OF(FRAMES); frame++)
            assert_matches_reference(SCENES[scene], FRAMES[frame]);
}

#define SQUARE " -s 100 --view 0,0,100,100 "
#define MIDDLE "{\"x\": 50, \"y\": 50, \"r\": 20, "

static Image draw_text(const char *input, const char *options) {
    return draw(test_text("%s %s", file_write_text("input", input), options));
}

static void blending_gives_the_right_answers(void **state) {
    (void)state;
    const Image two = draw_text("[" MIDDLE "\"color\": \"red\", \"alpha\": 0.5}," MIDDLE
                                "\"color\": \"blue\", \"alpha\": 0.5}]",
                                SQUARE);
    assert_int_equal(picture_pixel(two, 50, 50), 0x8040BF);

    const Image clear = draw_text("[" MIDDLE "\"color\": \"red\", \"alpha\": 0.5}]",
                                  SQUARE "--background transparent");
    assert_int_equal(picture_pixel(clear, 50, 50), 0xFF000080);

    const Image tiny =
        draw_text("[{\"x\": 10.5, \"y\": 10.5, \"r\": 0.1, \"color\": \"black\"}]", SQUARE);
    assert_int_equal(picture_pixel(tiny, 10, 89), 0xF7F7F7);

    assert_succeeds(run_shell("{ echo x,y; printf '50,50\\n%%.0s' {1..1000}; } >faint.csv"));
    const Image faint = draw("faint.csv --radius 20 --color black --alpha 0.001" SQUARE);
    assert_int_equal(picture_pixel(faint, 50, 50), 0x5E5E5E);
}

static void rows_without_a_place_are_skipped_and_counted(void **state) {
    (void)state;
    file_write_text("rows.csv", "x,y,r,g,b\n20,50,1,0,0\nNaN,50,0,1,0\n50,,0,1,0\n80,50,0,0,1\n");
    const Run run = run_on_backend("render -o -", "rows.csv --radius 9" SQUARE);
    const Image image = picture_decode(run.out, run.out_size);
    assert_int_equal(picture_pixel(image, 20, 50), 0xFF0000);
    assert_int_equal(picture_pixel(image, 80, 50), 0x0000FF);
    assert_contains(run.err, "2 rows");
    assert_contains(run.err, "line 3");
    assert_string_equal(strchr(run.err, '\n'), "\n");
    check_refusal("circler render rows.csv --strict", 1, "3");
}

static void fit_copes_with_nothing_a_point_and_a_line(void **state) {
    (void)state;
    assert_int_equal(picture_pixel(draw_text("[]", "-s 99 --view fit"), 49, 49), 0xFFFFFF);
    static const char *const TABLES[] = {"x,y\n3,4\n", "x,y\n1,7\n2,7\n3,7\n"};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        const Image image = draw_text(TABLES[i], "-s 99 --view fit --color red --radius 3px");
        assert_int_equal(picture_pixel(image, 49, 49), 0xFF0000);
        assert_int_equal(picture_pixel(image, 49, 9), 0xFFFFFF);
    }
}

static void check_reports_each_frame(void **state) {
    (void)state;
    const Run run = run_on_backend("check", "fireworks --frames 5:7 -s 1500 --memory 32M");
    assert_contains(run.out, test_text("frame 5: %s against serial: largest difference", backend));
    assert_contains(run.out, "of 2250000 pixels differ: ok\nframe 6: ");
    assert_contains(run_on_backend("check", "rgb rgby -s 8").out, "ok\nframe 1: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_light_scenes_match_their_references),
        scratch_test(the_heavy_scenes_match_their_references),
        scratch_test(the_moving_scenes_match_their_references),
        scratch_test(blending_gives_the_right_answers),
        scratch_test(rows_without_a_place_are_skipped_and_counted),
        scratch_test(fit_copes_with_nothing_a_point_and_a_line),
        scratch_test(check_reports_each_frame),
    };
    static const char *const BACKENDS[] = {"serial", "cpu", "gpu"};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++) {
        backend = BACKENDS[i];
        failures += cmocka_run_group_tests_name(backend, tests, NULL, NULL);
    }
    return failures;
}
