// What the benchmark judges results by: each accepts the right answer and finds a single fault.
#include <stdlib.h>

#include "bench/host/workloads.h"
#include "bench/reference.h"
#include "tests/bench/workloads.h"
#include "tests/support/random_frame.h"

static void answers_of_plain_patterns(void **state) {
    (void)state;
    const struct {
        Primitive primitive;
        ArrayPattern pattern;
        size_t length;
        int32_t answer[5];
    } cases[] = {
        {PRIMITIVE_SCAN, PATTERN_ONES, 5, {0, 1, 2, 3, 4}},
        {PRIMITIVE_SCAN, PATTERN_RAMP, 5, {0, 0, 1, 3, 6}},
        {PRIMITIVE_FIND_REPEATS, PATTERN_ONES, 4, {0, 1, 2, 3}},
        {PRIMITIVE_FIND_REPEATS, PATTERN_RAMP, 0, {0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PrimitiveArrays arrays;
        Error error;
        assert_true(arrays_make(&arrays, cases[i].primitive, cases[i].pattern, 5, &error));
        const WorkloadOutput output = {.values = cases[i].answer, .length = cases[i].length};
        assert_true(arrays_check_answer(&arrays, &output, &error));
        arrays_free(&arrays);
    }
}

static void a_wrong_value_or_count_is_found(void **state) {
    (void)state;
    PrimitiveArrays arrays;
    Error error;
    assert_true(arrays_make(&arrays, PRIMITIVE_SCAN, PATTERN_ONES, 4, &error));
    const int32_t values[] = {0, 1, 2, 3 + 256};
    assert_false(
        arrays_check_answer(&arrays, &(WorkloadOutput){.values = values, .length = 4}, &error));
    assert_contains(error.message, "value 3 of 4");
    assert_false(
        arrays_check_answer(&arrays, &(WorkloadOutput){.values = values, .length = 3}, &error));
    assert_contains(error.message, "3 values, not 4");
    assert_false(
        arrays_check_copy(&arrays, &(WorkloadOutput){.values = values, .length = 4}, &error));
    arrays_free(&arrays);
}

static void threaded_loops_match_the_plain_ones(void **state) {
    (void)state;
    Error error;
    Pool *pool = pool_create(3, &error);
    const size_t lengths[] = {0, 1, 2, 65535, 65536, 65537, 200001};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        for (ArrayPattern pattern = PATTERN_RANDOM; pattern <= PATTERN_RAMP; pattern++) {
            assert_solves(cpu_saxpy_open, PRIMITIVE_SAXPY, pattern, lengths[i], 2, pool);
            assert_solves(cpu_scan_open, PRIMITIVE_SCAN, pattern, lengths[i], 2, pool);
            assert_solves(cpu_find_repeats_open, PRIMITIVE_FIND_REPEATS, pattern, lengths[i], 2,
                          pool);
        }
    pool_destroy(pool);
}

// How many rows of a picture the reference would find a wrong pixel in.
static unsigned count_checked_rows(bool quick, uint32_t height) {
    const BenchOptions options = {.quick = quick, .width = 20, .height = height};
    Error error;
    ReferencePicture *reference = reference_load(&options, "rgby", false, &error);
    assert_non_null(reference);
    Image image = draw_once(serial_backend_open, NULL, reference_frame(reference), "rgby");
    assert_true(reference_check(reference, &image, &error));

    unsigned checked = 0;
    for (uint32_t row = 0; row < height; row++) {
        image_row(&image, row)[3 * 19] ^= 2;
        const bool is_found = !reference_check(reference, &image, &error);
        assert_true(is_found || (row > 0 && row < height - 1));
        if (is_found)
            assert_contains(error.message, test_text("column 19 of row %u is 2 levels", row));
        checked += is_found;
        image_row(&image, row)[3 * 19] ^= 2;
    }
    image.rows--;
    assert_false(reference_check(reference, &image, &error));
    free(image.pixels);
    reference_free(reference);
    return checked;
}

static void a_pixel_two_levels_off_is_found(void **state) {
    (void)state;
    assert_int_equal(count_checked_rows(false, 1), 1);
    assert_int_equal(count_checked_rows(false, 101), 101);
    assert_int_equal(count_checked_rows(true, 5), 5);
    assert_int_equal(count_checked_rows(true, 512), 512 / 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_of_plain_patterns),
        cmocka_unit_test(a_wrong_value_or_count_is_found),
        cmocka_unit_test(threaded_loops_match_the_plain_ones),
        cmocka_unit_test(a_pixel_two_levels_off_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
