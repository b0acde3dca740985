// Spheres on the CPU, against the serial painter and against geometry.
#include <stdlib.h>

#include "tests/support/random_spheres.h"
#include "tests/support/testing.h"

static const Color RED = {1, 0, 0, 1}, BLUE = {0, 0, 1, 1};

static Image draw_on_cpu(const SphereFrame *spheres) {
    const Image image = draw_once(cpu_backend_open, NULL, &spheres->frame, spheres->description);
    test_keep(image.pixels);
    return image;
}

static const uint8_t *levels_at(Image image, uint32_t column, uint32_t row) {
    return image_row(&image, row) + (size_t)column * image.channels;
}

static void random_spheres_keep_the_contract(void **state) {
    (void)state;
    Error error;
    Pool *pool = pool_create(3, &error);
    Backend *reused = cpu_backend_open(&(BackendOptions){.pool = pool}, &error);
    for (uint64_t seed = 0; seed < number_from_environment("CIRCLER_SPHERE_SEEDS", 64); seed++) {
        const size_t mark = test_mark();
        const SphereFrame *spheres = random_spheres_make(seed, 1);
        const Image drawn = draw_with(reused, &spheres->frame, spheres->description);
        const Image serial =
            draw_once(serial_backend_open, NULL, &spheres->frame, spheres->description);
        const Image alone = draw_on_cpu(spheres);
        test_keep(drawn.pixels);
        test_keep(serial.pixels);
        assert_within_contract(&drawn, &serial, spheres->description);
        assert_identical(&drawn, &alone, spheres->description);
        test_release(mark);
    }
    backend_close(reused);
    pool_destroy(pool);
}

// Each strip has more spheres than it sorts at once, and gaps through which far ones show.
static void a_deep_cloud_keeps_the_contract(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    Random random = {1};
    SphereFrame *spheres = sphere_frame_make(200, 64, COUNT);
    spheres->view.typical_radius = 2;
    for (int i = 0; i < COUNT; i++) {
        const double x = random_between(&random, -100, 100), y = random_between(&random, -32, 32);
        const double depth = random_between(&random, 0, 600);
        sphere_frame_add(spheres, x, y, depth, random_scale(&random, 0.5, i % 50 ? 3 : 14),
                         i % 2 ? RED : BLUE);
    }
    const Image drawn = draw_on_cpu(spheres);
    const Image serial = draw_once(serial_backend_open, NULL, &spheres->frame, "a deep cloud");
    test_keep(serial.pixels);
    assert_within_contract(&drawn, &serial, "a deep cloud");
}

static void windows_and_slabs_leave_no_seam(void **state) {
    (void)state;
    for (uint64_t seed = 2; seed < 6; seed++) {
        const SphereFrame *spheres = random_spheres_make(seed, 9);
        const Image cramped =
            draw_once(cpu_backend_open, &(BackendOptions){.memory = BACKEND_LEAST_MEMORY},
                      &spheres->frame, spheres->description);
        const Image roomy = draw_on_cpu(spheres);
        assert_identical(&cramped, &roomy, spheres->description);
        free(cramped.pixels);
    }
}

static void the_widest_picture_fits_the_least_memory(void **state) {
    (void)state;
    SphereFrame *spheres = sphere_frame_make(IMAGE_MAX_SIDE, 12, 1);
    sphere_frame_add(spheres, 32700, 0, 0, 9, RED);
    const Image image =
        draw_once(cpu_backend_open, &(BackendOptions){.memory = BACKEND_LEAST_MEMORY},
                  &spheres->frame, "a wide picture");
    assert_in_range(levels_at(image, 65470, 6)[1], 0, 40);
    assert_int_equal(levels_at(image, 65490, 6)[1], 255);
    free(image.pixels);
}

static void the_nearest_surface_wins_and_a_tie_goes_to_the_last_row(void **state) {
    (void)state;
    SphereFrame *crossing = sphere_frame_make(100, 100, 2),
                *coinciding = sphere_frame_make(100, 100, 2);
    sphere_frame_add(crossing, 10, 0, 0, 30, BLUE);
    sphere_frame_add(crossing, -10, 0, 0, 30, RED);
    const Image cut = draw_on_cpu(crossing);
    assert_true(levels_at(cut, 49, 50)[0] > 100 && levels_at(cut, 49, 50)[2] < 30);
    assert_true(levels_at(cut, 50, 50)[2] > 100 && levels_at(cut, 50, 50)[0] < 70);
    sphere_frame_add(coinciding, 0, 0, 0, 30, BLUE);
    sphere_frame_add(coinciding, 0, 0, 0, 30, RED);
    assert_true(levels_at(draw_on_cpu(coinciding), 55, 55)[0] > 150);
}

// A cone of half-angle a, whose axis leans by b, meets the picture from tan(b - a) to tan(b + a).
static void an_outline_in_perspective_is_the_true_ellipse(void **state) {
    (void)state;
    const double eye = 200, x = 150, radius = 60;
    SphereFrame *spheres = sphere_frame_make(600, 200, 1);
    spheres->view.spread = (float)(1 / eye);
    sphere_frame_add(spheres, x, 0, 0, radius, RED);
    const Image image = draw_on_cpu(spheres);
    const double lean = atan2(x, eye), half = asin(radius / hypot(x, eye));
    const double ends[] = {300 + eye * tan(lean - half), 300 + eye * tan(lean + half)};
    for (uint32_t column = 0; column < image.width; column++)
        if (fabs(column + 0.5 - ends[0]) > 1 && fabs(column + 0.5 - ends[1]) > 1)
            assert_int_equal(levels_at(image, column, 100)[1]<255, column> ends[0] &&
                             column < ends[1]);
}

static void the_near_plane_opens_a_sphere(void **state) {
    (void)state;
    SphereFrame *spheres = sphere_frame_make(200, 200, 1);
    spheres->view.spread = 1.0F / 1000;
    spheres->view.near = -60;
    sphere_frame_add(spheres, 0, 0, 0, 80, RED);
    const Image image = draw_on_cpu(spheres);
    assert_int_equal(levels_at(image, 100, 100)[1], 255);
    assert_in_range(levels_at(image, 170, 100)[1], 0, 20);
}

static int red_beside(double neighbour_depth, float occlusion) {
    SphereFrame *spheres = sphere_frame_make(200, 200, 2);
    spheres->view.occlusion = occlusion;
    spheres->view.typical_radius = 20;
    sphere_frame_add(spheres, -20, 0, 0, 20, RED);
    sphere_frame_add(spheres, 10, 0, neighbour_depth, 20, BLUE);
    return levels_at(draw_on_cpu(spheres), 87, 100)[0];
}

static void a_neighbour_shades_a_sphere_but_casts_no_halo_from_afar(void **state) {
    (void)state;
    const int unshaded = red_beside(-25, 0);
    assert_in_range(red_beside(-25, 1), 0, unshaded * 4 / 5);
    assert_in_range(red_beside(-900, 1), unshaded - 1, unshaded);
}

// The shade of a neighbour in front, on a surface so large that its own light hardly changes.
// With one spiral and no blur, the second differences pass 20.
static void shade_has_no_steps_or_stripes(void **state) {
    (void)state;
    SphereFrame *spheres = sphere_frame_make(400, 400, 2);
    spheres->view.typical_radius = 30;
    sphere_frame_add(spheres, 0, 0, 3000, 3000, RED);
    sphere_frame_add(spheres, 0, 0, -45, 30, BLUE);
    const Image image = draw_on_cpu(spheres);
    assert_true(levels_at(image, 233, 200)[0] + 30 < levels_at(image, 300, 200)[0]);
    for (uint32_t row = 110; row < 290; row++)
        for (uint32_t column = 110; column < 290; column++) {
            if (hypot(column - 200.0, row - 200.0) < 45)
                continue;
            const int twice = 2 * levels_at(image, column, row)[0];
            for (uint32_t down = 0; down < 2; down++)
                assert_in_range(abs(levels_at(image, column - !down, row - down)[0] +
                                    levels_at(image, column + !down, row + down)[0] - twice),
                                0, 6);
        }
}

static void a_translucent_sphere_tints_only_what_is_behind_it(void **state) {
    (void)state;
    SphereFrame *spheres = sphere_frame_make(200, 100, 3);
    spheres->view.has_translucent = true;
    sphere_frame_add(spheres, 0, 0, 0, 90, (Color){0, 0, 1, 0.5F});
    sphere_frame_add(spheres, 40, 0, 200, 20, RED);
    sphere_frame_add(spheres, -40, 0, -200, 20, RED);
    const Image image = draw_on_cpu(spheres);
    const uint8_t *behind = levels_at(image, 145, 55), *in_front = levels_at(image, 65, 55);
    assert_in_range(behind[0], in_front[0] / 2 - 2, in_front[0] / 2 + 2);
    assert_true(behind[2] > 70 && in_front[2] < 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_spheres_keep_the_contract),
        cmocka_unit_test(a_deep_cloud_keeps_the_contract),
        cmocka_unit_test(windows_and_slabs_leave_no_seam),
        cmocka_unit_test(the_widest_picture_fits_the_least_memory),
        cmocka_unit_test(the_nearest_surface_wins_and_a_tie_goes_to_the_last_row),
        cmocka_unit_test(an_outline_in_perspective_is_the_true_ellipse),
        cmocka_unit_test(the_near_plane_opens_a_sphere),
        cmocka_unit_test(a_neighbour_shades_a_sphere_but_casts_no_halo_from_afar),
        cmocka_unit_test(shade_has_no_steps_or_stripes),
        cmocka_unit_test(a_translucent_sphere_tints_only_what_is_behind_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
