// Rows that the GPU generates, moves, sorts, maps and measures, against the same on the CPU. The
// crossings try far more kinds of them, but only small ones.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "scenes/film/film.h"
#include "tests/cmd/crossings/grammar.h"
#include "tests/scenes/filming.h"
#include "tests/support/gpu.h"
#include "tests/support/statistics.h"

// More than a slab, and than two runs, so that rows which are not kept take turns in their buffers.
static size_t many_rows(void) {
    return getenv("CIRCLER_SMALL_TESTS") ? 20011 : 4500007;
}

// The same back ends draw film after film, so rows that one wrongly keeps would spoil the next.
typedef struct {
    Pool *pool;
    Backend *gpus[3];
} RowBackends;

static RowBackends open_backends(void) {
    static const size_t MEMORY[] = {0, (size_t)300 << 20, BACKEND_LEAST_MEMORY};
    require_gpu();
    Error error;
    RowBackends all = {.pool = pool_create(8, &error)};
    for (size_t i = 0; i < COUNT_OF(all.gpus); i++)
        if (!(all.gpus[i] =
                  gpu_backend_open(&(BackendOptions){all.pool, .memory = MEMORY[i]}, &error)))
            test_fail("%s", error.message);
    return all;
}

static void close_backends(const RowBackends *all) {
    for (size_t i = 0; i < COUNT_OF(all->gpus); i++)
        backend_close(all->gpus[i]);
    pool_destroy(all->pool);
}

static void assert_measures_as_cpu(const RowBackends *all, const Frame *frame, size_t index) {
    Layer layer = frame->layers[index];
    layer.order = NULL;
    Error error;
    RowStatistics gpu, cpu;
    if (!all->gpus[0]->measure(all->gpus[0], &layer, index, &gpu, &error) ||
        !table_measure(layer.table, &layer.map.channels, all->pool, NULL, &cpu, &error))
        test_fail("%s", error.message);
    assert_same_statistics(&gpu, &cpu);
}

static void assert_frame_matches(const RowBackends *all, const Frame *frame, const char *what) {
    Image drawn[COUNT_OF(all->gpus)];
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        drawn[i] = draw_with(all->gpus[i], frame, what);
    Image cpu = draw_once(cpu_backend_open, &(BackendOptions){.pool = all->pool}, frame, what);
    assert_true(memcmp(cpu.pixels + cpu.rows / 2 * cpu.stride,
                       cpu.pixels + cpu.rows / 2 * cpu.stride + cpu.channels,
                       (cpu.width - 1) * cpu.channels) != 0);
    for (size_t i = 0; i < COUNT_OF(drawn); i++) {
        assert_identical(&drawn[i], &cpu, test_text("%s, back end %zu", what, i));
        free(drawn[i].pixels);
    }
    free(cpu.pixels);
}

// Frames are passed over, as they are by each of a film's workers.
static void assert_film_matches(const RowBackends *all, const char *input, const char *options) {
    static const uint64_t FRAMES[] = {0, 1, 6};
    const Settings settings = settings_of_text(test_text("size=900x700 %s", options));
    const FilmRequest request = {&input, 1, &settings, .read.pool = all->pool};
    Error error;
    Film *film = film_open(&request, &error);
    for (size_t i = 0; i < COUNT_OF(FRAMES); i++) {
        PreparedFrame *prepared = NULL;
        if (!film || !film_read(film, FRAMES[i], &prepared, &error))
            test_fail("%s", error.message);
        assert_true(prepared || i > 0);
        if (!prepared)
            break;
        const Frame *frame = &prepared->frame;
        assert_frame_matches(all, frame,
                             test_text("%s %s, frame %" PRIu64, input, options, FRAMES[i]));
        if (i == 1 || film_known_length(film) == 1)
            assert_measures_as_cpu(all, frame, frame->layer_count - 1);
        prepared_frame_close(prepared);
    }
    film_close(film);
}

static const char *write_scene(const char *text) {
    char *json = test_text("{'frames': 7, 'radius': '0.7px', 'alpha': 0.3, %s}", text);
    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    return file_write_text("scene.json", json);
}

static const char *write_array(uint64_t seed, const char *layout, size_t frames, size_t rows) {
    FILE *out = fopen("array.npy", "wb");
    if (!out)
        test_fail("cannot create array.npy");
    write_random_npy(out, &(Random){seed}, layout, frames, rows);
    assert_int_equal(fclose(out), 0);
    return "array.npy";
}

static void arrays_of_every_type_match_in_every_order(void **state) {
    (void)state;
    static const char *const OPTIONS[] = {"color_by=mass",
                                          "color_by=kind order=kind",
                                          "color_by=x order=-mass alpha_by=z",
                                          "order=id color_by=id color_scale=equalize",
                                          "order=shuffle color_by=vx",
                                          "blend=density",
                                          "order=z radius_by=vy radius_range=0,1 color_by=z"};
    const RowBackends all = open_backends();
    for (uint64_t seed = 0; seed < 6 * COUNT_OF(OPTIONS); seed++) {
        const bool is_large = seed < 2 * COUNT_OF(OPTIONS) && seed % 2 == 0;
        const char *options = OPTIONS[seed % COUNT_OF(OPTIONS)];
        if (is_large || !getenv("CIRCLER_SMALL_TESTS"))
            assert_film_matches(
                &all,
                write_array(seed, "structured", is_large ? 1 : 2, is_large ? many_rows() : 30011),
                test_text("alpha=0.4 %s", options));
    }
    assert_film_matches(&all, write_array(1, "complex", 2, many_rows()),
                        "blend=add alpha=0.1 background=black color=red");
    close_backends(&all);
}

// Each frame has the same rows in another order. A lattice seen along an axis has many ties.
static void a_camera_that_turns_sorts_the_rows_again(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const char *array = write_array(5, "structured", 1, many_rows());
    assert_film_matches(&all, array, "alpha=0.4 color_by=mass spin=200 length=7 perspective=50");
    assert_film_matches(&all, array,
                        "color_by=kind camera=10,40 zoom=1:30 length=7 perspective=70");
    assert_film_matches(&all, array, "blend=density spin=90 length=7");
    assert_film_matches(&all, array, "spheres=true radius=2px color_by=z spin=90 length=7 fog=0.5");
    assert_film_matches(
        &all,
        write_scene(test_text("'generate': {'count': %zu, 'formulas': ['x = random()', 'y = "
                              "floor(9 * random()) / 9', 'z = random()', 'v = random()']}",
                              many_rows())),
        "color_by=v camera=0,0 spin=630");
    close_backends(&all);
}

static const char *const FORMULAS =
    "'formulas': ['d = sqrt(random())', 'a = tau * random() + time / (d + 0.1)', 'v = normal() + "
    "noise(d * 9, frame)', "
    "'x = d * cos(a)', 'y = d * sin(a) + 0.01 * log(v + 3)', 'k = i % 7']";

static void formulas_match(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const char *timed =
        write_scene(test_text("'generate': {'count': %zu, %s}", many_rows(), FORMULAS));
    assert_film_matches(&all, timed, "view=-1,-1,1,1 color_by=v color_range=-2,2");
    assert_film_matches(&all, timed, "view=-1,-1,1,1 color_by=k order=-v");
    assert_film_matches(&all, timed, "view=-1,-1,1,1 color_by=k order=shuffle seed=5");
    assert_film_matches(
        &all,
        write_scene(test_text(
            "'generate': {'count': %zu, 'precision': 'single', 'random_start': 77, 'formulas': ['x "
            "= random()', 'y = random()', 'v = x ^ y'], "
            "'then': [{'sort': '-v', 'from': 1001, 'formulas': ['y = mix(y, random(), 0.2)']}]}",
            many_rows())),
        "color_by=v");
    close_backends(&all);
}

// A random formula over the columns of a structured array.
static const char *random_formula(Random *random, int depth) {
    static const char *const LEAVES[] = {"x",    "y",        "z",        "vx",
                                         "mass", "i/n",      "frame",    "time",
                                         "0.3",  "random()", "normal()", "(kind==kind)"};
    static const char *const OF_ONE[] = {"sin", "cos",   "tan", "abs",     "floor", "round", "sqrt",
                                         "log", "log10", "exp", "missing", "-",     "0+!"};
    static const char *const OF_TWO[] = {"min", "max", "atan2", "hypot", "noise"};
    static const char *const OF_THREE[] = {"if", "clamp", "mix", "hypot"};
    static const char *const SIGNS[] = {"+", "-", "*", "/", "%", "^", "<", ">=", "!=", "&&", "||"};
#define ANY_OF(words) (words)[random_below(random, COUNT_OF(words))]
    if (depth == 0)
        return ANY_OF(LEAVES);
    const char *a = random_formula(random, depth - 1), *b = random_formula(random, depth - 1);
    switch (random_below(random, 5)) {
    case 0:
        return test_text("(%s(%s))", ANY_OF(OF_ONE), a);
    case 1:
        return test_text("%s(%s,%s)", ANY_OF(OF_TWO), a, b);
    case 2:
        return test_text("%s(%s,%s,y)", ANY_OF(OF_THREE), a, b);
    default:
        return test_text("(%s%s%s)", a, ANY_OF(SIGNS), b);
    }
}

// The factors bring a formula's last bits into the picture.
static void seeded_formulas_on_data_match(void **state) {
    (void)state;
    static const char *const OPTIONS[] = {
        "color_by=kind", "color_by=b order=-b", "color_by=mass order=shuffle",
        "blend=density x_scale=log", "color_by=frame+1 y_scale=mercator"};
    const RowBackends all = open_backends();
    for (uint64_t seed = 0; seed < (getenv("CIRCLER_SMALL_TESTS") ? 5 : 40); seed++) {
        Random random = {seed};
        const char *a = random_formula(&random, 3), *b = random_formula(&random, 2);
        assert_film_matches(
            &all, write_array(seed, "structured", 1 + seed % 2, 20011),
            test_text(
                "define=a=%s,b=%s where=random()<0.3||b>0.4 y=if(missing(a*0),y,(y+a*2^36)%%1) "
                "view=0.01,0,1,1 alpha=0.6 %s",
                a, b, OPTIONS[seed % COUNT_OF(OPTIONS)]));
    }
    close_backends(&all);
}

static void formulas_on_large_tables_match(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const char *array = write_array(2, "structured", 1, many_rows());
    const char *growing = write_scene(test_text("'file': '%s'", array));
    assert_film_matches(&all, growing, "where=z<0.2+frame/7 y=y*y color_by=kind");
    assert_film_matches(&all, growing, "where=i%19==frame color_by=vx+frame order=z");
    assert_film_matches(&all, array, "x=i/n y=random() alpha=0.1");
    assert_film_matches(&all, array, "where=kind==kind&&i>n/3 x=x+y blend=density");
    const char *generator = test_text("'generate': {'count': %zu, %s}", many_rows(), FORMULAS);
    assert_film_matches(&all, write_scene(generator), "view=-1,-1,1,1 where=v>0 color_by=v*d");
    // The host computes from rows that move.
    assert_film_matches(&all,
                        write_scene(test_text("%s, 'motion': {'gravity': [0, -3]}", generator)),
                        "view=-1,-1,1,1 where=y>0 color_by=x*y");
    file_write_text("dates.csv",
                    "t,y,kind\n2024-01-01,1,a\n2024-02-01,2,b\n,3,a\n2024-03-01,3,c\n");
    assert_film_matches(&all, "dates.csv", "x=t where=kind!='b' color_by=kind radius=400px");
    close_backends(&all);
}

static void motions_match(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const char *start =
        "'formulas': ['x = random()', 'y = random()', 'z = random()', 'vx = normal()']";
    const char *falling = write_scene(test_text(
        "'generate': {'count': %zu, %s}, 'motion': {'warm_up': 9, 'gravity': [0, -3], 'drag': 1, "
        "'gusts': {'strength': [3, 3]}, 'bounce': {'left': 0, 'right': 1}, 'reentry': {'bottom': "
        "0}}",
        many_rows(), start));
    assert_film_matches(&all, falling, "color_by=z");
    assert_film_matches(&all, falling, "color_by=z order=y");
    assert_film_matches(
        &all,
        write_scene(
            test_text("'file': '%s', 'motion': {'burst': {'sparks': 5, 'speed': 2, 'reach': 0.1}}",
                      write_array(3, "structured", 1, many_rows() / 5))),
        "color_by=kind order=mass");
    close_backends(&all);
}

// The host makes the circles of the small ones.
static void many_layers_of_all_sizes_match(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const char *layers = "";
    for (int i = 0; i < 12; i++)
        layers =
            test_text("%s%s{'radius_scale': %d, 'order': '%s', 'generate': {'count': %zu, %s}}",
                      layers, i ? ", " : "", i % 2 + 1, i % 4 ? "input" : "v",
                      i % 3 == 2 ? many_rows() / 4 + 16384 : 100, FORMULAS);
    assert_film_matches(&all, write_scene(test_text("'layers': [%s]", layers)),
                        "view=-1,-1,1,1 color_by=k");
    close_backends(&all);
}

static _Atomic uint64_t rows_read;

static void read_counted(const Table *table, uint64_t first, size_t count, const size_t *columns,
                         size_t column_count, double *const *values) {
    (void)table;
    rows_read += count;
    for (size_t i = 0; i < column_count; i++)
        for (size_t row = 0; row < count; row++)
            values[i][row] = (double)(scramble(2 * (first + row) + columns[i]) % 30000) / 100;
}

static void a_still_input_goes_up_once(void **state) {
    (void)state;
    const RowBackends all = open_backends();
    const Table table = {.rows = many_rows(), .read = read_counted};
    Layer layer = {.count = table.rows,
                   .table = &table,
                   .series_id = 1,
                   .map = {.scale = {1, 1}, .radius = 0.5, .color = {1, 0, 0, 1}, .alpha = 0.01F}};
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        layer.map.channels.columns[channel] = channel <= CHANNEL_Y ? (size_t)channel : NO_COLUMN;
    const Frame frame = {canvas_make(300, 300, EDGES_SMOOTH, false), &layer, .layer_count = 1};
    Error error;
    RowStatistics statistics;
    assert_true(all.gpus[0]->measure(all.gpus[0], &layer, 0, &statistics, &error));
    for (int draw = 0; draw < 3; draw++) {
        free(draw_with(all.gpus[0], &frame, "a still").pixels);
        layer.map.camera = (Camera){CAMERA_OF_DISCS, {draw, 0, 0}, .axes = {{0, 1, 0}, {1, 0, 0}}};
    }
    assert_int_equal(rows_read, table.rows);
    layer.frame = 1;
    free(draw_with(all.gpus[0], &frame, "its next frame").pixels);
    assert_int_equal(rows_read, 2 * table.rows);
    close_backends(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(arrays_of_every_type_match_in_every_order),
        scratch_test(a_camera_that_turns_sorts_the_rows_again),
        scratch_test(formulas_match),
        scratch_test(seeded_formulas_on_data_match),
        scratch_test(formulas_on_large_tables_match),
        scratch_test(motions_match),
        scratch_test(many_layers_of_all_sizes_match),
        scratch_test(a_still_input_goes_up_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
