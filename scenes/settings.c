#include "scenes/settings.h"

#include <float.h>
#include <string.h>
#include <strings.h>

#include "kernels/core/image.h"
#include "scenes/color.h"
#include "scenes/tables/category_radii.h"
#include "scenes/words.h"

typedef struct Setting Setting;

// Returns false with the message still empty to have `expected` said for it.
typedef bool Parse(const Setting *setting, const char *text, void *field, Error *error);

struct Setting {
    SettingInfo info;
    size_t offset, size; // of its field in Settings
    Parse *parse;
    const char *expected;
    double least, most; // for each of its numbers
};

static size_t read_numbers(const Setting *setting, const char *text, size_t length, double *numbers,
                           size_t capacity) {
    const size_t count = words_to_numbers(text, length, numbers, capacity);
    for (size_t i = 0; i < count; i++)
        if (numbers[i] < setting->least || numbers[i] > setting->most)
            return 0;
    return count;
}

static bool read_whole(const Setting *setting, const char *text, size_t length, uint32_t *whole) {
    double number = 0;
    if (read_numbers(setting, text, length, &number, 1) != 1 || number != floor(number))
        return false;
    *whole = (uint32_t)number;
    return true;
}

#define PARSER(name)                                                                               \
    static bool name(const Setting *setting __attribute__((unused)), const char *text,             \
                     void *field, Error *error __attribute__((unused)))

PARSER(parse_number) {
    return read_numbers(setting, text, strlen(text), field, 1) == 1;
}

PARSER(parse_divisor) {
    return parse_number(setting, text, field, error) && fabs(*(double *)field) >= LEAST_DIVISOR;
}

PARSER(parse_whole) {
    return read_whole(setting, text, strlen(text), field);
}

PARSER(parse_interval) {
    double numbers[2];
    if (read_numbers(setting, text, strlen(text), numbers, 2) != 2)
        return false;
    *(Interval *)field = (Interval){numbers[0], numbers[1]};
    return true;
}

PARSER(parse_rising_interval) {
    const Interval *interval = field;
    return parse_interval(setting, text, field, error) && interval->low < interval->high;
}

PARSER(parse_size) {
    Size *size = field;
    const size_t length = strcspn(text, "xX,");
    const char *height = text[length] ? text + length + 1 : text;
    return read_whole(setting, text, length, &size->width) &&
           read_whole(setting, height, strlen(height), &size->height);
}

// Whether a picture's worth of pixels across it still gives a finite scale.
static bool is_usable_span(double from, double to) {
    return isfinite(to - from) && fabs(to - from) >= LEAST_DIVISOR;
}

PARSER(parse_view) {
    double corners[4] = {0};
    const ViewKind kind = strcasecmp(text, "fit") == 0   ? VIEW_FIT
                          : strcasecmp(text, "box") == 0 ? VIEW_BOX
                                                         : VIEW_CORNERS;
    bool are_dates[4] = {false};
    const bool has_corners = words_to_numbers_or_dates(text, corners, are_dates, 4) == 4 &&
                             are_dates[0] == are_dates[2] && are_dates[1] == are_dates[3];
    *(View *)field = (View){kind, corners[0], corners[1], corners[2], corners[3]};
    return kind != VIEW_CORNERS || (has_corners && is_usable_span(corners[0], corners[2]) &&
                                    is_usable_span(corners[1], corners[3]));
}

// The choices are those of the help text, in the order of their enum.
static ChoiceText choice_of(const Setting *setting, unsigned value) {
    const char *choice = setting->info.argument;
    for (; value > 0 && *choice; value--) {
        choice += strcspn(choice, "|");
        choice += *choice == '|';
    }
    ChoiceText result = {""};
    memcpy(result.text, choice, strcspn(choice, "|"));
    return result;
}

PARSER(parse_choice) {
    for (unsigned value = 0; choice_of(setting, value).text[0]; value++)
        if (strcasecmp(text, choice_of(setting, value).text) == 0) {
            memcpy(field, &value, sizeof value);
            return true;
        }
    return false;
}

PARSER(parse_color) {
    return color_parse(text, strlen(text), field, error);
}

PARSER(parse_background) {
    Background *background = field;
    double numbers[4];
    const bool is_single = !strchr(text, ',') || words_to_numbers(text, strlen(text), numbers, 4) ||
                           color_parse(text, strlen(text), &background->top, NULL);
    if (is_single) {
        const bool valid = color_parse(text, strlen(text), &background->top, error);
        background->bottom = background->top;
        return valid;
    }
    return color_parse_next(&text, &background->top, error) && text &&
           color_parse_next(&text, &background->bottom, error) && !text;
}

PARSER(parse_text) {
    *(const char **)field = text;
    return text[0] != '\0';
}

PARSER(parse_caption) {
    *(const char **)field = text;
    return strlen(text) <= MAX_CAPTION_BYTES;
}

PARSER(parse_switch) {
    *(bool *)field = strcmp(text, "true") == 0;
    return *(bool *)field || strcmp(text, "false") == 0;
}

static bool read_length(const Setting *setting, const char *text, size_t size, Length *length) {
    length->in_pixels = size > 2 && strncasecmp(text + size - 2, "px", 2) == 0;
    return read_numbers(setting, text, size - (length->in_pixels ? 2 : 0), &length->value, 1) > 0;
}

PARSER(parse_length) {
    return read_length(setting, text, strlen(text), field);
}

// Always in pixels, so "px" may be left out.
PARSER(parse_pixels) {
    Length length = {0};
    if (!read_length(setting, text, strlen(text), &length))
        return false;
    *(double *)field = length.value;
    return true;
}

PARSER(parse_stroke) {
    StrokeStyle *stroke = field;
    const size_t size = strcspn(text, ",");
    const char *color = text + size + 1;
    *stroke = (StrokeStyle){.has_color = text[size] == ','};
    return read_length(setting, text, size, &stroke->width) &&
           (!stroke->has_color || color_parse(color, strlen(color), &stroke->color, error));
}

PARSER(parse_colormap) {
    return colormap_parse(text, field, error);
}

// Two ends, of which either may have a percent sign.
static bool read_percentiles(const char *text, ColorRange *range) {
    *range = (ColorRange){.count = 2};
    for (size_t i = 0; i < 2; i++) {
        size_t length = i ? strlen(text) : strcspn(text, ",");
        const char *next = text + length + (text[length] != '\0');
        while (length > 0 && text[length - 1] == ' ')
            length--;
        const bool is_percentile = length > 0 && text[length - 1] == '%';
        range->is_percentile[i] = is_percentile;
        if (!words_to_numbers(text, length - is_percentile, &range->stops[i], 1) ||
            (is_percentile && (range->stops[i] < 0 || range->stops[i] > 100)))
            return false;
        text = next;
    }
    return range->stops[0] != range->stops[1] || range->is_percentile[0] != range->is_percentile[1];
}

PARSER(parse_color_range) {
    ColorRange *range = field;
    if (strchr(text, '%'))
        return read_percentiles(text, range);
    *range = (ColorRange){0};
    bool are_dates[MAX_RANGE_STOPS] = {false};
    range->count = words_to_numbers_or_dates(text, range->stops, are_dates, MAX_RANGE_STOPS);
    for (size_t i = 1; i < range->count; i++)
        if (are_dates[i] != are_dates[0] ||
            (range->count > 2 && range->stops[i] < range->stops[i - 1]))
            return false;
    return range->count >= 2 && range->stops[0] != range->stops[range->count - 1];
}

PARSER(parse_order) {
    Order *order = field;
    const bool falls = text[0] == '-';
    *order = (Order){falls ? ORDER_FALLING : ORDER_RISING, text + falls};
    if (strcmp(text, "input") == 0 || strcmp(text, "shuffle") == 0)
        order->kind = text[0] == 'i' ? ORDER_INPUT : ORDER_SHUFFLE;
    return order->column[0] != '\0';
}

PARSER(parse_sweep) {
    const PosePart part = setting->offset == offsetof(Settings, camera)   ? POSE_AZIMUTH
                          : setting->offset == offsetof(Settings, center) ? POSE_X
                                                                          : POSE_ZOOM;
    return pose_sweep_parse(text, part, field);
}

PARSER(parse_copies) {
    double numbers[3] = {0, 0, 1};
    bool are_whole = read_numbers(setting, text, strlen(text), numbers, 3) >= 2;
    for (size_t i = 0; are_whole && i < 3; i++) {
        ((uint32_t *)field)[i] = (uint32_t)numbers[i];
        are_whole = numbers[i] == floor(numbers[i]);
    }
    return are_whole;
}

PARSER(parse_radii) {
    return parse_text(setting, text, field, error) && radii_are_valid(text);
}

PARSER(parse_key_frames) {
    return key_frames_parse(text, field, error);
}

#include "scenes/settings_table.inc"

_Static_assert(sizeof(Blend) == sizeof(unsigned), "parse_choice() writes enums as unsigned");

const SettingInfo *setting_info(SettingId id) {
    return &SETTINGS[id].info;
}

const char *setting_expected(SettingId id) {
    return SETTINGS[id].expected;
}

ChoiceText setting_choice(SettingId id, unsigned value) {
    return choice_of(&SETTINGS[id], value);
}

SettingId setting_of_key(const char *key) {
    SettingId id = 0;
    while (id < SETTING_COUNT && strcmp(key, SETTINGS[id].info.key) != 0)
        id++;
    return id;
}

// Giving either of a pair takes back the other.
static bool are_rivals(SettingId a, SettingId b) {
    static const SettingId RIVALS[][2] = {{SETTING_RADIUS, SETTING_RADIUS_BY},
                                          {SETTING_RADIUS, SETTING_RADIUS_RANGE},
                                          {SETTING_COLOR, SETTING_COLOR_BY},
                                          {SETTING_ALPHA_BY, SETTING_WEIGHT_BY}};
    for (size_t i = 0; i < COUNT_OF(RIVALS); i++)
        if (RIVALS[i][0] == MIN_OF(a, b) && RIVALS[i][1] == MAX_OF(a, b))
            return true;
    return false;
}

bool settings_parse(Settings *settings, SettingId id, const char *text, Error *error) {
    const Setting *setting = &SETTINGS[id];
    for (SettingId other = 0; other < SETTING_COUNT; other++)
        if (settings_has(settings, other) && are_rivals(id, other))
            return error_usage(error, "cannot be combined with %s; give one of the two",
                               SETTINGS[other].info.option);
    error->message[0] = '\0';
    if (!setting->parse(setting, text, (char *)settings + setting->offset, error))
        return error->message[0] == '\0' &&
               error_usage(error, "expected %s, not \"%.80s\"", setting->expected, text);
    settings->style.given[id] = text;
    return true;
}

void style_overlay(Style *base, const Style *over) {
    for (SettingId id = SETTING_FIRST_OF_STYLE; id < SETTING_COUNT; id++) {
        if (!style_has(over, id))
            continue;
        const size_t offset = SETTINGS[id].offset - offsetof(Settings, style);
        memcpy((char *)base + offset, (const char *)over + offset, SETTINGS[id].size);
        for (SettingId other = SETTING_FIRST_OF_STYLE; other < SETTING_COUNT; other++)
            base->given[other] = are_rivals(id, other) ? over->given[other] : base->given[other];
        base->given[id] = over->given[id];
    }
}

void settings_overlay(Settings *base, const Settings *over) {
    for (SettingId id = 0; id < SETTING_FIRST_OF_STYLE; id++) {
        if (!settings_has(over, id))
            continue;
        const size_t offset = SETTINGS[id].offset;
        memcpy((char *)base + offset, (const char *)over + offset, SETTINGS[id].size);
        base->style.given[id] = over->style.given[id];
    }
    style_overlay(&base->style, &over->style);
}
