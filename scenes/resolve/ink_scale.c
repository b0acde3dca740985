#include "scenes/resolve/ink_scale.h"

// In pixels. A weight needs an area, and a hard circle must reach a pixel's centre from anywhere.
#define LEAST_WEIGHED_RADIUS 0.5
#define LEAST_HARD_WEIGHED_RADIUS 0.72
// One circle's ink is capped at this many times the top of the scale. That leaves 23 bits below
// the top for faint circles, however dense the densest is.
#define MOST_INK_OVER_SCALE 64.0

// A value pulls a mean as if it lay at most this many times the colour range beyond that range.
#define MOST_VALUE_OVER_RANGE 1024.0
// A mean that is exactly at a level's bound must not fall below it by rounding.
#define BOUND_MARGIN 0x1p-20

#define LEAST_MEAN_OPACITY 0.25

static bool has_weights(const ResolvedPicture *picture) {
    bool has_any = false;
    for (size_t i = 0; i < picture->layer_count; i++)
        has_any |= style_has(&picture->layers[i].style, SETTING_WEIGHT_BY);
    return has_any;
}

// In canvas units.
static double smallest_radius(const ResolvedLayer *layer, const Canvas *canvas) {
    const CircleMap *map = &layer->map;
    const Interval sizes = layer->style.radius_range;
    double radius = channels_have(&map->channels, CHANNEL_RADIUS) ? 0 : map->radius;
    if (map->channels.sizes_by_area && !map->channels.has_optional_cells)
        radius = fmin(sizes.low, sizes.high) * map->radius_unit;
    return fmin(fmax(radius, map->least_radius), (double)canvas->giant_radius);
}

// The weight per unit of data area at the centre of the layer's heaviest circle, if its radius were
// one canvas unit. Without a column of weights, each circle weighs 1.
static double peak_at_unit_radius(const ResolvedLayer *layer) {
    const Style *style = &layer->style;
    const double weight = style_has(style, SETTING_WEIGHT_BY) ? fabs(style->alpha_max) : 1;
    return weight * fabs(layer->map.scale[0]) * fabs(layer->map.scale[1]) /
           (M_PI * shading_mean_opacity(style->shading));
}

// Raises the least radii, and returns the most weight per unit of data area that one circle has.
static double densest_circle(ResolvedPicture *picture) {
    const Canvas *canvas = &picture->canvas;
    const double least =
        (canvas->edges == EDGES_HARD ? LEAST_HARD_WEIGHED_RADIUS : LEAST_WEIGHED_RADIUS) *
        canvas_units_per_pixel(canvas);
    double densest = 0;
    for (size_t i = 0; i < picture->layer_count; i++) {
        ResolvedLayer *layer = &picture->layers[i];
        layer->map.least_radius = fmax(layer->map.least_radius, least);
        const double radius = smallest_radius(layer, canvas);
        densest = fmax(densest, peak_at_unit_radius(layer) / (radius * radius));
    }
    return densest;
}

static double range_top(const ColorRange *range) {
    return fmax(range->stops[0], range->stops[range->count - 1]);
}

// Until there is a range, the densest circle has an ink of 1. Only ratios of weights reach a pixel,
// so their unit plays no part.
static void weigh_circles(ResolvedPicture *picture) {
    const ColorRange *range = &picture->density_style.color_range;
    const double densest = densest_circle(picture);
    picture->ink_unit = densest;
    if (range->count > 0 && range_top(range) > 0)
        picture->ink_unit = fmin(densest, MOST_INK_OVER_SCALE * range_top(range));
    for (size_t i = 0; i < picture->layer_count; i++)
        picture->layers[i].map.full_weight_radius =
            sqrt(peak_at_unit_radius(&picture->layers[i]) / picture->ink_unit);
}

// The opacity rises evenly with the logarithm of the ink. Over a narrow range it starts higher, so
// that it never rises faster than the ink does.
static void make_opacities(DensityMap *map, const Style *style) {
    const ColorRange *range = &style->color_range;
    const double least = fmax(range->stops[0] / range->stops[1], LEAST_MEAN_OPACITY);
    for (int level = 0; level < DENSITY_LEVELS; level++)
        map->colors[level] =
            (Color){1, 1, 1, (float)(least + (1 - least) * level / (DENSITY_LEVELS - 1))};
}

// Values can be averaged only where all layers have them, on one scale.
static bool has_one_value_scale(const ResolvedPicture *picture) {
    const ResolvedLayer *first = &picture->layers[0];
    bool is_alike = picture->layer_count > 0;
    for (size_t i = 0; is_alike && i < picture->layer_count; i++) {
        const ResolvedLayer *layer = &picture->layers[i];
        is_alike = layer->levels && layer->style.color_scale == first->style.color_scale;
        for (size_t level = 0; is_alike && level < COLORMAP_LEVELS; level++)
            is_alike = layer->levels->least[level] == first->levels->least[level] &&
                       colors_equal(layer->levels->colors[level], first->levels->colors[level]);
    }
    return is_alike;
}

static double scale_of_half_unit(double half_unit) {
    return 1 / fmin(fmax(half_unit, LEAST_DIVISOR), 1 / LEAST_DIVISOR);
}

// A log scale has three units that rise evenly from its bottom to far above its top. The others
// have one for the lower half of their levels, one for all above that, and one for all below.
static ValueParts choose_value_parts(const ResolvedLayer *layer) {
    const double low = layer->levels->least[0], high = range_top(&layer->style.color_range);
    if (layer->style.color_scale == SCALE_LOG) {
        const double top = fmin(high / 2 * MOST_VALUE_OVER_RANGE, DBL_MAX);
        const double step = cbrt(top) / cbrt(low / 2);
        return (ValueParts){0,
                            0,
                            {scale_of_half_unit(top / step / step), scale_of_half_unit(top / step),
                             scale_of_half_unit(top)}};
    }
    const double span = high / 2 - low / 2;
    const double lower = layer->levels->least[COLORMAP_LEVELS / 2] / 2 - low / 2;
    const double near = layer->style.color_range.count > 2 && lower > 0 ? lower : span;
    const double far = scale_of_half_unit(span * MOST_VALUE_OVER_RANGE);
    return (ValueParts){-DBL_MAX, low / 2, {scale_of_half_unit(near), far, -far}};
}

static void sum_values(ResolvedPicture *picture) {
    const ColorLevels *levels = picture->layers[0].levels;
    const ValueParts parts = choose_value_parts(&picture->layers[0]);
    ValueMap *map = &picture->density.values;
    const double scale = parts.scales[1];
    for (int part = 0; part < VALUE_PARTS; part++)
        map->units[part] = scale / parts.scales[part];
    for (int level = 0; level < DENSITY_LEVELS; level++) {
        map->least[level] =
            (levels->least[level] / 2 - parts.half_origin) * scale * (1 - BOUND_MARGIN);
        map->colors[level] = levels->colors[level];
    }
    picture->density.has_values = true;
    for (size_t i = 0; i < picture->layer_count; i++) {
        picture->layers[i].map.sums_values = true;
        picture->layers[i].map.value_parts = parts;
    }
}

void ink_range_resolve(ResolvedPicture *picture, const OpenDocument *open,
                       const FilmStatistics *statistics) {
    Style *style = &picture->density_style;
    *style = document_density_style(open);
    if (document_lacks_ink_range(open))
        style->color_range = statistics->ink_range;
    else if (open->settings.blend == BLEND_MEAN)
        style->color_range = range_of_interval(open->settings.ink_range, SCALE_LOG);
}

void ink_scale_resolve(ResolvedPicture *picture) {
    const bool is_mean = picture->canvas.blend == BLEND_MEAN;
    const Style *style = &picture->density_style;
    picture->ink_unit = 1;
    if (has_weights(picture))
        weigh_circles(picture);
    if (is_mean && has_one_value_scale(picture))
        sum_values(picture);
    if (style->color_range.count == 0)
        return;

    Style in_ink = *style;
    for (size_t i = 0; i < in_ink.color_range.count; i++)
        in_ink.color_range.stops[i] /= picture->ink_unit;
    density_map_make(&picture->density, &in_ink);
    if (is_mean)
        make_opacities(&picture->density, &in_ink);
}

bool ink_scale_check(const ResolvedPicture *picture, Error *error) {
    const Blend blend = picture->canvas.blend;
    const bool is_weighed = has_weights(picture);
    if (is_weighed && !blend_maps_ink(blend))
        return error_usage(error, "--weight-by needs --blend density or --blend mean; for this "
                                  "blend, --alpha-by takes each opacity from a column");
    if (settings_has(&picture->settings, SETTING_INK_RANGE) && blend != BLEND_MEAN)
        return error_usage(error, "--ink-range needs --blend mean; for density, --color-range "
                                  "gives the range of the ink");
    for (size_t i = 0; i < picture->layer_count; i++) {
        const CircleMap *map = &picture->layers[i].map;
        if (map->is_stroked && is_weighed)
            return error_usage(error, "--stroke cannot be combined with --weight-by, which spreads "
                                      "each weight over a whole disc");
        if (map->is_stroked && map->sums_values)
            return error_usage(error, "--stroke cannot be combined with --blend mean of values, "
                                      "since an outline has a colour and no value");
    }
    if (is_weighed && !isnormal(picture->ink_unit))
        return error_usage(error, "the weight per unit of area is too large or too small to "
                                  "compute; rescale the weights or the coordinates");
    if (blend != BLEND_DENSITY)
        return true;
    if (picture->density_style.color_scale == SCALE_CATEGORY)
        return error_usage(error, "--blend density takes --color-scale linear, log or equalize");
    return color_range_check(&picture->density_style, error);
}
