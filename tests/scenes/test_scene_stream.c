// Scenes in a row, of which only some are wanted.
#include "tests/scenes/documents.h"
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

#define PICTURE "'size': 100, 'view': [0, 0, 100, 100], 'r': 1, "
#define STILL(x) "{" PICTURE "'description': ']}', 'x': [" #x "], 'y': [0]}\n"
#define FAULTY "{'circles': [{'x': oops}]}\n"

static const char *x_in_frame(const char *text, uint64_t frame) {
    const Filmed filmed = film_frame(scene_write(text), "", frame);
    return filmed.error ? filmed.error : filmed_values(filmed, FILMED_X);
}

static void scenes_between_are_not_parsed_but_their_lines_count(void **state) {
    (void)state;
    const char *text = STILL(0) STILL(1) FAULTY STILL(3) FAULTY STILL(5);
    assert_string_equal(x_in_frame(text, 3), "3");
    assert_string_equal(x_in_frame(text, 5), "5");
    assert_contains(x_in_frame(text, 4), "scene.json:5:20: circles[0].x: expected");
}

static void scenes_of_many_frames_keep_their_length(void **state) {
    (void)state;
    file_write_text("three.json", "{\"frames\": 3}");
    const char *const long_scenes[] = {"{'frames': 3}", "{'fr\\u0061mes': 3}",
                                       "{'layers': [{'file': 'three.json'}]}"};
    for (size_t i = 0; i < COUNT_OF(long_scenes); i++) {
        const char *text = test_text(STILL(0) "[][]%s[]" STILL(7) STILL(8), long_scenes[i]);
        assert_string_equal(x_in_frame(text, 7), "7");
    }
}

static void a_skipped_scene_that_never_ends_is_refused(void **state) {
    (void)state;
    assert_contains(x_in_frame(STILL(0) STILL(1) "{'x': [1], 'y': [1] " STILL(3) STILL(4), 4),
                    "scene.json:3:21: y: expected ',' or '}'");
}

static void the_range_of_colours_is_the_same_however_a_frame_is_reached(void **state) {
    (void)state;
    const char *scene = "{\"r\": 2, \"circles\": [{\"x\": 0, \"y\": 0, \"color\": [%d, 1, 1]}]}";
    for (int first = 1; first <= 255; first += 254) {
        const int reds[] = {first, 1, 200, 1, 1};
        const char *text = "";
        for (size_t i = 0; i < COUNT_OF(reds); i++)
            text = test_text("%s%s", text, test_text(scene, reds[i]));
        file_write_text("film.json", text);
        assert_string_equal(filmed_colors(film_frame("film.json", "", 3)),
                            first == 1 ? "#ffffff" : "#010101");
        assert_succeeds(run_shell("circler render film.json -s 2 -o all%%d.ppm && cat film.json | "
                                  "circler render - -s 2 --frames 3 -o one.ppm && "
                                  "cmp all3.ppm one.ppm"));
    }
}

static void a_pipe_is_skipped_across_its_buffers_and_counted(void **state) {
    (void)state;
    assert_contains(
        assert_status(run_shell("yes '{\"r\": 1, \"description\": \"{\", \"circles\": []}' | "
                                "head -n 90000 | circler render - --frames 90000 -o a.ppm"),
                      1)
            .err,
        "the input has 90000,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(scenes_between_are_not_parsed_but_their_lines_count),
        scratch_test(scenes_of_many_frames_keep_their_length),
        scratch_test(a_skipped_scene_that_never_ends_is_refused),
        scratch_test(the_range_of_colours_is_the_same_however_a_frame_is_reached),
        scratch_test(a_pipe_is_skipped_across_its_buffers_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
