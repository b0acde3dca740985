#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/scenes/documents.h"
#include "tests/scenes/filming.h"

static void circles_give_only_the_columns_that_they_use(void **state) {
    (void)state;
    Document *document =
        document_of("[{'x': 1, 'y': -2e3}, {'\\u0079': 0.1, 'radius': 2, 'x': 3}]");
    assert_int_equal(document->layers[0].series->schema.column_count, 3);
    assert_values(column_at(document, 0, 0, "y"), -2000, 0.1);
    assert_values(column_at(document, 0, 0, "r"), NAN, 2);
    document_close(document);
}

static void a_key_may_first_appear_late_in_a_long_array(void **state) {
    (void)state;
    FILE *file = fopen("long.json", "w");
    if (!file)
        test_fail("cannot create long.json");
    for (int i = 0; i < 100000; i++)
        assert_true(fprintf(file, "%c{\"x\":%d,\"y\":0%s}", i ? ',' : '[', i,
                            i == 70000 ? ",\"alpha\":0.5" : "") > 0);
    assert_true(fputs("]", file) >= 0 && fclose(file) == 0);
    Document *document = document_named("long.json", 0);
    const Values x = column_at(document, 0, 0, "x"), alpha = column_at(document, 0, 0, "alpha");
    assert_int_equal(x.count, 100000);
    for (size_t i = 0; i < x.count; i++)
        assert_true(x.values[i] == (double)i && !isnan(alpha.values[i]) == (i == 70000));
    document_close(document);
}

static void the_range_of_colours_is_settled_for_the_whole_scene(void **state) {
    (void)state;
    Document *document = document_of(
        "{'layers': [{'x': [0, 0, 0], 'y': [0, 0, 0], 'color': [[1, 1, 1], 'red', '#ff000033'],"
        "'alpha': [null, 0.25, 0.5]}, {'circles': [{'x': 0, 'y': 0, 'color': [255, 0, 0, "
        "0.5]}]}]}");
    assert_values_within(column_at(document, 0, 0, "red"), 1e-7, 1.0 / 255, 1, 1);
    assert_values_within(column_at(document, 0, 0, "alpha"), 1e-7, NAN, 0.25, 0.5);
    assert_values_within(column_at(document, 0, 0, "color_alpha"), 1e-7, NAN, NAN, 0.2);
    assert_values(column_at(document, 1, 0, "red"), 1);
    assert_values(column_at(document, 1, 0, "color_alpha"), 0.5);
    document_close(document);
}

static void a_colour_keeps_its_alpha_and_multiplies_any_other(void **state) {
    (void)state;
    const char *scene = scene_write("{'alpha': 0.5, 'x': [0, 0, 0], 'y': [0, 0, 0], 'color': "
                                    "['#00000033', [0, 0, 0, 1], 'black']}");
    assert_string_equal(filmed_values(film_frame(scene, "", 0), FILMED_ALPHA), "0.1 0.5 0.5");
    assert_string_equal(filmed_values(film_frame(scene, "alpha=1", 0), FILMED_ALPHA), "0.2 1 1");
    assert_string_equal(filmed_values(film_frame(scene, "color=red", 0), FILMED_ALPHA),
                        "0.5 0.5 0.5");
    scene = scene_write("{'frames': 2, 'motion': {}, 'circles': [{'x': 0, 'y': 0, 'alpha': 0.5, "
                        "'color': [0, 0, 0, 0.5]}]}");
    assert_string_equal(filmed_values(film_frame(scene, "order=x", 1), FILMED_ALPHA), "0.25");
}

static void a_stated_range_replaces_the_guessed_one(void **state) {
    (void)state;
    const char *circles = "'x': [0, 0, 0], 'y': [0, 0, 0], 'alpha': [50, 100, null], "
                          "'color': [[127.5, 1, 2], 'teal', '#ff000033']";
    const char *colors = "#80010280 #008080 #ff000033";
    const char *stated = test_text("{%s, 'rgb_max': 255, 'alpha_max': 100}", circles);
    assert_string_equal(filmed_colors(film_frame(scene_write(stated), "", 0)), colors);

    const char *bare = scene_write(test_text("{%s}", circles));
    assert_contains(refusal_of(bare), "add \"rgb_max\": 255");
    assert_string_equal(filmed_colors(film_frame(bare, "rgb_max=255 alpha_max=100", 0)), colors);
    file_write_text("outer.json", "{\"rgb_max\": 255, \"layers\": "
                                  "[{\"file\": \"scene.json\", \"alpha_max\": 100}]}");
    assert_string_equal(filmed_colors(film_frame("outer.json", "", 0)), colors);
}

static void arrays_may_come_with_a_style_and_named_columns(void **state) {
    (void)state;
    Document *document = document_of(
        "{'color': [ 1, 0, 0], 'r': '2px', 'x': [1, 2, 3], 'y': [4, 5, 6], 'columns': "
        "{'mass': [7, null, 9], 'kind': ['caf\\u00e9', null, 'b'], 'none': [null, null, null]}}");
    const Style *style = &document->settings.style;
    assert_true(style->color.red == 1 && style->radius.in_pixels);
    assert_values(column_at(document, 0, 0, "mass"), 7, NAN, 9);
    assert_values(column_at(document, 0, 0, "kind"), 0, NAN, 1);
    assert_values(column_at(document, 0, 0, "none"), NAN, NAN, NAN);
    Series *series = document->layers[0].series;
    Table *table = table_at(series, 0);
    size_t count = 0;
    assert_string_equal(table->labels(table, column_index(series, "kind"), &count)[0], "café");
    table->close(table);
    document_close(document);
}

static void settings_take_text_numbers_and_arrays(void **state) {
    (void)state;
    Document *document = document_of(
        "{'size': [800, 600], 'view': [0.30000000000000004, 0, 4, 3], 'edges': 'hard', "
        "'background': "
        "{'bottom': [0, 0, 1], 'top': 'red'}, 'colormap': ['navy', [1, 0.5, 0]], 'layers': "
        "[{'circles': [], 'categories': ['a,b', 3], 'color_by': 2, 'shading': 'snow'}]}");
    const Settings *settings = &document->settings;
    const Style *style = &document->layers[0].style;
    assert_true(settings->size.height == 600 && settings->view.x0 == 0.1 + 0.2);
    assert_true(settings->background.top.red == 1 && settings->background.bottom.blue == 1);
    assert_true(settings->edges == EDGES_HARD && settings_has(settings, SETTING_COLORMAP));
    assert_true(style->shading == SHADING_SNOW && !settings_has(settings, SETTING_SHADING));
    assert_string_equal(style->categories, "a\\,b,3");
    assert_string_equal(style->color_by, "2");
    document_close(document);
}

static void extra_keys_and_nulls_warn_once_each(void **state) {
    (void)state;
    notices_taken();
    document_close(document_of(
        "[{'x': 0, 'y': 0, 'id': 7, 'colour': 'red'},\n"
        " {'x': null, 'y': 0, 'tags': [{'a': true}]}, {'x': 0, 'y': null, 'id': NaN}]"));
    assert_string_equal(
        notices_taken(),
        "scene.json:1:19: [0].id: ignored in circles: \"id\", \"colour\" (did you mean "
        "\"color\"?), \"tags\"\n"
        "scene.json:2:8: [1].x: skipped a circle for a null coordinate (2 in all)\n");
    assert_contains(refusal_of(scene_write("{'circles': [{'cx': 0, 'cy': 0}]}")),
                    "expected the key \"x\"");
    assert_contains(notices_taken(), "\"cx\" (did you mean \"x\"?)");
}

static void files_are_relative_to_the_scene_that_names_them(void **state) {
    (void)state;
    file_write_text("a/top.json", "{\"layers\": [{\"file\": \"b/part.json\", \"alpha\": 0.25}]}");
    file_write_text("a/b/part.json", "{\"size\": 9, \"alpha\": 1, \"radius\": 3, \"layers\": "
                                     "[{\"x\": [1], \"y\": [2]}, {\"file\": \"points.csv\"}]}");
    file_write_text("a/b/points.csv", "x,y\n5,6\n");
    Document *document = document_named("a/top.json", 0);
    assert_string_equal(document->layers[1].series->name, "a/b/points.csv");
    assert_values(column_at(document, 1, 0, "y"), 6);
    assert_true(document->layers[1].style.alpha == 0.25);
    assert_true(document->layers[1].style.radius.value == 3);
    assert_false(settings_has(&document->settings, SETTING_SIZE));
    document_close(document);
}

static void only_a_regular_file_hides_a_built_in_scene(void **state) {
    (void)state;
    file_write_text("rgb", "[]");
    assert_int_equal(mkdir("rgby", 0700), 0);
    Document *file = document_named("rgb", 0), *builtin = document_named("rgby", 0);
    assert_int_equal(column_at(file, 0, 0, "x").count, 0);
    assert_int_equal(column_at(builtin, 0, 0, "x").count, 4);
    assert_contains(refusal_of("rand10"), "did you mean \"rand10k\"");
    document_close(file);
    document_close(builtin);
}

// Sends each byte only when the last has been read, and each scene only when the last is answered.
static _Noreturn void drip(const char *scene, int scenes, int output, int answers) {
    for (char answer = 0; scenes-- > 0;) {
        for (const char *byte = scene; *byte; byte++) {
            int waiting = (int)write(output, byte, 1);
            while (waiting > 0 && ioctl(output, FIONREAD, &waiting) == 0)
                usleep(50);
        }
        if (read(answers, &answer, 1) != 1)
            _exit(1);
    }
    _exit(0);
}

static void a_stream_is_read_as_it_arrives(void **state) {
    (void)state;
    int data[2] = {-1, -1}, answers[2] = {-1, -1};
    assert_true(pipe(data) == 0 && pipe(answers) == 0);
    const pid_t writer = fork();
    if (writer == 0) {
        close(answers[1]);
        drip("\n{\"color\": [ 0, 0, 1], \"circles\": [{\"x\": -12.5e-1, \"r\": null, \"y\": 0}], "
             "\"edges\": \"hard\", \"seed\": 12}",
             3, data[1], answers[0]);
    }
    close(data[1]);
    alarm(60); // a reader that waits for too much would wait for ever
    Error error;
    Input *input = input_open(&(InputRequest){.name = test_text("/dev/fd/%d", data[0])}, &error);
    assert_true(input && !input_can_reopen(input));
    Document *document = NULL;
    for (int scene = 0; scene < 3; scene++) {
        assert_true(input_next(input, &document, &error));
        assert_values(column_at(document, 0, 0, "x"), -1.25);
        assert_int_equal(document->settings.seed, 12);
        document_close(document);
        assert_int_equal(write(answers[1], "", 1), 1);
    }
    assert_true(input_next(input, &document, &error) && !document);
    input_close(input);
    assert_int_equal(waitpid(writer, NULL, 0), writer);
    alarm(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(circles_give_only_the_columns_that_they_use),
        scratch_test(a_key_may_first_appear_late_in_a_long_array),
        scratch_test(the_range_of_colours_is_settled_for_the_whole_scene),
        scratch_test(a_colour_keeps_its_alpha_and_multiplies_any_other),
        scratch_test(a_stated_range_replaces_the_guessed_one),
        scratch_test(arrays_may_come_with_a_style_and_named_columns),
        scratch_test(settings_take_text_numbers_and_arrays),
        scratch_test(extra_keys_and_nulls_warn_once_each),
        scratch_test(files_are_relative_to_the_scene_that_names_them),
        scratch_test(only_a_regular_file_hides_a_built_in_scene),
        cmocka_unit_test(a_stream_is_read_as_it_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
