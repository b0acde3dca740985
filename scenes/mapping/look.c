#include "scenes/mapping/look.h"

#include "scenes/color.h"
#include "scenes/mapping/scale.h"
#include "scenes/words.h"

enum { DEFAULT_SIDE = 1024 };

#define SNOW_ALPHA 0.5

static const Color WHITE = {1, 1, 1, 1};

static Background default_background(const Reel *reel) {
    const Color black = {0, 0, 0, 1}, sky = {0.4F, 0.4F, 0.4F, 1}, haze = {0.85F, 0.85F, 0.85F, 1};
    const Blend blend = reel->settings.blend;
    if (blend == BLEND_ADD)
        return (Background){black, black};
    const bool snows =
        reel->track_count > 0 && reel->tracks[0].binding.style.shading == SHADING_SNOW;
    return snows && blend == BLEND_OVER ? (Background){sky, haze} : (Background){WHITE, WHITE};
}

// A share of the spacing that the circles would have if they were spread evenly. Particles in a
// box really are, and can be drawn larger than points, which cluster. For `density` circles must
// overlap, or there would be nothing to count.
static double default_radius(const Settings *settings, uint64_t count, bool fills_box) {
    typedef struct {
        double of_spacing, most_of_side, least_pixels;
    } Rule;
    static const Rule POINTS = {0.2, 0.01, 0.4}, PARTICLES = {0.35, 0.025, 0.4};
    static const Rule DENSITY = {0.65, 0.02, 0.5};
    const Rule *solid = fills_box ? &PARTICLES : &POINTS;
    const Rule *rule = settings->blend == BLEND_DENSITY ? &DENSITY : solid;
    const double width = settings->size.width, height = settings->size.height;
    const double spacing = sqrt(width * height / (double)MAX_OF(count, 1));
    const double wanted =
        fmin(spacing * rule->of_spacing, fmin(width, height) * rule->most_of_side);
    // A hard circle must reach a pixel's centre from anywhere.
    const double least = settings->edges == EDGES_HARD ? 0.72 : rule->least_pixels;
    return round(100 * fmax(wanted, least)) / 100;
}

Look look_settle(const Reel *reel, const Survey *survey) {
    Look look = {.settings = reel->settings};
    Settings *settings = &look.settings;
    if (!settings_has(settings, SETTING_SIZE))
        settings->size = (Size){DEFAULT_SIDE, DEFAULT_SIDE};
    if (!settings_has(settings, SETTING_BACKGROUND))
        settings->background = default_background(reel);
    if (!settings_has(settings, SETTING_EDGES) && !reel->document->is_scene &&
        series_has_format(reel->tracks[0].series, "par"))
        settings->edges = EDGES_HARD;

    const bool has_box = !interval_is_empty(survey->box[0]) && !interval_is_empty(survey->box[1]);
    look.default_radius = default_radius(settings, survey->most_rows, has_box);
    const Interval *box = survey->box;
    if (!view_follows_data(reel))
        settings->view =
            settings_has(settings, SETTING_VIEW) ? settings->view : (View){.x1 = 1, .y1 = 1};
    else if (view_is_box(reel, survey))
        settings->view = (View){false, box[0].low, box[1].low, box[0].high, box[1].high};
    else
        settings->view = view_fit(
            survey, settings->size, settings->aspect,
            fmax(survey->largest_pixels, look.default_radius * survey->default_radius_scale));

    const View view = settings->view;
    look.canvas = canvas_make(settings->size.width, settings->size.height, settings->edges,
                              view.x0 == 0 && view.y0 == 0 && view.x1 == 1 && view.y1 == 1);
    look.canvas.blend = settings->blend;
    look.canvas.background_top = settings->background.top;
    look.canvas.background_bottom = settings->background.bottom;
    look.viewport = viewport_make(view, settings->aspect, &look.canvas);
    return look;
}

static Color default_color(const Settings *settings) {
    const Color ground = color_mix(settings->background.top, settings->background.bottom, 0.5F);
    if (settings->blend == BLEND_ADD) // its parts fill up one after another, toward white
        return color_of_hex(0x2e73d9);
    if (ground.alpha < 0.5F) // it may be laid on anything
        return color_of_hex(0x2f7fd0);
    const float lightness = color_lightness(ground);
    if (lightness >= 0.45F)
        return color_of_hex(lightness >= 0.7F ? 0x1d5a9e : 0x0a1c38);
    return color_of_hex(lightness >= 0.2F ? 0xfff3c4 : 0x7cc4ff);
}

static bool is_bytes(Magnitude magnitude) {
    return !magnitude.has_fraction && magnitude.largest > COLOR_COMPONENT_MAX;
}

static double settle_rgb_max(const Binding *binding, Magnitude rgb, const Reporter *reporter) {
    const double full = is_bytes(rgb) ? 255 : 1;
    if (rgb.largest > MAX_OF(full, COLOR_COMPONENT_MAX))
        report_notice(reporter, NOTICE_WARNING,
                      "%s: red, green and blue reach %s but are read as 0 to %.0f; --rgb-max sets "
                      "their full value",
                      binding->series->name, number_text(rgb.largest).text, full);
    return full;
}

static void settle_alpha_max(Binding *binding, Magnitude alpha, const Reporter *reporter) {
    binding->style.alpha_max = is_bytes(alpha) ? 255 : 1;
    if (alpha.largest <= MAX_OF(binding->style.alpha_max, COLOR_COMPONENT_MAX))
        return;
    const ColumnLabel label =
        column_label(&binding->series->schema, binding->columns[CHANNEL_ALPHA]);
    const bool was_asked = style_has(&binding->style, SETTING_ALPHA_BY);
    report_notice(reporter, NOTICE_NOTE, "%s: column %s reaches %s, %s", binding->series->name,
                  label.text, number_text(alpha.largest).text,
                  was_asked ? "which is drawn opaque (--alpha-max sets another value)"
                            : "so it is not taken for opacity");
    if (was_asked)
        binding->style.alpha_max = alpha.largest;
    else // an angle or a coefficient, most likely
        binding->columns[CHANNEL_ALPHA] = NO_COLUMN;
}

static void settle_ranges(Binding *binding, const LayerSurvey *layer, const Reporter *reporter) {
    Style *style = &binding->style;
    const Tally *tally = &layer->tally;
    if (!style_has(style, SETTING_RADIUS_DOMAIN))
        style->radius_domain = interval_is_empty(tally->radius) ? (Interval){0, 1} : tally->radius;
    if (!style_has(style, SETTING_RGB_MAX))
        style->rgb_max = binding->is_authored ? 1 : settle_rgb_max(binding, tally->rgb, reporter);
    if (!style_has(style, SETTING_ALPHA_MAX)) {
        style->alpha_max = 1;
        if (binding_has(binding, CHANNEL_ALPHA))
            settle_alpha_max(binding, tally->alpha, reporter);
    }
    if (style_has(style, SETTING_COLOR_RANGE))
        return;
    const ColorScale scale = style->color_scale;
    if (scale == SCALE_EQUALIZE && layer->quantiles.count > 0)
        style->color_range = layer->quantiles;
    else
        style->color_range =
            range_of_interval(scale == SCALE_LOG ? tally->positive_value : tally->value, scale);
}

Binding look_settle_layer(const Look *look, const Reel *reel, const Survey *survey, size_t layer,
                          const Reporter *reporter) {
    Binding binding = reel->tracks[layer].binding;
    Style *style = &binding.style;
    const bool snows = style->shading == SHADING_SNOW;
    // A scene whose circles mostly have radii gets no survey, so the rest cannot go by the count.
    if (!style_has(style, SETTING_RADIUS))
        style->radius = (Length){binding_has(&binding, CHANNEL_RADIUS)
                                     ? default_radius(&look->settings, 1, false)
                                     : look->default_radius,
                                 true};
    if (!style_has(style, SETTING_COLOR))
        style->color = snows ? WHITE : default_color(&look->settings);
    if (!style_has(style, SETTING_ALPHA))
        style->alpha = snows ? SNOW_ALPHA : 1;
    const LayerSurvey unseen = {.tally = tally_empty()};
    settle_ranges(&binding, layer < survey->layer_count ? &survey->layers[layer] : &unseen,
                  reporter);
    return binding;
}
