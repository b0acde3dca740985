// Spheres on the GPU, byte for byte against the CPU.
#include <stdlib.h>

#include "tests/support/gpu.h"
#include "tests/support/random_spheres.h"

static void assert_seeds_match(uint64_t seeds, unsigned scale) {
    require_gpu();
    Error error;
    Pool *pool = pool_create(8, &error);
    const BackendOptions roomy = {.pool = pool},
                         cramped = {pool, BACKEND_LEAST_MEMORY, .exact = false};
    Backend *backends[] = {gpu_backend_open(&roomy, &error), gpu_backend_open(&cramped, &error)};
    assert_true(backends[0] && backends[1]);
    for (uint64_t seed = 0; seed < seeds; seed++) {
        const size_t mark = test_mark();
        const SphereFrame *spheres = random_spheres_make(seed, scale);
        const Image cpu =
            draw_once(cpu_backend_open, &roomy, &spheres->frame, spheres->description);
        test_keep(cpu.pixels);
        for (size_t i = 0; i < COUNT_OF(backends); i++) {
            const Image gpu = draw_with(backends[i], &spheres->frame, spheres->description);
            test_keep(gpu.pixels);
            assert_identical(&gpu, &cpu, spheres->description);
        }
        test_release(mark);
    }
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        backend_close(backends[i]);
    pool_destroy(pool);
}

static void small_frames_match(void **state) {
    (void)state;
    assert_seeds_match(getenv("CIRCLER_SMALL_TESTS") ? 24 : 400, 1);
}

// These take several windows and slabs in the least memory, and have spheres that all warps share.
static void large_frames_match(void **state) {
    (void)state;
    const bool is_small_run = getenv("CIRCLER_SMALL_TESTS") != NULL;
    assert_seeds_match(is_small_run ? 4 : 30, is_small_run ? 4 : 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_frames_match),
                                       cmocka_unit_test(large_frames_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
