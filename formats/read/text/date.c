#include "formats/read/text/date.h"

#include "formats/read/text/words.h"

static const struct {
    const char *name;
    UnitLength length;
} UNITS[] = {
    [NO_DATES] = {"", {1, 1}},
    [DATE_YEARS] = {"Y", {31556952, 1}},
    [DATE_MONTHS] = {"M", {2629746, 1}},
    [DATE_WEEKS] = {"W", {7 * SECONDS_PER_DAY, 1}},
    [DATE_DAYS] = {"D", {SECONDS_PER_DAY, 1}},
    [DATE_HOURS] = {"h", {3600, 1}},
    [DATE_MINUTES] = {"m", {60, 1}},
    [DATE_SECONDS] = {"s", {1, 1}},
    [DATE_MILLISECONDS] = {"ms", {1, 1e3}},
    [DATE_MICROSECONDS] = {"us", {1, 1e6}},
    [DATE_NANOSECONDS] = {"ns", {1, 1e9}},
};

DateUnit date_unit_named(Bytes name) {
    for (DateUnit unit = 0; unit < COUNT_OF(UNITS); unit++)
        if (name.size == strlen(UNITS[unit].name) && bytes_start_with(name, UNITS[unit].name))
            return unit;
    return NO_DATES;
}

UnitLength date_unit_length(DateUnit unit) {
    return UNITS[unit].length;
}

double date_to_seconds(DateUnit unit, double count) {
    if (unit == DATE_YEARS || unit == DATE_MONTHS)
        return seconds_of_months(unit == DATE_YEARS ? 12 * count : count);
    return count * UNITS[unit].length.seconds / UNITS[unit].length.parts;
}

double date_from_seconds(DateUnit unit, double seconds) {
    if (unit != DATE_YEARS && unit != DATE_MONTHS)
        return seconds * UNITS[unit].length.parts / UNITS[unit].length.seconds;
    // A month never starts more than a few days from where its mean length puts it.
    double month = floor(seconds / UNITS[DATE_MONTHS].length.seconds - 0.5);
    month += seconds >= seconds_of_months(month + 1);
    const double start = seconds_of_months(month);
    month += (seconds - start) / (seconds_of_months(month + 1) - start);
    return unit == DATE_YEARS ? month / 12 : month;
}

static bool take(Bytes *text, char mark) {
    const bool is_there = text->size > 0 && text->data[0] == mark;
    *text = bytes_after(*text, is_there);
    return is_there;
}

static size_t leading_digits(Bytes text) {
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    return digits;
}

static bool take_number(Bytes *text, size_t digits, int least, int most, int *number) {
    *number = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i == text->size || !is_digit(text->data[i]))
            return false;
        *number = *number * 10 + (text->data[i] - '0');
    }
    *text = bytes_after(*text, digits);
    return *number >= least && *number <= most;
}

// Weeks start on Monday, and a year's first week holds the 4th of January.
static bool take_week(Bytes *text, double january, double *days) {
    int week = 0, weekday = 1;
    if (!take_number(text, 2, 1, 53, &week) ||
        (take(text, '-') && !take_number(text, 1, 1, 7, &weekday)))
        return false;
    const double first_monday = 7 * floor((days_before_month(january) + 6) / 7) - 3;
    const double monday = first_monday + 7 * (week - 1);
    *days = monday + weekday - 1;
    return monday + 3 < days_before_month(january + 12);
}

// 2024-03-09, 2024-03 or 2024-W10-6; or 20240309 before a T, since alone that is a number.
static bool take_date(Bytes *text, double *days) {
    const bool is_compact = text->size > 8 && text->data[8] == 'T' && leading_digits(*text) == 8;
    int year = 0, month = 0, day = 1;
    if (!take_number(text, 4, 0, 9999, &year) || (!is_compact && !take(text, '-')))
        return false;
    const double january = (year - 1970) * 12;
    if (take(text, 'W'))
        return take_week(text, january, days);
    if (!take_number(text, 2, 1, 12, &month) ||
        (text->size > 0 && !((is_compact || take(text, '-')) && take_number(text, 2, 1, 31, &day))))
        return false;
    *days = days_before_month(january + month - 1) + day - 1;
    return day <= 28 || *days < days_before_month(january + month);
}

static bool has_next_part(Bytes *text) {
    return take(text, ':') || (text->size > 0 && is_digit(text->data[0]));
}

static bool take_fraction(Bytes *text, double *fraction) {
    enum { EXACT_DIGITS = 15 };
    const size_t digits = leading_digits(*text);
    double whole = 0, unit = 1;
    for (size_t i = 0; i < MIN_OF(digits, EXACT_DIGITS); i++) {
        whole = whole * 10 + (text->data[i] - '0');
        unit *= 10;
    }
    *fraction = whole / unit;
    *text = bytes_after(*text, digits);
    return digits > 0;
}

// The seconds by which the zone is ahead of UTC.
static bool read_zone(Bytes text, int *ahead) {
    int hours = 0, minutes = 0;
    *ahead = 0;
    text = text_trim(text);
    if (text.size == 0 || word_is(text, "Z") || word_is(text, "UTC"))
        return true;
    const bool is_behind = take(&text, '-');
    if (!(is_behind || take(&text, '+')) || !take_number(&text, 2, 0, 23, &hours) ||
        (has_next_part(&text) && !take_number(&text, 2, 0, 59, &minutes)))
        return false;
    *ahead = (is_behind ? -60 : 60) * (60 * hours + minutes);
    return text.size == 0;
}

// The 24th hour is the end of the day, and a leap second the start of the next minute.
static bool read_time(Bytes text, double days, double *seconds) {
    int hour = 0, minute = 0, second = 0, ahead = 0;
    double fraction = 0;
    if (!take_number(&text, 2, 0, 24, &hour) ||
        (has_next_part(&text) && !take_number(&text, 2, 0, hour < 24 ? 59 : 0, &minute)))
        return false;
    if (has_next_part(&text) &&
        !(take_number(&text, 2, 0, hour < 24 ? 60 : 0, &second) &&
          (!(take(&text, '.') || take(&text, ',')) || take_fraction(&text, &fraction))))
        return false;
    if (text.size > 0 && !read_zone(text, &ahead))
        return false;
    *seconds = (days * SECONDS_PER_DAY + (3600 * hour + 60 * minute + second - ahead)) + fraction;
    return true;
}

bool date_parse(Bytes text, double *seconds) {
    double days = 0;
    if (text.size > 2 && text.data[2] == ':')
        return read_time(text, 0, seconds);
    if (!take_date(&text, &days))
        return false;
    if (text.size > 0)
        return (take(&text, 'T') || take(&text, 't') || take(&text, ' ')) &&
               read_time(text, days, seconds);
    *seconds = days * SECONDS_PER_DAY;
    return true;
}
