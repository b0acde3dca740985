// Circles that are too large to tell apart, or too small to see well.
#include "scenes/resolve/advice/adviser.h"

// Whether a data file is drawn opaque and in one colour, with no option that says how.
static bool is_left_plain(const Adviser *adviser, const ColumnChoice *choice) {
    static const SettingId CHOICES[] = {SETTING_RADIUS, SETTING_RADIUS_BY, SETTING_ALPHA};
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        if (style_has(&choice->style, CHOICES[i]))
            return false;
    return !open->document->is_scene && !open->settings.spheres &&
           choice->style.shading == SHADING_FLAT && choice->color_meaning == MEANS_NOTHING &&
           !columns_have(choice, CHANNEL_RED) && !columns_have(choice, CHANNEL_ALPHA) &&
           !settings_has(&open->settings, SETTING_BLEND) &&
           !settings_has(&open->settings, SETTING_VIEW);
}

// Millions of points merge into one shape, and so do circles from a column r that is a magnitude or
// a distance.
static bool advise_on_overlap(const Adviser *adviser, const ColumnChoice *choice) {
    enum { MANY_ROWS = 1000000, GREAT_DEPTH = 50 };
    if (!is_left_plain(adviser, choice))
        return false;
    const size_t radius = choice->channels.columns[CHANNEL_RADIUS];
    const double depth = sample_depth(adviser);
    if (radius == NO_COLUMN && open_document_rows(adviser->open) > MANY_ROWS && depth > 1)
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: so many points hide each other; --blend density shows where they crowd",
                      choice->series->name);
    else if (radius != NO_COLUMN && depth > GREAT_DEPTH &&
             radius == column_named(&choice->series->schema, COLUMN_NUMBER, "r"))
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: column %s is taken for the radius, and the circles hide each other; "
                      "--radius 1px draws points",
                      choice->series->name, channel_label(choice, CHANNEL_RADIUS).text);
    else
        return false;
    return true;
}

// A mass or a population is not in the unit of x and y.
static bool advise_on_radius_unit(const Adviser *adviser, const ColumnChoice *choice) {
    if (!style_has(&choice->style, SETTING_RADIUS_BY) || choice->channels.sizes_by_area ||
        !(style_has(&adviser->open->overrides->style, SETTING_RADIUS_BY) ||
          adviser->open->layer_count == 1) ||
        choice->is_authored)
        return false;
    const View view = adviser->picture->shown;
    const double unit = fabs(view.x1 - view.x0) / adviser->picture->canvas.width;
    double largest = adviser->statistics->largest_radius, extent = 0;
    for (size_t i = 0; i < adviser->sample.count; i++)
        largest = fmax(largest, adviser->sample.circles[i].radius * unit);
    for (int axis = 0; axis < 2; axis++) {
        Interval span = sample_span(&adviser->sample, axis);
        interval_include(&span, adviser->statistics->centres[axis]);
        extent = fmax(extent, span.high - span.low);
    }
    if (!(extent > 0 && largest > extent) || adviser->sample.count < 3)
        return false;
    report_notice(adviser->reporter, NOTICE_NOTE,
                  "%s: column %s gives radii of up to %.4g, and all the centres lie within %.4g; "
                  "--radius-range 1,30 maps it onto pixels instead",
                  choice->series->name, channel_label(choice, CHANNEL_RADIUS).text, largest,
                  extent);
    return true;
}

// The default radius suits all the rows, of which a view may show few.
static bool advise_on_specks(const Adviser *adviser, const ColumnChoice *choice) {
    const Settings *settings = &adviser->picture->settings;
    if (adviser->sample.in_view == 0 || !columns_lack(choice, SETTING_RADIUS) ||
        document_lacks(adviser->open, SETTING_VIEW) ||
        style_has(&choice->style, SETTING_RADIUS_SCALE) ||
        style_has(&choice->style, SETTING_MIN_RADIUS))
        return false;
    const double shown = (double)adviser->sample.in_view * adviser->sample.weight;
    const double radius = adviser->picture->layers[0].style.radius.value;
    const double suited = default_radius(settings, (uint64_t)shown, false);
    if (radius >= 1 || suited < 3 * radius)
        return false;
    report_notice(adviser->reporter, NOTICE_NOTE,
                  "%s: the default radius of %gpx suits all the rows, and few are in view; try "
                  "--radius %.2gpx",
                  choice->series->name, radius, suited);
    return true;
}

bool advise_on_radius(const Adviser *adviser) {
    const ColumnChoice *choice = &adviser->open->layers[0].choice;
    return advise_on_overlap(adviser, choice) || advise_on_radius_unit(adviser, choice) ||
           advise_on_specks(adviser, choice);
}
