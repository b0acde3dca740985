// ISO 8601 dates and the units that columns of dates count, held to the C library's calendar.
#include <time.h>

#include "formats/read/text/date.h"
#include "tests/support/testing.h"

static double seconds_of(const char *text) {
    double seconds = 0;
    if (!date_parse(bytes_of(text), &seconds))
        fail_msg("\"%s\" was not read", text);
    return seconds;
}

static void days_and_weeks_agree_with_the_c_library(void **state) {
    (void)state;
    for (time_t moment = -30000000000; moment < 30000000000; moment += 11 * 86400 * 97 + 3671) {
        struct tm parts;
        char text[64];
        assert_non_null(gmtime_r(&moment, &parts));
        const char *const forms[] = {"%FT%TZ", "%F %T", "%Y%m%dT%H%M%S", "%G-W%V-%uT%T"};
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
            assert_true(strftime(text, sizeof text, forms[i], &parts) > 0);
            assert_true(seconds_of(text) == (double)moment);
        }
    }
}

static void zones_and_fractions_are_read(void **state) {
    (void)state;
    const struct {
        const char *text;
        double after_noon;
    } cases[] = {{"2024-02-29T12", 0},
                 {"2024-02-29 12:00 UTC", 0},
                 {"2024-02-29T17:30:00+05:30", 0},
                 {"2024-02-29 04:00:00 -0800", 0},
                 {"2024-02-29T13:00+01", 0},
                 {"2024-02-29T12:00:01.25Z", 1.25},
                 {"2024-02-29T12:00:01,500000000000000000", 1.5},
                 {"2024-02-29T24:00:00", 43200},
                 {"2024-02-29T23:59:60Z", 43200},
                 {"2024-03", 43200}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(seconds_of(cases[i].text) == 1709208000 + cases[i].after_noon);
    assert_true(seconds_of("01:30:05") == 5405);
}

static void what_is_no_date_is_refused(void **state) {
    (void)state;
    const char *const texts[] = {"",
                                 "2024",
                                 "20240229",
                                 "2023-02-29",
                                 "2024-13-01",
                                 "2024-04-31",
                                 "2024-2-9",
                                 "03/09/2024",
                                 "2024-03-",
                                 "2024-03-09T",
                                 "2024-03T10",
                                 "2024-03-09x",
                                 "2023-W53",
                                 "2024-03-09 25:00",
                                 "24:01",
                                 "12:00:00.",
                                 "12:00 PM",
                                 "12:00+01:00:00",
                                 "2024-03-09 12:00 CET"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (date_parse(bytes_of(texts[i]), &(double){0}))
            fail_msg("\"%s\" was read", texts[i]);
}

static void units_convert_both_ways(void **state) {
    (void)state;
    assert_true(date_to_seconds(date_unit_named(bytes_of("M")), 650) == seconds_of("2024-03"));
    assert_true(date_to_seconds(date_unit_named(bytes_of("Y")), -70) == seconds_of("1900-01"));
    assert_true(date_to_seconds(date_unit_named(bytes_of("m")), 90) == 5400);
    assert_true(date_from_seconds(DATE_NANOSECONDS, 1709208000) == 1709208000e9);
    assert_true(date_from_seconds(DATE_MONTHS, seconds_of("2023-02-15")) == 637.5);
    assert_int_equal(date_unit_named(bytes_of("10ms")), NO_DATES);
    for (DateUnit unit = NO_DATES; unit <= DATE_NANOSECONDS; unit++)
        for (int count = -3000; count < 3000; count += 7)
            assert_true(fabs(date_from_seconds(unit, date_to_seconds(unit, count)) - count) < 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_and_weeks_agree_with_the_c_library),
        cmocka_unit_test(zones_and_fractions_are_read),
        cmocka_unit_test(what_is_no_date_is_refused),
        cmocka_unit_test(units_convert_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
