#include "scenes/mapping/scale.h"

#include <float.h>
#include <stdlib.h>

#include "scenes/words.h"

bool scale_make(Scale *scale, const Style *style, Error *error) {
    const ColorRange *range = &style->color_range;
    const size_t spans = range->count - 1;
    const bool falls = range->stops[0] > range->stops[spans];
    const bool is_log = style->color_scale == SCALE_LOG;
    const double lowest = range->stops[falls ? spans : 0];
    if (is_log && lowest <= 0)
        return error_usage(error, "--color-range must lie above 0 on a log scale, not reach %s",
                           number_text(lowest).text);

    Color colors[COLORMAP_LEVELS];
    colormap_sample(&style->colormap, colors, COLORMAP_LEVELS);
    for (size_t level = 0; level < COLORMAP_LEVELS; level++) {
        const size_t span = level * spans / COLORMAP_LEVELS;
        const double share = (double)(level * spans % COLORMAP_LEVELS) / COLORMAP_LEVELS;
        const double from = range->stops[falls ? spans - span : span];
        const double to = range->stops[falls ? spans - span - 1 : span + 1];
        const double least = is_log ? exp(log(from) * (1 - share) + log(to) * share)
                                    : from * (1 - share) + to * share;
        scale->least[level] = level ? MAX_OF(least, scale->least[level - 1]) : lowest;
        scale->colors[level] = colors[falls ? COLORMAP_LEVELS - 1 - level : level];
    }
    return true;
}

ColorRange range_of_interval(Interval interval, ColorScale scale) {
    if (interval.low > interval.high)
        interval = scale == SCALE_LOG ? (Interval){1, 10} : (Interval){0, 1};
    if (interval.low == interval.high) { // the one value takes the middle colour
        const double value = interval.low, reach = MAX_OF(fabs(value) / 2, 0.5);
        interval = scale == SCALE_LOG ? (Interval){MAX_OF(value / 2, DBL_TRUE_MIN), value * 2}
                                      : (Interval){value - reach, value + reach};
    }
    return (ColorRange){2, {MAX_OF(interval.low, -DBL_MAX), MIN_OF(interval.high, DBL_MAX)}};
}

static int compare_numbers(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void numbers_sort(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_numbers);
}

ColorRange range_of_quantiles(const double *values, size_t count, Interval whole) {
    ColorRange range = range_of_interval(whole, SCALE_LINEAR);
    if (count == 0 || whole.low >= whole.high)
        return range;
    // A value that fills many quantiles gets one stop, or most of the map would go unused.
    range.count = 1;
    for (size_t i = 1; i + 1 < MAX_RANGE_STOPS; i++) {
        const double stop = values[i * count / (MAX_RANGE_STOPS - 1)];
        if (stop > range.stops[range.count - 1] && stop < whole.high)
            range.stops[range.count++] = stop;
    }
    range.stops[range.count++] = whole.high;
    return range;
}
