// SAXPY, scan and find-repeats on the GPU, and their rivals, against plain loops. Every run also
// checks that nothing is written past the output.
#include <stdlib.h>

#include "bench/baselines/baselines.h"
#include "bench/gpu/workloads.h"
#include "kernels/primitives/primitives.h"
#include "tests/bench/workloads.h"
#include "tests/support/gpu.h"

static WorkloadOpen *const shipped[] = {[PRIMITIVE_SAXPY] = gpu_saxpy_open,
                                        [PRIMITIVE_SCAN] = gpu_scan_open,
                                        [PRIMITIVE_FIND_REPEATS] = gpu_find_repeats_open};

static void assert_all_solve(ArrayPattern pattern, size_t length) {
    for (size_t primitive = 0; primitive < COUNT_OF(shipped); primitive++)
        assert_solves(shipped[primitive], (Primitive)primitive, pattern, length, 1, NULL);
}

static void require_long_tests(void) {
    require_gpu();
    if (getenv("CIRCLER_SMALL_TESTS"))
        test_skip("CIRCLER_SMALL_TESTS is set");
}

static void shortest_lengths(void **state) {
    (void)state;
    require_gpu();
    for (size_t length = 0; length < 7; length++) {
        assert_all_solve(PATTERN_RANDOM, length);
        assert_all_solve(PATTERN_ONES, length);
    }
}

static void assert_all_solve_around(size_t boundary) {
    for (size_t length = boundary - 1; length <= boundary + 1; length++) {
        assert_all_solve(PATTERN_RANDOM, length);
        assert_solves(gpu_find_repeats_open, PRIMITIVE_FIND_REPEATS, PATTERN_ONES, length, 1, NULL);
    }
}

// A row, a block of SAXPY, a warp's stretch, a tile and a look-back window are each a power of two,
// or three times one.
static void lengths_around_every_boundary(void **state) {
    (void)state;
    require_gpu();
    const size_t last = getenv("CIRCLER_SMALL_TESTS") ? 8192 : 262144;
    for (size_t boundary = 128; boundary <= last; boundary *= 2) {
        assert_all_solve_around(boundary);
        assert_all_solve_around(boundary / 4 * 3);
    }
}

// A ramp has no repeats, and its sums overflow.
static void odd_lengths_of_every_pattern(void **state) {
    (void)state;
    require_gpu();
    const size_t lengths[] = {77, 6999, 24577, 100003, 1000001};
    for (size_t i = 0; i < COUNT_OF(lengths) - (getenv("CIRCLER_SMALL_TESTS") != NULL); i++)
        for (ArrayPattern pattern = PATTERN_RANDOM; pattern <= PATTERN_RAMP; pattern++)
            assert_all_solve(pattern, lengths[i]);
}

static void the_course_example(void **state) {
    (void)state;
    require_gpu();
    const int32_t values[] = {1, 2, 2, 1, 1, 1, 3, 5, 3, 3}, repeats[] = {1, 3, 4, 8};
    const BenchProblem problem = {.values = values, .length = COUNT_OF(values)};
    Workload *workload = workload_must_open(gpu_find_repeats_open, &problem, "the example");
    const WorkloadOutput output = workload_must_run(workload, "the example");
    assert_int_equal(output.length, COUNT_OF(repeats));
    assert_memory_equal(output.values, repeats, sizeof repeats);
    workload->close(workload);
}

static void more_tiles_than_run_at_once(void **state) {
    (void)state;
    require_long_tests();
    assert_solves(gpu_scan_open, PRIMITIVE_SCAN, PATTERN_RANDOM, 30000001, 10, NULL);
    assert_solves(gpu_find_repeats_open, PRIMITIVE_FIND_REPEATS, PATTERN_RANDOM, 30000001, 10,
                  NULL);
}

// Each run is two launches, so this passes the point where the links' tags start again.
static void one_scratch_serves_thousands_of_launches(void **state) {
    (void)state;
    require_long_tests();
    assert_solves(gpu_scan_open, PRIMITIVE_SCAN, PATTERN_RANDOM, 50001, 2500, NULL);
}

static void arrays_past_two_gibibytes(void **state) {
    (void)state;
    require_long_tests();
    const size_t length = ((size_t)1 << 29) + 12345;
    assert_solves(gpu_saxpy_open, PRIMITIVE_SAXPY, PATTERN_RAMP, length, 1, NULL);
    assert_solves(gpu_scan_open, PRIMITIVE_SCAN, PATTERN_RANDOM, length, 1, NULL);
    assert_solves(gpu_find_repeats_open, PRIMITIVE_FIND_REPEATS, PATTERN_ONES, length, 1, NULL);
}

static void rivals_are_right_too(void **state) {
    (void)state;
    require_gpu();
    const size_t lengths[] = {1, 2, 3, 1024, 1025, 70001};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const size_t length = lengths[i];
        assert_solves(textbook_scan_open, PRIMITIVE_SCAN, PATTERN_RANDOM, length, 2, NULL);
        assert_solves(cub_scan_open, PRIMITIVE_SCAN, PATTERN_RANDOM, length, 2, NULL);
        assert_solves(three_step_repeats_open, PRIMITIVE_FIND_REPEATS, PATTERN_RANDOM, length, 2,
                      NULL);
        assert_solves(cub_repeats_open, PRIMITIVE_FIND_REPEATS, PATTERN_RANDOM, length, 2, NULL);
    }
    assert_solves(overlapped_saxpy_open, PRIMITIVE_SAXPY, PATTERN_RANDOM, 2100001, 1, NULL);
}

// Each call is refused before it could touch these host arrays.
static void bad_arguments_are_refused(void **state) {
    (void)state;
    require_gpu();
    _Alignas(16) int32_t values[8] = {0};
    uint32_t count = 0;
    ScanScratch scratch = {values, scan_scratch_bytes(4), 0};
    Error error;
    assert_false(primitive_scan(values + 1, values, 4, &scratch, NULL, &error));
    assert_contains(error.message, "aligned to 16 bytes");
    assert_false(primitive_find_repeats(values, 1000000, values, &count, &scratch, NULL, &error));
    assert_contains(error.message, "scratch memory");
    assert_false(primitive_saxpy(2, NULL, NULL, NULL, PRIMITIVE_MAX_LENGTH + 1, NULL, &error));
    assert_contains(error.message, "2147483647");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortest_lengths),
        cmocka_unit_test(lengths_around_every_boundary),
        cmocka_unit_test(odd_lengths_of_every_pattern),
        cmocka_unit_test(the_course_example),
        cmocka_unit_test(more_tiles_than_run_at_once),
        cmocka_unit_test(one_scratch_serves_thousands_of_launches),
        cmocka_unit_test(arrays_past_two_gibibytes),
        cmocka_unit_test(rivals_are_right_too),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
