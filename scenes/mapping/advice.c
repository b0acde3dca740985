// Notes and warnings about a picture that is valid, but unlikely to be the one that was meant.
#include "scenes/mapping/view_advice.h"

// How many circles lie over the average pixel.
static double mean_depth(const Shot *shot) {
    const Canvas *canvas = &shot->frame.canvas;
    Disc discs[SHOT_SAMPLE];
    const size_t count = shot_sample(shot, discs);
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += M_PI * pow(discs[i].radius / canvas_units_per_pixel(canvas), 2) / (double)count;
    return area * (double)frame_circle_count(&shot->frame) / canvas->width / canvas->height;
}

// Whether a data file is drawn opaque and in one colour, with no option that says how.
static bool is_left_plain(const Shot *shot, const Binding *binding) {
    static const SettingId CHOICES[] = {SETTING_RADIUS, SETTING_RADIUS_BY, SETTING_ALPHA};
    const Reel *reel = shot->reel;
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        if (style_has(&binding->style, CHOICES[i]))
            return false;
    return !reel->document->is_scene && binding->style.shading == SHADING_FLAT &&
           binding->paint == PAINT_SOLID && !binding_has(binding, CHANNEL_ALPHA) &&
           !settings_has(&reel->settings, SETTING_BLEND) &&
           !settings_has(&reel->settings, SETTING_VIEW);
}

// Millions of points make one blot, and so does a column r that is a magnitude or a distance.
static void advise_on_blot(const Shot *shot, const Reporter *reporter) {
    enum { BLOT_ROWS = 1000000, BLOT_DEPTH_OF_DISCS = 50 };
    const Binding *binding = &shot->reel->tracks[0].binding;
    if (!is_left_plain(shot, binding))
        return;
    const Schema *schema = &binding->series->schema;
    const size_t radius = binding->columns[CHANNEL_RADIUS];
    if (radius == NO_COLUMN) {
        if (frame_circle_count(&shot->frame) > BLOT_ROWS && mean_depth(shot) > 1)
            report_notice(reporter, NOTICE_NOTE,
                          "%s: so many points hide each other; --blend density shows where they "
                          "crowd",
                          binding->series->name);
    } else if (radius == column_named(schema, COLUMN_NUMBER, "r") &&
               mean_depth(shot) > BLOT_DEPTH_OF_DISCS) {
        report_notice(reporter, NOTICE_NOTE,
                      "%s: column %s is taken for the radius, and the circles hide each other; "
                      "--radius 1px draws points",
                      binding->series->name, column_label(schema, radius).text);
    }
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
    advise_on_blot(shot, reporter);
    advise_on_color(shot, reporter);
}
