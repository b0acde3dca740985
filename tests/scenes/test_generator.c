#include <math.h>
#include <stdlib.h>

#include "scenes/tables/generator.h"
#include "tests/scenes/documents.h"

enum { SAMPLES = 5000 };

// x of SAMPLES circles, where u runs from 0 to 1.
static Values evaluate(const char *expression, Vectors vectors) {
    Error error;
    Program *program = program_create(&(ProgramSetup){.count = SAMPLES}, 0, &error);
    assert_non_null(program);
    if (!formula_compile(program, "u = i / n", &error) ||
        !formula_compile(program, test_text("x = %s", expression), &error) ||
        !program_finish(program, &error))
        test_fail("%s", error.message);
    double *values = test_keep(calloc(SAMPLES, sizeof *values));
    program_run(program, vectors, 0, 0, SAMPLES, &(size_t){1}, 1, &values);
    program_destroy(program);
    return (Values){values, SAMPLES};
}

static void operators_have_their_usual_meaning(void **state) {
    (void)state;
    static const struct {
        const char *expression;
        double value;
    } CASES[] = {
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"8 - 3 - 2", 3},
        {"8 / 4 / 2", 1},
        {"2 ^ 3 ^ 2", 512},
        {"-2 ^ 2", -4},
        {"2 ^ -1 * 4 > 1.99", 1},
        {"(-2) ^ 3", -8},
        {"0 ^ 0", 1},
        {"0 ^ 2", 0},
        {"10 ^ 9", 1e9},
        {"-7 % 3", 2},
        {"1 < 2", 1},
        {"2 <= 2", 1},
        {"1 > 2", 0},
        {"1 >= 2", 0},
        {"1 + 1 == 2", 1},
        {"1 != 1", 0},
        {"if(0, 4, 5)", 5},
        {"min(1, 2) + max(10, 20)", 21},
        {"clamp(5, 0, 2)", 2},
        {"mix(2, 4, .25)", 2.5},
        {"abs(-3) + floor(-0.5)", 2},
        {"hypot(3, 4) + sqrt(4)", 7},
        {"tau / pi", 2},
        {"n", SAMPLES},
        {"log(0)", -INFINITY},
        {"log(-1)", NAN},
        {"(-1) ^ 0.5", NAN},
        {"exp(1000)", INFINITY},
        {"exp(-1000)", 0},
        {"atan2(0, 0)", 0},
        {"sin(1e300)", NAN},
        {"noise(3, -4)", 0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_values((Values){evaluate(CASES[i].expression, vectors_widest()).values, 1},
                     (Values){&CASES[i].value, 1}, 0, CASES[i].expression, 0);
}

static void check_function(const char *expression, double (*expected)(double u)) {
    const Values values = evaluate(expression, vectors_widest());
    for (size_t i = 0; i < SAMPLES; i++) {
        const double value = expected((double)i / SAMPLES);
        check_values((Values){&values.values[i], 1}, (Values){&value, 1},
                     4e-14 * fmax(1, fabs(value)), expression, (int)i);
    }
}

static double waves(double u) {
    return sin(2000 * u - 1000) + cos(1e6 * u);
}

static double growth(double u) {
    return exp(600 * u - 30) + log(u * u * u + 1e-200);
}

static double angles(double u) {
    return atan2(u - 0.5, fmod(37 * u, 1) - 0.5) + pow(9 * u, 2.5);
}

static void functions_agree_with_the_c_library(void **state) {
    (void)state;
    check_function("sin(2000 * u - 1000) + cos(1e6 * u)", waves);
    check_function("exp(600 * u - 30) + log(u * u * u + 1e-200)", growth);
    check_function("atan2(u - 0.5, 37 * u % 1 - 0.5) + (9 * u) ^ 2.5", angles);
}

static void every_instruction_set_gives_the_same_bits(void **state) {
    (void)state;
    const char *all = "sin(99 * u) * cos(normal()) + exp(u) / log(u + 2) - u ^ random() + "
                      "noise(50 * u - 9, random()) + atan2(u, -hypot(u, 1)) + floor(u * 77) % 5";
    for (Vectors vectors = VECTORS_PORTABLE; vectors <= vectors_widest(); vectors++)
        assert_same_values(evaluate(all, vectors), evaluate(all, VECTORS_PORTABLE));
}

static void normal_has_mean_0_and_variance_1(void **state) {
    (void)state;
    const Values draws = evaluate("normal()", vectors_widest());
    double sum = 0, squares = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        sum += draws.values[i];
        squares += draws.values[i] * draws.values[i];
    }
    assert_true(fabs(sum / SAMPLES) < 0.05 && fabs(squares / SAMPLES - 1) < 0.07);
}

static void noise_is_smooth_and_not_flat(void **state) {
    (void)state;
    const Values hills = evaluate("noise(40 * u - 20, 0.37 + 3 * u)", vectors_widest());
    double highest = 0;
    for (size_t i = 1; i < SAMPLES; i++) {
        assert_true(fabs(hills.values[i] - hills.values[i - 1]) < 0.03);
        highest = fmax(highest, fabs(hills.values[i]));
    }
    assert_true(highest > 0.3 && highest <= 1);
}

static void any_range_reads_as_the_whole_does(void **state) {
    (void)state;
    Document *document = document_named("biglittle", 5);
    Series *series = document->layers[0].series;
    const size_t columns[] = {column_index(series, "y"), column_index(series, "green")};
    const Values whole[] = {column_at(document, 0, 0, "y"), column_at(document, 0, 0, "green")};
    Table *table = table_at(series, 0);
    for (size_t first = 8500; first < 9700; first += 37) {
        double y[300], green[300];
        const size_t count = first % 300;
        table->read(table, first, count, columns, 2, (double *[]){y, green});
        assert_same_values(((Values){y, count}), ((Values){whole[0].values + first, count}));
        assert_same_values(((Values){green, count}), ((Values){whole[1].values + first, count}));
    }
    table->close(table);
    document_close(document);
}

static void four_billion_circles_are_read_from_the_end(void **state) {
    (void)state;
    Document *document = document_of(
        "{'layers': [{'generate': {'grid': [80000, 50000], 'formulas': ['x = column', 'y = row', "
        "'r = random()']}}, {'generate': {'count': 1, 'random_start': 3999999999, "
        "'formulas': ['x = random()', 'y = 0']}}]}");
    Table *table = table_at(document->layers[0].series, 0);
    double last[3];
    table->read(table, table->rows - 1, 1, (size_t[]){0, 1, 2}, 3,
                (double *[]){last, last + 1, last + 2});
    assert_values(((Values){last, 3}), 79999, 49999, column_at(document, 1, 0, "x").values[0]);
    table->close(table);
    document_close(document);
}

static void layers_continue_the_stream_and_options_win_the_seed(void **state) {
    (void)state;
    const char *layer = "{'generate': {'count': 1, 'formulas': ['x = random()', 'y = 0']}}";
    const char *name = scene_write(test_text("{'layers': [%s, %s], 'seed': 2}", layer, layer));
    Document *own = document_named(name, 0), *overridden = document_named(name, 1);
    assert_values(column_at(own, 0, 0, "x"), 1505335290 * 0x1p-31);
    assert_values(column_at(overridden, 0, 0, "x"), 1804289383 * 0x1p-31);
    assert_values(column_at(overridden, 1, 0, "x"), 846930886 * 0x1p-31);
    document_close(own);
    document_close(overridden);
}

static void passes_sort_stably_and_change_only_their_circles(void **state) {
    (void)state;
    Document *document =
        document_of("{'generate': {'count': 5, 'formulas': ['x = i', 'y = i % 2 - 0.5'], 'then': "
                    "[{'sort': '-y'}, {'from': 3, 'formulas': ['x = 10 * x', 'r = i']}]}}");
    assert_values(column_at(document, 0, 0, "x"), 1, 3, 0, 20, 40);
    assert_values(column_at(document, 0, 0, "r"), NAN, NAN, NAN, 3, 4);
    document_close(document);
}

static void formulas_of_time_make_frames(void **state) {
    (void)state;
    Document *document = document_of("{'generate': {'count': 1, 'formulas': "
                                     "['x = time', 'y = frame / frames']}, 'frames': 8, 'fps': 4}");
    assert_int_equal(document->frames, 8);
    assert_values(column_at(document, 0, 6, "x"), 1.5);
    assert_values(column_at(document, 0, 6, "y"), 0.75);
    document_close(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_have_their_usual_meaning),
        cmocka_unit_test(functions_agree_with_the_c_library),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
        cmocka_unit_test(normal_has_mean_0_and_variance_1),
        cmocka_unit_test(noise_is_smooth_and_not_flat),
        cmocka_unit_test(any_range_reads_as_the_whole_does),
        scratch_test(four_billion_circles_are_read_from_the_end),
        scratch_test(layers_continue_the_stream_and_options_win_the_seed),
        scratch_test(passes_sort_stably_and_change_only_their_circles),
        scratch_test(formulas_of_time_make_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
