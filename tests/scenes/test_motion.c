#include <math.h>
#include <stdlib.h>

#include "kernels/core/motion.h"
#include "kernels/core/vectors.h"
#include "tests/scenes/documents.h"
#include "tests/scenes/filming.h"
#include "tests/support/run.h"

static Document *moving(const char *circles, const char *motion) {
    return document_of(
        test_text("{'frames': 5000, 'fps': 4, 'circles': [%s], 'motion': {%s}}", circles, motion));
}

static void frame_0_is_the_scene_as_written(void **state) {
    (void)state;
    Document *document = moving("{'x': 0.1, 'y': 0.2, 'r': 0.3, 'vx': 4}", "'grow': {'rate': 1}");
    assert_values_within(column_at(document, 0, 1, "x"), 1e-6, 1.1);
    assert_values_within(column_at(document, 0, 1, "r"), 1e-6, 0.55);
    assert_values(column_at(document, 0, 0, "x"), 0.1);
    assert_values(column_at(document, 0, 0, "r"), 0.3);
    document_close(document);
}

static void gravity_and_drag_change_the_velocity(void **state) {
    (void)state;
    Document *document = moving("{'x': 0, 'y': 0, 'vx': 12}, {'x': 0, 'y': 0, 'z': 0.5}",
                                "'velocity': [4, 0], 'gravity': [0, -16], 'drag': 2, "
                                "'far_response': 0");
    assert_values(column_at(document, 0, 2, "x"), 2 + 1, 0.75 + 0.5625);
    assert_values(column_at(document, 0, 2, "y"), -1 - 1.5, -0.5 - 0.875);
    document_close(document);
}

static void balls_bounce_by_their_rim_and_come_to_rest(void **state) {
    (void)state;
    Document *document =
        moving("{'x': 0, 'y': 9, 'r': 1, 'vx': 4}",
               "'gravity': [0, -1], 'bounce': {'bottom': 0, 'right': 3, 'keep': 0.5}");
    assert_values(column_at(document, 0, 3, "x"), 3);
    assert_values(column_at(document, 0, 4, "x"), 2.5);
    assert_values(column_at(document, 0, 4999, "y"), 1);
    document_close(document);
}

static void sparks_start_again_past_their_reach(void **state) {
    (void)state;
    Document *document =
        moving("{'x': 0, 'y': 0, 'color': 'red'}, {'x': 8, 'y': 0, 'color': 'blue'}",
               "'burst': {'sparks': 2, 'speed': 4, 'offset': 0.5, 'reach': 2}");
    assert_values(column_at(document, 0, 1, "x"), 1.5, -1.5, 9.5, 6.5);
    assert_values(column_at(document, 0, 2, "x"), 0.5, -0.5, 8.5, 7.5);
    assert_values(column_at(document, 0, 2, "red"), 1, 1, 0, 0);
    document_close(document);
}

static void circles_that_leave_come_back_from_above(void **state) {
    (void)state;
    Document *document = moving("{'x': 11, 'y': 0, 'r': 1, 'vy': -4}",
                                "'reentry': {'left': 10, 'right': 12, 'top': 7}");
    assert_values(column_at(document, 0, 1, "y"), -1);
    assert_values(column_at(document, 0, 2, "y"), 8);
    assert_values_within(column_at(document, 0, 2, "x"), 1, 11);
    document_close(document);
}

static void motion_is_fine_far_from_the_origin(void **state) {
    (void)state;
    Document *document = moving("{'x': 1e12, 'y': -1e9, 'r': 0.5}, {'x': 1000000000001, 'y': -1e9}",
                                "'velocity': [0.5, -1], 'bounce': {'bottom': -1000000001}");
    assert_values(column_at(document, 0, 4, "x"), 1e12 + 0.5, 1e12 + 1.5);
    assert_values(column_at(document, 0, 4, "y"), -1e9 - 0.5, -1e9 - 1);
    document_close(document);
}

static void a_par_file_moves_by_its_velocities(void **state) {
    (void)state;
    file_write_text("flakes.par", "2\n0.5 0.5 0 1 -2 0 0.1\n0.25 0 1 0 4 0 0.1\n");
    Document *document = document_of("{'frames': 3, 'fps': 4, 'file': 'flakes.par', 'motion': {}}");
    assert_string_equal(document->layers[0].series->schema.format, "par");
    assert_values(column_at(document, 0, 2, "x"), 1, 0.25);
    assert_values(column_at(document, 0, 2, "y"), -0.5, 2);
    document_close(document);
}

static void a_frame_is_the_same_however_it_is_reached(void **state) {
    (void)state;
    Document *document = document_named("snow", 0), *single = document_named("snowsingle", 0);
    Series *series = document->layers[0].series;
    const size_t x = column_index(series, "x");
    bool wanted[SERIES_MAX_COLUMNS] = {0};
    wanted[x] = true;
    Error error;
    Table *held = NULL;
    for (int frame = 0; frame <= 153; frame++) {
        Table *table = NULL;
        assert_true(series->read(series, (uint64_t)frame, wanted, &table, &error));
        if (frame == 150)
            held = table;
        else
            table->close(table);
    }
    const Values jumped = column_at(document, 0, 150, "x");
    double *stepped = test_keep(calloc(jumped.count, sizeof *stepped));
    held->read(held, 0, jumped.count, &x, 1, &stepped);
    held->close(held);
    assert_same_values(((Values){stepped, jumped.count}), jumped);
    assert_same_values(column_at(single, 0, 0, "x"), jumped);
    document_close(document);
    document_close(single);
}

enum { OPEN_FRAMES = 8 };

typedef struct {
    size_t column;
    Table *tables[OPEN_FRAMES];
    double *values[OPEN_FRAMES];
} OpenFrames;

static void read_and_close_from_the_last(void *context, size_t task, unsigned worker) {
    (void)worker;
    OpenFrames *open = context;
    const size_t frame = OPEN_FRAMES - 1 - task;
    Table *table = open->tables[frame];
    table->read(table, 0, (size_t)table->rows, &open->column, 1, &open->values[frame]);
    table->close(table);
}

static void open_frames_may_be_read_in_any_order_and_at_once(void **state) {
    (void)state;
    Document *document = document_named("snow", 0);
    Series *series = document->layers[0].series;
    OpenFrames open = {.column = column_index(series, "x")};
    bool wanted[SERIES_MAX_COLUMNS] = {0};
    wanted[open.column] = true;
    Error error;
    for (size_t i = 0; i < OPEN_FRAMES; i++) {
        assert_true(series->read(series, i % (OPEN_FRAMES / 2), wanted, &open.tables[i], &error));
        open.values[i] = test_keep(calloc((size_t)open.tables[i]->rows, sizeof(double)));
    }
    Pool *pool = pool_create(3, &error);
    pool_run(pool, OPEN_FRAMES, read_and_close_from_the_last, &open);
    pool_destroy(pool);
    for (size_t i = 0; i < OPEN_FRAMES; i++) {
        const Values alone = column_at(document, 0, i % (OPEN_FRAMES / 2), "x");
        assert_same_values(((Values){open.values[i], alone.count}), alone);
    }
    document_close(document);
}

// Stepping through this film to settle its look would never end.
static void a_long_film_starts_without_a_pass_over_its_frames(void **state) {
    (void)state;
    const char *scene = scene_write("{'frames': 1e9, 'motion': {'gravity': [0, -1]}, 'generate': "
                                    "{'count': 9999, 'formulas': ['x = random()', 'y = x']}}");
    assert_succeeds(run_circler("render", scene, "-s", "16", "--frames", "2", "-o", "a.ppm"));
}

typedef struct {
    Motion motion;
    Particles *particles;
    uint64_t from;
} HundredSteps;

SHARED_INLINE void take_steps(const HundredSteps *job) {
    static const Launches LAUNCHES = {.vx = {1, 2, 3}};
    particles_step(&job->motion, job->particles, &LAUNCHES, 5, job->from, job->from + 100);
}
VECTOR_VARIANTS(TAKE_STEPS, take_steps);

static void every_instruction_set_gives_the_same_bits(void **state) {
    (void)state;
    MotionRules rules = {.fps = 60,
                         .gravity = {0.1, -2},
                         .drag = 0.7,
                         .bounce = {true, {0.1, 2, 0, 1}, false, 0.6, 0.001},
                         .gusts = {false, {7, 5}, 0.1},
                         .reentry = {true, {0, 1, -1, 1}, 2},
                         .grow = {true, 0.03, 0.1, 0.01},
                         .burst = {.given = true, .reach = 1.3}};
    static Particles particles[VECTORS_COUNT];
    for (Vectors vectors = VECTORS_PORTABLE; vectors <= vectors_widest(); vectors++) {
        Particles *p = &particles[vectors];
        for (size_t i = 0; i < PARTICLE_BLOCK; i++)
            p->x[i] = p->y[i] = p->vx[i] = p->response[i] = (float)i / PARTICLE_BLOCK;
        for (uint64_t from = 0; from < 1000; from += 100) {
            rules.gusts.given = from % 200 != 0;
            TAKE_STEPS[vectors](&(HundredSteps){{.rules = rules}, p, from});
        }
        assert_memory_equal(p, &particles[VECTORS_PORTABLE], sizeof *p);
    }
}

static void a_data_file_in_motion_is_painted_in_order(void **state) {
    (void)state;
    file_write_text("rows.csv", "x,y,rank,color\n0.5,0.5,2,red\n0.5,0.5,1,blue\n");
    const Filmed filmed = film_frame(
        scene_write("{'frames': 2, 'fps': 4, 'size': 100, 'file': 'rows.csv', 'order': 'rank', "
                    "'motion': {'velocity': [1, 0]}}"),
        "", 1);
    assert_string_equal(filmed_colors(filmed), "#0000ff #ff0000");
    assert_string_equal(filmed_values(filmed, FILMED_X), "75 75");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_data_file_in_motion_is_painted_in_order),
        scratch_test(frame_0_is_the_scene_as_written),
        scratch_test(gravity_and_drag_change_the_velocity),
        scratch_test(balls_bounce_by_their_rim_and_come_to_rest),
        scratch_test(sparks_start_again_past_their_reach),
        scratch_test(circles_that_leave_come_back_from_above),
        scratch_test(motion_is_fine_far_from_the_origin),
        scratch_test(a_par_file_moves_by_its_velocities),
        cmocka_unit_test(a_frame_is_the_same_however_it_is_reached),
        cmocka_unit_test(open_frames_may_be_read_in_any_order_and_at_once),
        scratch_test(a_long_film_starts_without_a_pass_over_its_frames),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
