// The round values of axes, and their labels.
#include "scenes/overlay/tick_values.h"
#include "tests/support/random_frame.h"
#include "tests/support/testing.h"

// The labels of the finest level that has at most `most`, each followed by its context.
static const char *labels_of(TickAxis axis, size_t most) {
    Ticks ticks;
    for (int level = 0; level < TICK_LEVELS; level++) {
        if (!ticks_at_level(&axis, level, &ticks))
            continue;
        const char *text = "";
        size_t count = 0;
        for (const Tick *tick = ticks.ticks; tick < ticks.ticks + ticks.count; tick++)
            if (tick->label[0])
                text = test_text("%s%s%s%s%s", text, count++ ? "|" : "", tick->label,
                                 tick->context[0] ? "/" : "", tick->context);
        if (count <= most)
            return text;
    }
    test_fail("no level from %g to %g has few ticks", axis.meaning.from, axis.meaning.to);
}

static TickAxis axis_of(AxisScale scale, double from, double to) {
    return (TickAxis){.meaning = {.scale = scale, .from = from, .to = to}};
}

static void numbers_are_round_and_spelled_exactly(void **state) {
    (void)state;
    static const struct {
        double from, to;
        const char *labels;
    } CASES[] = {
        {0, 0.3, "0.0|0.1|0.2|0.3"},
        {5.5, -11, "−10|−5|0|5"},
        {1890, 2013, "1900|1950|2000"},
        {0, 7e4, "0|20\u202f000|40\u202f000|60\u202f000"},
        {0, 6e7, "0|2×10⁷|4×10⁷|6×10⁷"},
        {-1e-9, 0.6e-9, "−1.0×10⁻⁹|−0.5×10⁻⁹|0|0.5×10⁻⁹"},
        {1000.0001, 1000.00031, "1000.0001|1000.0002|1000.0003"},
        {-1.7e308, 1.7e308, "−1×10³⁰⁸|0|1×10³⁰⁸"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(labels_of(axis_of(AXIS_LINEAR, CASES[i].from, CASES[i].to), 4),
                            CASES[i].labels);
    assert_string_equal(labels_of(axis_of(AXIS_LINEAR, -1e-200, 1e-200), 1), "0");
}

static void a_log_axis_has_decades(void **state) {
    (void)state;
    assert_string_equal(labels_of(axis_of(AXIS_LOG, 0.1, 1000), 9), "0.1|1|10|100|1000");
    assert_string_equal(labels_of(axis_of(AXIS_LOG, 0.9, 30), 9), "1|2|5|10|20");
    assert_string_equal(labels_of(axis_of(AXIS_LOG, 1e-3, 3e6), 5), "10⁻²|10⁰|10²|10⁴|10⁶");
    assert_string_equal(labels_of(axis_of(AXIS_LOG, 19, 41), 4), "20|30|40");
    TickAxis matching = axis_of(AXIS_LOG, 0.1, 100);
    matching.has_powers = true;
    assert_string_equal(labels_of(matching, 9), "10⁻¹|10⁰|10¹|10²");
}

static const char *sizes_of(double low, double high) {
    Ticks ticks;
    const char *text = "";
    if (ticks_of_wide_sizes((Interval){low, high}, 4, &ticks))
        for (size_t i = 0; i < ticks.count; i++)
            text = test_text("%s%s%s", text, i ? "|" : "", ticks.ticks[i].label);
    return text;
}

static void a_wide_size_key_falls_by_decades(void **state) {
    (void)state;
    assert_string_equal(sizes_of(0, 6.3e7), "10⁵|10⁶|10⁷|6×10⁷");
    assert_string_equal(sizes_of(7, 2900), "10|100|2000");
    assert_string_equal(sizes_of(1e-9, 1e-3), "10⁻⁶|10⁻⁵|10⁻⁴|10⁻³");
    assert_string_equal(sizes_of(0, 40), "");
    assert_string_equal(sizes_of(-5, 4000), "");
}

static void degrees_have_their_sides(void **state) {
    (void)state;
    assert_string_equal(labels_of(axis_of(AXIS_MERCATOR, -86, 76), 8),
                        "85°S|75°S|60°S|30°S|0°|30°N|60°N|75°N");
    TickAxis longitudes = axis_of(AXIS_LINEAR, -190, 190);
    longitudes.is_longitude = true;
    assert_string_equal(labels_of(longitudes, 5), "180°|90°W|0°|90°E|180°");
}

static void dates_follow_the_calendar(void **state) {
    (void)state;
    const double day = 86400, start = 1704067200; // of 2024
    const struct {
        double from, to;
        const char *labels;
    } CASES[] = {
        {-30000 * day, 20000 * day, "1900|1950|2000"},
        {-start - 100 * day, -start + 700 * day, "Jan/1916|Jul|Jan/1917|Jul"},
        {start - 70 * day, start + 40 * day, "Nov/2023|Dec|Jan/2024|Feb"},
        {start + 57 * day, start + 60 * day, "Feb 27/2024|Feb 28|Feb 29|Mar 1"},
        {start - 0.3 * day, start + 0.3 * day, "18:00/2023-12-31|00:00/2024-01-01|06:00"},
        {start + 0.7, start + 1.3, "00:00:00.8/2024-01-01|00:00:01.0|00:00:01.2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        TickAxis axis = axis_of(AXIS_LINEAR, CASES[i].from, CASES[i].to);
        axis.meaning.holds_dates = true;
        assert_string_equal(labels_of(axis, 4), CASES[i].labels);
    }
}

static void an_uneven_bar_has_round_values_at_even_places(void **state) {
    (void)state;
    TickAxis axis = axis_of(AXIS_LINEAR, 0, 1030);
    axis.stops = &(ColorRange){.count = 4, .stops = {0, 1.02, 29.5, 1030}};
    assert_string_equal(labels_of(axis, 4), "0|1|100|1000");
    assert_true(fabs(tick_axis_share(&axis, 0.51) - 1.0 / 6) < 1e-12);
}

static void any_range_has_rising_ticks_within_it(void **state) {
    (void)state;
    Random random = {1};
    Ticks ticks;
    for (int trial = 0; trial < 300; trial++) {
        const size_t mark = test_mark();
        const bool is_log = trial % 3 == 0;
        const double from = random_scale(&random, 1e-12, 1e12) * (trial % 3 == 1 ? -1 : 1) *
                            (trial % 5 ? 1 : random_scale(&random, 1e-150, 1e150));
        TickAxis axis = axis_of(is_log ? AXIS_LOG : AXIS_LINEAR, from,
                                from + fabs(from) * random_scale(&random, 1e-15, 1e30));
        axis.meaning.holds_dates = !is_log && trial % 4 == 0;
        labels_of(axis, 1);
        for (int level = 0; level < 12; level++)
            for (size_t i = 0, count = ticks_at_level(&axis, level, &ticks) ? ticks.count : 0;
                 i < count; i++) {
                const Tick *tick = &ticks.ticks[i];
                const double slack =
                    1e-5 * fmax(fabs(from), is_log ? tick->value : axis.meaning.to - from);
                assert_true(tick->value >= from - slack && tick->value <= axis.meaning.to + slack);
                assert_true(i == 0 || tick->value >= tick[-1].value);
            }
        test_release(mark);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_round_and_spelled_exactly),
        cmocka_unit_test(a_log_axis_has_decades),
        cmocka_unit_test(a_wide_size_key_falls_by_decades),
        cmocka_unit_test(degrees_have_their_sides),
        cmocka_unit_test(dates_follow_the_calendar),
        cmocka_unit_test(an_uneven_bar_has_round_values_at_even_places),
        cmocka_unit_test(any_range_has_rising_ticks_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
