#include "scenes/resolve/color_range.h"

#include <float.h>
#include <stdlib.h>

#include "scenes/words.h"

_Static_assert((int)DENSITY_LEVELS == (int)COLORMAP_LEVELS, "a level for each colour of a map");

bool color_range_check(const Style *style, Error *error) {
    const ColorRange *range = &style->color_range;
    const double lowest = fmin(range->stops[0], range->stops[range->count - 1]);
    return style->color_scale != SCALE_LOG || lowest > 0 ||
           error_usage(error, "--color-range must lie above 0 on a log scale, not reach %s",
                       number_text(lowest).text);
}

void color_levels_make(ColorLevels *levels, const Style *style) {
    const ColorRange *range = &style->color_range;
    const size_t spans = range->count - 1;
    const bool falls = range->stops[0] > range->stops[spans];
    const bool is_log = style->color_scale == SCALE_LOG;
    const double lowest = range->stops[falls ? spans : 0];

    Color colors[COLORMAP_LEVELS];
    colormap_sample(&style->colormap, colors, COLORMAP_LEVELS);
    for (size_t level = 0; level < COLORMAP_LEVELS; level++) {
        const size_t span = level * spans / COLORMAP_LEVELS;
        const double share = (double)(level * spans % COLORMAP_LEVELS) / COLORMAP_LEVELS;
        const double from = range->stops[falls ? spans - span : span];
        const double to = range->stops[falls ? spans - span - 1 : span + 1];
        const double least = is_log ? exp(log(from) * (1 - share) + log(to) * share)
                                    : from * (1 - share) + to * share;
        levels->least[level] = level ? MAX_OF(least, levels->least[level - 1]) : lowest;
        levels->colors[level] = colors[falls ? COLORMAP_LEVELS - 1 - level : level];
    }
}

static uint64_t ink_units(double ink) {
    return (uint64_t)fmin(fmax(ink * (double)INK_UNIT, 0), 0x1p63);
}

void density_map_make(DensityMap *map, const Style *style) {
    ColorLevels levels;
    color_levels_make(&levels, style);
    for (size_t level = 0; level < DENSITY_LEVELS; level++) {
        map->least_ink[level] = level ? ink_units(levels.least[level]) : 0;
        map->colors[level] = levels.colors[level];
    }
    // Edges fade out, as do circles that are too small to fill a pixel.
    const double opaque = levels.least[0] > 0 ? levels.least[0] : levels.least[DENSITY_LEVELS / 16];
    map->opaque_ink = MAX_OF(ink_units(fmin(opaque, 1)), 1);
}

ColorRange range_of_interval(Interval interval, ColorScale scale) {
    if (interval.low > interval.high)
        interval = scale == SCALE_LOG ? (Interval){1, 10} : (Interval){0, 1};
    if (interval.low == interval.high) { // the one value takes the middle colour
        const double value = interval.low, reach = MAX_OF(fabs(value) / 2, 0.5);
        interval = scale == SCALE_LOG ? (Interval){MAX_OF(value / 2, DBL_TRUE_MIN), value * 2}
                                      : (Interval){value - reach, value + reach};
    }
    return (ColorRange){2,
                        .stops = {MAX_OF(interval.low, -DBL_MAX), MIN_OF(interval.high, DBL_MAX)}};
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

// Between the two nearest values, as NumPy finds it.
static double percentile_of(const double *values, size_t count, Interval whole, double percent) {
    if (percent == 0 || percent == 100 || count == 0)
        return percent < 50 ? whole.low : whole.high;
    const double place = percent / 100 * (double)(count - 1), share = place - floor(place);
    const double below = values[(size_t)place],
                 above = values[MIN_OF((size_t)place + 1, count - 1)];
    return below == above ? below : below * (1 - share) + above * share;
}

ColorRange range_of_percentiles(const Style *style, const double *values, size_t count,
                                Interval whole) {
    const ColorScale scale = style->color_scale;
    for (; scale == SCALE_LOG && count > 0 && values[0] <= 0; count--)
        values++;
    if (interval_is_empty(whole))
        return range_of_interval(whole, scale);
    const ColorRange *asked = &style->color_range;
    double ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = asked->is_percentile[i] ? percentile_of(values, count, whole, asked->stops[i])
                                          : asked->stops[i];
    if (ends[0] == ends[1]) // most rows hold one value
        return range_of_interval(whole, scale);
    if (scale != SCALE_EQUALIZE || ends[0] > ends[1])
        return (ColorRange){2, .stops = {ends[0], ends[1]}};
    for (; count > 0 && values[0] < ends[0]; count--)
        values++;
    while (count > 0 && values[count - 1] > ends[1])
        count--;
    return range_of_quantiles(values, count, (Interval){ends[0], ends[1]});
}
