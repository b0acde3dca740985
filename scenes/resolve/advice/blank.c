// Pictures of one colour: the circles leave no mark, or cover everything.
#include "scenes/color.h"
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/camera_settings.h"

#define LEAST_MARK (1.5 / 255) // a smaller change of colour is not seen

// How far an opaque circle changes the background, from 0 to 1.
static double contrast(const Adviser *adviser, const SampledCircle *circle) {
    const ResolvedPicture *picture = adviser->picture;
    const Canvas *canvas = &picture->canvas;
    if (blend_maps_ink(canvas->blend)) // its scale follows the ink
        return (double)INK_UNIT / (double)MAX_OF(picture->density.opaque_ink, 1);
    const ResolvedLayer *layer = &picture->layers[circle->layer];
    const bool is_ring = layer->map.is_stroked && fill_of_stroked_color(circle->color).alpha == 0;
    if (is_ring && layer->stroke.color.alpha == 0)
        return 0;
    if (canvas_channels(canvas) == 4 || picture->settings.spheres ||
        (layer->map.is_stroked && !is_ring) || layer->style.shading != SHADING_FLAT)
        return 1;
    const Color grounds[] = {canvas->background_top, canvas->background_bottom};
    double most = 0;
    for (size_t i = 0; i < COUNT_OF(grounds); i++) {
        Color color = is_ring ? layer->stroke.color : circle->color;
        if (canvas->blend == BLEND_ADD)
            color = (Color){color.red + grounds[i].red, color.green + grounds[i].green,
                            color.blue + grounds[i].blue, 1};
        most = fmax(most, color_difference(color, grounds[i]));
    }
    return most;
}

// Of the pixel that it covers most. With hard edges, a speck may miss every pixel's centre.
static double coverage(const Adviser *adviser, const SampledCircle *circle) {
    const double area = fmin(M_PI * circle->radius * circle->radius, 1);
    if (adviser->picture->canvas.edges == EDGES_SMOOTH)
        return area;
    const double gap =
        hypot(circle->x - floor(circle->x) - 0.5, circle->y - floor(circle->y) - 0.5);
    if (gap <= circle->radius && circle->radius > 0)
        return 1;
    return adviser->sample.weight > 1 ? area : 0; // of those that it stands for
}

static double mark_of(const Adviser *adviser, const SampledCircle *circle) {
    const double ink =
        circle->is_in_view ? coverage(adviser, circle) * (double)circle->color.alpha : 0;
    const bool is_summed = adviser->picture->canvas.blend != BLEND_OVER;
    return is_summed && ink * (double)INK_UNIT < 0.5 ? 0 : ink * contrast(adviser, circle);
}

static bool is_within(const SampledCircle *circle, double x, double y, double reach) {
    return (circle->x - x) * (circle->x - x) + (circle->y - y) * (circle->y - y) <= reach * reach;
}

// Faint circles may still show where they pile up.
bool sample_shows(const Adviser *adviser) {
    enum { PROBES = 64 };
    const CircleSample *sample = &adviser->sample;
    for (size_t i = 0; i < sample->count; i++)
        if (mark_of(adviser, &sample->circles[i]) >= LEAST_MARK)
            return true;
    const size_t stride = sample->in_view / PROBES + 1;
    for (size_t i = 0, seen = 0; i < sample->count; i++) {
        const SampledCircle *probe = &sample->circles[i];
        if (!probe->is_in_view || seen++ % stride != 0)
            continue;
        double mark = 0;
        for (size_t j = 0; j < sample->count; j++)
            if (is_within(&sample->circles[j], probe->x, probe->y,
                          fmax(sample->circles[j].radius, 0.5)))
                mark += mark_of(adviser, &sample->circles[j]) * (i == j ? 1 : sample->weight);
        if (mark >= LEAST_MARK)
            return true;
    }
    return false;
}

// The most that any circle in view has of each thing that a mark needs.
typedef struct {
    double coverage, radius, alpha, contrast;
    double least_depth;
    size_t layer;
} MarkFactors;

static MarkFactors mark_factors(const Adviser *adviser) {
    MarkFactors most = {.least_depth = INFINITY};
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        if (circle->is_in_view)
            most = (MarkFactors){fmax(most.coverage, coverage(adviser, circle)),
                                 fmax(most.radius, circle->radius),
                                 fmax(most.alpha, circle->color.alpha),
                                 fmax(most.contrast, contrast(adviser, circle)),
                                 fmin(most.least_depth, isnan(circle->depth) ? 0 : circle->depth),
                                 circle->layer};
    }
    return most;
}

static void explain_faintness(const Adviser *adviser, const MarkFactors *most, Error *cause) {
    const ColumnChoice *choice = &adviser->open->layers[most->layer].choice;
    const Channels *channels = &adviser->picture->layers[most->layer].map.channels;
    if (most->least_depth > 2)
        error_append(cause,
                     "snow fades with the depth in column %s, which should run from 0 to 1 and is "
                     "%.4g or more; rescale it, or use --shading flat",
                     channel_label(choice, CHANNEL_DEPTH).text, most->least_depth);
    else if (channels_have(channels, CHANNEL_ALPHA))
        error_append(cause, "column %s leaves the circles an alpha of at most %.2g; try %s",
                     channel_label(choice, CHANNEL_ALPHA).text, most->alpha,
                     most->alpha > 0                                ? "a smaller --alpha-max"
                     : style_has(&choice->style, SETTING_WEIGHT_BY) ? "another --weight-by"
                     : style_has(&choice->style, SETTING_ALPHA_BY)
                         ? "another --alpha-by or --alpha-max"
                         : "--alpha 1");
    else
        error_append(cause, "the circles have an alpha of at most %.2g; see --alpha and --color",
                     most->alpha);
}

// Blames the weakest of the factors.
static void explain_blank(const Adviser *adviser, Error *cause) {
    const MarkFactors most = mark_factors(adviser);
    const Blend blend = adviser->picture->canvas.blend;
    if (adviser->sample.in_view == 0) {
        const Interval x = sample_span(&adviser->sample, 0), y = sample_span(&adviser->sample, 1);
        error_append(cause,
                     "%s the circles are out of view: x runs from %.4g to %.4g and y from %.4g to "
                     "%.4g; try --view fit%s",
                     all_or_nearly(adviser), x.low, x.high, y.low, y.high,
                     settings_alter_view(&adviser->open->settings) ? ", without --center and --zoom"
                                                                   : "");
    } else if (most.coverage <= fmin(most.alpha, most.contrast)) {
        error_append(cause, "no radius is over %.2g pixels; try --min-radius 1", most.radius);
    } else if (most.alpha <= most.contrast) {
        explain_faintness(adviser, &most, cause);
    } else {
        error_append(cause, "%s",
                     blend == BLEND_ADD ? "--blend add needs bright circles on a dark --background"
                     : adviser->picture->layers[most.layer].map.is_stroked
                         ? "the rings have the background's colour; change that of --stroke"
                         : "the circles have the background's colour; change --color or "
                           "--background");
    }
}

// A close view into a large table may hold many circles, and none of the sample.
static bool may_miss_view(const Adviser *adviser) {
    const View view = adviser->picture->shown;
    const double ends[2][2] = {{view.x0, view.x1}, {view.y0, view.y1}};
    bool may_miss = adviser->sample.in_view == 0 && adviser->sample.weight > 1;
    const bool has_camera = adviser->picture->camera.kind != CAMERA_NONE;
    for (int axis = 0; may_miss && !has_camera && axis < 2; axis++) {
        Interval span = sample_span(&adviser->sample, axis);
        interval_include(&span, adviser->statistics->centres[axis]);
        may_miss = fmin(ends[axis][0], ends[axis][1]) <= span.high &&
                   fmax(ends[axis][0], ends[axis][1]) >= span.low;
    }
    return may_miss;
}

bool advise_on_blank(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    if ((adviser->sample.in_view == 0 && may_move_into_view(adviser)) || sample_shows(adviser))
        return false;
    if (may_miss_view(adviser)) {
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: few of the circles or none are in view; if the picture seems blank, try "
                      "a wider --view or a larger --radius",
                      open->document->name);
        return true;
    }
    Error cause = {0};
    explain_blank(adviser, &cause);
    report_notice(adviser->reporter, NOTICE_WARNING, "%s: %s is blank or nearly so: %s",
                  open->document->name,
                  has_later_frames(adviser) ? "the first frame" : "the picture", cause.message);
    return true;
}

// What the sampled circles make of a point. For `density`, red holds the ink.
static Color paint_point(const Adviser *adviser, double x, double y, bool *is_covered) {
    const Blend blend = adviser->picture->canvas.blend;
    Color sum = blend == BLEND_DENSITY ? (Color){0} : adviser->picture->canvas.background_top;
    *is_covered = false;
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        if (circle->radius < 1 || !is_within(circle, x, y, circle->radius))
            continue;
        const Color color = circle->color;
        *is_covered = true;
        if (blend == BLEND_OVER)
            sum = color_mix(sum, color, color.alpha);
        else if (blend == BLEND_ADD)
            sum = (Color){sum.red + color.red * color.alpha, sum.green + color.green * color.alpha,
                          sum.blue + color.blue * color.alpha, 1};
        else
            sum.red += color.alpha / (float)adviser->sample.count;
    }
    return sum;
}

// Tries a lattice of points that includes the corners, and the centres of the topmost circles.
static bool is_covered_alike(const Adviser *adviser) {
    enum { SIDE = 5, CENTRES = 64 };
    const CircleSample *sample = &adviser->sample;
    const double width = adviser->picture->canvas.width, height = adviser->picture->canvas.height;
    const double tolerance = adviser->picture->canvas.blend == BLEND_DENSITY ? 0 : LEAST_MARK;
    bool is_alike = true;
    const Color first = paint_point(adviser, 0.5, 0.5, &is_alike);
    for (size_t i = 1; is_alike && i < SIDE * SIDE + MIN_OF(sample->count, CENTRES); i++) {
        const size_t column = i % SIDE, row = i / SIDE;
        double x = width * (double)column / (SIDE - 1), y = height * (double)row / (SIDE - 1);
        if (row >= SIDE) {
            const SampledCircle *circle = &sample->circles[sample->count - 1 - (i - SIDE * SIDE)];
            x = circle->x, y = circle->y;
        }
        const Color color = paint_point(adviser, fmin(fmax(x, 0.5), width - 0.5),
                                        fmin(fmax(y, 0.5), height - 0.5), &is_alike);
        is_alike = is_alike && color_difference(color, first) <= tolerance;
    }
    return is_alike;
}

// Small circles of one colour, too many for a sample to cover anything, in every part of the view.
static bool is_packed_solid(const Adviser *adviser) {
    enum { SOLID_DEPTH = 12 }; // which leaves a few pixels in a million bare
    const Canvas *canvas = &adviser->picture->canvas;
    const CircleSample *sample = &adviser->sample;
    const Color color = sample->circles[0].color;
    if (canvas->blend == BLEND_DENSITY || sample->weight == 1 ||
        document_lacks(adviser->open, SETTING_VIEW) ||
        sample_depth(adviser) * (double)color.alpha < SOLID_DEPTH)
        return false;
    enum { SIDE = 4 };
    size_t counts[SIDE * SIDE] = {0};
    for (size_t i = 0; i < sample->count; i++) {
        const SampledCircle *circle = &sample->circles[i];
        const double x = circle->x / canvas->width, y = circle->y / canvas->height;
        if (color_difference(circle->color, color) > LEAST_MARK)
            return false;
        if (x >= 0 && x < 1 && y >= 0 && y < 1)
            counts[(size_t)(y * SIDE) * SIDE + (size_t)(x * SIDE)]++;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (2 * counts[i] * COUNT_OF(counts) < sample->in_view)
            return false;
    return true;
}

// A pixel's ink lies between that of the faintest circle and that of all of them together.
static bool advise_on_ink_range(const Adviser *adviser) {
    const Style *style = &adviser->picture->density_style;
    if (adviser->picture->canvas.blend != BLEND_DENSITY ||
        document_lacks_ink_range(adviser->open) || has_later_frames(adviser))
        return false;
    Interval ink = {INFINITY, 0};
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        const double own =
            coverage(adviser, circle) * (double)circle->color.alpha * adviser->picture->ink_unit;
        if (circle->is_in_view)
            ink = (Interval){fmin(ink.low, own), ink.high + own * adviser->sample.weight};
    }
    const double first = style->color_range.stops[0],
                 last = style->color_range.stops[style->color_range.count - 1];
    if (ink.high > fmin(first, last) && ink.low < fmax(first, last))
        return false;
    report_notice(adviser->reporter, NOTICE_WARNING,
                  "%s: the ink takes one colour, since it lies %s --color-range; %s",
                  adviser->open->document->name, ink.high > fmin(first, last) ? "above" : "below",
                  adviser->picture->layers[0].map.full_weight_radius > 0
                      ? "it is weight per unit of data area"
                      : "1 is a pixel covered once");
    return true;
}

void advise_on_flood(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < open->layer_count; i++)
        if (open->layers[i].choice.style.shading != SHADING_FLAT ||
            adviser->picture->layers[i].map.is_stroked ||
            adviser->picture->canvas.blend == BLEND_MEAN)
            return;
    if (advise_on_ink_range(adviser))
        return;
    if (is_covered_alike(adviser))
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: circles cover the whole picture in one colour; try a smaller --radius "
                      "or --radius-scale, or --view fit",
                      open->document->name);
    else if (is_packed_solid(adviser))
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: so many circles fill the whole picture with one colour; try --blend "
                      "density",
                      open->document->name);
}
