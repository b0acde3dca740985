// Notes and warnings about a picture that is valid, but unlikely to be the one that was meant.
#include "scenes/mapping/scramble.h"
#include "scenes/mapping/shot.h"

// Whether a sample of the circles lies mostly outside the picture.
static bool shows_few(const Shot *shot) {
    enum { RUNS = 8, RUN = 16 };
    const Canvas *canvas = &shot->frame.canvas;
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    const float side = (float)MAX_OF(canvas->width, canvas->height) * canvas->pixel_size;
    const uint64_t total = frame_circle_count(&shot->frame), runs = MIN_OF(total, RUNS);
    size_t seen = 0, shown = 0;
    for (uint64_t run = 0; run < runs; run++) {
        const size_t count = (size_t)MIN_OF(total / runs, RUN);
        Disc discs[RUN];
        Color colors[RUN];
        frame_read(&shot->frame, sample_place(total, runs, run, count), count, discs, colors);
        for (size_t i = 0; i < count; i++, seen++) {
            Disc disc = discs[i];
            // A circle that floods the picture from afar does not count, and a speck between
            // pixel centres does.
            disc.radius = float_clamp(disc.radius, canvas->pixel_size, side);
            shown += !box_is_empty(disc_box(canvas, disc, picture));
        }
    }
    return shown * 10 < seen;
}

// Whether a fit leaves the data as a thin stripe, since its axes are in different units.
static bool is_stripe(const Shot *shot, const Survey *survey) {
    double pixels[2];
    for (int axis = 0; axis < 2; axis++)
        pixels[axis] = (survey->centres[axis].high - survey->centres[axis].low) *
                       shot->look.viewport.scale[axis];
    const double thinner = fmin(pixels[0], pixels[1]);
    return thinner > 0 && thinner * 50 < fmax(pixels[0], pixels[1]) && survey->most_rows > 10;
}

static void advise_on_view(const Shot *shot, const Survey *survey, const Reporter *reporter) {
    const Reel *reel = shot->reel;
    const char *name = reel->document->name;
    if (view_follows_data(reel) && !view_is_box(reel, survey)) {
        if (!settings_has(&reel->settings, SETTING_ASPECT) && is_stripe(shot, survey))
            report_notice(reporter, NOTICE_NOTE,
                          "%s: x and y span very different ranges; --aspect stretch fills the "
                          "picture",
                          name);
        return;
    }
    bool moves = false; // into view, perhaps
    for (size_t i = 0; i < reel->track_count; i++)
        moves |= reel->document->layers[i].timing == LAYER_MOVING;
    if (!settings_has(&reel->settings, SETTING_VIEW) && !moves && shows_few(shot))
        report_notice(reporter, NOTICE_WARNING,
                      "%s: the default view shows none or few of the circles; try --view fit",
                      name);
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
    advise_on_color(shot, reporter);
}
