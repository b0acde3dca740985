// Pictures whose pixels can be worked out by hand, on the serial painter and the CPU renderer.
#include <float.h>
#include <stdlib.h>

#include "tests/kernels/model.h"
#include "tests/support/testing.h"

enum { SIDE = 100 };
static const Color BLACK = {0, 0, 0, 1};

static FrameBuilder *blank_builder(Edges edges, size_t capacity) {
    return builder_make(canvas_make(SIDE, SIDE, edges, false), capacity);
}

// Checks the pixel whose bottom-left corner is (x, y).
static void assert_pixel(const FrameBuilder *builder, uint32_t x, uint32_t y,
                         const uint8_t *expected) {
    BackendOpen *const backends[] = {serial_backend_open, cpu_backend_open};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        const Image image = draw_once(backends[i], NULL, &builder->frame, "a builder");
        const uint8_t *pixel = image_row(&image, image.rows - 1 - y) + (size_t)x * image.channels;
        assert_memory_equal(pixel, expected, image.channels);
        free(image.pixels);
    }
}

static void assert_grey(const FrameBuilder *builder, uint32_t x, uint32_t y, uint8_t level) {
    assert_pixel(builder, x, y, (uint8_t[]){level, level, level, 255});
}

static void the_last_circle_is_on_top(void **state) {
    (void)state;
    FrameBuilder *builder = blank_builder(EDGES_SMOOTH, 2);
    builder_add(builder, 50, 50, 10, (Color){1, 0, 0, 0.5F});
    builder_add(builder, 50, 50, 10, (Color){0, 0, 1, 0.5F});
    assert_pixel(builder, 50, 50, (uint8_t[]){128, 64, 191, 255});
    assert_grey(builder, 5, 5, 255);
}

static FrameBuilder *pile(Blend blend, size_t count, Color color) {
    FrameBuilder *builder = blank_builder(EDGES_SMOOTH, count);
    builder->frame.canvas.blend = blend;
    for (size_t i = 0; i < count; i++)
        builder_add(builder, 50.5, 50.5, 2, color);
    return builder;
}

static void faint_circles_add_up_before_rounding(void **state) {
    (void)state;
    assert_grey(pile(BLEND_OVER, 1000, (Color){0, 0, 0, 0.001F}), 50, 50, 94);
}

static void fifty_thousand_circles_in_a_pixel_stay_within_the_contract(void **state) {
    (void)state;
    static const float ALPHAS[] = {1e-7F, 1e-6F, 1e-5F, 4e-5F, 1e-4F, 1.5e-4F, 3e-4F};
    for (size_t i = 0; i < COUNT_OF(ALPHAS); i++) {
        const FrameBuilder *builder = pile(BLEND_OVER, 50000, (Color){1, 0.6F, 0, ALPHAS[i]});
        const Image serial = draw_once(serial_backend_open, NULL, &builder->frame, "a pile");
        const Image cpu = draw_once(cpu_backend_open, NULL, &builder->frame, "a pile");
        assert_within_contract(&cpu, &serial, test_text("alpha %g", (double)ALPHAS[i]));
        assert_int_equal(image_row(&serial, 49)[50 * 3 + 2],
                         lround(255 * pow(1 - (double)ALPHAS[i], 50000)));
        free(serial.pixels);
        free(cpu.pixels);
    }
}

static void added_light_sums_past_32_bits_and_clips(void **state) {
    (void)state;
    FrameBuilder *builder = pile(BLEND_ADD, 4000, (Color){1, 1e-4F, 0, 1});
    builder->frame.canvas.background_top = builder->frame.canvas.background_bottom = BLACK;
    assert_pixel(builder, 50, 50, (uint8_t[]){255, 102, 0, 255});
}

static void density_takes_the_last_level_that_its_ink_reaches(void **state) {
    (void)state;
    static DensityMap map = {.opaque_ink = 1};
    for (int level = 0; level < DENSITY_LEVELS; level++) {
        const float grey = (float)level / 255;
        map.least_ink[level] = (uint64_t)level * (uint64_t)INK_UNIT;
        map.colors[level] = (Color){grey, grey, grey, 1};
    }
    FrameBuilder *builder = pile(BLEND_DENSITY, 81, (Color){1, 0, 0, 0.5F});
    builder->frame.density = &map;
    assert_grey(builder, 50, 50, 40);
    assert_grey(builder, 5, 5, 255);
}

static void a_speck_fades_by_its_area(void **state) {
    (void)state;
    FrameBuilder *builder = blank_builder(EDGES_SMOOTH, 1);
    builder_add(builder, 10.5, 10.5, 0.1, BLACK);
    assert_grey(builder, 10, 10, 247);
}

static void alpha_is_not_premultiplied(void **state) {
    (void)state;
    FrameBuilder *builder = pile(BLEND_OVER, 1, (Color){1, 0, 0, 0.5F});
    builder->frame.canvas.background_top.alpha = builder->frame.canvas.background_bottom.alpha = 0;
    assert_pixel(builder, 50, 50, (uint8_t[]){255, 0, 0, 128});
    assert_pixel(builder, 5, 5, (uint8_t[]){0, 0, 0, 0});
}

static void assert_edge_through_middle(Canvas canvas, double radius, double angle) {
    const double x = 50.3 + radius * cos(angle), y = 49.6 + radius * sin(angle);
    FrameBuilder *builder = builder_make(canvas, 1);
    builder_add(builder, x, y, radius, BLACK);
    const Image image = draw_once(cpu_backend_open, NULL, &builder->frame, "a giant");
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++) {
            const double depth = radius - hypot(column + 0.5 - x, SIDE - row - 0.5 - y);
            const double covered = 1 - image_row(&image, row)[(size_t)column * 3] / 255.0;
            if (canvas.edges == EDGES_SMOOTH)
                assert_true(fabs(covered - fmin(fmax(depth + 0.5, 0), 1)) < 0.015);
            else if (fabs(depth) > 0.01)
                assert_true(covered == (depth > 0));
        }
    free(image.pixels);
}

static void a_giant_has_its_edge_in_the_right_place(void **state) {
    (void)state;
    static const double RADII[] = {3e4, 4e4, 1e6, 1e9, 1e12};
    for (size_t i = 0; i < COUNT_OF(RADII); i++)
        for (int turn = 0; turn < 10; turn++) {
            const double angle = turn * M_PI / 5;
            assert_edge_through_middle(canvas_make(SIDE, SIDE, EDGES_SMOOTH, false), RADII[i],
                                       angle);
            assert_edge_through_middle(canvas_make(SIDE, SIDE, EDGES_HARD, false), RADII[i], angle);
            assert_edge_through_middle(canvas_make(SIDE, SIDE, EDGES_HARD, true), RADII[i], angle);
        }
}

static void absurd_circles_cover_everything_or_nothing(void **state) {
    (void)state;
    static const struct {
        double x, y, radius;
        uint8_t level;
    } CASES[] = {
        {50, 50, 1e300, 0},     {-1e299, 1e299, 1e300, 0},   {0, 0, DBL_MAX, 0},
        {1e300, 0, 1e299, 255}, {DBL_MAX, -DBL_MAX, 5, 255}, {NAN, 50, 500, 255},
        {50, 50, NAN, 255},     {50, 50, INFINITY, 255},     {50, -INFINITY, 500, 255},
        {50, 50, -500, 255},    {50, 50, 1e-300, 255},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        FrameBuilder *builder = blank_builder(i % 2 ? EDGES_HARD : EDGES_SMOOTH, 1);
        builder_add(builder, CASES[i / 2].x, CASES[i / 2].y, CASES[i / 2].radius, BLACK);
        assert_grey(builder, 0, 0, CASES[i / 2].level);
        assert_grey(builder, 50, 50, CASES[i / 2].level);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_circle_is_on_top),
        cmocka_unit_test(faint_circles_add_up_before_rounding),
        cmocka_unit_test(fifty_thousand_circles_in_a_pixel_stay_within_the_contract),
        cmocka_unit_test(added_light_sums_past_32_bits_and_clips),
        cmocka_unit_test(density_takes_the_last_level_that_its_ink_reaches),
        cmocka_unit_test(a_speck_fades_by_its_area),
        cmocka_unit_test(alpha_is_not_premultiplied),
        cmocka_unit_test(a_giant_has_its_edge_in_the_right_place),
        cmocka_unit_test(absurd_circles_cover_everything_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
