// The pool, frames, memory and the comparison of pictures.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/compare.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"
#include "tests/support/testing.h"

enum { THREADS = 5, MOST_TASKS = 300 };

typedef struct {
    Pool *pool;
    unsigned runs[MOST_TASKS];
    atomic_bool busy[THREADS];
    atomic_uint clashes;
} Tally;

static void count_run(void *context, size_t task, unsigned worker) {
    Tally *tally = context;
    if (worker >= pool_size(tally->pool) || atomic_exchange(&tally->busy[worker], true)) {
        tally->clashes++;
        return;
    }
    tally->runs[task]++;
    tally->busy[worker] = false;
}

static bool each_task_runs_once(Pool *pool, size_t tasks) {
    Tally tally = {.pool = pool};
    pool_run(pool, tasks, count_run, &tally);
    for (size_t task = 0; task < MOST_TASKS; task++)
        if (tally.runs[task] != (task < tasks))
            return false;
    return tally.clashes == 0;
}

static void a_pool_runs_each_task_once_on_a_worker_of_its_own(void **state) {
    (void)state;
    Error error;
    Pool *pool = pool_create(THREADS, &error);
    assert_int_equal(pool_size(pool), THREADS);
    assert_int_equal(pool_size(NULL), 1);
    for (size_t tasks = 0; tasks <= MOST_TASKS; tasks++) {
        assert_true(each_task_runs_once(pool, tasks));
        assert_true(each_task_runs_once(NULL, tasks));
    }
    pool_destroy(pool);
}

static void run_inner_loop(void *context, size_t task, unsigned worker) {
    (void)worker;
    Tally *outer = context;
    outer->runs[task] = each_task_runs_once(outer->pool, 20);
}

static void a_task_may_use_the_pool_that_runs_it(void **state) {
    (void)state;
    Error error;
    Tally outer = {.pool = pool_create(THREADS, &error)};
    pool_run(outer.pool, MOST_TASKS, run_inner_loop, &outer);
    for (size_t task = 0; task < MOST_TASKS; task++)
        assert_int_equal(outer.runs[task], 1);
    pool_destroy(outer.pool);
}

// Each circle's x is its number in the whole frame.
enum { CIRCLES = 12 };
static const Disc DISCS[CIRCLES + 1] = {{.x = 0}, {.x = 1}, {.x = 2},  {.x = 3},
                                        {.x = 4}, {.x = 5}, {.x = 6},  {.x = 7},
                                        {.x = 8}, {.x = 9}, {.x = 10}, {.x = 11}};
static const Color COLORS[CIRCLES];
#define NUMBERED(first, count, shading)                                                            \
    {first, count, shading, .discs = DISCS + (first), .colors = COLORS}
static const Layer LAYERS[] = {
    NUMBERED(0, 0, SHADING_SNOW), NUMBERED(0, 3, SHADING_FLAT), NUMBERED(3, 0, SHADING_FLAT),
    NUMBERED(3, 4, SHADING_FLAT), NUMBERED(7, 5, SHADING_SNOW), NUMBERED(CIRCLES, 0, SHADING_FLAT),
};
static const Frame LAYERED = {.layers = LAYERS, .layer_count = COUNT_OF(LAYERS)};

static void any_range_is_read_across_layers(void **state) {
    (void)state;
    assert_int_equal(frame_circle_count(&LAYERED), CIRCLES);
    assert_int_equal(frame_circle_count(&(Frame){0}), 0);
    Disc discs[CIRCLES];
    Color colors[CIRCLES];
    for (size_t first = 0; first < CIRCLES; first++)
        for (size_t count = 1; first + count <= CIRCLES; count++) {
            frame_read(&LAYERED, first, count, discs, colors);
            for (size_t i = 0; i < count; i++)
                assert_int_equal((size_t)discs[i].x, first + i);
        }
}

static void a_slab_is_as_long_as_its_shading_and_limit_allow(void **state) {
    (void)state;
    for (size_t end = 1; end <= CIRCLES; end++)
        for (size_t limit = 1; limit <= CIRCLES; limit++) {
            const Slab slab = frame_slab_before(&LAYERED, end, limit);
            assert_int_equal(slab.shading, end > 7 ? SHADING_SNOW : SHADING_FLAT);
            assert_int_equal(slab.count, MIN_OF(end > 7 ? end - 7 : end, limit));
            assert_int_equal(slab.first, end - slab.count);
        }
}

static void sizes_that_overflow_are_refused(void **state) {
    (void)state;
    Error error;
    assert_null(memory_zeroed(SIZE_MAX / 2 + 2, 2, &error));
    assert_contains(error.message, "out of memory");
    assert_null(memory_bulk(SIZE_MAX / 8 + 2, 8, &error));
}

static void bulk_memory_is_aligned_at_any_size(void **state) {
    (void)state;
    Error error;
    for (size_t size = 0; size < (8 << 20); size = 7 * size + 1) {
        char *block = memory_bulk(size, 1, &error);
        assert_non_null(block);
        assert_int_equal((uintptr_t)block % 64, 0);
        memset(block, 1, size);
        free(block);
    }
}

static void a_growing_array_keeps_its_items_even_when_it_cannot_grow(void **state) {
    (void)state;
    Error error;
    size_t *items = NULL, capacity = 0;
    for (size_t i = 0; i < 1000; i++) {
        assert_true(memory_reserve(&items, &capacity, i + 1, sizeof *items, &error));
        items[i] = i;
    }
    assert_false(memory_reserve(&items, &capacity, SIZE_MAX / 2, sizeof *items, &error));
    assert_in_range(capacity, 1000, 2000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(items[i], i);
    free(items);
}

static void a_comparison_finds_the_largest_difference_that_shows(void **state) {
    (void)state;
    uint8_t a[] = {9, 9, 9, 255, 0, 0, 0, 0, /**/ 9, 9, 9, 255, 9, 9, 9, 255};
    uint8_t b[] = {9, 8, 9, 255, 200, 0, 0, 0, /**/ 9, 9, 9, 255, 9, 9, 12, 255};
    const Difference difference = image_compare(&(Image){a, 8, 2, 2, 4}, &(Image){b, 8, 2, 2, 4});
    assert_int_equal(difference.largest, 3);
    assert_true(difference.column == 1 && difference.row == 1 && difference.channel == 2);
    assert_int_equal(difference.pixels, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_runs_each_task_once_on_a_worker_of_its_own),
        cmocka_unit_test(a_task_may_use_the_pool_that_runs_it),
        cmocka_unit_test(any_range_is_read_across_layers),
        cmocka_unit_test(a_slab_is_as_long_as_its_shading_and_limit_allow),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(bulk_memory_is_aligned_at_any_size),
        cmocka_unit_test(a_growing_array_keeps_its_items_even_when_it_cannot_grow),
        cmocka_unit_test(a_comparison_finds_the_largest_difference_that_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
