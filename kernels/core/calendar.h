// Dates as numbers. All count from the start of 1970 in UTC, by the Gregorian calendar and without
// leap seconds.
#pragma once

#include <math.h>

#include "kernels/core/api.h"

BEGIN_C_API

// What a column of dates counts.
typedef enum {
    NO_DATES,
    DATE_YEARS,
    DATE_MONTHS,
    DATE_WEEKS,
    DATE_DAYS,
    DATE_HOURS,
    DATE_MINUTES,
    DATE_SECONDS,
    DATE_MILLISECONDS,
    DATE_MICROSECONDS,
    DATE_NANOSECONDS,
} DateUnit;

enum { SECONDS_PER_DAY = 86400 };

// The days before a whole month. Years are taken to start in March, so that a leap day ends one.
SHARED_INLINE double days_before_month(double month) {
    const double since_year_0 = month + (1970 * 12 - 2), year = floor(since_year_0 / 12);
    const double leap_days = floor(year / 4) - floor(year / 100) + floor(year / 400);
    return 365 * year + leap_days + floor((153 * (since_year_0 - 12 * year) + 2) / 5) - 719468;
}

// A fraction is a share of that month's days.
SHARED_INLINE double seconds_of_months(double months) {
    const double whole = floor(months), start = days_before_month(whole);
    return (start + (months - whole) * (days_before_month(whole + 1) - start)) * SECONDS_PER_DAY;
}

END_C_API
