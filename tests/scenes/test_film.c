// Views, and what must be the same in all frames.
#include <unistd.h>

#include "scenes/film/film.h"
#include "tests/scenes/filming.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

static const char *places(Filmed filmed) {
    return filmed.error ? filmed.error
                        : test_text("%s / %s", filmed_values(filmed, FILMED_X),
                                    filmed_values(filmed, FILMED_Y));
}

static void a_view_is_widened_stretched_or_flipped(void **state) {
    (void)state;
    const char *corners = "x,y\n0,0\n10,10\n";
    assert_string_equal(places(try_text(corners, "size=200x100 view=0,0,10,10")), "50 150 / 0 100");
    assert_string_equal(places(try_text(corners, "size=100x200 view=0,10,10,0")), "0 100 / 150 50");
    assert_string_equal(places(try_text(corners, "size=200x100 view=10,0,0,10 aspect=stretch")),
                        "200 0 / 0 100");
    assert_string_equal(places(try_text("x,y\n1000000000000.25,-1000000000000.5\n",
                                        "size=100 view=1e12,-1000000000001,1000000000001,-1e12")),
                        "25 / 50");
}

static void the_classic_rule_passes_floats_through(void **state) {
    (void)state;
    const Filmed filmed = try_text("[{\"x\": 0.1, \"y\": 0.7, \"r\": 0.3}]", "size=49 edges=hard");
    assert_memory_equal(filmed.discs, (&(Disc){0.1F, 0.7F, 0.3F, 0}), sizeof(Disc));
}

static void fit_shows_whole_discs_with_a_small_margin(void **state) {
    (void)state;
    static const char *const OPTIONS[] = {"",
                                          "aspect=stretch",
                                          "radius=40px",
                                          "radius=2 aspect=stretch",
                                          "radius_scale=3",
                                          "radius_range=30,30",
                                          "min_radius=50 aspect=stretch"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        const Filmed filmed = try_text("x,y,r\n-50,7,4\n20,-300,1\n0,90,5\n",
                                       test_text("size=400x300 %s", OPTIONS[i]));
        float gap = INFINITY;
        assert_int_equal(filmed.count, 3);
        for (size_t j = 0; j < filmed.count; j++) {
            const Disc disc = filmed.discs[j];
            gap = fminf(gap, fminf(fminf(disc.x, 400 - disc.x), fminf(disc.y, 300 - disc.y)) -
                                 disc.radius);
        }
        assert_in_range((int)gap, 8, 15);
    }
    assert_string_equal(places(try_text("x,y\n1e300,-3\n", "size=100")), "50 / 50");
    assert_string_equal(places(try_text("x,y\n1e-200,0\n3e-200,0\n", "size=100")), "4 96 / 50 50");
}

static const char *dump_frame(int box, const char *atom) {
    return test_text("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS pp pp pp\n"
                     "0 %d\n0 %d\n0 40\nITEM: ATOMS id x y z vx element\n%s",
                     atom[0] != '\0', box, box, atom);
}

static const char *write_growing_dump(void) {
    return file_write_text("a.dump",
                           test_text("%s%s%s", dump_frame(10, "1 5 5 10 0 O\n"), dump_frame(10, ""),
                                     dump_frame(20, "1 15 5 30 8 H\n")));
}

static void dumps_show_the_box_of_all_frames(void **state) {
    (void)state;
    const char *dump = write_growing_dump();
    assert_string_equal(places(film_frame(dump, "size=100", 0)), "25 / 25");
    assert_string_equal(places(film_frame(dump, "size=100", 1)), " / ");
    assert_string_equal(places(film_frame(dump, "size=100", 2)), "75 / 25");
    assert_string_equal(places(film_frame(dump, "size=100", 3)), "there is no such frame");
    assert_string_equal(places(film_frame(dump, "size=100 y=z aspect=stretch", 2)), "75 / 75");
    assert_string_equal(places(film_frame(dump, "size=100 y=vx aspect=stretch", 2)), "96 / 96");
}

static void colours_are_the_same_over_frames_and_inputs(void **state) {
    (void)state;
    write_growing_dump();
    file_write_text("b.dump", dump_frame(10, "1 5 5 0 32 C\n"));
    const char *by_speed = "color_by=vx colormap=black,blue";
    const char *by_element = "color_by=element colormap=red,lime,blue";
    assert_string_equal(filmed_colors(film_frame("a.dump b.dump", by_speed, 2)), "#000040");
    assert_string_equal(filmed_colors(film_frame("a.dump b.dump", by_element, 0)), "#0000ff");
    assert_string_equal(filmed_colors(film_frame("a.dump b.dump", by_element, 3)), "#ff0000");

    file_write_text("given.json", "{\"file\": \"b.dump\", \"color_range\": [0, 1]}");
    assert_string_equal(filmed_colors(film_frame("given.json a.dump", by_speed, 3)), "#000040");

    file_write_text("dark.csv", "x,y,r,g,b\n1,1,1,1,1\n");
    file_write_text("none.csv", "x,y,r,g,b\n");
    file_write_text("light.csv", "x,y,r,g,b\n1,1,255,0,0\n");
    assert_string_equal(filmed_colors(film_frame("dark.csv none.csv light.csv", "", 0)), "#010101");
}

static void text_in_one_file_makes_categories_in_all(void **state) {
    (void)state;
    file_write_text("numbers.csv", "x,y,kind\n1,1,1\n2,2,2\n");
    file_write_text("text.csv", "x,y,kind\n1,1,2\n2,2,a\n3,3,a\n");
    const char *by_kind = "color_by=kind colormap=red,lime,blue";
    const char *numbers = "#ff0000 #00ff00", *text = "#00ff00 #0000ff #0000ff";
    assert_string_equal(filmed_colors(film_frame("numbers.csv text.csv", by_kind, 0)), numbers);
    assert_string_equal(filmed_colors(film_frame("numbers.csv text.csv", by_kind, 1)), text);
    assert_string_equal(filmed_colors(film_frame("text.csv numbers.csv", by_kind, 0)), text);
    assert_string_equal(filmed_colors(film_frame("text.csv numbers.csv", by_kind, 1)), numbers);
    assert_string_equal(filmed_colors(film_frame("numbers.csv numbers.csv", by_kind, 1)),
                        "#ff0000 #0000ff"); // the ends of a scale

    file_write_text("skips.csv", "x,y,kind\n1,1,1\n,2,2\n"); // read twice, but counted once
    assert_contains(film_frame("skips.csv text.csv", by_kind, 0).notices, "skipped 1 row");
}

typedef struct {
    bool has_slept;
    const char *notices;
} SlowSurvey;

static void sleep_once(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    SlowSurvey *survey = context;
    if (strcmp(activity, "surveying frames") == 0 && !survey->has_slept)
        survey->has_slept = sleep(2) == 0;
}

static void add_notice(void *context, NoticeKind kind, const char *message) {
    (void)kind;
    SlowSurvey *survey = context;
    survey->notices = test_text("%s%s\n", survey->notices, message);
}

static void a_long_survey_names_the_options_that_avoid_it(void **state) {
    (void)state;
    const char *scene = file_write_text(
        "scene.json",
        "{\"frames\": 5, \"view\": \"fit\", \"radius\": 1, \"color_by\": \"x\", "
        "\"generate\": {\"count\": 3, \"formulas\": [\"x = i + frame\", \"y = i\"]}}");
    SlowSurvey survey = {.notices = ""};
    const Reporter reporter = {add_notice, sleep_once, &survey};
    Error error;
    Film *film = film_open(&(FilmRequest){&scene, 1, .read.reporter = &reporter}, &error);
    assert_non_null(film);
    film_close(film);
    assert_string_equal(survey.notices, "every frame is read first, so that all are drawn alike; "
                                        "giving --view, --color-range spares that\n");
    assert_lacks(film_frame(scene, "view=0,0,3,3 color_range=0,3", 0).notices, "read first");
}

static void what_options_fix_needs_no_pass(void **state) {
    (void)state;
    file_write_text("good.csv", "x,y,v\n1,1,1\n");
    const char *inputs = "good.csv missing.csv";
    assert_null(film_frame(inputs, "view=0,0,2,2 radius=1 color_by=v color_range=0,1", 0).error);
    assert_contains(film_frame(inputs, "view=0,0,2,2 radius=1 color_by=v", 0).error, "missing.csv");
    assert_contains(film_frame(inputs, "view=0,0,2,2", 0).error, "missing.csv");
}

static void a_pipe_is_settled_on_its_first_frame_and_says_so(void **state) {
    (void)state;
    write_growing_dump();
    const char *command = "cat a.dump | circler render - -s 40 -o pipe/%d.png";
    assert_contains(assert_succeeds(run_shell("%s", command)).err, "settled on its first frame");
    assert_int_not_equal(picture_pixel(picture_read("pipe/0.png"), 20, 20), 0xffffff);
    assert_true(files_equal("pipe/1.png", "pipe/2.png")); // the atom has left the first box
    assert_string_equal(run_shell("%s --view 0,0,20,20 --radius 1", command).err, "");
    assert_string_equal(run_shell("printf 'x,y\\n1,2\\n' | circler render - -o one.png").err, "");
}

static void a_layer_that_ends_early_holds_its_last_frame(void **state) {
    (void)state;
    write_growing_dump();
    file_write_text("scene.json", "{\"size\": 100, \"view\": [0, 0, 100, 100], \"frames\": 9,"
                                  "\"layers\": [{\"file\": \"a.dump\"},"
                                  "{\"circles\": [{\"x\": 1, \"y\": 2, \"r\": 3}]}]}");
    assert_string_equal(places(film_frame("scene.json", "", 0)), "5 1 / 5 2");
    assert_string_equal(places(film_frame("scene.json", "", 8)), "15 1 / 5 2");
    assert_string_equal(places(film_frame("scene.json", "radius=1", 7)), "15 1 / 5 2");
}

// Threads that were given the later frames would draw them, with the same faulty row.
static void strict_refuses_a_frame_as_it_is_read(void **state) {
    (void)state;
    file_write_text("bad.csv", "x,y\n1,1\n,2\n");
    const char *scene =
        file_write_text("scene.json", "{\"frames\": 8, \"file\": \"bad.csv\", \"radius\": 1}");
    Error error;
    Film *film = film_open(&(FilmRequest){&scene, 1, .read.strict = true}, &error);
    assert_non_null(film);
    PreparedFrame *frame = NULL;
    assert_false(film_read(film, 0, &frame, &error));
    assert_null(frame);
    assert_contains(error.message, "cannot draw line 3 of bad.csv");
    film_close(film);
}

static void files_share_a_picture_but_are_not_kept_for_it(void **state) {
    (void)state;
    const char *const inputs[] = {file_write_text("a.csv", "x,y,radius\n1,1,1\n"),
                                  file_write_text("b.csv", "radius,y,x\n2,2,2\n"),
                                  file_write_text("c.csv", "x,y,diameter\n3,3,3\n")};
    Error error;
    Film *film = film_open(&(FilmRequest){inputs, .input_count = 3}, &error);
    assert_non_null(film);
    PreparedFrame *frames[3];
    for (size_t i = 0; i < 3; i++) {
        assert_true(film_read(film, i, &frames[i], &error));
        assert_int_equal(frames[i]->document->users, 2); // the frame and the sequence
    }
    assert_ptr_equal(frames[0]->picture, frames[1]->picture);
    assert_ptr_not_equal(frames[1]->picture, frames[2]->picture);
    for (size_t i = 0; i < 3; i++)
        prepared_frame_close(frames[i]);
    film_close(film);
}

static void reading_is_one_bar_over_all_frames_and_inputs(void **state) {
    (void)state;
    file_write_text("a.xyz", "1\n\nC 1 2 3\n1\n\nC 4 5 6\n");
    file_write_text("b.xyz", "1\n\nC 7 8 9\n");
    assert_contains(film_frame("a.xyz b.xyz", "", 2).progress, "11/33 22/33 33/33 ");
    assert_string_equal(film_frame("a.xyz", "view=0,0,9,9 radius=1", 1).progress, "11/22 22/22 ");
    assert_contains(try_text("{\"layers\": [{\"file\": \"a.xyz\"}]}", "").progress, "11/22 ");
}

// The ink, in layers, at which the map reaches a level.
static double ink_at(const char *scene, const char *options, size_t level) {
    const Filmed filmed = try_text(scene, test_text("blend=density %s", options));
    assert_null(filmed.error);
    for (size_t i = 1; i < DENSITY_LEVELS; i++)
        assert_true(filmed.density.least_ink[i - 1] <= filmed.density.least_ink[i]);
    return (double)filmed.density.least_ink[level] / (double)INK_UNIT;
}

static const char *even_spread(int count) {
    return test_text("{\"generate\": {\"count\": %d, \"formulas\": "
                     "[\"x = 3 * random() - 1\", \"y = 3 * random() - 1\"]}}",
                     count);
}

// Evenly spread circles give a known median depth, whatever share of them is sampled.
static void density_finds_the_depth_from_a_sample(void **state) {
    (void)state;
    static const struct {
        int count, side;
        double radius, alpha;
    } CASES[] = {{2700000, 300, 2, 1}, {900000, 4000, 40, 0.1}, {90000, 500, 100, 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const double share = CASES[i].radius / CASES[i].side;
        const double depth = CASES[i].count / 9.0 * M_PI * share * share * CASES[i].alpha;
        const double median = ink_at(even_spread(CASES[i].count),
                                     test_text("color_scale=equalize size=%d radius=%gpx alpha=%g",
                                               CASES[i].side, CASES[i].radius, CASES[i].alpha),
                                     DENSITY_LEVELS / 2);
        assert_in_range((int)(100 * median / depth), 90, 110);
    }
    assert_int_equal(lround(ink_at("[]", "color_range=1,100", DENSITY_LEVELS / 2)), 10);
    assert_int_equal(lround(ink_at("[]", "color_range=0,100 color_scale=linear", 64)), 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_view_is_widened_stretched_or_flipped),
        scratch_test(the_classic_rule_passes_floats_through),
        scratch_test(fit_shows_whole_discs_with_a_small_margin),
        scratch_test(dumps_show_the_box_of_all_frames),
        scratch_test(colours_are_the_same_over_frames_and_inputs),
        scratch_test(text_in_one_file_makes_categories_in_all),
        scratch_test(a_long_survey_names_the_options_that_avoid_it),
        scratch_test(what_options_fix_needs_no_pass),
        scratch_test(a_pipe_is_settled_on_its_first_frame_and_says_so),
        scratch_test(a_layer_that_ends_early_holds_its_last_frame),
        scratch_test(strict_refuses_a_frame_as_it_is_read),
        scratch_test(files_share_a_picture_but_are_not_kept_for_it),
        scratch_test(reading_is_one_bar_over_all_frames_and_inputs),
        scratch_test(density_finds_the_depth_from_a_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
