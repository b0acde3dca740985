// Colour scales that tell the values apart badly, or not at all.
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/number_kind.h"
#include "scenes/words.h"

#define CROWDED_ROWS 0.9      // so many within
#define CROWDED_SHARE 0.03125 // so little of the colour map look like one colour

void advise_on_unused_colors(const Adviser *adviser) {
    const Style *options = &adviser->open->overrides->style;
    if (adviser->picture->canvas.blend == BLEND_DENSITY) {
        if (style_has(options, SETTING_COLOR_BY) || style_has(options, SETTING_COLOR))
            report_notice(adviser->reporter, NOTICE_WARNING,
                          "--blend density colours pixels through --colormap, so --color and "
                          "--color-by have no effect");
        return;
    }
    bool maps = false;
    for (size_t i = 0; i < adviser->open->layer_count; i++)
        maps |= style_has(&adviser->open->layers[i].choice.style, SETTING_COLOR_BY);
    for (SettingId id = SETTING_COLORMAP; !maps && id <= SETTING_CATEGORIES; id++)
        if (style_has(options, id))
            report_notice(adviser->reporter, NOTICE_WARNING,
                          "--%s has no effect without --color-by or --blend density",
                          setting_info(id)->option);
}

// The sampled values of a layer that are not missing, sorted.
typedef struct {
    const double *values;
    size_t count, distinct;
    Interval whole; // of all frames too, where they were measured
} SortedValues;

static SortedValues sort_values(const Adviser *adviser, size_t layer) {
    SortedValues sorted = {adviser->numbers, .whole = interval_empty()};
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        if (circle->layer == layer && isfinite(circle->value))
            adviser->numbers[sorted.count++] = circle->value;
    }
    sorted.distinct = numbers_count_distinct(adviser->numbers, sorted.count);
    if (sorted.count > 0)
        sorted.whole = (Interval){sorted.values[0], sorted.values[sorted.count - 1]};
    if (layer < adviser->statistics->layer_count)
        interval_include(&sorted.whole, adviser->statistics->layers[layer].rows.value);
    return sorted;
}

// Leaves `cause` empty where the circles take more than one colour.
static void explain_one_color(const Style *style, const SortedValues *sorted, Error *cause) {
    const Interval whole = sorted->whole;
    const double first = style->color_range.stops[0],
                 last = style->color_range.stops[style->color_range.count - 1];
    if (interval_is_empty(whole))
        error_append(cause, "holds no numbers");
    else if (style->color_scale == SCALE_LOG && whole.high <= 0)
        error_append(cause, "has no value above 0, as a log scale needs; try --color-scale linear");
    else if (whole.low == whole.high)
        error_append(cause, "holds only the value %s", number_text(whole.low).text);
    else if (whole.high <= fmin(first, last) || whole.low >= fmax(first, last))
        error_append(cause, "runs from %.4g to %.4g, outside --color-range", whole.low, whole.high);
    else if (style_has(style, SETTING_COLOR_RANGE) && style->color_scale == SCALE_LINEAR &&
             style->color_range.count == 2 &&
             whole.high - whole.low < fabs(last - first) / COLORMAP_LEVELS)
        error_append(cause, "runs only from %.4g to %.4g, a small part of --color-range", whole.low,
                     whole.high);
    else if (style->colormap.list && !strchr(style->colormap.list, ','))
        error_append(cause, "is mapped through a --colormap of one colour");
}

// Its sample may hold few rows of a cluster, and later frames may hold other values.
static bool looks_like_kinds(const SortedValues *sorted) {
    ValueCounts counts = {0};
    value_counts_add(&counts, sorted->values, sorted->count);
    value_counts_add(&counts, (double[]){sorted->whole.low, sorted->whole.high}, 2);
    return sorted->count >= MAX_OF(FEWEST_ROWS, 3 * sorted->distinct) && sorted->distinct >= 2 &&
           value_counts_name_kinds(&counts, 1);
}

static double place_on_scale(double value, ColorScale scale) {
    return scale == SCALE_LOG ? log(value) : value;
}

// The largest share of the values that a scale puts in a small part of the map, or leaves grey.
static double crowded_share(const SortedValues *sorted, ColorScale scale) {
    const double *values = sorted->values;
    size_t first = 0;
    while (scale == SCALE_LOG && first < sorted->count && values[first] <= 0)
        first++;
    if (first > sorted->count / 20)
        return 1;
    const double low = scale == SCALE_LOG ? values[first] : sorted->whole.low;
    const double width =
        (place_on_scale(sorted->whole.high, scale) - place_on_scale(low, scale)) * CROWDED_SHARE;
    size_t most = 0;
    for (size_t end = first; first < sorted->count; first++) {
        const double last = place_on_scale(values[first], scale) + width;
        while (end < sorted->count && place_on_scale(values[end], scale) <= last)
            end++;
        most = MAX_OF(most, end - first);
    }
    return (double)most / (double)sorted->count;
}

// A logarithm only crowds values that lie near the top.
static bool suits_log_scale(const SortedValues *sorted) {
    return sorted->values[sorted->count / 2] < sorted->whole.low / 2 + sorted->whole.high / 2 &&
           crowded_share(sorted, SCALE_LOG) < 0.5;
}

static void advise_on_scale(const Adviser *adviser, const ColumnChoice *choice,
                            const SortedValues *sorted) {
    const char *file = choice->series->name;
    const ColumnLabel name = channel_label(choice, CHANNEL_COLOR);
    if (looks_like_kinds(sorted)) {
        if (!style_has(&choice->style, SETTING_COLORMAP) && !adviser->open->settings.figure)
            report_notice(adviser->reporter, NOTICE_NOTE,
                          "%s: column %s holds a few whole numbers; if they name kinds, "
                          "--color-scale category gives each a distinct colour",
                          file, name.text);
        return;
    }
    if (sorted->count < FEWEST_ROWS || sorted->distinct < 3)
        return;
    // A film's first frame may be calm, and is then no sign of how the others look.
    const double spread = sorted->values[sorted->count - 1] - sorted->values[0];
    if (has_later_frames(adviser) && spread < (sorted->whole.high - sorted->whole.low) / 4)
        return;
    const double share = crowded_share(sorted, SCALE_LINEAR);
    if (share >= CROWDED_ROWS)
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: a few far values of column %s leave about %.0f%% of the circles in one "
                      "colour; try --color-scale %s, or --color-range 1%%,99%%",
                      file, name.text, fmin(100 * share, 99),
                      suits_log_scale(sorted) ? "log or equalize" : "equalize");
}

void advise_on_values(const Adviser *adviser, size_t layer) {
    const ColumnChoice *choice = &adviser->open->layers[layer].choice;
    const Style *style = &adviser->picture->layers[layer].style;
    const SortedValues sorted = sort_values(adviser, layer);
    const bool is_measured = columns_lack(choice, SETTING_COLOR_RANGE);
    Error cause = {0};
    if (open_document_rows(adviser->open) > 1 && (is_measured || !has_later_frames(adviser)))
        explain_one_color(style, &sorted, &cause);
    // One layer of several may be meant to take one colour of a scale that they share.
    if (cause.message[0] && (is_measured || adviser->open->layer_count == 1))
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: %s the circles take one colour, since column %s %s",
                      choice->series->name, is_measured ? "all" : all_or_nearly(adviser),
                      channel_label(choice, CHANNEL_COLOR).text, cause.message);
    else if (style->color_scale == SCALE_LOG && sorted.count > 0 &&
             sorted.values[sorted.count / 2] <= 0)
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: most circles are grey, since a log scale needs values above 0 in column "
                      "%s; try --color-scale equalize",
                      choice->series->name, channel_label(choice, CHANNEL_COLOR).text);
    else if (!style_has(style, SETTING_COLOR_RANGE) && !style_has(style, SETTING_COLOR_SCALE) &&
             !choice->is_authored)
        advise_on_scale(adviser, choice, &sorted);
}
