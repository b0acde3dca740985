#include "scenes/resolve/layer_formulas.h"

#include "formats/read/text/words.h"
#include "scenes/resolve/date_settings.h"
#include "scenes/tables/label_values.h"
#include "scenes/words.h"

enum { MOST_DATE_CATEGORIES = 32 };

#define FPS_UNLESS_STATED 30

static bool ensure_computed(const OpenDocument *open, OpenLayer *layer, Error *error) {
    if (layer->computed)
        return true;
    ComputedSetup setup = open->formula_setup;
    setup.seed = open->settings.seed;
    setup.fps = open->document->fps > 0 ? open->document->fps : FPS_UNLESS_STATED;
    setup.length = open->document->frames;
    if (!(layer->computed = computed_open(layer->series, &setup, error)))
        return false;
    layer->choice.series = layer->series = layer->computed;
    return true;
}

static bool blame(const OpenLayer *layer, const Style *options, SettingId id, Error *error) {
    return error_prefix(error, "%s: %s", layer->series->name, setting_name(options, id).text);
}

// The scene's definitions, the layer's and the options' add up, and each may use those before it.
static bool add_definitions(const OpenDocument *open, size_t index, OpenLayer *layer,
                            Error *error) {
    const Style *const styles[] = {&open->document->settings.style,
                                   &open->document->layers[index].style, &open->overrides->style};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        const char *text = styles[i]->given[SETTING_DEFINE];
        if (!text || (i == 1 && text == styles[0]->given[SETTING_DEFINE]))
            continue;
        if (!ensure_computed(open, layer, error))
            return false;
        if (!computed_define(layer->computed, text, error))
            return blame(layer, i == 2 ? styles[i] : &(Style){0}, SETTING_DEFINE, error);
    }
    return true;
}

// NULL unless the setting is given, and names a column that the picture uses.
static const char *column_text(const OpenDocument *open, OpenLayer *layer, SettingId id) {
    Style *style = &layer->choice.style;
    if (id == SETTING_ORDER && style_has(style, id) && style->order.kind >= ORDER_RISING) {
        // The minus of "-a + b" belongs to the formula.
        if (column_called(&layer->series->schema, style->order.column) == NO_COLUMN &&
            !is_column_number(style->order.column))
            style->order = (Order){ORDER_RISING, style->given[id]};
        return style->order.column;
    }
    const char *argument = setting_info(id)->argument;
    if (!argument || strcmp(argument, "COL") != 0 || id == SETTING_FRAME_BY ||
        (id == SETTING_COLOR_BY && open->settings.blend == BLEND_DENSITY))
        return NULL;
    return id < SETTING_FIRST_OF_STYLE ? open->settings.style.given[id] : style->given[id];
}

// A slip in a name such as "B-V" or "mass (g)" is better explained as one than as a formula.
static bool misspells_odd_name(const Schema *schema, const char *text) {
    Nearest nearest = {.word = text};
    for (size_t i = 0; i < schema->column_count; i++)
        if (strpbrk(schema->columns[i].name, " -.:/()[]"))
            nearest_offer(&nearest, schema->columns[i].name);
    return nearest.best && nearest.distance <= 2 && !strcasestr(text, nearest.best);
}

// Alone, a built-in name is more likely a column that is not there than a formula.
static bool is_meant_as_column(const Schema *schema, const char *text) {
    if (!word_is_among(bytes_of(text), "frame time"))
        return is_column_number(text) || word_is_among(bytes_of(text), "n frames pi tau");
    Nearest nearest = {.word = text};
    for (size_t i = 0; i < schema->column_count; i++)
        nearest_offer(&nearest, schema->columns[i].name);
    return nearest.best != NULL;
}

// `named` has the columns before any formula was added, so that a number cannot reach one of those.
static bool add_formula(const OpenDocument *open, OpenLayer *layer, const Series *named,
                        SettingId id, Error *error) {
    const Style *options = &open->overrides->style;
    const char *text = column_text(open, layer, id);
    if (!text || column_called(&named->schema, text) != NO_COLUMN)
        return true;
    if (!is_meant_as_column(&named->schema, text)) {
        if (!ensure_computed(open, layer, error))
            return false;
        if (column_called(&layer->series->schema, text) != NO_COLUMN ||
            computed_add_formula(layer->computed, text, error))
            return true;
        if (!misspells_odd_name(&named->schema, text))
            return blame(layer, options, id, error);
    }
    return column_find(named, setting_name(options, id).text, text, &(size_t){0}, error);
}

static bool convert_dates(const OpenDocument *open, OpenLayer *layer, SettingId id, Error *error) {
    const Style *style = &layer->choice.style;
    const char *text = column_text(open, layer, id);
    if (!text)
        return true;
    const size_t index = column_called(&layer->series->schema, text);
    const Column *column = &layer->series->schema.columns[index];
    const bool needs_numbers = id != SETTING_COLOR_BY || (style_has(style, SETTING_COLOR_SCALE)
                                                              ? style->color_scale != SCALE_CATEGORY
                                                              : color_range_has_dates(style));
    const bool converts =
        column->type == COLUMN_TEXT
            ? needs_numbers
            : column->dates != NO_DATES && column->dates != DATE_SECONDS && !keeps_date_units(open);
    return !converts || (ensure_computed(open, layer, error) &&
                         computed_convert_dates(layer->computed, index, error));
}

bool layer_add_formulas(const OpenDocument *open, size_t index, OpenLayer *layer, Error *error) {
    const Style *options = &open->overrides->style;
    const char *condition = layer->choice.style.given[SETTING_WHERE];
    if (!add_definitions(open, index, layer, error) ||
        (condition && !ensure_computed(open, layer, error)))
        return false;
    if (condition && !computed_filter(layer->computed, condition, error))
        return blame(layer, options, SETTING_WHERE, error);
    const Series named = *layer->series;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (!add_formula(open, layer, &named, id, error))
            return false;
    return convert_dates(open, layer, SETTING_X, error) &&
           convert_dates(open, layer, SETTING_Y, error) &&
           convert_dates(open, layer, SETTING_Z, error) &&
           convert_dates(open, layer, SETTING_COLOR_BY, error) &&
           (!layer->computed || computed_finish(layer->computed, error) ||
            error_prefix(error, "%s", layer->series->name));
}

// A few dates that many rows share name batches or days, and stay categories.
static TextMeaning judge_color_text(const Table *table, size_t column, const Style *style) {
    size_t count = 0;
    if (!table->labels(table, column, &count) || count == 0)
        return TEXT_UNSEEN;
    const bool are_many = count > MOST_DATE_CATEGORIES || 2 * count > table->rows;
    return (are_many || style_has(style, SETTING_COLOR_RANGE)) &&
                   labels_look_like_dates(table, column)
               ? TEXT_MEANS_DATES
               : TEXT_MEANS_CATEGORIES;
}

bool layer_convert_color_dates(const OpenDocument *open, OpenLayer *layer, SharedGuesses *shared,
                               Error *error) {
    const Style *style = &layer->choice.style;
    const size_t column = layer->choice.channels.columns[CHANNEL_COLOR];
    LoadedTable *loaded = layer->loaded;
    if (!loaded || layer->choice.color_meaning != MEANS_CATEGORIES ||
        layer->series->schema.columns[column].type != COLUMN_TEXT ||
        style_has(style, SETTING_COLOR_SCALE) || style_has(style, SETTING_CATEGORIES))
        return true;
    if (open->document->is_scene || shared->color_text_meaning == TEXT_UNSEEN)
        shared->color_text_meaning = judge_color_text(loaded->table, column, style);
    if (shared->color_text_meaning != TEXT_MEANS_DATES)
        return true;
    return (layer->computed ||
            (ensure_computed(open, layer, error) && computed_finish(layer->computed, error))) &&
           computed_convert_dates(layer->computed, column, error) &&
           computed_remake(layer->computed, loaded->frame, layer->wanted, &loaded->table, error);
}
