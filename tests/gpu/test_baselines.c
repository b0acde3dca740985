// The benchmark's rival renderers against the serial painter, on seeded random frames.
#include <stdlib.h>

#include "bench/baselines/baselines.h"
#include "tests/bench/workloads.h"
#include "tests/support/gpu.h"
#include "tests/support/random_frame.h"

// False where the baseline declines the frame, as it may for another blend or mixed shadings.
static bool check_frame(WorkloadOpen *open, const RandomFrame *random) {
    const BenchProblem problem = {.frame = &random->frame};
    WorkloadFailure failure = {0};
    Workload *workload = open(&problem, &failure);
    if (!workload && !failure.is_unsupported)
        test_fail("%s: %s", random->description, failure.error.message);
    if (!workload)
        return false;
    const WorkloadOutput output = workload_must_run(workload, random->description);
    const Image serial = draw_once(serial_backend_open, NULL, &random->frame, random->description);
    assert_within_contract(&output.image, &serial, random->description);
    free(serial.pixels);
    workload->close(workload);
    return true;
}

static void check_baseline(WorkloadOpen *open) {
    require_gpu();
    const uint64_t wanted = getenv("CIRCLER_SMALL_TESTS") ? 4 : 25;
    uint64_t drawn = 0;
    for (uint64_t seed = 0; seed < 100 && drawn < wanted; seed++) {
        RandomFrame *random = random_frame_make(seed);
        drawn += check_frame(open, random);
        random_frame_free(random);
    }
    assert_int_equal(drawn, wanted);
}

static void pixel_lists(void **state) {
    (void)state;
    check_baseline(pixel_lists_open);
}

static void tile_batches(void **state) {
    (void)state;
    check_baseline(tile_batches_open);
}

static void sorted_tiles(void **state) {
    (void)state;
    check_baseline(sorted_tiles_open);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixel_lists),
        cmocka_unit_test(tile_batches),
        cmocka_unit_test(sorted_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
