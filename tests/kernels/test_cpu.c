// The CPU renderer draws one picture, within the contract, however it is run.
#include <stdlib.h>

#include "kernels/cpu/isa.h"
#include "tests/kernels/model.h"
#include "tests/kernels/pools.h"
#include "tests/support/testing.h"

#ifdef __SANITIZE_THREAD__ // which makes drawing ten times as slow
enum { SEEDS = 72, LARGE_SEEDS = 3 };
#else
enum { SEEDS = 200, LARGE_SEEDS = 6 };
#endif

static void assert_draws(const Image *expected, const InstructionSet *set, BackendOptions options,
                         const Frame *frame, const char *description) {
    const char *what = test_text("%s (%s, %u threads, memory %zu, exact %d)", description,
                                 set->name, pool_size(options.pool), options.memory, options.exact);
    Error error;
    Backend *backend = cpu_backend_open_with(set, &options, &error);
    assert_non_null(backend);
    const Image drawn = draw_with(backend, frame, what);
    backend_close(backend);
    assert_identical(&drawn, expected, what);
    free(drawn.pixels);
}

// Integer sums leave `add` and `density` no freedom, so the serial painter is their model too.
static Image expected_picture(const Frame *frame, bool exact, const char *what) {
    const Image serial = draw_once(serial_backend_open, NULL, frame, what);
    if (frame->canvas.blend != BLEND_OVER)
        return serial;
    const Image model = model_draw(frame, exact);
    assert_within_contract(&model, &serial, what);
    free(serial.pixels);
    return model;
}

static void random_frames_are_one_picture_within_the_contract(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomFrame *random = random_frame_make(seed);
        const bool exact = seed % 4 == 3;
        const Image expected = expected_picture(&random->frame, exact, random->description);
        // The slower sets take a third of the seeds each, to keep the sanitizers quick.
        for (size_t rank = 0; instruction_set_usable(rank); rank++) {
            if (rank > 0 && seed / 12 % 3 != rank)
                continue;
            const BackendOptions options = {.pool = pools[(seed + rank) % COUNT_OF(pools)],
                                            .exact = exact};
            assert_draws(&expected, instruction_set_usable(rank), options, &random->frame,
                         random->description);
        }
        free(expected.pixels);
        random_frame_free(random);
    }
}

static void check_at_both_caps(const Frame *frame, bool exact, Pool *pool, const char *what) {
    const Image expected = expected_picture(frame, exact, what);
    const InstructionSet *set = instruction_set_usable(0);
    assert_draws(&expected, set, (BackendOptions){.pool = pools[1], .exact = exact}, frame, what);
    assert_draws(&expected, set,
                 (BackendOptions){.pool = pool, .memory = BACKEND_LEAST_MEMORY, .exact = exact},
                 frame, what);
    free(expected.pixels);
}

static void the_memory_cap_changes_no_pixel(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < LARGE_SEEDS; seed++) {
        RandomFrame *random = random_frame_make_large(seed);
        check_at_both_caps(&random->frame, seed % 5 == 4, pools[seed % COUNT_OF(pools)],
                           random->description);
        random_frame_free(random);
    }
}

// Bursts of circles that span the picture hide where the estimate does not look, so they overflow
// the lists of a slab that was sized for specks.
static void slabs_that_overflow_their_lists_lose_no_circle(void **state) {
    (void)state;
    enum { WIDTH = 20000, CIRCLES = 9000 };
    FrameBuilder *builder = builder_make(canvas_make(WIDTH, 1, EDGES_HARD, false), CIRCLES);
    Random random = {1};
    for (int i = 0; i < CIRCLES; i++) {
        const bool spans = (i > 300 && i < 1500) || (i > 4300 && i < 5500);
        const Color color = {(float)(i % 2), (float)i / CIRCLES, 0, spans ? 0.002F : 0.5F};
        builder_add(builder, random_between(&random, 0, WIDTH), 0.5, spans ? WIDTH : 1, color);
    }
    const Image expected = model_draw(&builder->frame, false);
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        assert_draws(&expected, instruction_set_usable(0),
                     (BackendOptions){.pool = pools[i], .memory = BACKEND_LEAST_MEMORY},
                     &builder->frame, "bursts");
    free(expected.pixels);
}

// Stretches of circles lie in the picture and outside it by turns, so that slabs which were made
// longer for those outside cannot keep all that they meet.
static void slabs_that_keep_more_than_foreseen_lose_no_circle(void **state) {
    (void)state;
    enum { SIDE = 40, STRETCH = 150000, CIRCLES = 6 * STRETCH };
    FrameBuilder *builder = builder_make(canvas_make(SIDE, SIDE, EDGES_HARD, false), CIRCLES);
    Random random = {2};
    for (int i = 0; i < CIRCLES; i++) {
        const double x = random_between(&random, 0, SIDE) + (i / STRETCH % 3 == 0 ? 0 : 2 * SIDE);
        const Color color = {(float)(i % 2), (float)i / CIRCLES, 0, 0.01F};
        builder_add(builder, x, random_between(&random, 0, SIDE), 0.6, color);
    }
    const Image expected = model_draw(&builder->frame, false);
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        assert_draws(&expected, instruction_set_usable(0), (BackendOptions){.pool = pools[i]},
                     &builder->frame, "stretches");
    free(expected.pixels);
}

static void a_back_end_keeps_nothing_of_the_frame_before(void **state) {
    (void)state;
    Error error;
    Backend *backend = cpu_backend_open(&(BackendOptions){.pool = pools[1]}, &error);
    assert_non_null(backend);
    for (uint64_t seed = SEEDS; seed < SEEDS + 30; seed++) {
        RandomFrame *random = random_frame_make(seed);
        const Image reused = draw_with(backend, &random->frame, random->description);
        const Image fresh = draw_once(cpu_backend_open, NULL, &random->frame, random->description);
        assert_identical(&reused, &fresh, random->description);
        free(reused.pixels);
        free(fresh.pixels);
        random_frame_free(random);
    }
    backend_close(backend);
}

static void the_portable_set_is_always_there_and_last(void **state) {
    (void)state;
    size_t count = 0;
    for (; instruction_set_usable(count); count++)
        print_message("can run %s\n", instruction_set_usable(count)->name);
    assert_ptr_equal(instruction_set_usable(count - 1), &PORTABLE_SET);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_set_is_always_there_and_last),
        cmocka_unit_test(random_frames_are_one_picture_within_the_contract),
        cmocka_unit_test(the_memory_cap_changes_no_pixel),
        cmocka_unit_test(slabs_that_overflow_their_lists_lose_no_circle),
        cmocka_unit_test(slabs_that_keep_more_than_foreseen_lose_no_circle),
        cmocka_unit_test(a_back_end_keeps_nothing_of_the_frame_before),
    };
    return cmocka_run_group_tests(tests, create_pools, destroy_pools);
}
