// The shading header against independent statements of what it approximates.
#include <stdlib.h>

#include "tests/kernels/model.h"
#include "tests/support/testing.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

static const Color OPAQUE = {1, 1, 1, 1};

static float ink_at(const Canvas *canvas, DrawMode mode, Disc disc, int32_t column, int32_t row) {
    const Fragment fragment =
        disc_fragment(disc_prepare(disc, mode), OPAQUE, canvas_column_x(canvas, column),
                      canvas_row_y(canvas, row), mode);
    return fragment.reached ? fragment.alpha : 0;
}

static float coverage_at(const Canvas *canvas, Disc disc, int32_t column, int32_t row) {
    return ink_at(canvas, draw_mode(canvas, SHADING_FLAT, &(Stroke){0}), disc, column, row);
}

// The integral from 0 to x of a circle's upper half.
static double under_arc(double x, double radius) {
    return (x * sqrt(radius * radius - x * x) + radius * radius * asin(x / radius)) / 2;
}

// The signed area that a circle at the origin shares with the rectangle from there to (x, y).
static double corner_area(double x, double y, double radius) {
    const double width = fmin(fabs(x), radius), height = fmin(fabs(y), radius);
    const double level = fmin(sqrt(radius * radius - height * height), width);
    const double area = level * height + under_arc(width, radius) - under_arc(level, radius);
    return copysign(area, x * y);
}

static double pixel_area(double x, double y, double radius) {
    return corner_area(x + 0.5, y + 0.5, radius) - corner_area(x - 0.5, y + 0.5, radius) -
           corner_area(x + 0.5, y - 0.5, radius) + corner_area(x - 0.5, y - 0.5, radius);
}

static void smooth_edges_give_each_pixel_its_area_and_keep_the_ink(void **state) {
    (void)state;
    enum { SIDE = 128 };
    const Canvas canvas = canvas_make(SIDE, SIDE, EDGES_SMOOTH, false);
    Random random = {1};
    double worst_pixel = 0, worst_ink = 0;
    for (int i = 0; i < 30000; i++) {
        const double x = random_between(&random, 63, 65), y = random_between(&random, 63, 65);
        const double wanted =
            i % 30 ? random_between(&random, 0.1, 3) : random_scale(&random, 1e-3, 60);
        const Disc disc =
            disc_place(&canvas, i % 7 ? x : round(2 * x) / 2, i % 5 ? y : round(2 * y) / 2, wanted);
        const double radius = disc.radius;
        const int32_t reach = (int32_t)radius + 3;
        double ink = 0;
        for (int32_t row = SIDE / 2 - reach; row < SIDE / 2 + reach; row++)
            for (int32_t column = SIDE / 2 - reach; column < SIDE / 2 + reach; column++) {
                const double covered = coverage_at(&canvas, disc, column, row);
                const double area = pixel_area(column + 0.5 - (double)disc.x,
                                               SIDE - row - 0.5 - (double)disc.y, radius);
                worst_pixel = fmax(worst_pixel, fabs(covered - area));
                ink += covered;
            }
        worst_ink = fmax(worst_ink, fabs(ink / (M_PI * radius * radius) - 1));
        assert_true(isfinite(ink));
    }
    print_message("worst pixel %.4f, worst ink %.2f%%\n", worst_pixel, 100 * worst_ink);
    assert_true(worst_pixel <= 0.08);
    assert_true(worst_ink <= 0.06);
}

// The course's rule, with `j` counted from the bottom row.
static bool classic_rule_covers(int size, int i, int j, float x, float y, float radius) {
    const float step = 1.0F / (float)size;
    const float dx = x - step * ((float)i + 0.5F), dy = y - step * ((float)j + 0.5F);
    const float across = dx * dx, up = dy * dy;
    return across + up <= radius * radius;
}

static void hard_edges_follow_the_classic_rule(void **state) {
    (void)state;
    Random random = {2};
    for (int trial = 0; trial < 400; trial++) {
        const int size = (int)random_between(&random, 1, 150);
        // Centres on pixels and whole radii put many pixels on the edge itself.
        const double grain = trial % 2 ? 2.0 * size : 1e6;
        const float x = (float)(round(random_between(&random, -0.2, 1.2) * grain) / grain);
        const float y = (float)(round(random_between(&random, -0.2, 1.2) * grain) / grain);
        const float radius = (float)(round(random_between(&random, 0, 0.5) * grain) / grain);
        FrameBuilder *builder =
            builder_make(canvas_make((uint32_t)size, (uint32_t)size, EDGES_HARD, true), 1);
        builder->discs[0] = disc_place(&builder->frame.canvas, x, y, radius);
        builder->colors[0] = (Color){0, 0, 0, 1};
        builder->layer.count = 1;
        const Image image = draw_once(cpu_backend_open, NULL, &builder->frame, "one circle");
        for (int j = 0; j < size; j++)
            for (int i = 0; i < size; i++)
                assert_int_equal(image_row(&image, (uint32_t)(size - 1 - j))[(size_t)i * 3],
                                 classic_rule_covers(size, i, j, x, y, radius) ? 0 : 255);
        free(image.pixels);
    }
}

// Coverage falls with distance, so only the pixels outside the box nearest the centre can fail.
static void assert_box_holds(const Canvas *canvas, Disc disc) {
    const int32_t width = (int32_t)canvas->width, height = (int32_t)canvas->height;
    const PixelBox box = disc_box(canvas, disc, (PixelBox){0, 0, width, height});
    const int32_t middle_column =
        (int32_t)float_clamp(disc.x * canvas->pixel_count, 0, (float)width);
    const int32_t middle_row =
        height - (int32_t)float_clamp(disc.y * canvas->pixel_count, 0, (float)height);
    const int32_t columns[] = {box.left - 1, box.right, middle_column - 1, middle_column,
                               middle_column + 1};
    const int32_t rows[] = {box.top - 1, box.bottom, middle_row - 2, middle_row - 1, middle_row};
    for (size_t i = 0; i < COUNT_OF(columns) * COUNT_OF(rows); i++) {
        const int32_t column = columns[i % COUNT_OF(columns)], row = rows[i / COUNT_OF(columns)];
        const bool shows = column >= 0 && column < width && row >= 0 && row < height;
        const bool boxed =
            column >= box.left && column < box.right && row >= box.top && row < box.bottom;
        if (shows && !boxed && coverage_at(canvas, disc, column, row) != 0)
            test_fail("(%a, %a, %a) inks column %d, row %d of %d x %d, outside its box",
                      (double)disc.x, (double)disc.y, (double)disc.radius, column, row, width,
                      height);
    }
}

static void a_disc_inks_nothing_outside_its_box(void **state) {
    (void)state;
    Random random = {3};
    for (int i = 0; i < 500000; i++) {
        const uint32_t side = (uint32_t)random_scale(&random, 1, IMAGE_MAX_SIDE);
        const Canvas canvas =
            canvas_make(side, side, i % 3 ? EDGES_HARD : EDGES_SMOOTH, i % 3 == 1);
        double place[2] = {floor(random_between(&random, 0, side)) + 0.5,
                           floor(random_between(&random, 0, side)) + 0.5};
        // One side of the circle lies within rounding of a pixel's centre, or of its border.
        const double radius = i % 11 ? random_scale(&random, 0.01, i % 5 ? side : 1e13) : 0;
        const double gap =
            (double)random_below(&random, 2) / 2 + random_between(&random, -1e-7, 1e-7) * side;
        place[random_below(&random, 2)] += (random_below(&random, 2) ? 1 : -1) * (radius + gap);
        const double unit = canvas_units_per_pixel(&canvas);
        assert_box_holds(&canvas,
                         disc_place(&canvas, place[0] * unit, place[1] * unit, radius * unit));
    }
}

static void snow_follows_its_five_stops_and_its_exponential(void **state) {
    (void)state;
    static const double STOPS[5][3] = {
        {1, 1, 1}, {1, 1, 1}, {0.8, 0.9, 1}, {0.8, 0.9, 1}, {0.8, 0.8, 1}};
    enum { STEPS = 100000 };
    for (int step = 0; step <= STEPS; step++) {
        const double distance = (double)step / STEPS;
        const Fragment fragment =
            snow_shade((Fragment){1, 1, 1, 1, true}, (float)(distance * distance));
        assert_true(fabs((double)fragment.alpha / exp(-4 * distance * distance) - 1) < 3e-4);
        const int stop = MIN_OF((int)(4 * distance), 3);
        const double color[3] = {fragment.red, fragment.green, fragment.blue};
        for (int channel = 0; channel < 3; channel++) {
            const double from = STOPS[stop][channel], to = STOPS[stop + 1][channel];
            assert_true(fabs(color[channel] - (from + (to - from) * (4 * distance - stop))) <
                        0.15 / 255);
        }
    }
}

static void soft_circles_keep_their_ink_at_any_radius_and_end_at_the_rim(void **state) {
    (void)state;
    enum { SIDE = 64 };
    const Canvas canvas = canvas_make(SIDE, SIDE, EDGES_SMOOTH, false);
    const DrawMode mode = draw_mode(&canvas, SHADING_SOFT, &(Stroke){0});
    Random random = {4};
    for (int i = 0; i < 1000; i++) {
        const double radius =
            i % 2 ? random_between(&random, 1, 3) : random_scale(&random, 0.01, 29);
        const double x = random_between(&random, 31, 33), y = random_between(&random, 31, 33);
        const Disc disc = disc_place(&canvas, x, y, radius);
        double ink = 0;
        for (int32_t row = 0; row < SIDE; row++)
            for (int32_t column = 0; column < SIDE; column++) {
                const double found = ink_at(&canvas, mode, disc, column, row);
                const double q = pow(hypot(column + 0.5 - x, SIDE - row - 0.5 - y) / radius, 2);
                assert_true(found == 0 || coverage_at(&canvas, disc, column, row) > 0);
                assert_true(radius < 8 || fabs(found - pow(fmax(1 - q, 0), 3)) < 0.01);
                ink += found;
            }
        assert_true(fabs(ink / (M_PI * radius * radius / 4) - 1) < 0.03);
    }
}

static void a_ring_is_what_lies_between_two_circles(void **state) {
    (void)state;
    enum { SIDE = 32 };
    const Canvas canvas = canvas_make(SIDE, SIDE, EDGES_SMOOTH, false);
    const Color hollow = stroked_color_of_fill((Color){1, 1, 1, 0});
    Random random = {5};
    for (int i = 0; i < 1000; i++) {
        // A giant's edge crosses the picture as a straight line.
        const double radius = i % 10 ? random_scale(&random, 0.1, 14) : 1e9;
        const Stroke stroke = {(float)random_scale(&random, 0.1, 8), {1, 0, 0.5F, 1}};
        const double x = i % 10 ? random_between(&random, 15, 17) : 20.3 - radius;
        const DrawMode mode = draw_mode(&canvas, SHADING_FLAT, &stroke);
        const PreparedDisc disc = disc_prepare(disc_place(&canvas, x, 16.2, radius), mode);
        double ink = 0;
        for (int32_t row = 0; row < SIDE; row++)
            for (int32_t column = 0; column < SIDE; column++) {
                const Fragment fragment =
                    disc_fragment(disc, hollow, canvas_column_x(&canvas, column),
                                  canvas_row_y(&canvas, row), mode);
                assert_true(fragment.alpha == 0 || (fragment.green == 0 && fragment.blue == 0.5F));
                ink += (double)fragment.alpha;
            }
        const double width = stroke.width, inner = fmax(radius - width, 0);
        const double area = i % 10 ? M_PI * (radius * radius - inner * inner) : SIDE * width;
        assert_true(fabs(ink - area) < 0.06 * area + 0.5 * (radius > TINY_RADIUS));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smooth_edges_give_each_pixel_its_area_and_keep_the_ink),
        cmocka_unit_test(hard_edges_follow_the_classic_rule),
        cmocka_unit_test(a_disc_inks_nothing_outside_its_box),
        cmocka_unit_test(snow_follows_its_five_stops_and_its_exponential),
        cmocka_unit_test(soft_circles_keep_their_ink_at_any_radius_and_end_at_the_rim),
        cmocka_unit_test(a_ring_is_what_lies_between_two_circles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
