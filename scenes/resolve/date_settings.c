#include "scenes/resolve/date_settings.h"

#include "formats/read/text/date.h"
#include "scenes/words.h"

typedef struct {
    double values[MAX_RANGE_STOPS];
    bool are_dates[MAX_RANGE_STOPS];
    size_t count;
} WrittenValues;

// `text` may be NULL.
static WrittenValues values_in(const char *text) {
    WrittenValues written = {0};
    if (text)
        written.count =
            words_to_numbers_or_dates(text, written.values, written.are_dates, MAX_RANGE_STOPS);
    return written;
}

bool color_range_has_dates(const Style *style) {
    return values_in(style->given[SETTING_COLOR_RANGE]).are_dates[0];
}

bool keeps_date_units(const OpenDocument *open) {
    for (size_t i = 0; i < open->layer_count; i++)
        if (strcmp(open->layers[i].series->schema.format, "npy") != 0)
            return false;
    return true;
}

DateUnit dates_of_channel(const ColumnChoice *choice, Channel channel) {
    return columns_have(choice, channel)
               ? choice->series->schema.columns[choice->channels.columns[channel]].dates
               : NO_DATES;
}

static bool refuse_dates(const OpenDocument *open, const ColumnChoice *choice, SettingId id,
                         Channel channel, Error *error) {
    return error_set(error, "%s: %s has dates, but column %s holds none; give numbers",
                     choice->series->name, setting_name(&open->overrides->style, id).text,
                     column_label(&choice->series->schema, choice->channels.columns[channel]).text);
}

static bool apply_to_view(OpenDocument *open, const ColumnChoice *choice, Error *error) {
    Settings *settings = &open->settings;
    const WrittenValues written = values_in(settings->style.given[SETTING_VIEW]);
    double *const corners[] = {&settings->view.x0, &settings->view.y0, &settings->view.x1,
                               &settings->view.y1};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        const Channel channel = i % 2 ? CHANNEL_Y : CHANNEL_X;
        const DateUnit unit = dates_of_channel(choice, channel);
        if (written.are_dates[i] && unit == NO_DATES)
            return refuse_dates(open, choice, SETTING_VIEW, channel, error);
        if (written.are_dates[i])
            *corners[i] = date_from_seconds(unit, written.values[i]);
        // A NumPy column's own dates were drawn with equal units before they were known as dates.
        const bool is_stretched =
            written.are_dates[i] || !keeps_date_units(open) ||
            choice->series->schema.columns[choice->channels.columns[channel]].role == ROLE_FORMULA;
        if (unit != NO_DATES && is_stretched && !settings_has(settings, SETTING_ASPECT))
            settings->aspect = ASPECT_STRETCH;
    }
    return true;
}

bool date_settings_apply(OpenDocument *open, OpenLayer *layer, Error *error) {
    ColumnChoice *choice = &layer->choice;
    const WrittenValues range = values_in(choice->style.given[SETTING_COLOR_RANGE]);
    const DateUnit unit = dates_of_channel(choice, CHANNEL_COLOR);
    if (range.are_dates[0] && open->settings.blend == BLEND_DENSITY)
        return error_usage(error, "with --blend density, --color-range takes numbers, not dates");
    if (range.are_dates[0] && choice->color_meaning == MEANS_VALUES && unit == NO_DATES)
        return refuse_dates(open, choice, SETTING_COLOR_RANGE, CHANNEL_COLOR, error);
    for (size_t i = 0; range.are_dates[0] && i < range.count; i++)
        choice->style.color_range.stops[i] = date_from_seconds(unit, range.values[i]);
    return layer != open->layers || apply_to_view(open, choice, error);
}
