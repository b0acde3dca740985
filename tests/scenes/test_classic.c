// The classic scenes against their reference pictures and, for other seeds and frames, against
// their definitions written out plainly with the C library's generator.
#include <math.h>
#include <stdlib.h>

#include "scenes/file/builtin.h"
#include "tests/scenes/documents.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"
#include "tests/support/shared.h"

static const uint32_t SEEDS[] = {0, 7, 4000000000U};
static const float DT = 1.0F / 60;

static float uniform(void) {
    return (float)random() / (float)RAND_MAX;
}

static void check_floats(Values actual, const float *expected, size_t stride) {
    for (size_t i = 0; i < actual.count; i++)
        assert_values(((Values){&actual.values[i], 1}), (double)expected[i * stride]);
}

static void check_against_reference(const char *name, int frame) {
    const char *reference = shared_path(test_text("reference/%s-f%d.png", name, frame));
    assert_succeeds(run_circler("render", name, "--frames", test_text("%d", frame), "-o", "a.ppm"));
    assert_pictures_within(picture_read("a.ppm"), picture_read(reference), 1);
}

static void pictures_match_the_references(void **state) {
    (void)state;
    static const char *const STILL[] = {"rgb",    "rgby",    "pattern",   "rand10k",  "rand100k",
                                        "rand1M", "micro2M", "biglittle", "littlebig"};
    static const char *const MOVING[] = {"bouncingballs", "hypnosis", "fireworks"};
    static const int FRAMES[] = {0, 40, 200};
    for (size_t i = 0; i < COUNT_OF(STILL); i++)
        check_against_reference(STILL[i], 0);
    for (size_t i = 0; i < COUNT_OF(MOVING) * COUNT_OF(FRAMES); i++)
        check_against_reference(MOVING[i / COUNT_OF(FRAMES)], FRAMES[i % COUNT_OF(FRAMES)]);
}

static void check_random_scene(const char *name, uint32_t seed, float corner) {
    enum { COUNT = 10000 };
    static const char *const COLUMNS[] = {"r", "x", "y", "red", "green", "blue"};
    static float circles[COUNT][COUNT_OF(COLUMNS)];
    srandom(seed);
    for (size_t i = 0; i < COUNT; i++)
        uniform();
    for (size_t i = 0; i < COUNT; i++) {
        circles[i][0] = corner > 0 ? 0.25F : 0.02F + 0.06F * uniform();
        circles[i][1] = uniform();
        circles[i][2] = uniform();
        circles[i][3] = 0.1F + 0.9F * uniform();
        circles[i][4] = 0.2F + 0.5F * uniform();
        circles[i][5] = 0.5F + 0.5F * uniform();
    }
    for (size_t i = COUNT - 1000; corner > 0 && i < COUNT; i++) {
        circles[i][0] = 0.05F;
        circles[i][1] = (0.9F - corner) + 0.1F * uniform();
        circles[i][2] = corner + 0.1F * uniform();
    }
    Document *document = document_named(name, seed);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        check_floats(column_at(document, 0, 0, COLUMNS[i]), (float *)circles + i,
                     COUNT_OF(COLUMNS));
    document_close(document);
}

static void step_ball(float *y, float *v) {
    const float old_y = *y, old_v = *v;
    if (old_y == 0 && old_v == 0)
        return;
    *v *= old_y < 0 && old_v < 0 ? -0.8F : 1;
    *v += -2.8F * DT;
    *y += *v * DT;
    if (old_y < 0 && fabsf(*v - old_v) < 0.001F && fabsf(*y - old_y) < 0.001F)
        *y = *v = 0;
}

static void check_balls(uint32_t seed) {
    float balls[10][4]; // x, y, depth and speed
    srandom(seed);
    for (size_t i = 0; i < 40; i++)
        balls[i / 4][i % 4] = uniform();
    Document *document = document_named("bouncingballs", seed);
    for (uint64_t frame = 0; frame < 900; frame++) {
        for (size_t i = 0; i < 10; i++)
            step_ball(&balls[i][1], &balls[i][3]);
        if (frame % 29 == 0)
            check_floats(column_at(document, 0, frame, "y"), (float *)balls + 1, 4);
    }
    document_close(document);
}

static void place_spark(const float *center, size_t j, int steps, float *spark) {
    const float angle = (float)(j * 2) * 3.14159F / 20;
    const float direction[2] = {(float)cos((double)angle), (float)sin((double)angle)};

    for (int step = 0; step <= steps; step++) {
        for (size_t axis = 0; step > 0 && axis < 2; axis++)
            spark[axis] += direction[axis] / 5 * DT;
        const float dx = spark[0] - center[0], dy = spark[1] - center[1];
        const bool starts = step == 0 || sqrtf(dx * dx + dy * dy) > 0.25F;
        for (size_t axis = 0; starts && axis < 2; axis++)
            spark[axis] = center[axis] + direction[axis] * 0.005F;
    }
}

static void check_fireworks(uint32_t seed, int frame) {
    float centers[15][2], sparks[300][2] = {0};
    srandom(seed);
    for (size_t i = 0; i < 30; i++)
        centers[i / 2][i % 2] = uniform();
    for (size_t i = 0; i < 300; i++)
        place_spark(centers[i / 20], i % 20, frame + 1, sparks[i]);
    Document *document = document_named("fireworks", seed);
    check_floats(column_at(document, 1, (uint64_t)frame, "x"), (float *)sparks, 2);
    check_floats(column_at(document, 1, (uint64_t)frame, "y"), (float *)sparks + 1, 2);
    document_close(document);
}

static void other_seeds_and_frames_follow_the_definitions(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++) {
        check_random_scene("rand10k", SEEDS[i], 0);
        check_random_scene("biglittle", SEEDS[i], 0.85F);
        check_random_scene("littlebig", SEEDS[i], 0.05F);
        check_balls(SEEDS[i]);
        check_fireworks(SEEDS[i], 72);
        check_fireworks(SEEDS[i], 1000);
    }
}

static double share_in_view(Values x, Values y) {
    size_t count = 0;
    for (size_t i = 0; i < x.count; i++)
        count += x.values[i] > 0 && x.values[i] < 1 && y.values[i] > 0 && y.values[i] < 1;
    return (double)count / (double)x.count;
}

static void snow_is_sorted_by_depth_and_keeps_falling(void **state) {
    (void)state;
    Document *document = document_named("snow", 0);
    assert_true(document->frames >= 10000);
    const Values z = column_at(document, 0, 0, "z");
    for (size_t i = 1; i < z.count; i++)
        assert_true(z.values[i] <= z.values[i - 1]);
    for (uint64_t frame = 0; frame <= 900; frame += 450) {
        const double share =
            share_in_view(column_at(document, 0, frame, "x"), column_at(document, 0, frame, "y"));
        assert_true(frame == 0 ? share == 0 : share > 0.1 && share < 0.7);
    }
    document_close(document);
}

static void a_printed_scene_renders_like_its_name(void **state) {
    (void)state;
    for (const BuiltinScene *scene = BUILTIN_SCENES; scene->name; scene++) {
        const char *name = scene->name;
        Document *document = document_named(name, 0);
        Table *table = table_at(document->layers[0].series, 0);
        const bool is_light = table->rows <= 100000;
        table->close(table);
        document_close(document);
        assert_contains(scene->text.data, test_text("\"description\": \"%s\"", scene->description));
        if (is_light)
            assert_succeeds(
                run_shell("circler scenes %s > f.json && circler render f.json -s 64 "
                          "-o a.ppm && circler render %s -s 64 -o b.ppm && cmp a.ppm b.ppm",
                          name, name));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(pictures_match_the_references),
        cmocka_unit_test(other_seeds_and_frames_follow_the_definitions),
        cmocka_unit_test(snow_is_sorted_by_depth_and_keeps_falling),
        scratch_test(a_printed_scene_renders_like_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
