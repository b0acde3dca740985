// The benchmark's rival renderers against the serial painter, on seeded random frames.
#include <stdlib.h>

#include "bench/baselines/baselines.h"
#include "tests/bench/trials.h"
#include "tests/support/gpu.h"
#include "tests/support/random_frame.h"

// False where the baseline declines the frame, as it may for another blend or mixed shadings.
static bool check_frame(TrialOpen *open, const RandomFrame *random) {
    const Problem problem = {.frame = &random->frame};
    Refusal refusal = {0};
    Trial *trial = open(&problem, &refusal);
    if (!trial && !refusal.is_unfit)
        test_fail("%s: %s", random->description, refusal.error.message);
    if (!trial)
        return false;
    const Outcome outcome = trial_must_run(trial, random->description);
    const Image serial = draw_once(serial_backend_open, NULL, &random->frame, random->description);
    assert_within_contract(&outcome.image, &serial, random->description);
    free(serial.pixels);
    trial->close(trial);
    return true;
}

static void check_baseline(TrialOpen *open) {
    require_gpu();
    const uint64_t seeds = getenv("CIRCLER_SMALL_TESTS") ? 12 : 100;
    uint64_t drawn = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        RandomFrame *random = random_frame_make(seed);
        drawn += check_frame(open, random);
        random_frame_free(random);
    }
    assert_true(drawn >= seeds / 4);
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
