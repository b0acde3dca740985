#include "tests/support/statistics.h"

#include "tests/support/testing.h"

static void assert_same_interval(Interval a, Interval b) {
    if (a.low != b.low || a.high != b.high)
        test_fail("%g to %g is not %g to %g", a.low, a.high, b.low, b.high);
}

void assert_same_statistics(const RowStatistics *a, const RowStatistics *b) {
    assert_int_equal(a->skipped, b->skipped);
    assert_int_equal(a->first_skipped, b->first_skipped);
    assert_memory_equal(a->unplaced, b->unplaced, sizeof a->unplaced);
    for (int axis = 0; axis < 2; axis++) {
        assert_same_interval(a->centres[axis], b->centres[axis]);
        assert_same_interval(a->discs[axis], b->discs[axis]);
    }
    assert_same_interval(a->centres[2], b->centres[2]);
    assert_same_interval(a->radius, b->radius);
    assert_same_interval(a->value, b->value);
    assert_same_interval(a->positive_value, b->positive_value);
    assert_true(a->rgb.largest == b->rgb.largest && a->alpha.largest == b->alpha.largest);
    assert_int_equal(a->alpha.has_fraction, b->alpha.has_fraction);
}
