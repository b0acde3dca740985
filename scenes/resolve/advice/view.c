// Views that leave circles out, or leave them little room.
#include "scenes/resolve/view.h"

#include <ctype.h>
#include <stdio.h>

#include "kernels/core/sort.h"
#include "scenes/resolve/advice/adviser.h"

#define SPECK_SHARE 0.05 // of the picture's side
#define SMALL_SHARE 0.4  // the same, where far rows also make the data a strip
// The share of the picture that the thinner axis fills, against the other. Axes that are named as a
// pair are in one unit, so their shape is probably the data's own.
#define SLIVER 0.4
#define SLIVER_OF_PAIR 0.1

// A circle that floods the picture from afar does not count.
static double share_shown(const Adviser *adviser) {
    const Canvas *canvas = &adviser->picture->canvas;
    const double width = canvas->width, height = canvas->height, side = fmax(width, height);
    const size_t count = adviser->sample.count;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        shown += circle->is_in_view && fabs(circle->x - width / 2) < width / 2 + side &&
                 fabs(circle->y - height / 2) < height / 2 + side;
    }
    return count > 0 ? (double)shown / (double)count : 1;
}

static bool advise_on_box(const Adviser *adviser) {
    const FilmStatistics *statistics = adviser->statistics;
    const Interval *centres = statistics->centres;
    const bool loses_many = share_shown(adviser) < 0.75;
    if (!loses_many &&
        !view_loses_circles(adviser->picture->shown, centres, statistics->largest_radius))
        return false;
    report_notice(adviser->reporter, NOTICE_WARNING,
                  "%s: the simulation box leaves out %s of the circles%s: x runs from %.4g to %.4g "
                  "and y from %.4g to %.4g; try --view fit, or --wrap",
                  adviser->open->document->name, loses_many ? "many" : "some",
                  !loses_many && has_later_frames(adviser) ? " in some frames" : "", centres[0].low,
                  centres[0].high, centres[1].low, centres[1].high);
    return true;
}

bool advise_on_default_view(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    if (view_is_box(open, adviser->statistics))
        return advise_on_box(adviser);
    if (settings_has(&open->settings, SETTING_VIEW) || document_lacks(open, SETTING_VIEW))
        return false;
    bool has_box = false;
    for (size_t i = 0; i < open->layer_count; i++) {
        const LoadedTable *loaded = open->layers[i].loaded;
        has_box |= loaded && loaded->table->has_box;
    }
    const double shown = share_shown(adviser);
    if (has_box ? shown >= 0.75 : may_move_into_view(adviser) || shown >= 0.1)
        return false;
    report_notice(adviser->reporter, NOTICE_WARNING,
                  "%s: the default view %s of the circles; try --view %s", open->document->name,
                  shown < 0.1 ? "shows none or few" : "leaves out many", has_box ? "box" : "fit");
    return true;
}

static double share_of_picture(const Adviser *adviser, Interval span, int axis) {
    const View view = adviser->picture->shown;
    return (span.high - span.low) / fabs(axis ? view.y1 - view.y0 : view.x1 - view.x0);
}

// The sampled centres along an axis, sorted.
static const double *sorted_places(const Adviser *adviser, int axis) {
    for (size_t i = 0; i < adviser->sample.count; i++)
        adviser->numbers[i] = adviser->sample.circles[i].place[axis];
    numbers_sort(adviser->numbers, adviser->sample.count);
    return adviser->numbers;
}

// What is left of sorted values without those that lie far from the middle 80%, and a margin.
static Interval without_outliers(const double *values, size_t count) {
    size_t first = 0, last = count - 1;
    const Interval middle = {values[count / 10], values[last - count / 10]};
    const double reach = 3 * (middle.high - middle.low);
    while (values[first] < middle.low - reach)
        first++;
    while (values[last] > middle.high + reach)
        last--;
    const double margin = (values[last] - values[first]) / 10;
    return (Interval){values[first] - margin, values[last] + margin};
}

// Enough to place the ends of an interval within a hundredth of its width.
static int digits_needed(Interval interval) {
    const double size = fmax(fabs(interval.low), fabs(interval.high));
    return 3 + (int)ceil(log10(size / (interval.high - interval.low)));
}

static bool is_strip(const Adviser *adviser, const Interval spans[2]) {
    const double x = share_of_picture(adviser, spans[0], 0);
    const double y = share_of_picture(adviser, spans[1], 1);
    const bool is_pair = adviser->open->layers[0].choice.coordinates.is_pair;
    return fmin(x, y) > 0 && fmin(x, y) < (is_pair ? SLIVER_OF_PAIR : SLIVER) * fmax(x, y);
}

// A city's table puts unknown places at 0,0, an instrument's at -9999, and a cluster ejects stars.
static bool advise_on_outliers(const Adviser *adviser) {
    const Interval *centres = adviser->statistics->centres;
    if (adviser->open->document->is_scene || adviser->sample.count < FEWEST_ROWS)
        return false;
    Interval main_part[2];
    for (int axis = 0; axis < 2; axis++) {
        main_part[axis] = without_outliers(sorted_places(adviser, axis), adviser->sample.count);
        if (!isnormal(main_part[axis].high - main_part[axis].low))
            return false;
    }
    const double x = share_of_picture(adviser, main_part[0], 0),
                 y = share_of_picture(adviser, main_part[1], 1);
    const bool stretches = adviser->picture->settings.aspect == ASPECT_STRETCH;
    // Large discs also leave their centres little of the picture.
    const double all =
        fmax(share_of_picture(adviser, centres[0], 0), share_of_picture(adviser, centres[1], 1));
    const bool make_strip = is_strip(adviser, centres) && !is_strip(adviser, main_part);
    if (!((stretches ? fmin(x, y) : fmax(x, y)) < (make_strip ? SMALL_SHARE : SPECK_SHARE) * all))
        return false;
    const int across = digits_needed(main_part[0]), up = digits_needed(main_part[1]);
    const bool is_film = adviser->statistics->rows > open_document_rows(adviser->open);
    report_notice(adviser->reporter, NOTICE_NOTE, "%s: %s; --view %.*g,%.*g,%.*g,%.*g shows those",
                  adviser->open->document->name,
                  is_film
                      ? "far rows of some frames leave little room for most of the first frame's"
                      : "a few far rows leave little room for the others",
                  across, main_part[0].low, up, main_part[1].low, across, main_part[0].high, up,
                  main_part[1].high);
    return true;
}

// The x column as a formula names it. An odd name may itself be a formula, and then has no number.
static ColumnLabel x_in_formula(const OpenLayer *layer) {
    const size_t column = layer->choice.channels.columns[CHANNEL_X];
    const char *name = layer->series->schema.columns[column].name;
    ColumnLabel label = {"COL"};
    size_t plain = 0;
    while (isalnum((unsigned char)name[plain]) || name[plain] == '_')
        plain++;
    if (!name[plain] && isalpha((unsigned char)name[0]) && plain < sizeof label.text)
        (void)snprintf(label.text, sizeof label.text, "%s", name);
    else if (!layer->computed)
        (void)snprintf(label.text, sizeof label.text, "`%zu`", column + 1);
    return label;
}

// Longitudes on both sides of the meridian where they start again, with none on the far side.
static bool advise_on_longitudes(const Adviser *adviser) {
    enum { TURN = 360, WIDEST_REGION = 120 };
    const Interval x = adviser->statistics->centres[0], y = adviser->statistics->centres[1];
    const double start = x.low < 0 ? -TURN / 2 : 0, middle = start + TURN / 2.0;
    const ColumnChoice *choice = &adviser->open->layers[0].choice;
    if (adviser->open->document->is_scene || x.low < start || x.high > start + TURN ||
        y.low < -90 || y.high > 90)
        return false;
    Interval gap = {-INFINITY, INFINITY};
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const double place = adviser->sample.circles[i].place[0];
        if (place < middle)
            gap.low = fmax(gap.low, place);
        else
            gap.high = fmin(gap.high, place);
    }
    const double width = TURN - (gap.high - gap.low), seam = TURN - (x.high - x.low);
    if (!(width > 0 && width < WIDEST_REGION && seam < MAX_OF(width / 2, 10)))
        return false;
    report_notice(adviser->reporter, NOTICE_NOTE,
                  "%s: if column %s holds longitudes, the points lie on both sides of the meridian "
                  "at %d degrees; -x '%s%s%s' brings them together",
                  choice->series->name, channel_label(choice, CHANNEL_X).text, start < 0 ? 180 : 0,
                  start < 0 ? "" : "(", x_in_formula(&adviser->open->layers[0]).text,
                  start < 0 ? " % 360" : " + 180) % 360 - 180");
    return true;
}

void advise_on_fitted_view(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    if (!document_lacks(open, SETTING_VIEW) || view_is_box(open, adviser->statistics) ||
        advise_on_longitudes(adviser) ||
        (!settings_has(&open->settings, SETTING_VIEW) && advise_on_outliers(adviser)))
        return;
    if (!settings_has(&open->settings, SETTING_ASPECT) && !open->settings.figure &&
        adviser->statistics->most_rows >= FEWEST_ROWS &&
        is_strip(adviser, adviser->statistics->centres))
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: the data fills only a strip of the picture; if x and y are in different "
                      "units, use --aspect stretch",
                      open->document->name);
}
