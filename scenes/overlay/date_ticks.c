// Ticks at round times of the calendar, in UTC.
#include <stdio.h>
#include <time.h>

#include "kernels/core/calendar.h"
#include "scenes/overlay/tick_values.h"

#define SECONDS_PER_MONTH (365.2425 * SECONDS_PER_DAY / 12)

typedef struct {
    DateUnit unit;
    int count;
} DateStep;

// clang-format off
static const DateStep STEPS[] = {
    {DATE_MICROSECONDS, 1}, {DATE_MICROSECONDS, 2}, {DATE_MICROSECONDS, 5},
    {DATE_MICROSECONDS, 10}, {DATE_MICROSECONDS, 20}, {DATE_MICROSECONDS, 50},
    {DATE_MICROSECONDS, 100}, {DATE_MICROSECONDS, 200}, {DATE_MICROSECONDS, 500},
    {DATE_MILLISECONDS, 1}, {DATE_MILLISECONDS, 2}, {DATE_MILLISECONDS, 5},
    {DATE_MILLISECONDS, 10}, {DATE_MILLISECONDS, 20}, {DATE_MILLISECONDS, 50},
    {DATE_MILLISECONDS, 100}, {DATE_MILLISECONDS, 200}, {DATE_MILLISECONDS, 500},
    {DATE_SECONDS, 1}, {DATE_SECONDS, 2}, {DATE_SECONDS, 5}, {DATE_SECONDS, 10},
    {DATE_SECONDS, 15}, {DATE_SECONDS, 30},
    {DATE_MINUTES, 1}, {DATE_MINUTES, 2}, {DATE_MINUTES, 5}, {DATE_MINUTES, 10},
    {DATE_MINUTES, 15}, {DATE_MINUTES, 30},
    {DATE_HOURS, 1}, {DATE_HOURS, 2}, {DATE_HOURS, 3}, {DATE_HOURS, 6}, {DATE_HOURS, 12},
    {DATE_DAYS, 1}, {DATE_DAYS, 2}, {DATE_DAYS, 4}, {DATE_DAYS, 7}, {DATE_DAYS, 14},
    {DATE_MONTHS, 1}, {DATE_MONTHS, 2}, {DATE_MONTHS, 3}, {DATE_MONTHS, 6},
    {DATE_YEARS, 1}, {DATE_YEARS, 2}, {DATE_YEARS, 5}, {DATE_YEARS, 10}, {DATE_YEARS, 20},
    {DATE_YEARS, 50}, {DATE_YEARS, 100}, {DATE_YEARS, 200}, {DATE_YEARS, 500}, {DATE_YEARS, 1000},
    {DATE_YEARS, 2000}, {DATE_YEARS, 5000}, {DATE_YEARS, 10000}, {DATE_YEARS, 50000},
    {DATE_YEARS, 200000}, {DATE_YEARS, 1000000}, {DATE_YEARS, 5000000}, {DATE_YEARS, 20000000},
};
// clang-format on
_Static_assert(COUNT_OF(STEPS) <= TICK_LEVELS, "a level for each step");

static const struct {
    double seconds;
    const char *label, *context; // for strftime()
    int decimals;
} UNITS[] = {
    [DATE_YEARS] = {12 * SECONDS_PER_MONTH, "%Y", "", 0},
    [DATE_MONTHS] = {SECONDS_PER_MONTH, "%b", "%Y", 0},
    [DATE_DAYS] = {SECONDS_PER_DAY, "%b %-d", "%Y", 0},
    [DATE_HOURS] = {3600, "%H:%M", "%F", 0},
    [DATE_MINUTES] = {60, "%H:%M", "%F", 0},
    [DATE_SECONDS] = {1, "%T", "%F", 0},
    [DATE_MILLISECONDS] = {1e-3, "%T", "%F", 3},
    [DATE_MICROSECONDS] = {1e-6, "%T", "%F", 6},
};

// The start of a step, counted from 1970 or for years from the year 0.
static double start_of_step(DateStep step, double index) {
    if (step.unit == DATE_YEARS)
        return seconds_of_months((index * step.count - 1970) * 12);
    if (step.unit == DATE_MONTHS)
        return seconds_of_months(index * step.count);
    const double seconds = UNITS[step.unit].seconds;
    return seconds < 1 ? index * step.count / round(1 / seconds) : index * step.count * seconds;
}

// Longer steps than a day start afresh with each month, and do not crowd its end.
static bool is_round_day(const struct tm *date, int days) {
    const double month = (date->tm_year - 70) * 12.0 + date->tm_mon;
    const double days_left =
        days_before_month(month + 1) - days_before_month(month) - (date->tm_mday - 1);
    return (date->tm_mday - 1) % days == 0 && 4 * days_left >= 3 * days;
}

static void spell_date(Tick *tick, const struct tm *date, DateStep step) {
    const size_t length = strftime(tick->label, sizeof tick->label, UNITS[step.unit].label, date);
    if (strftime(tick->context, sizeof tick->context, UNITS[step.unit].context, date) == 0)
        tick->context[0] = '\0';
    int decimals = UNITS[step.unit].decimals;
    for (int count = step.count; decimals > 0 && count % 10 == 0; count /= 10)
        decimals--;
    char fraction[16];
    (void)snprintf(fraction, sizeof fraction, "%.*f", decimals, tick->value - floor(tick->value));
    (void)snprintf(tick->label + length, sizeof tick->label - length, "%s", fraction + 1);
}

bool date_ticks_at_level(Interval seconds, int level, Ticks *ticks) {
    if ((size_t)level >= COUNT_OF(STEPS))
        return true;
    const DateStep step = STEPS[level];
    const DateStep walked = {step.unit, step.unit == DATE_DAYS ? 1 : step.count};
    const double unit = UNITS[step.unit].seconds, length = unit * walked.count;
    const double origin = step.unit == DATE_YEARS ? -1970 * unit : 0;
    const double first = floor((seconds.low - origin) / length) - 1;
    if ((seconds.high - seconds.low) / (unit * step.count) > MOST_TICKS || fabs(first) > 0x1p52)
        return false;
    char context[sizeof ticks->ticks->context] = "";
    for (int64_t index = (int64_t)first;; index++) {
        const double value = start_of_step(walked, (double)index);
        struct tm date;
        if (value > seconds.high || !gmtime_r(&(time_t){(time_t)floor(value)}, &date))
            return true;
        if (value < seconds.low || (step.unit == DATE_DAYS && !is_round_day(&date, step.count)))
            continue;
        Tick *tick = ticks_add(ticks, value);
        if (!tick)
            return false;
        spell_date(tick, &date, step);
        if (strcmp(tick->context, context) == 0)
            tick->context[0] = '\0';
        else
            memcpy(context, tick->context, sizeof context);
    }
}
