// The scales of axes, held to the C library.
#include <stdlib.h>

#include "kernels/core/axis_scale.h"
#include "tests/support/testing.h"

static void powers_of_ten_lie_on_whole_decades(void **state) {
    (void)state;
    for (int power = -307; power <= 308; power++)
        assert_true(scale_forward(AXIS_LOG, strtod(test_text("1e%d", power), NULL)) == power);
    assert_true(scale_forward(AXIS_LOG, 999.99999999) < 3);
    assert_true(fabs(scale_inverse(AXIS_LOG, log10(47)) - 47) < 1e-12);
}

static void mercator_follows_its_formula_both_ways(void **state) {
    (void)state;
    for (int tenths = -899; tenths <= 899; tenths++) {
        const double latitude = tenths / 10.0, place = scale_forward(AXIS_MERCATOR, latitude);
        assert_true(fabs(place - asinh(tan(latitude * M_PI / 180)) * 180 / M_PI) < 1e-9);
        assert_true(fabs(scale_inverse(AXIS_MERCATOR, place) - latitude) < 1e-12);
    }
}

static void values_outside_a_scale_have_no_place(void **state) {
    (void)state;
    const double off_log[] = {0, -1, NAN, INFINITY}, off_map[] = {90, -90, 400, NAN};
    for (size_t i = 0; i < COUNT_OF(off_log); i++) {
        assert_true(!(fabs(scale_forward(AXIS_LOG, off_log[i])) <= DBL_MAX));
        assert_true(!(fabs(scale_forward(AXIS_MERCATOR, off_map[i])) <= DBL_MAX));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_of_ten_lie_on_whole_decades),
        cmocka_unit_test(mercator_follows_its_formula_both_ways),
        cmocka_unit_test(values_outside_a_scale_have_no_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
