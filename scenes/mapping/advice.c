// Notes and warnings about a picture that is valid, but unlikely to be the one that was meant.
#include "scenes/mapping/view_advice.h"

// A column called r may be a magnitude or a distance, and then makes one blot of a plain picture.
static void advise_on_radius(const Shot *shot, const Reporter *reporter) {
    enum { BLOT_DEPTH = 50 }; // circles over the average pixel
    const Binding *binding = &shot->sources[0].mapper.binding;
    const Canvas *canvas = &shot->frame.canvas;
    if (shot->reel->document->is_scene || !binding_has(binding, CHANNEL_RADIUS) ||
        style_has(&binding->style, SETTING_RADIUS_BY) || binding->paint != PAINT_SOLID ||
        binding_has(binding, CHANNEL_ALPHA) || style_has(&binding->style, SETTING_ALPHA) ||
        canvas->blend != BLEND_OVER || settings_has(&shot->reel->settings, SETTING_VIEW))
        return;
    const Schema *schema = &binding->series->schema;
    if (binding->columns[CHANNEL_RADIUS] != column_named(schema, COLUMN_NUMBER, "r") ||
        series_has_format(binding->series, "par"))
        return;
    Disc discs[SHOT_SAMPLE];
    const size_t count = shot_sample(shot, discs);
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += M_PI * pow(discs[i].radius / canvas_units_per_pixel(canvas), 2) / (double)count;
    if (area * (double)frame_circle_count(&shot->frame) >
        BLOT_DEPTH * (double)canvas->width * canvas->height)
        report_notice(reporter, NOTICE_NOTE,
                      "%s: column %s is taken for the radius, and the circles hide each other; "
                      "--radius 1px draws points",
                      binding->series->name,
                      column_label(schema, binding->columns[CHANNEL_RADIUS]).text);
}

static void advise_on_color(const Shot *shot, const Reporter *reporter) {
    const Style *options = &shot->reel->request->overrides->style;
    if (shot->frame.canvas.blend == BLEND_DENSITY) {
        if (style_has(options, SETTING_COLOR_BY) || style_has(options, SETTING_COLOR))
            report_notice(reporter, NOTICE_WARNING,
                          "--blend density colours pixels through --colormap, so --color and "
                          "--color-by have no effect");
        return;
    }
    bool maps = false;
    for (size_t i = 0; i < shot->reel->track_count; i++)
        maps |= style_has(&shot->reel->tracks[i].binding.style, SETTING_COLOR_BY);
    for (SettingId id = SETTING_COLORMAP; !maps && id <= SETTING_CATEGORIES; id++)
        if (style_has(options, id))
            report_notice(reporter, NOTICE_WARNING,
                          "--%s has no effect without --color-by or --blend density",
                          setting_info(id)->option);
}

void shot_advise(const Shot *shot, const Survey *survey, const Reporter *reporter) {
    for (size_t i = 0; i < shot->reel->track_count; i++) {
        const Binding binding = look_settle_layer(&shot->look, shot->reel, survey, i, reporter);
        const Schema *schema = &binding.series->schema;
        if (binding.coordinates.is_doubtful)
            report_notice(reporter, NOTICE_NOTE,
                          "%s: drawing the numbered pair %s and %s (-x and -y choose others)",
                          binding.series->name, column_label(schema, binding.coordinates.x).text,
                          column_label(schema, binding.coordinates.y).text);
    }
    advise_on_view(shot, survey, reporter);
    advise_on_radius(shot, reporter);
    advise_on_color(shot, reporter);
}
