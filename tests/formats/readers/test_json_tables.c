// JSON data as tables, and the JSON that stays a scene.
#include <math.h>
#include <stdlib.h>

#include "tests/cmd/samples.h"
#include "tests/formats/readers/reading.h"

#define SCENE NULL, "taken for json\n"

// The cases are written with single quotes.
static char *json_of(const char *text) {
    char *json = test_text("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

static void check_cases(ReadOptions options, const ReadingCase *cases, size_t count) {
    for (const ReadingCase *each = cases; each < cases + count; each++)
        check_reading_with(options, json_of(each->input),
                           each->content ? test_text("json-table %s", each->content) : NULL,
                           each->said);
}

static void arrays_records_and_lines_are_rows(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"[[3, 40], [-12, 7.5], [55, -20]]", "_ _ | 3 40; -12 7.5; 55 -20", NULL},
        {"\uFEFF [ [1,2,'a'] ,\r\n [3,4] , null ]\n", "_ _ _$ | 1 2 a; 3 4 ?; ? ? ?", NULL},
        {"[['u', 'v'], [1, 2]]", "u v | 1 2", NULL},
        {"[1, 2]\n[3, 4]\n", "_ _ | 1 2; 3 4", NULL},
        {"[{'n': 'a', 'u': 0.2, 'v': -1.5}, {'v': 2, 'u': 1, 'w': 3}]",
         "n$ u v w | a 0.2 -1.5 ?; ? 1 2 3", NULL},
        {"{'x':1,'y':2}\n{'x':3,'y':5}\n", "x y | 1 2; 3 5", NULL},
        {"{'file':'a.jpg','x':0.5,'y':2}{'file':'b.jpg','x':3,'y':5}",
         "file$ x y | a.jpg 0.5 2; b.jpg 3 5", NULL},
        {"[{'at': {'lat': 1, 'lon': 2}, 'tags': ['a', 'b'], 'none': {}}]",
         "at_lat at_lon tags_1$ tags_2$ | 1 2 a b", NULL},
        {"[{'pos': [1, 2], 'umap': [3, 4]}]", "x y umap_1 umap_2 | 1 2 3 4", NULL},
        {"[{'u': 1, 'all': [[1, 2]]}]", "u | 1", ":1: an array in a record gives columns only"},
    };
    check_cases((ReadOptions){0}, cases, COUNT_OF(cases));
}

static void values_keep_their_meaning(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"[{'u': NaN, 'v': -Infinity}, {'u': null, 'v': Infinity}]", "u v | ? -inf; ? inf", NULL},
        {"[{'lat': '59.9', 'zip': '007', 'ok': true}, {'lat': '', 'zip': '7', 'ok': false}]",
         "lat zip$ ok$ | 59.9 007 true; ? 7 false", NULL},
        {"[{'n': 'a\\u0000b', 'u': '1,5', 'v': 'n/a', 'w': '1,234'}]",
         "n$ u v w$ | a\uFFFDb 1.5 ? 1,234", NULL},
        {"[{'k': ' a '}, {'k': 'a'}, {'k': ' '}]", "k$ | a; a; ?", NULL},
        {"[{'k': 1}, {'k': 'X'}, {'k': 'Y'}]", "k$ | 1; X; Y", NULL},
        {"[{'u': 0.5},\n{'u': 'oops'},\n{'u': 2}]", "u | 0.5; ?; 2",
         ":2: \"oops\" in column \"u\" is not a number"},
        {"[{'\\u00e9': '\\ud83d\\ude00\\t\\\\\\/\\ud83d'}]", "é$ | 😀\t\\/\uFFFD", NULL},
    };
    check_cases((ReadOptions){0}, cases, COUNT_OF(cases));
    const char *stem = test_text("%070d", 0);
    check_reading(bytes_of(test_text("[{\"%sa\": 1, \"%sb\": 2}]", stem, stem)),
                  test_text("json-table %sa %sb | 1 2", stem, stem), NULL);
}

#define FEATURE(properties, type, coordinates)                                                     \
    "{'type': 'Feature', 'properties': " properties ", 'geometry': {'type': '" type                \
    "', 'coordinates': " coordinates "}}"
#define WELL FEATURE("{'kind': 'well'}", "Point", "[10.5, 59.9]")
#define ROAD FEATURE("{'lanes': 2}", "LineString", "[[0, 0], [1, 1]]")
#define COLLECTION(features) "{'type': 'FeatureCollection', 'features': [" features "]}"

static void geojson_points_are_rows(void **state) {
    (void)state;
    static const char WELL_ROW[] = "longitude latitude kind$ | 10.5 59.9 well";
    static const ReadingCase cases[] = {
        {COLLECTION(WELL), WELL_ROW, NULL},
        {WELL, WELL_ROW, NULL},
        {"[" WELL "]", WELL_ROW, NULL},
        {WELL "\n" WELL, "longitude latitude kind$ | 10.5 59.9 well; 10.5 59.9 well", NULL},
        {"{'bbox': [0, 0, 1, 1], 'crs': {'properties': {'name': 'CRS84'}}, 'features': "
         "[{'geometry': "
         "{'coordinates': [10.5, 59.9], 'type': 'Point'}, 'properties': {'kind': 'well'}}], 'id': "
         "3, 'type': 'FeatureCollection'}",
         WELL_ROW, NULL},
        {"{'type': 'MultiPoint', 'coordinates': [[1, 2], [3, 4, 5]]}",
         "longitude latitude altitude | 1 2 ?; 3 4 5", NULL},
        {COLLECTION(FEATURE("{'latitude': 'N'}", "MultiPoint", "[[1, 2], [3, 4]]")),
         "longitude point_latitude latitude$ | 1 2 N; 3 4 N", NULL},
        {COLLECTION("{'id': 'a', 'properties': null, 'geometry': null}"),
         "longitude latitude id$ | ? ? a", NULL},
        {"{'type': 'GeometryCollection', 'geometries': [{'type': 'Point', 'coordinates': [1, 2]}]}",
         "longitude latitude | 1 2", NULL},
        {FEATURE("{}", "Point", "['n/a', '2']"), "longitude latitude | ? 2", NULL},
        {COLLECTION(""), "longitude latitude |", NULL},
        {COLLECTION(WELL ",\n" ROAD), WELL_ROW, ":2: lines and polygons are left out (1 features"},
        {COLLECTION(FEATURE("{}", "Polygon", "[[[0, 0], [1, 1], [0, 1]]]")), NULL,
         "holds no points"},
    };
    check_cases((ReadOptions){0}, cases, COUNT_OF(cases));
    check_reading_with((ReadOptions){.strict = true}, json_of(COLLECTION(WELL "," ROAD)), NULL,
                       "expected a point");
}

static void scenes_stay_scenes(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"[]", SCENE},
        {"{} {}", SCENE},
        {"[{'x': 1, 'y': 2, 'kind': 'a', 'type': 'Point', 'coordinates': [1, 2]}]", SCENE},
        {"[{'x': 1, 'r': 2, 'color': 'red'}]", SCENE},
        {"[{'x': 1, 'y': 2}] [{'x': 2, 'y': 2}]", SCENE},
        {"{'size': 5, 'seed': 1}\n{'size': 5, 'seed': 2}", SCENE},
        {"{'x': 1, 'y': 2, 'file': 'a'}\n{'x': 1, 'y': 2, 'file': 'b'}", SCENE},
        {"{'r': [1], 'x': [1], 'y': [2]}\n{'x': [1], 'y': [2]}", SCENE},
        {"{'backgrond': 'red', 'circles': []} {}", SCENE},
        {"{'cirles': [{'x': 1, 'y': 2}]}", SCENE},
        {"[1, 2, 3, 4]", SCENE},
    };
    check_cases((ReadOptions){0}, cases, COUNT_OF(cases));
    check_cases((ReadOptions){.format = "json", .column_texts = (const char *[]){"x", "r", NULL}},
                cases, COUNT_OF(cases));
    // None of them waits for what may follow in a pipe.
    for (size_t i = 0; i < 3; i++) {
        static const char *const WHOLE[] = {"[]", "{'size': 5}", "{'file': 'a', 'new_key': 1}"};
        assert_contains(reading_of(source_of_pipe(bytes_of(json_of(WHOLE[i])), 1, true)).said,
                        "taken for json");
    }
}

static void options_make_circles_a_table(void **state) {
    (void)state;
    static const ReadingCase circles = {"[{'x': 1, 'y': 2, 'kind': 'a'}]", "x y kind$ | 1 2 a",
                                        NULL};
    check_cases((ReadOptions){.column_texts = (const char *[]){"x", "kind", NULL}}, &circles, 1);
    check_cases((ReadOptions){.format = "json-table"}, &circles, 1);
    check_reading_with((ReadOptions){.format = "json"}, "[[1, 2]]", "json-table _ _ | 1 2", NULL);
}

static void faults_are_located(void **state) {
    (void)state;
    static const ReadingCase cases[] = {
        {"[[1, 2],\n [3, 4", NULL, ":2:7: [1][1]: expected ',' or ']', but the input ends"},
        {"{'u': 1, 'v': 1}\n{'u': 2}\n{'u': ", NULL,
         ":3:7: u: expected a value, but the input ends"},
        {"[[[1, 2], [3, 4]]]", NULL, "[0][0]: expected a number or text in this row, not an array"},
        {"[[1, 2], 3]", NULL, "[1]: expected a row"},
        {"[[1, 2]] [[3, 4]]", NULL, "expected the end of the input after the array of rows"},
        {"[{'u': 1}, {'u': '\\q'}]", NULL, "[1].u: expected valid JSON"},
        {"[[]]", NULL, "holds no rows"},
        {COLLECTION(FEATURE("{}", "Point", "['east', 1]")), NULL,
         "coordinates[0]: expected a number"},
    };
    check_cases((ReadOptions){0}, cases, COUNT_OF(cases));
}

static void late_keys_and_types_are_found_in_a_file(void **state) {
    (void)state;
    enum { ROWS = 200000 };
    char *text = test_keep(malloc((size_t)ROWS * 32)), *end = text;
    for (int row = 0; row < ROWS; row++)
        end = stpcpy(end, "{\"u\": 1, \"note\": null}\n");
    const Bytes input = bytes_between(text, stpcpy(end, "{\"note\": \"a\", \"late\": 7}\n"));
    const ReadOptions options = {.column_texts = (const char *[]){"late", NULL}};
    Series *series = series_of(source_of(input), options);
    Table *table = frame_of(series, 0);
    assert_int_equal(series->schema.column_count, 3);
    assert_true(cell_of(table, ROWS, 2) == 7 && isnan(cell_of(table, ROWS, 0)));
    assert_string_equal(table->labels(table, 1, &(size_t){0})[(size_t)cell_of(table, ROWS, 1)],
                        "a");
    table->close(table);
    series->close(series);
    assert_contains(reading_with(source_of_pipe(input, SIZE_MAX, false), options).said,
                    "column \"note\" must be read as text");
}

static void json_draws_like_the_same_table(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y,kind\n3,40,well\n-12,7.5,mast\n");
    file_write_text(
        "a.json",
        json_of("[{'x': 3, 'y': 40, 'kind': 'well'}, {'x': -12, 'y': 7.5, 'kind': 'mast'}]"));
    file_write_text("a.geojson",
                    json_of(COLLECTION(FEATURE("{'kind': 'well'}", "Point", "[3, 40]") "," FEATURE(
                        "{'kind': 'mast'}", "Point", "[-12, 7.5]"))));
    assert_succeeds(run_shell(
        "for f in a.*; do circler render $f -s 64 --color-by kind -o $f.png || exit; done"));
    assert_pictures_equal(picture_read("a.json.png"), picture_read("a.csv.png"));
    assert_pictures_equal(picture_read("a.geojson.png"), picture_read("a.csv.png"));
}

static void a_pipe_may_be_larger_than_memory(void **state) {
    (void)state;
    if (SANITIZED)
        test_skip("a sanitizer cannot run under a cap on addresses");
    const Run run = run_shell("ulimit -v 120000; circler info - -x u -y v --json < <(yes '{\"u\": "
                              "1, \"v\": 2, \"text\": \"%01000d\"}' | head -n 200000)",
                              0);
    assert_contains(assert_succeeds(run).out, "200000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_records_and_lines_are_rows),
        cmocka_unit_test(values_keep_their_meaning),
        cmocka_unit_test(geojson_points_are_rows),
        cmocka_unit_test(scenes_stay_scenes),
        cmocka_unit_test(options_make_circles_a_table),
        cmocka_unit_test(faults_are_located),
        cmocka_unit_test(late_keys_and_types_are_found_in_a_file),
        scratch_test(json_draws_like_the_same_table),
        scratch_test(a_pipe_may_be_larger_than_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
