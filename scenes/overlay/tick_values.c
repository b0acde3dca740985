#include "scenes/overlay/tick_values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MINUS "−"
#define THIN_SPACE "\u202f"

#define FINEST_PARTS 24    // into which the first level cuts an axis, at the least
#define SLACK 1e-9         // of a step: a tick that only rounding puts outside the axis stays
#define FARTHEST_DATE 1e15 // in seconds; its year still fits an int

// digits * 10^exponent. Labels are spelled from these, so that none shows a rounding error.
typedef struct {
    int64_t digits;
    int exponent;
} Decimal;

static double decimal_value(Decimal number) {
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRId64 "e%d", number.digits, number.exponent);
    return strtod(text, NULL);
}

// The power of ten of the first digit.
static int decimal_power(Decimal number) {
    return snprintf(NULL, 0, "%" PRId64, imaxabs(number.digits)) - 1 + number.exponent;
}

static int power_of(double value) {
    return (int)floor(portable_log10(fmax(value, DBL_MIN)) + SLACK);
}

static char *spell_power(char *end, int power) {
    static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%d", power);
    end = stpcpy(end, "10");
    for (const char *digit = digits; *digit; digit++)
        end = stpcpy(end, *digit == '-' ? "⁻" : RAISED[*digit - '0']);
    return end;
}

// As a multiple of 10^power, unless that is 0. Five digits or more are grouped in threes.
static char *spell_decimal(char *end, Decimal number, int power) {
    if (number.digits == 0 && (power != 0 || number.exponent > 0 || number.exponent < -8))
        return stpcpy(end, "0");
    const int decimals = MAX_OF(power - number.exponent, 0);
    char digits[48];
    int length =
        snprintf(digits, sizeof digits, "%0*" PRId64, decimals + 1, imaxabs(number.digits));
    for (int zeros = number.exponent - power; zeros > 0; zeros--)
        digits[length++] = '0';
    const int whole = length - decimals;
    end = stpcpy(end, number.digits < 0 ? MINUS : "");
    for (int i = 0; i < length; i++) {
        if (i == whole)
            *end++ = '.';
        else if (i > 0 && i < whole && whole > 4 && (whole - i) % 3 == 0)
            end = stpcpy(end, THIN_SPACE);
        *end++ = digits[i];
    }
    *end = '\0';
    return power != 0 ? spell_power(stpcpy(end, "×"), power) : end;
}

// The power to take out of numbers that reach `largest`, or 0 where they read better in full.
static int power_to_show(Decimal largest) {
    const int power = decimal_power(largest);
    const bool is_long = power >= 15 || (power >= 7 && largest.exponent >= 5);
    return largest.digits != 0 && (is_long || power <= -4) ? power : 0;
}

Tick *ticks_add(Ticks *ticks, double value) {
    if (ticks->count == MOST_TICKS)
        return NULL;
    ticks->ticks[ticks->count] = (Tick){.value = value};
    return &ticks->ticks[ticks->count++];
}

// `sides` is "NS" or "EW" for degrees, and otherwise NULL.
static bool add_multiples(Ticks *ticks, Interval span, Decimal step, const char *sides) {
    const double length = decimal_value(step);
    const double first = ceil(span.low / length - SLACK), last = floor(span.high / length + SLACK);
    // Doubles must still tell the multiples apart.
    if (!(isfinite(length) && fmax(fabs(first), fabs(last)) < 0x1p52 && last - first < MOST_TICKS))
        return false;
    const int64_t largest = (int64_t)fmax(fabs(first), fabs(last));
    const int power = power_to_show((Decimal){largest * step.digits, step.exponent});
    for (int64_t i = (int64_t)first; i <= (int64_t)last; i++) {
        Decimal number = {i * step.digits, step.exponent};
        Tick *tick = ticks_add(ticks, decimal_value(number));
        if (!tick)
            return false;
        number.digits = sides ? imaxabs(number.digits) : number.digits;
        char *end = spell_decimal(tick->label, number, power);
        if (sides)
            end = stpcpy(end, "°");
        if (sides && i != 0 && fabs(tick->value) != 180)
            *end = sides[i < 0];
    }
    return true;
}

// 1, 2, 5, 10, 20 and so on.
static Decimal step_at_level(Interval span, int level) {
    static const int64_t DIGITS[] = {1, 2, 5};
    return (Decimal){DIGITS[level % 3],
                     power_of(span.high / FINEST_PARTS - span.low / FINEST_PARTS) + level / 3};
}

// Mercator stretches the way to a pole, which wide steps would leave without a tick.
static void add_polar_latitudes(Ticks *ticks, Interval span, int64_t step, int side) {
    for (int i = 0; i < 2; i++) {
        const int latitude = (i == 0) == (side < 0) ? 85 : 75;
        const double value = side * latitude;
        if ((latitude == 85 || step > 20) && step <= 60 && value >= span.low &&
            value <= span.high) {
            Tick *tick = ticks_add(ticks, value);
            if (tick)
                (void)snprintf(tick->label, sizeof tick->label, "%d°%c", latitude, "NS"[side < 0]);
        }
    }
}

// From ten degrees on, steps divide a right angle or a straight one.
static bool add_degrees(Ticks *ticks, Interval span, int level, const char *sides) {
    static const int64_t WIDE_STEPS[] = {10, 20, 30, 45, 60, 90, 180, 360, 720};
    Decimal step = step_at_level(span, level);
    if (step.exponent >= 1) {
        const size_t index = 3 * ((size_t)step.exponent - 1) + (size_t)level % 3;
        step = (Decimal){WIDE_STEPS[MIN_OF(index, COUNT_OF(WIDE_STEPS) - 1)], 0};
    }
    if (sides[0] != 'N' || step.digits < 10)
        return add_multiples(ticks, span, step, sides);
    add_polar_latitudes(ticks, span, step.digits, -1);
    const bool is_added = add_multiples(ticks, span, step, sides);
    add_polar_latitudes(ticks, span, step.digits, 1);
    return is_added;
}

static void spell_in_decade(char *label, Decimal number, bool is_plain) {
    if (!is_plain && number.digits == 1)
        spell_power(label, number.exponent);
    else
        spell_decimal(label, number, is_plain ? 0 : number.exponent);
}

bool tick_axis_needs_powers(const TickAxis *axis) {
    const AxisMeaning *meaning = &axis->meaning;
    return meaning->scale == AXIS_LOG &&
           !(fmin(meaning->from, meaning->to) > 1e-4 && fmax(meaning->from, meaning->to) < 1e5);
}

// Level 0 labels 1, 2 and 5 in each decade, level 1 every decade, and the others fewer.
static bool add_decades(Ticks *ticks, const TickAxis *axis, Interval span, int level) {
    static const int STRIDES[] = {1, 1, 2, 3, 5, 10, 20, 50, 100, 200, 1000};
    const int stride = STRIDES[MIN_OF((size_t)level, COUNT_OF(STRIDES) - 1)];
    const int first = power_of(span.low), last = power_of(span.high);
    if (level == 0 && span.high / span.low > 200)
        return false;
    const bool is_plain = !tick_axis_needs_powers(axis) && (!axis->has_powers || level == 0);
    const int64_t minor_digits = stride == 1 && last - first < 12 ? 9 : 1;
    for (int power = first; power <= last; power++)
        for (int64_t digit = 1; digit <= minor_digits; digit++) {
            const Decimal number = {digit, power};
            const double value = decimal_value(number);
            const bool is_major =
                digit == 1 ? power % stride == 0 : level == 0 && (digit == 2 || digit == 5);
            if (value < span.low * (1 - SLACK) || value / (1 + SLACK) > span.high ||
                (!is_major && stride > 5))
                continue;
            Tick *tick = ticks_add(ticks, value);
            if (!tick)
                return false;
            if (is_major)
                spell_in_decade(tick->label, number, is_plain);
        }
    return true;
}

bool ticks_of_wide_sizes(Interval values, size_t count, Ticks *ticks) {
    // A range from 0 may be one of small counts, for which a tenth would mean nothing.
    if (!(values.low >= 0 && values.high >= (values.low > 0 ? 100 * values.low : 1000)))
        return false;
    const int top = power_of(values.high);
    const int64_t digit = (int64_t)(values.high / decimal_value((Decimal){1, top}) + SLACK);
    const int next = digit >= 3 ? top : top - 1;
    ticks->count = 0;
    for (int power = next + 2 - (int)count; power <= next + 1; power++) {
        const Decimal number =
            power > next ? (Decimal){MAX_OF(digit, 1), top} : (Decimal){1, power};
        const double value = decimal_value(number);
        Tick *tick = value >= values.low ? ticks_add(ticks, value) : NULL;
        if (tick)
            spell_in_decade(tick->label, number, top >= 0 && top < 7);
    }
    return true;
}

static double even_share(AxisScale scale, double from, double to, double value) {
    // Halved, so that no difference overflows.
    const double start = scale_forward(scale, from) / 2;
    return (scale_forward(scale, value) / 2 - start) / (scale_forward(scale, to) / 2 - start);
}

double tick_axis_share(const TickAxis *axis, double value) {
    const AxisMeaning *meaning = &axis->meaning;
    if (!axis->stops)
        return even_share(meaning->scale, meaning->from, meaning->to, value);
    const double *stops = axis->stops->stops;
    const size_t spans = axis->stops->count - 1;
    size_t span = 0;
    while (span + 1 < spans && stops[span + 1] < value)
        span++;
    const double within = stops[span] < stops[span + 1]
                              ? even_share(meaning->scale, stops[span], stops[span + 1], value)
                          : value == stops[span] ? 0
                                                 : (double)NAN;
    return ((double)span + within) / (double)spans;
}

// The number with the fewest digits that lies on the bar, within `reach` of a share of it.
static bool round_near(const TickAxis *axis, double share, double reach, Decimal *number) {
    const ColorRange *range = axis->stops;
    const double place = share * (double)(range->count - 1);
    const size_t span = MIN_OF((size_t)place, range->count - 2);
    const double within = place - (double)span;
    const double value = range->stops[span] * (1 - within) + range->stops[span + 1] * within;
    for (int digits = 0; digits < 15; digits++) {
        const int exponent = power_of(fabs(value)) + 1 - digits;
        const double units = value / decimal_value((Decimal){1, exponent}), nearest = round(units);
        const double tries[] = {nearest, nearest + (units > nearest ? 1 : -1)};
        for (size_t i = 0; fabs(units) < 0x1p52 && i < COUNT_OF(tries); i++) {
            *number = (Decimal){(int64_t)tries[i], tries[i] == 0 ? 0 : exponent};
            const double found = tick_axis_share(axis, decimal_value(*number));
            if (found >= 0 && found <= 1 && fabs(found - share) <= reach)
                return true;
        }
    }
    return false;
}

// On an uneven colour bar, round values near evenly spaced places.
static bool add_near_even_places(Ticks *ticks, const TickAxis *axis, int level) {
    const int parts = 8 - level;
    for (int i = 0; i <= parts && parts > 0; i++) {
        Decimal number;
        if (!round_near(axis, (double)i / parts, 0.2 / parts, &number))
            continue;
        const double value = decimal_value(number);
        const bool is_new = ticks->count == 0 || value > ticks->ticks[ticks->count - 1].value;
        Tick *tick = is_new ? ticks_add(ticks, value) : NULL;
        if (tick)
            spell_decimal(tick->label, number, power_to_show(number));
    }
    return true;
}

bool ticks_at_level(const TickAxis *axis, int level, Ticks *ticks) {
    const AxisMeaning *meaning = &axis->meaning;
    const Interval span = {fmin(meaning->from, meaning->to), fmax(meaning->from, meaning->to)};
    const double farthest = fmax(-span.low, span.high);
    ticks->count = 0;
    if (!(span.low < span.high && isfinite(farthest)) ||
        (meaning->scale == AXIS_LOG && span.low <= 0))
        return true;
    if (meaning->holds_dates && farthest < FARTHEST_DATE)
        return date_ticks_at_level(span, level, ticks);
    if (axis->stops)
        return add_near_even_places(ticks, axis, level);
    if (meaning->scale == AXIS_LOG && span.high / span.low >= 10)
        return add_decades(ticks, axis, span, level);
    if (meaning->scale == AXIS_MERCATOR || (axis->is_longitude && farthest <= 720))
        return add_degrees(ticks, span, level, axis->is_longitude ? "EW" : "NS");
    return add_multiples(ticks, span, step_at_level(span, level), NULL);
}
