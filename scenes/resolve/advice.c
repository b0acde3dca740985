#include "scenes/resolve/advice.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/resolve/view.h"

enum { SAMPLED_DISCS = 128 };
enum { FEWEST_ROWS = 20 }; // fewer have no shape to judge

#define SPECK_SHARE 0.05 // of the picture's side
// The share of the picture that the thinner axis fills, against the other. Axes that are named as a
// pair are in one unit, so their shape is probably the data's own.
#define SLIVER 0.4
#define SLIVER_OF_PAIR 0.1

// What the advice is judged from.
typedef struct {
    const ResolvedPicture *picture;
    const OpenDocument *open;
    const FilmStatistics *statistics;
    const Reporter *reporter;
    Disc discs[SAMPLED_DISCS]; // from all over the frame, but none that covers nothing
    size_t disc_count;
} Adviser;

static void sample_discs(Adviser *adviser, const Frame *frame) {
    enum { RUN = 16 }; // a generator jumps slowly
    const uint64_t total = frame_circle_count(frame), runs = MIN_OF(total, SAMPLED_DISCS / RUN);
    for (uint64_t run = 0; run < runs; run++) {
        const size_t count = (size_t)MIN_OF(total / runs, RUN);
        Disc discs[RUN];
        Color colors[RUN];
        frame_read(frame, sample_place(total, runs, run, count), count, discs, colors);
        for (size_t i = 0; i < count; i++)
            if (discs[i].radius > 0)
                adviser->discs[adviser->disc_count++] = discs[i];
    }
}

// Of a sample of the circles that can be drawn; 1 where there are none.
static double share_shown(const Adviser *adviser) {
    const Canvas *canvas = &adviser->picture->canvas;
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    const float side = (float)MAX_OF(canvas->width, canvas->height) * canvas->pixel_size;
    const size_t count = adviser->disc_count;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        // A circle that floods the picture from afar does not count, and a speck between pixel
        // centres does.
        Disc disc = adviser->discs[i];
        disc.radius = float_clamp(disc.radius, canvas->pixel_size, side);
        shown += !box_is_empty(disc_box(canvas, disc, picture));
    }
    return count > 0 ? (double)shown / (double)count : 1;
}

static void advise_on_fixed_view(const Adviser *adviser, bool is_box) {
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < open->layer_count; i++)
        if (open->layers[i].loaded && open->layers[i].loaded->table->motion) // into view, perhaps
            return;
    const double shown = share_shown(adviser);
    if (shown < (is_box ? 0.75 : 0.1))
        report_notice(adviser->reporter, NOTICE_WARNING, "%s: %s of the circles; try --view fit",
                      open->document->name,
                      shown < 0.1 ? "the default view shows none or few"
                                  : "the simulation box leaves out many");
}

static double share_of_picture(const Adviser *adviser, Interval span, int axis) {
    const View view = adviser->picture->shown;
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
static bool find_main_part(const OpenLayer *layer, Interval main_part[2]) {
    enum { SAMPLE = 256 };
    const Table *table = layer->loaded->table;
    const uint64_t parts = MIN_OF(table->rows, SAMPLE);
    double values[2][SAMPLE];
    size_t count = 0;
    for (uint64_t part = 0; part < parts; part++) {
        table->read(table, sample_place(table->rows, parts, part, 1), 1,
                    &layer->choice.channels.columns[CHANNEL_X], 2,
                    (double *const[]){&values[0][count], &values[1][count]});
        count += isfinite(values[0][count]) && isfinite(values[1][count]);
    }
    for (int axis = 0; axis < 2; axis++) {
        if (count < FEWEST_ROWS)
            return false;
        numbers_sort(values[axis], count);
        main_part[axis] = without_outliers(values[axis], count);
        if (!isnormal(main_part[axis].high - main_part[axis].low))
            return false;
    }
    return true;
}

// Enough to place the ends of an interval within a hundredth of its width.
static int digits_needed(Interval interval) {
    const double size = fmax(fabs(interval.low), fabs(interval.high));
    return 3 + (int)ceil(log10(size / (interval.high - interval.low)));
}

// A city's table puts unknown places at 0,0, and an instrument's at -9999.
static bool advise_on_outliers(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const OpenLayer *layer = &open->layers[0];
    Interval main_part[2];
    if (open->document->is_scene || !layer->loaded ||
        layer->loaded->table->rows != adviser->statistics->rows ||
        !find_main_part(layer, main_part))
        return false;
    const double x = share_of_picture(adviser, main_part[0], 0),
                 y = share_of_picture(adviser, main_part[1], 1);
    const bool stretches = adviser->picture->settings.aspect == ASPECT_STRETCH;
    // Large discs also leave their centres little of the picture.
    const double all = fmax(share_of_picture(adviser, adviser->statistics->centres[0], 0),
                            share_of_picture(adviser, adviser->statistics->centres[1], 1));
    if (!((stretches ? fmin(x, y) : fmax(x, y)) < SPECK_SHARE * all))
        return false;
    const int across = digits_needed(main_part[0]), up = digits_needed(main_part[1]);
    report_notice(adviser->reporter, NOTICE_NOTE,
                  "%s: a few far rows leave little room for the others; --view "
                  "%.*g,%.*g,%.*g,%.*g shows those",
                  open->document->name, across, main_part[0].low, up, main_part[1].low, across,
                  main_part[0].high, up, main_part[1].high);
    return true;
}

static void advise_on_aspect(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const double x = share_of_picture(adviser, adviser->statistics->centres[0], 0);
    const double y = share_of_picture(adviser, adviser->statistics->centres[1], 1);
    const double least = open->layers[0].choice.coordinates.is_pair ? SLIVER_OF_PAIR : SLIVER;
    if (!settings_has(&open->settings, SETTING_ASPECT) &&
        adviser->statistics->most_rows >= FEWEST_ROWS && fmin(x, y) > 0 &&
        fmin(x, y) < least * fmax(x, y))
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: the data fills only a strip of the picture; if x and y are in different "
                      "units, use --aspect stretch",
                      open->document->name);
}

static void advise_on_view(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const bool is_given = settings_has(&open->settings, SETTING_VIEW);
    const bool is_box = view_is_box(open, adviser->statistics);
    if (document_lacks(open, SETTING_VIEW) && !is_box) {
        if (is_given || !advise_on_outliers(adviser))
            advise_on_aspect(adviser);
    } else if (!is_given) {
        advise_on_fixed_view(adviser, is_box);
    }
}

// How many circles lie over the average pixel.
static double mean_depth(const Adviser *adviser) {
    const Canvas *canvas = &adviser->picture->canvas;
    const size_t count = adviser->disc_count;
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += M_PI * pow(adviser->discs[i].radius / canvas_units_per_pixel(canvas), 2) /
                (double)count;
    return area * (double)open_document_rows(adviser->open) / canvas->width / canvas->height;
}

// Whether a data file is drawn opaque and in one colour, with no option that says how.
static bool is_left_plain(const Adviser *adviser, const ColumnChoice *choice) {
    static const SettingId CHOICES[] = {SETTING_RADIUS, SETTING_RADIUS_BY, SETTING_ALPHA};
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        if (style_has(&choice->style, CHOICES[i]))
            return false;
    return !open->document->is_scene && choice->style.shading == SHADING_FLAT &&
           choice->color_meaning == MEANS_NOTHING && !columns_have(choice, CHANNEL_RED) &&
           !columns_have(choice, CHANNEL_ALPHA) && !settings_has(&open->settings, SETTING_BLEND) &&
           !settings_has(&open->settings, SETTING_VIEW);
}

// Millions of points merge into one shape, and so do circles from a column r that is a magnitude or
// a distance.
static void advise_on_overlap(const Adviser *adviser) {
    enum { MANY_ROWS = 1000000, GREAT_DEPTH = 50 };
    const ColumnChoice *choice = &adviser->open->layers[0].choice;
    if (!is_left_plain(adviser, choice))
        return;
    const Schema *schema = &choice->series->schema;
    const size_t radius = choice->channels.columns[CHANNEL_RADIUS];
    if (radius == NO_COLUMN) {
        if (open_document_rows(adviser->open) > MANY_ROWS && mean_depth(adviser) > 1)
            report_notice(adviser->reporter, NOTICE_NOTE,
                          "%s: so many points hide each other; --blend density shows where they "
                          "crowd",
                          choice->series->name);
    } else if (radius == column_named(schema, COLUMN_NUMBER, "r") &&
               mean_depth(adviser) > GREAT_DEPTH) {
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: column %s is taken for the radius, and the circles hide each other; "
                      "--radius 1px draws points",
                      choice->series->name, column_label(schema, radius).text);
    }
}

static void advise_on_color(const Adviser *adviser) {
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

// A column that numbers frames, or one of times beside one that tells the points apart.
static void advise_on_long_table(const Adviser *adviser) {
    const ColumnChoice *choice = &adviser->open->layers[0].choice;
    const Schema *schema = &choice->series->schema;
    if (adviser->open->document->is_scene || choice->series->frames != 1 ||
        style_has(&choice->style, SETTING_FRAME_BY))
        return;
    const char *ids = "id particle particleid track trackid";
    const bool has_ids = column_named(schema, COLUMN_NUMBER, ids) != NO_COLUMN ||
                         column_named(schema, COLUMN_TEXT, ids) != NO_COLUMN;
    const size_t column =
        column_named(schema, COLUMN_NUMBER, has_ids ? "frame step timestep time t" : "frame");
    if (column != NO_COLUMN && !adviser->open->layers[0].wanted[column])
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: all rows are drawn in one frame; --frame-by %s makes a frame of each "
                      "value in that column",
                      choice->series->name, column_label(schema, column).text);
}

bool picture_advise(const ResolvedPicture *picture, const OpenDocument *open,
                    const FilmStatistics *statistics, const Reporter *reporter, Error *error) {
    Layer *layers = memory_zeroed(open->layer_count, sizeof *layers, error);
    if (!layers)
        return false;
    const Frame frame = picture_frame(picture, open, layers);
    Adviser adviser = {picture, open, statistics, reporter, .disc_count = 0};
    sample_discs(&adviser, &frame);
    free(layers);
    for (size_t i = 0; i < open->layer_count; i++) {
        const Series *series = open->layers[i].series;
        const Coordinates *coordinates = &open->layers[i].choice.coordinates;
        if (coordinates->is_doubtful)
            report_notice(reporter, NOTICE_NOTE,
                          "%s: drawing the numbered pair %s and %s (-x and -y choose others)",
                          series->name, column_label(&series->schema, coordinates->x).text,
                          column_label(&series->schema, coordinates->y).text);
    }
    advise_on_view(&adviser);
    advise_on_overlap(&adviser);
    advise_on_color(&adviser);
    advise_on_long_table(&adviser);
    return true;
}
