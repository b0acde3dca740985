#include "scenes/mapping/view_advice.h"

#include "scenes/mapping/scramble.h"

enum { FEWEST_ROWS = 20 }; // fewer have no shape to judge

#define SPECK_SHARE 0.05 // of the picture's side
// The share of the picture that the thinner axis fills, against the other. Axes that are named as a
// pair are in one unit, so their shape is probably the data's own.
#define SLIVER 0.4
#define SLIVER_OF_PAIR 0.1

// Of a sample of the circles that can be drawn; 1 where there are none.
static double share_shown(const Shot *shot) {
    const Canvas *canvas = &shot->frame.canvas;
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    const float side = (float)MAX_OF(canvas->width, canvas->height) * canvas->pixel_size;
    Disc discs[SHOT_SAMPLE];
    const size_t count = shot_sample(shot, discs);
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        // A circle that floods the picture from afar does not count, and a speck between pixel
        // centres does.
        discs[i].radius = float_clamp(discs[i].radius, canvas->pixel_size, side);
        shown += !box_is_empty(disc_box(canvas, discs[i], picture));
    }
    return count > 0 ? (double)shown / (double)count : 1;
}

static void advise_on_fixed_view(const Shot *shot, bool is_box, const Reporter *reporter) {
    const Reel *reel = shot->reel;
    for (size_t i = 0; i < reel->track_count; i++)
        if (reel->document->layers[i].timing == LAYER_MOVING) // into view, perhaps
            return;
    const double shown = share_shown(shot);
    if (shown < (is_box ? 0.75 : 0.1))
        report_notice(reporter, NOTICE_WARNING, "%s: %s of the circles; try --view fit",
                      reel->document->name,
                      shown < 0.1 ? "the default view shows none or few"
                                  : "the simulation box leaves out many");
}

static double share_of_picture(const Shot *shot, Interval span, int axis) {
    const View view = shot->look.viewport.shown;
    return (span.high - span.low) / fabs(axis ? view.y1 - view.y0 : view.x1 - view.x0);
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

// Reads the table rather than the frame, whose floats an outlier may have left too coarse.
static bool find_bulk(const Track *track, Interval bulk[2]) {
    enum { SAMPLE = 256 };
    const Table *table = track->cel->table;
    const uint64_t parts = MIN_OF(table->rows, SAMPLE);
    double values[2][SAMPLE];
    size_t count = 0;
    for (uint64_t part = 0; part < parts; part++) {
        table->read(table, sample_place(table->rows, parts, part, 1), 1,
                    &track->binding.columns[CHANNEL_X], 2,
                    (double *const[]){&values[0][count], &values[1][count]});
        count += isfinite(values[0][count]) && isfinite(values[1][count]);
    }
    for (int axis = 0; axis < 2; axis++) {
        if (count < FEWEST_ROWS)
            return false;
        numbers_sort(values[axis], count);
        bulk[axis] = without_outliers(values[axis], count);
        if (!isnormal(bulk[axis].high - bulk[axis].low))
            return false;
    }
    return true;
}

// Enough to place the ends of an interval within a hundredth of its width.
static int telling_digits(Interval interval) {
    const double size = fmax(fabs(interval.low), fabs(interval.high));
    return 3 + (int)ceil(log10(size / (interval.high - interval.low)));
}

// A city's table puts unknown places at 0,0, and an instrument's at -9999.
static bool advise_on_outliers(const Shot *shot, const Survey *survey, const Reporter *reporter) {
    const Reel *reel = shot->reel;
    const Track *track = &reel->tracks[0];
    Interval bulk[2];
    if (reel->document->is_scene || !track->cel || track->cel->table->rows != survey->rows ||
        !find_bulk(track, bulk))
        return false;
    const double x = share_of_picture(shot, bulk[0], 0), y = share_of_picture(shot, bulk[1], 1);
    const bool stretches = shot->look.settings.aspect == ASPECT_STRETCH;
    // Large discs also leave their centres little of the picture.
    const double all = fmax(share_of_picture(shot, survey->centres[0], 0),
                            share_of_picture(shot, survey->centres[1], 1));
    if (!((stretches ? fmin(x, y) : fmax(x, y)) < SPECK_SHARE * all))
        return false;
    const int across = telling_digits(bulk[0]), up = telling_digits(bulk[1]);
    report_notice(reporter, NOTICE_NOTE,
                  "%s: a few far rows leave little room for the others; --view "
                  "%.*g,%.*g,%.*g,%.*g shows those",
                  reel->document->name, across, bulk[0].low, up, bulk[1].low, across, bulk[0].high,
                  up, bulk[1].high);
    return true;
}

static void advise_on_aspect(const Shot *shot, const Survey *survey, const Reporter *reporter) {
    const Reel *reel = shot->reel;
    const double x = share_of_picture(shot, survey->centres[0], 0);
    const double y = share_of_picture(shot, survey->centres[1], 1);
    const double least = reel->tracks[0].binding.coordinates.is_pair ? SLIVER_OF_PAIR : SLIVER;
    if (!settings_has(&reel->settings, SETTING_ASPECT) && survey->most_rows >= FEWEST_ROWS &&
        fmin(x, y) > 0 && fmin(x, y) < least * fmax(x, y))
        report_notice(reporter, NOTICE_NOTE,
                      "%s: the data fills only a strip of the picture; if x and y are in different "
                      "units, use --aspect stretch",
                      reel->document->name);
}

void advise_on_view(const Shot *shot, const Survey *survey, const Reporter *reporter) {
    const Reel *reel = shot->reel;
    const bool is_given = settings_has(&reel->settings, SETTING_VIEW);
    const bool is_box = view_follows_data(reel) && view_is_box(reel, survey);
    if (view_follows_data(reel) && !is_box) {
        if (is_given || !advise_on_outliers(shot, survey, reporter))
            advise_on_aspect(shot, survey, reporter);
    } else if (!is_given) {
        advise_on_fixed_view(shot, is_box, reporter);
    }
}
