#include "scenes/resolve/picture.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/color.h"
#include "scenes/overlay/figure.h"
#include "scenes/resolve/advice/advice.h"
#include "scenes/resolve/alpha_unit.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/figure_content.h"
#include "scenes/resolve/figure_defaults.h"
#include "scenes/resolve/ink_scale.h"
#include "scenes/resolve/view.h"
#include "scenes/words.h"

#define SNOW_ALPHA 0.5
#define VISIBLE_SPHERE_RADIUS 1.5 // in pixels

static const Color WHITE = {1, 1, 1, 1};

static Background default_background(const OpenDocument *open) {
    const Color black = {0, 0, 0, 1}, sky = {0.4F, 0.4F, 0.4F, 1}, haze = {0.85F, 0.85F, 0.85F, 1};
    const Blend blend = open->settings.blend;
    if (blend == BLEND_ADD)
        return (Background){black, black};
    const bool snows = open->layer_count && open->layers[0].choice.style.shading == SHADING_SNOW;
    return snows && blend == BLEND_OVER ? (Background){sky, haze} : (Background){WHITE, WHITE};
}

// A share of the spacing that the circles would have if they were spread evenly. Particles in a
// box really are, and can be drawn larger than points, which cluster. For `density` circles must
// overlap, or there would be nothing to count. A figure's points are markers, which must show alone
// at any size that it is printed in.
double default_radius(const Settings *settings, uint64_t count, bool fills_box) {
    typedef struct {
        double of_spacing, most_of_side, least_pixels;
    } RadiusRule;
    static const RadiusRule POINTS = {0.2, 0.01, 0.4}, PARTICLES = {0.35, 0.025, 0.4};
    static const RadiusRule DENSITY = {0.65, 0.02, 0.5}, MARKERS = {0.17, 0.006, 0};
    const RadiusRule *solid = fills_box ? &PARTICLES : settings->figure ? &MARKERS : &POINTS;
    const RadiusRule *rule = blend_maps_ink(settings->blend) ? &DENSITY : solid;
    const double width = settings->size.width, height = settings->size.height;
    const double spacing = sqrt(width * height / (double)MAX_OF(count, 1));
    const double wanted =
        fmin(spacing * rule->of_spacing, fmin(width, height) * rule->most_of_side);
    // A hard circle must reach a pixel's centre from anywhere.
    const double least = fmax(settings->edges == EDGES_HARD ? 0.72 : 0, rule->least_pixels);
    const double visible =
        settings->figure && !fills_box ? fmax(1.2, 0.0018 * fmin(width, height)) : 0;
    return round(100 * fmax(wanted, fmax(least, visible))) / 100;
}

static Color default_color(const Settings *settings) {
    const Color ground = color_mix(settings->background.top, settings->background.bottom, 0.5F);
    if (settings->blend == BLEND_ADD) // its parts fill up one after another, toward white
        return color_of_hex(0x2e73d9);
    if (settings->spheres)
        return color_of_hex(SPHERE_BLUE);
    if (ground.alpha < 0.5F) // it may be laid on anything
        return color_of_hex(0x2f7fd0);
    const float lightness = color_lightness(ground);
    if (lightness >= 0.45F)
        return color_of_hex(lightness >= 0.7F ? 0x1d5a9e : 0x0a1c38);
    return color_of_hex(lightness >= 0.2F ? 0xfff3c4 : 0x7cc4ff);
}

// The largest radius in pixels, for which a fitted view leaves room.
static double fit_margin(const FilmStatistics *statistics, double radius) {
    return fmax(statistics->largest_pixels, radius * statistics->default_radius_scale);
}

// Returns the radius in pixels of circles that are given none.
static double resolve_canvas(ResolvedPicture *picture, const OpenDocument *open,
                             const FilmStatistics *statistics) {
    Settings *settings = &picture->settings;
    if (!settings_has(settings, SETTING_SIZE))
        settings->size = (Size){DEFAULT_SIDE, DEFAULT_SIDE};
    if (!settings_has(settings, SETTING_BACKGROUND))
        settings->background = default_background(open);
    if (!settings_has(settings, SETTING_EDGES) && !open->document->is_scene)
        settings->edges = open->layers[0].series->schema.defaults.edges;
    if (!settings_has(settings, SETTING_ASPECT) && settings->figure &&
        !settings_have_camera(settings))
        settings->aspect = figure_aspect(open, statistics, settings->size);

    const Interval *box = statistics->box;
    const bool has_box = !interval_is_empty(box[0]) && !interval_is_empty(box[1]);
    const double radius = default_radius(settings, statistics->most_shown_rows, has_box);
    if (view_is_box(open, statistics))
        settings->view = (View){VIEW_CORNERS, box[0].low, box[1].low, box[0].high, box[1].high};
    else if (document_lacks(open, SETTING_VIEW))
        settings->view = film_camera_fit(&picture->film_camera, settings, statistics,
                                         settings->size, fit_margin(statistics, radius));
    else if (!settings_has(settings, SETTING_VIEW))
        settings->view = (View){.x1 = 1, .y1 = 1};
    if (document_lacks(open, SETTING_OCCLUSION_RADIUS))
        settings->occlusion_radius = (Length){statistics->median_radius, false};
    if (document_lacks(open, SETTING_FOG_RANGE))
        settings->fog_range = film_camera_depths(&picture->film_camera, settings, statistics);
    picture->plot = (PixelBox){0, 0, (int32_t)settings->size.width, (int32_t)settings->size.height};
    return radius;
}

static void resolve_rgb_max(Style *style, const ColumnChoice *choice, Magnitude rgb,
                            const Reporter *reporter) {
    style->rgb_max = component_full_value(rgb);
    if (rgb.largest > MAX_OF(style->rgb_max, COLOR_COMPONENT_MAX))
        report_notice(reporter, NOTICE_WARNING,
                      "%s: red, green and blue reach %s but are read as 0 to %.0f; --rgb-max sets "
                      "their full value",
                      choice->series->name, number_text(rgb.largest).text, style->rgb_max);
}

static void resolve_style(ResolvedLayer *layer, const Settings *settings, double radius,
                          const ColumnChoice *choice, const LayerStatistics *statistics,
                          const Reporter *reporter) {
    Style *style = &layer->style;
    const RowStatistics *rows = &statistics->rows;
    const bool snows = style->shading == SHADING_SNOW;
    // A scene whose circles mostly have radii is not measured, so the rest cannot go by the count.
    if (!style_has(style, SETTING_RADIUS))
        style->radius = (Length){
            columns_have(choice, CHANNEL_RADIUS) ? default_radius(settings, 1, false) : radius,
            true};
    if (!style_has(style, SETTING_COLORMAP))
        style->colormap = figure_colormap(settings);
    // Where points cluster, as galaxies do, spheres that touch are far smaller than a pixel.
    if (!style_has(style, SETTING_MIN_RADIUS))
        style->min_radius = choice->has_packing_radius ? fmin(radius, VISIBLE_SPHERE_RADIUS)
                                                       : figure_min_radius(settings, choice);
    if (!style_has(style, SETTING_RADIUS_DOMAIN))
        style->radius_domain = interval_is_empty(rows->radius) ? (Interval){0, 1} : rows->radius;
    if (!style_has(style, SETTING_COLOR))
        style->color = snows ? WHITE : default_color(settings);
    if (!style_has(style, SETTING_ALPHA))
        style->alpha = snows ? SNOW_ALPHA : 1;
    const Magnitude unit = {0};
    if (!style_has(style, SETTING_RGB_MAX))
        resolve_rgb_max(style, choice, columns_lack(choice, SETTING_RGB_MAX) ? rows->rgb : unit,
                        reporter);
    if (columns_lack(choice, SETTING_ALPHA_MAX)) {
        const AlphaUnit alpha = alpha_unit_choose(choice, statistics, settings->blend, reporter);
        style->alpha_max = alpha.opaque;
        if (alpha.is_unused)
            layer->map.channels.columns[CHANNEL_ALPHA] = NO_COLUMN;
    } else if (!style_has(style, SETTING_ALPHA_MAX)) {
        style->alpha_max = 1;
    }
    const ColorScale scale = style->color_scale;
    const Interval values = scale == SCALE_LOG ? rows->positive_value : rows->value;
    if (range_has_percentiles(&style->color_range))
        style->color_range =
            range_of_percentiles(style, statistics->sample, statistics->sample_count, values);
    else if (!style_has(style, SETTING_COLOR_RANGE))
        style->color_range = scale == SCALE_EQUALIZE && statistics->quantiles.count > 0
                                 ? statistics->quantiles
                                 : range_of_interval(values, scale);
}

static void map_radius_and_alpha(CircleMap *map, const Style *style, const Canvas *canvas) {
    const double pixel = canvas_units_per_pixel(canvas), unit = fabs(map->scale[0]);
    const double scale = style_radius_scale(style);
    map->radius =
        MIN_OF(style->radius.value * scale * (style->radius.in_pixels ? pixel : unit), DBL_MAX);
    map->least_radius = style->min_radius * pixel;
    map->radius_unit =
        map->channels.sizes_by_area ? pixel * scale : map->channels.radius_factor * unit;
    map->half_domain_low = style->radius_domain.low / 2;
    map->half_domain_span = style->radius_domain.high / 2 - map->half_domain_low;
    map->least_area = style->radius_range.low * style->radius_range.low;
    map->most_area = style->radius_range.high * style->radius_range.high;

    // A file's own alpha stands in place of the style's, and --alpha-by is scaled by it.
    const bool is_own = channels_have(&map->channels, CHANNEL_ALPHA) && !style_names_alphas(style);
    map->alpha = is_own ? 1 : (float)style->alpha;
    map->missing_alpha = is_own ? (float)style->alpha : (float)!style_has(style, SETTING_WEIGHT_BY);
    map->alpha_unit = 1 / style->alpha_max;
}

static void resolve_stroke(ResolvedLayer *layer, const Canvas *canvas) {
    const double widest = 2 * LARGEST_RADIUS_PIXELS * canvas_units_per_pixel(canvas);
    const StrokeStyle *given = &layer->style.stroke;
    if (!style_has(&layer->style, SETTING_STROKE))
        return;
    const double unit =
        given->width.in_pixels ? canvas_units_per_pixel(canvas) : fabs(layer->map.scale[0]);
    const Color ground = color_mix(canvas->background_top, canvas->background_bottom, 0.5F);
    const bool is_dark = ground.alpha >= 0.5F && color_lightness(ground) < 0.45F;
    const Color usual = is_dark ? WHITE : (Color){0, 0, 0, 1};
    layer->stroke = (Stroke){(float)fmin(given->width.value * unit, widest),
                             given->has_color ? given->color : usual};
    layer->map.is_stroked =
        stroke_if_any(&layer->stroke) && layer->map.camera.kind != CAMERA_OF_SPHERES;
}

static bool map_levels_of(ResolvedLayer *layer, Error *error) {
    const Style *style = &layer->style;
    const ColorRange *range = &style->color_range;
    CircleMap *map = &layer->map;
    if (!(layer->levels = memory_zeroed(1, sizeof *layer->levels, error)))
        return false;
    color_levels_make(layer->levels, style);
    const bool is_log = style->color_scale == SCALE_LOG;
    map->color_rule = is_log || range->count > 2 ? COLOR_LEVELS : COLOR_EVEN_LEVELS;
    map->level_origin = layer->levels->least[0] / 2;
    map->level_scale = COLORMAP_LEVELS / fabs(range->stops[1] / 2 - range->stops[0] / 2);
    map->least_value = is_log ? DBL_TRUE_MIN : -(double)INFINITY;
    map->bounds = layer->levels->least;
    map->colors = layer->levels->colors;
    map->color_count = COLORMAP_LEVELS;
    return true;
}

// The colours of labels differ from table to table, and are left to whoever prepares a frame.
static bool map_colors(ResolvedLayer *layer, const ColumnChoice *choice, const Settings *settings,
                       const Labels *found, Error *error) {
    CircleMap *map = &layer->map;
    map->color = MISSING_COLOR;
    map->rgb_unit = 1 / layer->style.rgb_max;
    switch (choice->color_meaning) {
    case MEANS_VALUES:
        return map_levels_of(layer, error);
    case MEANS_COLOR_NAMES:
        map->color_rule = COLOR_LABELS;
        return true;
    case MEANS_CATEGORIES:
        if (!legend_make(&layer->legend, &layer->style, settings->spheres, found, error))
            return false;
        figure_lighten_categories(settings, &layer->style, &layer->legend);
        map->color_rule = COLOR_NUMBERS;
        map->bounds = layer->legend.numbers;
        map->colors = layer->legend.number_colors;
        map->color_count = layer->legend.number_count;
        return true;
    default:
        map->color_rule = columns_have(choice, CHANNEL_RED) ? COLOR_RGB : COLOR_CONSTANT;
        if (map->color_rule == COLOR_CONSTANT || choice->is_authored)
            map->color = layer->style.color;
        return true;
    }
}

Color color_of_label(const ResolvedLayer *resolved, ColorMeaning meaning, const char *label) {
    Color color;
    uint32_t place = 0;
    if (meaning == MEANS_COLOR_NAMES)
        return color_parse(label, strlen(label), &color, NULL) ? color : resolved->style.color;
    return labels_find(&resolved->legend.names, bytes_of(label), &place)
               ? resolved->legend.colors[place]
               : MISSING_COLOR;
}

void picture_place(ResolvedPicture *picture, Size plot) {
    const Pose pose = film_camera_pose(&picture->film_camera, &picture->settings, picture->frame);
    Settings posed = picture->settings;
    const Settings *settings = &posed;
    const View view = posed.view = view_of_pose(&picture->settings, &pose);
    const bool is_whole = !settings_alter_view(settings) && plot.width == settings->size.width &&
                          plot.height == settings->size.height;
    Canvas *canvas = &picture->canvas;
    *canvas = canvas_make(plot.width, plot.height, settings->edges,
                          is_whole && view.x0 == 0 && view.y0 == 0 && view.x1 == 1 && view.y1 == 1);
    canvas->blend = settings->blend;
    canvas->background_top = settings->background.top;
    canvas->background_bottom = settings->background.bottom;
    picture->shown = view_place(settings, settings->aspect, canvas, &(CircleMap){0});
    picture->camera = camera_of_pose(settings, &pose);
    picture->camera.spread = spread_of_view(settings, picture->shown);
    for (ResolvedLayer *layer = picture->layers; layer < picture->layers + picture->layer_count;
         layer++) {
        view_place(settings, settings->aspect, canvas, &layer->map);
        layer->map.camera = picture->camera;
        map_radius_and_alpha(&layer->map, &layer->style, canvas);
        resolve_stroke(layer, canvas);
    }
}

ResolvedPicture *picture_resolve(const OpenDocument *open, const FilmStatistics *statistics,
                                 const Reporter *reporter, Error *error) {
    if (open->settings.view.kind == VIEW_BOX && !statistics_have_box(statistics)) {
        error_format(error, false,
                     "%s has no simulation box along the columns drawn; try --view fit",
                     open->document->name);
        return NULL;
    }
    ResolvedPicture *picture =
        memory_zeroed(1, sizeof *picture + open->layer_count * sizeof(ResolvedLayer), error);
    if (!picture)
        return NULL;
    picture->users = 1;
    picture->settings = open->settings;
    picture->layer_count = open->layer_count;
    if (!film_camera_make(&picture->film_camera, open, statistics, error)) {
        picture_release(picture);
        return NULL;
    }
    const double radius = resolve_canvas(picture, open, statistics);
    if (blend_maps_ink(picture->settings.blend))
        ink_range_resolve(picture, open, statistics);

    const LayerStatistics unmeasured = layer_statistics_empty();
    bool is_made = true;
    for (size_t i = 0; is_made && i < open->layer_count; i++) {
        const ColumnChoice *choice = &open->layers[i].choice;
        const LayerStatistics *measured =
            i < statistics->layer_count ? &statistics->layers[i] : &unmeasured;
        ResolvedLayer *layer = &picture->layers[i];
        *layer = (ResolvedLayer){.style = choice->style};
        layer->map.channels = choice->channels;
        resolve_style(layer, &picture->settings, radius, choice, measured, reporter);
        is_made = map_colors(layer, choice, &picture->settings, &measured->categories, error);
    }
    picture_place(picture, picture->settings.size);
    if (is_made && picture_has_figure(picture, open))
        is_made = picture_add_figure(picture, open, statistics, fit_margin(statistics, radius),
                                     reporter, error);
    if (is_made && blend_maps_ink(picture->canvas.blend))
        ink_scale_resolve(picture);
    if (is_made && (!reporter || picture_advise(picture, open, statistics, reporter, error)))
        return picture;
    picture_release(picture);
    return NULL;
}

ResolvedPicture *picture_at_frame(ResolvedPicture *picture, uint64_t frame, Error *error) {
    if (frame == picture->frame || !camera_moves(&picture->settings)) {
        picture->users++;
        return picture;
    }
    const size_t size = sizeof *picture + picture->layer_count * sizeof(ResolvedLayer);
    ResolvedPicture *copy = memory_zeroed(1, size, error);
    if (!copy)
        return NULL;
    const size_t start = offsetof(ResolvedPicture, settings); // other threads change the count
    memcpy((char *)copy + start, (const char *)picture + start, size - start);
    picture->users++;
    copy->users = 1;
    copy->original = picture;
    copy->frame = frame;
    picture_place(copy, (Size){picture->canvas.width, picture->canvas.height});
    if (blend_maps_ink(copy->canvas.blend))
        ink_scale_resolve(copy);
    return copy;
}

void picture_release(ResolvedPicture *picture) {
    if (!picture || --picture->users > 0)
        return;
    if (picture->original) {
        picture_release(picture->original);
        free(picture);
        return;
    }
    camera_path_free(&picture->film_camera.path);
    for (size_t i = 0; i < picture->layer_count; i++) {
        legend_free(&picture->layers[i].legend);
        free(picture->layers[i].levels);
    }
    figure_free(picture->figure);
    free(picture);
}

bool picture_check(const ResolvedPicture *picture, Error *error) {
    for (size_t i = 0; i < picture->layer_count; i++)
        if (picture->layers[i].levels && !color_range_check(&picture->layers[i].style, error))
            return false;
    return ink_scale_check(picture, error);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++)
        hash = scramble(hash + (unsigned char)*text);
    return scramble(hash + 256);
}

uint64_t document_signature(const OpenDocument *open) {
    uint64_t hash = open->document->is_scene;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        hash = hash_text(hash, open->settings.style.given[id]);
    for (size_t i = 0; i < open->layer_count; i++) {
        const ColumnChoice *choice = &open->layers[i].choice;
        for (SettingId id = 0; id < SETTING_COUNT; id++)
            hash = hash_text(hash, choice->style.given[id]);
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
            hash = scramble(hash + columns_have(choice, channel));
        hash = hash_text(hash + choice->color_meaning, choice->series->schema.format);
        hash = scramble(hash + bits_of_double(choice->channels.radius_factor));
    }
    return hash;
}

Frame picture_frame(const ResolvedPicture *picture, const OpenDocument *open, Layer *layers) {
    Frame frame = {.canvas = picture->canvas, .layers = layers};
    if (blend_maps_ink(frame.canvas.blend))
        frame.density = &picture->density;
    for (size_t i = 0; i < open->layer_count; i++) {
        const OpenLayer *layer = &open->layers[i];
        const Table *table = layer->loaded ? layer->loaded->table : NULL;
        layers[i] = (Layer){frame_circle_count(&frame),    table ? table->rows : 0,
                            layer->choice.style.shading,   table,
                            .map = picture->layers[i].map, .stroke = picture->layers[i].stroke};
        // Files with one signature may have their columns in other places.
        size_t *columns = layers[i].map.channels.columns;
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
            if (columns[channel] != NO_COLUMN)
                columns[channel] = layer->choice.channels.columns[channel];
        frame.layer_count++;
    }
    return frame;
}
