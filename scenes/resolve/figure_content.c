#include "scenes/resolve/figure_content.h"

#include "scenes/color.h"
#include "scenes/overlay/figure.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/view.h"

enum { MOST_MEASURED_VIEWS = 48 }; // of a moving camera, for the margins that its ticks need

#define NEUTRAL_DISC 0x8c8c8c // in a size key, where the circles have no one colour

static bool shows_axes(const Settings *settings) {
    return settings_has(settings, SETTING_AXES) ? settings->axes : settings->figure;
}

static bool shows_ticks(const Settings *settings) {
    return shows_axes(settings) && !settings_have_camera(settings);
}

static bool shows_legend(const Settings *settings) {
    return settings_has(settings, SETTING_LEGEND) ? settings->legend
                                                  : settings->figure || settings->legend_title;
}

bool picture_has_figure(const ResolvedPicture *picture, const OpenDocument *open) {
    const Settings *settings = &picture->settings;
    bool has_figure = shows_axes(settings) || shows_legend(settings) || settings->title ||
                      settings->x_label || settings->y_label;
    for (size_t i = 0; i < open->layer_count; i++)
        has_figure |= open->layers[i].choice.label_column != NO_COLUMN;
    return has_figure;
}

static Caption caption_of(const char *given, const char *otherwise) {
    return (Caption){.text = given ? given : otherwise, .is_template = given != NULL};
}

static const char *name_of(const OpenDocument *open, size_t layer, Channel channel) {
    const ColumnChoice *choice = &open->layers[layer].choice;
    return choice->series->schema.columns[choice->channels.columns[channel]].name;
}

static bool parts_are_alike(const LegendPart *a, const LegendPart *b) {
    if (a->kind != b->kind || strcmp(a->title.text, b->title.text) != 0)
        return false;
    if (a->kind == LEGEND_CATEGORIES) {
        const size_t count = a->categories->names.count;
        bool are_alike = count == b->categories->names.count;
        for (size_t i = 0; are_alike && i < count; i++)
            are_alike = strcmp(a->categories->names.texts[i], b->categories->names.texts[i]) == 0 &&
                        strcmp(color_text(a->categories->colors[i]).text,
                               color_text(b->categories->colors[i]).text) == 0;
        return are_alike;
    }
    const AxisMeaning *first = &a->axis.meaning, *second = &b->axis.meaning;
    if (first->from != second->from || first->to != second->to || first->scale != second->scale ||
        a->axis.stops || b->axis.stops)
        return false;
    if (a->kind == LEGEND_SIZES)
        return a->radii->least_area == b->radii->least_area &&
               a->radii->most_area == b->radii->most_area &&
               a->radii->radius_unit == b->radii->radius_unit;
    return a->colormap->named == b->colormap->named &&
           a->colormap->reversed == b->colormap->reversed && a->colormap->list == b->colormap->list;
}

// Layers that mean the same share a part. False where there is no room for another.
static bool add_part(Arrangement *arrangement, LegendPart part) {
    for (size_t i = 0; i < arrangement->legend_parts; i++)
        if (parts_are_alike(&arrangement->legend[i], &part))
            return true;
    if (arrangement->legend_parts == MOST_LEGEND_PARTS)
        return false;
    arrangement->legend[arrangement->legend_parts++] = part;
    return true;
}

static LegendPart color_bar_of(const Style *style, AxisMeaning meaning) {
    return (LegendPart){
        LEGEND_COLOR_BAR, caption_of(NULL, meaning.label),
        .axis = {meaning, .stops = style->color_range.count > 2 ? &style->color_range : NULL},
        .colormap = &style->colormap};
}

// Ink is sampled from a picture that has no range for it yet, whose bar shows a likely one.
static LegendPart density_bar(const Style *style) {
    const ColorRange *range = &style->color_range;
    return color_bar_of(style,
                        (AxisMeaning){style->color_scale == SCALE_LOG ? AXIS_LOG : AXIS_LINEAR,
                                      style->weight_by ? "weight per unit area" : "density", false,
                                      range->count ? range->stops[0] : 1,
                                      range->count ? range->stops[range->count - 1] : 100});
}

static bool add_color_part(Arrangement *arrangement, const ResolvedPicture *picture,
                           const OpenDocument *open, size_t index) {
    const ResolvedLayer *layer = &picture->layers[index];
    const ColorMeaning meaning = open->layers[index].choice.color_meaning;
    if (meaning == MEANS_VALUES)
        return add_part(arrangement,
                        color_bar_of(&layer->style, color_axis_meaning(picture, open, index)));
    return meaning != MEANS_CATEGORIES || layer->legend.names.count == 0 ||
           add_part(arrangement, (LegendPart){LEGEND_CATEGORIES,
                                              caption_of(NULL, name_of(open, index, CHANNEL_COLOR)),
                                              .categories = &layer->legend});
}

// A radius in data units needs no key: the axes measure it.
static bool add_size_part(Arrangement *arrangement, const ResolvedPicture *picture,
                          const OpenDocument *open, size_t index) {
    const ResolvedLayer *layer = &picture->layers[index];
    const Interval domain = layer->style.radius_domain;
    if (!layer->map.channels.sizes_by_area || domain.low == domain.high)
        return true;
    const char *name = name_of(open, index, CHANNEL_RADIUS);
    const bool has_one_color = layer->map.color_rule == COLOR_CONSTANT && !layer->map.is_stroked &&
                               picture->canvas.blend != BLEND_DENSITY;
    const size_t *columns = layer->map.channels.columns;
    const bool sizes_categories =
        layer->legend.number_count > 0 && columns[CHANNEL_COLOR] == columns[CHANNEL_RADIUS];
    return add_part(
        arrangement,
        (LegendPart){LEGEND_SIZES, caption_of(NULL, name),
                     .categories = sizes_categories ? &layer->legend : NULL,
                     .axis = {.meaning = {AXIS_LINEAR, name, false, domain.low, domain.high}},
                     .radii = &layer->map, .canvas = &picture->canvas,
                     .color = has_one_color ? layer->map.color : color_of_hex(NEUTRAL_DISC)});
}

static void describe_legend(Arrangement *arrangement, const ResolvedPicture *picture,
                            const OpenDocument *open, const Reporter *reporter) {
    const Settings *settings = &picture->settings;
    bool is_whole = picture->canvas.blend != BLEND_DENSITY ||
                    add_part(arrangement, density_bar(&picture->density_style));
    for (size_t i = 0; i < open->layer_count; i++)
        is_whole &= add_color_part(arrangement, picture, open, i);
    for (size_t i = 0; i < open->layer_count; i++)
        is_whole &= add_size_part(arrangement, picture, open, i);
    if (!is_whole)
        report_notice(reporter, NOTICE_WARNING, "the legend explains only the first %d scales",
                      MOST_LEGEND_PARTS);
    if (arrangement->legend_parts > 0 && settings->legend_title)
        arrangement->legend[0].title = caption_of(settings->legend_title, NULL);
    if (arrangement->legend_parts == 0 && (settings->legend || settings->legend_title))
        report_notice(reporter, NOTICE_NOTE,
                      "there is no legend, because no column gives the colours (--color-by) or the "
                      "sizes (--radius-by with --radius-range)");
}

typedef struct {
    ResolvedPicture *picture;
    const OpenDocument *open;
} PlacedPicture;

static Size size_of_box(PixelBox box) {
    return (Size){(uint32_t)(box.right - box.left), (uint32_t)(box.bottom - box.top)};
}

void picture_describe_ticks(const ResolvedPicture *picture, const OpenDocument *open,
                            TickAxis axes[2]) {
    for (int axis = 0; axis < 2; axis++)
        axes[axis] = (TickAxis){.meaning = axis_meaning(picture, open, axis)};
    axes[0].is_longitude =
        axes[1].meaning.scale == AXIS_MERCATOR && axes[0].meaning.scale == AXIS_LINEAR;
    axes[0].has_powers = axes[1].has_powers =
        tick_axis_needs_powers(&axes[0]) || tick_axis_needs_powers(&axes[1]);
}

static void describe_axes(void *context, PixelBox plot, double share, TickAxis axes[2]) {
    const PlacedPicture *placed = context;
    ResolvedPicture *picture = placed->picture;
    picture->frame = (uint64_t)round(share * (double)(picture->film_camera.path.frames - 1));
    picture_place(picture, size_of_box(plot));
    picture_describe_ticks(picture, placed->open, axes);
    picture->frame = 0;
}

void picture_describe_tripod(const ResolvedPicture *picture, const OpenDocument *open,
                             TripodArm arms[3]) {
    const View view = picture->shown;
    const double(*axes)[3] = picture->camera.axes;
    for (unsigned axis = 0; axis < 3; axis++) {
        const bool is_named =
            open->layer_count > 0 && columns_have(&open->layers[0].choice, CHANNEL_X + axis);
        arms[axis] = (TripodArm){is_named ? name_of(open, 0, CHANNEL_X + axis) : "",
                                 axes[CAMERA_RIGHT][axis] * copysign(1, view.x1 - view.x0),
                                 axes[CAMERA_UP][axis] * copysign(1, view.y1 - view.y0),
                                 axes[CAMERA_AWAY][axis]};
    }
}

// Framed, a view with equal units keeps its own shape, and shows no more than was asked for.
static double shape_of_view(const ResolvedPicture *picture) {
    const Settings *settings = &picture->settings;
    if (!shows_ticks(settings) || settings->aspect != ASPECT_EQUAL)
        return 0;
    const Canvas square = canvas_make(1, 1, EDGES_SMOOTH, false);
    CircleMap map;
    view_place(settings, ASPECT_STRETCH, &square, &map);
    return fabs(map.scale[1] / map.scale[0]);
}

// Equal units would widen a fitted view to the whole plot, and a map's latitudes past the poles.
// --figure narrows the plot to the data instead, though not to a strip.
static void fit_view_to_plot(ResolvedPicture *picture, const FilmStatistics *statistics, Size plot,
                             double margin) {
    const double least_share = 0.4, width = plot.width, height = plot.height;
    Settings *settings = &picture->settings;
    settings->view = view_fit(statistics, plot, ASPECT_STRETCH, margin);
    const double shape = shape_of_view(picture);
    if (settings->figure && shape > 0)
        plot = (Size){(uint32_t)ceil(fmin(fmax(height * shape, least_share * width), width)),
                      (uint32_t)ceil(fmin(fmax(width / shape, least_share * height), height))};
    settings->view = film_camera_fit(&picture->film_camera, settings, statistics, plot, margin);
}

bool picture_add_figure(ResolvedPicture *picture, const OpenDocument *open,
                        const FilmStatistics *statistics, double margin, const Reporter *reporter,
                        Error *error) {
    Settings *settings = &picture->settings;
    const Canvas whole = picture->canvas;
    Arrangement arrangement = {
        &whole,
        settings->font_size,
        shows_ticks(settings),
        .has_tripod = shows_axes(settings) && settings_have_camera(settings),
        .views = camera_moves(settings)
                     ? MIN_OF(picture->film_camera.path.frames, MOST_MEASURED_VIEWS)
                     : 1,
        .describe_axes = describe_axes,
        .context = &(PlacedPicture){picture, open}};
    const char *const labels[] = {settings->x_label, settings->y_label};
    arrangement.captions[CAPTION_TITLE] = caption_of(settings->title, "");
    for (int axis = 0; axis < 2; axis++)
        arrangement.captions[CAPTION_X + axis] = caption_of(
            labels[axis], arrangement.has_axes ? axis_meaning(picture, open, axis).label : "");
    if (shows_legend(settings))
        describe_legend(&arrangement, picture, open, reporter);

    // The last arrangement depends on the view alone, so giving that view gives the same pixels.
    Font *font = font_open(error);
    bool is_settled = font != NULL;
    if (is_settled && document_lacks(open, SETTING_VIEW) && !view_is_box(open, statistics) &&
        (is_settled = arrangement_settle(&arrangement, font, error)))
        fit_view_to_plot(picture, statistics, size_of_box(arrangement.plot), margin);
    arrangement.shape = shape_of_view(picture);
    if (!is_settled || !arrangement_settle(&arrangement, font, error)) {
        font_close(font);
        return false;
    }
    picture->plot = arrangement.plot;
    picture->figure = figure_make(&arrangement, font, error);
    picture_place(picture, size_of_box(picture->plot)); // measuring the ticks left it elsewhere
    return picture->figure != NULL;
}
