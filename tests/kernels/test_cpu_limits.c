// What the CPU renderer reads, and the memory that it plans to use.
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/cpu/plan.h"
#include "kernels/cpu/tuning.h"
#include "tests/support/random_frame.h"
#include "tests/support/testing.h"

static const uint32_t SIDES[] = {1, 33, 1024, 4096, 32768, IMAGE_MAX_SIDE};
static const uint64_t COUNTS[] = {0, 1, 1000, 300000, 50000000, FRAME_MAX_CIRCLES};
static const size_t CAPS[] = {BACKEND_LEAST_MEMORY, 100 << 20, DEFAULT_MEMORY, (size_t)64 << 30};
static const unsigned THREADS[] = {1, 2, 16, 4096};

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

static void every_plan_fits_its_cap_and_makes_progress(void **state) {
    (void)state;
    Random random = {0};
    for (int i = 0; i < 100000; i++) {
        const Layer layer = {.count = PICK(&random, COUNTS)};
        const uint32_t width =
            i % 2 ? PICK(&random, SIDES) : (uint32_t)random_scale(&random, 1, IMAGE_MAX_SIDE);
        Frame frame = {canvas_make(width, PICK(&random, SIDES), EDGES_HARD, false), &layer, 1,
                       .density = NULL};
        frame.canvas.blend = (Blend)random_below(&random, 3);
        frame.canvas.background_top.alpha = (float)random_below(&random, 2);
        const uint32_t first_row =
            i % 3 ? 0 : (uint32_t)random_between(&random, 0, frame.canvas.height);
        const size_t cap = PICK(&random, CAPS);

        const BandPlan plan = plan_band(&frame, first_row, cap, PICK(&random, THREADS));
        assert_in_range(plan_total_bytes(&plan), 1, cap);
        assert_in_range(plan.rows, 1, frame.canvas.height - first_row);
        assert_true(plan.window_width > 0 && plan.slab_circles > 0 && plan.tasks > 0);
        assert_true(plan.list_words >= plan.tasks * plan.chunk_words);
        const size_t room = plan.bytes[BUFFER_CIRCLES];
        assert_true(plan.page_tasks * plan.task_pages * page_size(frame.canvas.blend) <= room);
        assert_true(plan.planes * plan.bytes[BUFFER_SUMS] <= room &&
                    plan.planes <= plan.scratch_count);
    }
}

static void a_billion_points_at_4096_take_one_pass(void **state) {
    (void)state;
    const Layer layer = {.count = 1000000000};
    Frame frame = {canvas_make(4096, 4096, EDGES_SMOOTH, false), &layer, 1, .density = NULL};
    frame.canvas.background_top.alpha = 0;
    for (Blend blend = BLEND_OVER; blend <= BLEND_MEAN; blend++) {
        frame.canvas.blend = blend;
        const BandPlan plan = plan_band(&frame, 0, DEFAULT_MEMORY, 16);
        assert_int_equal(plan.rows, 4096);
        assert_int_equal(plan.window_width, 4096);
    }
}

// With fewer circles to a tile, the time goes on fetching pixels; with another plan, on new pages.
static void the_bands_of_a_large_job_share_one_plan_with_full_slabs(void **state) {
    (void)state;
    const Layer layer = {.count = 50000000};
    const Frame frame = {canvas_make(8192, 8192, EDGES_SMOOTH, false), &layer, 1, .density = NULL};
    const BandPlan first = plan_band(&frame, 0, DEFAULT_MEMORY, 16);
    assert_in_range(first.rows, 1, 4096);
    assert_true(first.slab_circles >=
                (size_t)first.rows * 8192 / TILE_PIXELS * SLAB_CIRCLES_PER_TILE * 3 / 4);
    for (uint32_t row = first.rows; row < 8192; row += first.rows) {
        const BandPlan next = plan_band(&frame, row, DEFAULT_MEMORY, 16);
        assert_memory_equal(next.bytes, first.bytes, sizeof first.bytes);
    }
}

typedef struct {
    double side, radius;
    float alpha;
    atomic_uint_fast64_t *circles_read;
} Scatter;

static void read_scatter(const void *source, uint64_t first, size_t count, Disc *discs,
                         Color *colors) {
    const Scatter *scatter = source;
    *scatter->circles_read += count;
    for (size_t i = 0; i < count; i++) {
        Random random = {first + i};
        const float x = (float)random_between(&random, 0, scatter->side);
        const float y = (float)random_between(&random, 0, scatter->side);
        discs[i] = (Disc){x, y, (float)scatter->radius, 0};
        colors[i] = (Color){0, 0, 0, scatter->alpha};
    }
}

static uint64_t circles_read(uint64_t count, double radius, float alpha, bool exact) {
    enum { SIDE = 201 };
    atomic_uint_fast64_t read = 0;
    const Scatter scatter = {SIDE, radius, alpha, &read};
    FunctionTable table;
    const Layer layer = layer_of_function(&table, count, read_scatter, &scatter);
    const Frame frame = {canvas_make(SIDE, SIDE, EDGES_SMOOTH, false), &layer, 1, .density = NULL};
    free(
        draw_once(cpu_backend_open, &(BackendOptions){.exact = exact}, &frame, "a scatter").pixels);
    return read;
}

static void every_sparse_plan_fits_its_cap(void **state) {
    (void)state;
    Random random = {0};
    unsigned plans = 0;
    for (int i = 0; i < 2000; i++) {
        atomic_uint_fast64_t read = 0;
        const uint32_t side = (uint32_t)random_scale(&random, 1, IMAGE_MAX_SIDE);
        const Scatter scatter = {side, random_scale(&random, 0.1, 100), 1, &read};
        FunctionTable table;
        const Layer layer = layer_of_function(&table, (uint64_t)random_scale(&random, 1e4, 1e8),
                                              read_scatter, &scatter);
        const Frame frame = {canvas_make(side, side, EDGES_SMOOTH, false), &layer, 1,
                             .density = NULL};
        const size_t cap = PICK(&random, CAPS);
        const BandPlan plan = plan_sparse_band(&frame, cap, PICK(&random, THREADS));
        if (plan.rows == 0)
            continue;
        plans++;
        assert_in_range(plan_total_bytes(&plan), 1, cap);
        assert_true(plan.window_width >= side && plan.slab_circles > 0 && plan.tasks > 0);
    }
    assert_in_range(plans, 500, 2000);
}

static void hidden_circles_are_never_read(void **state) {
    (void)state;
    assert_in_range(circles_read(FRAME_MAX_CIRCLES, 20, 0.5F, false), 100, 20000);
}

// Besides a sample of each slab.
static void circles_that_show_are_read_once(void **state) {
    (void)state;
    assert_in_range(circles_read(300000, 0.5, 0.01F, false), 300000, 304000);
}

static void exact_reads_hidden_circles_too(void **state) {
    (void)state;
    assert_in_range(circles_read(50000, 20, 1, true), 50000, 51000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_fits_its_cap_and_makes_progress),
        cmocka_unit_test(a_billion_points_at_4096_take_one_pass),
        cmocka_unit_test(the_bands_of_a_large_job_share_one_plan_with_full_slabs),
        cmocka_unit_test(every_sparse_plan_fits_its_cap),
        cmocka_unit_test(hidden_circles_are_never_read),
        cmocka_unit_test(circles_that_show_are_read_once),
        cmocka_unit_test(exact_reads_hidden_circles_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
