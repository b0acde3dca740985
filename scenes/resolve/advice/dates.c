// Years that are written as plain numbers, which on a scale of dates are seconds.
#include "kernels/core/calendar.h"
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/axes.h"
#include "scenes/resolve/camera_settings.h"

static bool looks_like_year(double number) {
    return number >= 1000 && number <= 9999;
}

// Times of day lie in the first day of 1970, where such numbers may well be meant as seconds.
static bool is_time_of_day(double seconds) {
    return seconds >= 0 && seconds <= SECONDS_PER_DAY;
}

static void warn_of_years(const Adviser *adviser, AxisMeaning scale, const char *option) {
    if (scale.holds_dates && looks_like_year(scale.from) && looks_like_year(scale.to))
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: column \"%.60s\" holds dates, so %.0f in %s means seconds after the "
                      "start of 1970; for a year, write %.0f-01-01",
                      adviser->open->document->name, scale.label, scale.from, option, scale.from);
}

static bool values_have_days(const CircleSample *sample, size_t layer) {
    for (const SampledCircle *circle = sample->circles; circle < sample->circles + sample->count;
         circle++)
        if (circle->layer == layer && isfinite(circle->value) && !is_time_of_day(circle->value))
            return true;
    return false;
}

void advise_on_years(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    const CircleSample *sample = &adviser->sample;
    for (int axis = 0; axis < 2 && !settings_have_camera(&open->settings); axis++)
        if (!document_lacks(open, SETTING_VIEW) && !is_time_of_day(sample_span(sample, axis).high))
            warn_of_years(adviser, axis_meaning(adviser->picture, open, axis), "--view");
    for (size_t layer = 0; layer < open->layer_count; layer++) {
        const ColumnChoice *choice = &open->layers[layer].choice;
        if (choice->color_meaning == MEANS_VALUES && !columns_lack(choice, SETTING_COLOR_RANGE) &&
            values_have_days(sample, layer))
            warn_of_years(adviser, color_axis_meaning(adviser->picture, open, layer),
                          "--color-range");
    }
}
