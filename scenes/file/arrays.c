#include "scenes/file/arrays.h"

#include <inttypes.h>

#include "formats/read/columns/memory_table.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"
#include "scenes/color.h"

enum { BUFFERED_ROWS = 4096, BYTE_MAX = 255 };

// Reads one JSON array into a table that has a column for each property.
typedef struct {
    SceneParser *parser;
    Json *json;
    CircleProperty property; // of a parallel array; PROPERTY_COUNT for an array of circles
    bool is_extra;           // an array in "columns", which fills column 0
    RowBuffer *buffer;
    Table *table;
    unsigned given; // a bit for each column that has a value in any row
    bool has_text;
} ArrayParser;

static const struct {
    const char *key;
    CircleProperty property;
} CIRCLE_KEYS[] = {
    {"x", PROPERTY_X},       {"y", PROPERTY_Y},         {"r", PROPERTY_RADIUS},
    {"color", PROPERTY_RED}, {"alpha", PROPERTY_ALPHA}, {"z", PROPERTY_Z},
    {"vx", PROPERTY_VX},     {"vy", PROPERTY_VY},       {"radius", PROPERTY_RADIUS},
};

CircleProperty property_of_key(const char *key) {
    for (size_t i = 0; i < COUNT_OF(CIRCLE_KEYS); i++) {
        const char *known = CIRCLE_KEYS[i].key;
        if (key[0] == known[0] && key[1] == known[1] && (!key[1] || strcmp(key, known) == 0))
            return CIRCLE_KEYS[i].property;
    }
    return PROPERTY_COUNT;
}

void list_circle_keys(KeyList *list) {
    for (size_t i = 0; i < COUNT_OF(CIRCLE_KEYS); i++)
        keys_add(list, CIRCLE_KEYS[i].key);
}

static inline void set(ArrayParser *array, CircleProperty property, double value) {
    array->buffer->columns[property].values[array->buffer->rows] = value;
    array->given |= 1U << property;
}

// A number for red, green, blue or alpha.
static bool read_component(ArrayParser *array, CircleProperty property) {
    Json *json = array->json;
    const bool is_alpha = property >= PROPERTY_ALPHA;
    ComponentRange *range = is_alpha ? &array->parser->alpha : &array->parser->rgb;
    double value = 0;
    if (!json_number(json, "a number from 0 to 1", &value))
        return false;
    if (value < 0 || value > BYTE_MAX)
        return json_fail(json, "expected a number from 0 to 1, not %g", value);
    if (value > MAX_OF(range->largest, is_alpha ? 1 : (double)COLOR_COMPONENT_MAX)) {
        if (range->largest == 0)
            range->first_large = json_place(json, json->token);
        range->largest = value;
    }
    if (range->fraction_line == 0 && value != (int)value)
        range->fraction_line = json->token.line;
    set(array, property, value);
    return true;
}

static bool read_color_numbers(ArrayParser *array) {
    static const CircleProperty COMPONENTS[] = {PROPERTY_RED, PROPERTY_GREEN, PROPERTY_BLUE,
                                                PROPERTY_COLOR_ALPHA};
    Json *json = array->json;
    if (!json_enter(json, '[', "a colour, such as \"tomato\", \"#ff8000\" or [1, 0.5, 0]"))
        return false;
    const JsonPosition start = json->token;
    size_t count = 0;
    while (json_next(json) && count++ < COUNT_OF(COMPONENTS))
        if (!read_component(array, COMPONENTS[count - 1]))
            return false;
    return count == 3 || count == 4
               ? !json->failed
               : json_fail_at(json, start, "expected a colour of three or four numbers");
}

static bool read_color(ArrayParser *array) {
    Json *json = array->json;
    if (json_peek(json) != '"')
        return read_color_numbers(array);
    Bytes text;
    Color color;
    if (!json_string(json, "a colour", &text))
        return false;
    if (!color_parse(text.data, text.size, &color, json->error)) {
        json_locate_error(json, json->token);
        return false;
    }
    set(array, PROPERTY_RED, -(double)color.red);
    set(array, PROPERTY_GREEN, -(double)color.green);
    set(array, PROPERTY_BLUE, -(double)color.blue);
    if (color.alpha < 1)
        set(array, PROPERTY_COLOR_ALPHA, -(double)color.alpha);
    return true;
}

static bool note_null_coordinate(ArrayParser *array) {
    SceneParser *parser = array->parser;
    if (parser->request->read.strict)
        return json_fail(array->json, "expected a number, not null");
    if (parser->null_coordinates++ == 0)
        parser->first_null_coordinate = json_place(array->json, array->json->token);
    return true;
}

static bool read_property(ArrayParser *array, CircleProperty property) {
    Json *json = array->json;
    if (json_skip_null(json))
        return property > PROPERTY_Y || note_null_coordinate(array);
    if (property == PROPERTY_RED)
        return read_color(array);
    if (property == PROPERTY_ALPHA)
        return read_component(array, property);
    double value = 0;
    if (!json_number(json, "a finite number", &value))
        return false;
    if (property == PROPERTY_RADIUS && value < 0)
        return json_fail(json, "expected a radius of 0 or more, not %g", value);
    set(array, property, value);
    return true;
}

static void warn_at(const SceneParser *parser, const JsonPlace *place, Error *warning) {
    json_place_locate_error(place, warning);
    report_notice(parser->request->read.reporter, NOTICE_WARNING, "%s", warning->message);
}

// One warning names them all, so that a harmless key does not hide a misspelt one.
static void report_ignored_keys(SceneParser *parser) {
    if (parser->ignored_key_count == 0 || parser->has_reported_ignored_keys)
        return;
    KeyList known = {0};
    list_circle_keys(&known);
    Error warning;
    error_format(&warning, false, "ignored in circles:");
    for (size_t i = 0; i < parser->ignored_key_count; i++) {
        const char *nearest = keys_nearest(&known, parser->ignored_keys[i]);
        error_append(&warning, "%s \"%s\"", i ? "," : "", parser->ignored_keys[i]);
        if (nearest)
            error_append(&warning, " (did you mean \"%s\"?)", nearest);
    }
    warn_at(parser, &parser->first_ignored_key, &warning);
    parser->has_reported_ignored_keys = true;
}

static void note_ignored_key(SceneParser *parser, const Json *json) {
    if (parser->has_reported_ignored_keys ||
        parser->ignored_key_count == COUNT_OF(parser->ignored_keys))
        return;
    for (size_t i = 0; i < parser->ignored_key_count; i++)
        if (strcmp(parser->ignored_keys[i], json_key(json)) == 0)
            return;
    if (parser->ignored_key_count == 0)
        parser->first_ignored_key = json_place(json, json->key);
    memcpy(parser->ignored_keys[parser->ignored_key_count++], json_key(json), JSON_KEY_SIZE);
}

static bool read_circle(ArrayParser *array) {
    Json *json = array->json;
    if (!json_enter(json, '{', "a circle, such as {\"x\": 0.5, \"y\": 0.5, \"r\": 0.1}"))
        return false;
    const JsonPosition start = json->token;
    unsigned seen = 0;
    while (json_next(json)) {
        const CircleProperty property = property_of_key(json_key(json));
        if (property != PROPERTY_COUNT && (seen >> property & 1))
            return json_fail_at(json, json->key, KEY_REPEATED);
        seen |= 1U << property;
        if (property == PROPERTY_COUNT)
            note_ignored_key(array->parser, json);
        if (!(property == PROPERTY_COUNT ? json_skip(json, UINT64_MAX)
                                         : read_property(array, property)))
            return false;
    }
    for (CircleProperty property = PROPERTY_X; property <= PROPERTY_Y; property++)
        if (!(seen >> property & 1)) {
            report_ignored_keys(array->parser); // one of them may be this key, misspelt
            return json_fail_at(json, start, "expected the key \"%s\" in this circle",
                                CIRCLE_KEYS[property].key);
        }
    return !json->failed;
}

static bool read_extra_cell(ArrayParser *array) {
    Json *json = array->json;
    if (json_skip_null(json))
        return true;
    array->has_text |= !array->given && json_peek(json) == '"';
    array->given = 1;
    RowBuffer *buffer = array->buffer;
    if (!array->has_text)
        return json_number(json, "a column of numbers, or one of text",
                           &buffer->columns[0].values[buffer->rows]);
    Bytes text;
    return json_string(json, "text, like the rest of this column", &text) &&
           row_buffer_set_text(buffer, 0, buffer->rows, text, json->error);
}

static bool read_element(ArrayParser *array) {
    if (array->is_extra)
        return read_extra_cell(array);
    return array->property == PROPERTY_COUNT ? read_circle(array)
                                             : read_property(array, array->property);
}

// Columns that have had no value yet are hidden from the table, and so take no memory in it.
static bool flush(ArrayParser *array) {
    BufferedColumn *columns = array->buffer->columns;
    double *values[PROPERTY_COUNT];
    for (CircleProperty property = 0; property < PROPERTY_COUNT; property++) {
        values[property] = columns[property].values;
        if (!(array->given >> property & 1))
            columns[property].values = NULL;
    }
    const bool ok = memory_table_append(array->table, &array->buffer, 1, NULL, array->json->error);
    for (CircleProperty property = 0; property < PROPERTY_COUNT; property++)
        columns[property].values = values[property];
    return ok;
}

static bool read_row(ArrayParser *array) {
    RowBuffer *buffer = array->buffer;
    if (array->table->rows + buffer->rows == FRAME_MAX_CIRCLES)
        return json_fail(array->json, "more than the limit of 4 billion circles");
    if (buffer->rows == buffer->capacity &&
        !row_buffer_reserve(buffer, buffer->rows + 1, array->json->error))
        return false;
    for (CircleProperty property = 0; property < PROPERTY_COUNT; property++)
        buffer->columns[property].values[buffer->rows] = NAN;
    if (!read_element(array))
        return false;
    if (++buffer->rows < BUFFERED_ROWS)
        return true;
    source_report_progress(array->json->source, array->parser->request->read.reporter);
    return flush(array);
}

// Adds a table to the arrays of `circles`.
static bool read_array(ArrayParser *array, InlineSeries *circles) {
    Json *json = array->json;
    if (!json_enter(json, '[',
                    array->property == PROPERTY_COUNT ? "an array of circles"
                                                      : "an array with a value for each circle") ||
        !memory_reserve((void *)&circles->arrays, &circles->array_capacity,
                        circles->array_count + 1, sizeof(Table *), json->error) ||
        !(array->table = memory_table_create(PROPERTY_COUNT, NULL, json->error)))
        return false;
    circles->arrays[circles->array_count++] = array->table;
    const JsonPosition start = json->token;
    array->buffer = row_buffer_create(PROPERTY_COUNT, NULL, json->error);
    bool ok = array->buffer != NULL;
    while (ok && json_next(json))
        ok = read_row(array);
    ok = ok && !json->failed && flush(array);
    row_buffer_free(array->buffer);
    return ok &&
           (array->table->rows == circles->arrays[0]->rows ||
            json_fail_at(json, start,
                         "expected %" PRIu64 " values like the arrays before it, not %" PRIu64,
                         circles->arrays[0]->rows, array->table->rows));
}

bool parse_array(SceneParser *parser, InlineSeries *circles, CircleProperty property) {
    ArrayParser array = {parser, &parser->json, .property = property};
    const bool ok = read_array(&array, circles);
    for (CircleProperty each = 0; each < PROPERTY_COUNT; each++)
        if (array.given >> each & 1)
            circles->properties[each] = array.table;
    return ok;
}

static bool read_extra_column(SceneParser *parser, InlineSeries *circles) {
    Json *json = &parser->json;
    ColumnList *extras = &circles->extras;
    const char *name = json_key(json);
    if (property_of_key(name) != PROPERTY_COUNT)
        return json_fail_at(json, json->key, "this array belongs beside \"columns\", not in it");
    if (json->key_size >= JSON_KEY_SIZE)
        return json_fail_at(json, json->key, "this name is longer than the limit of %d bytes",
                            JSON_KEY_SIZE - 1);
    if (extras->count + PROPERTY_COUNT == SERIES_MAX_COLUMNS)
        return json_fail(json, "more than the limit of %d columns", SERIES_MAX_COLUMNS);
    if (column_list_find(extras, name) < extras->count)
        return json_fail_at(json, json->key, KEY_REPEATED);
    ArrayParser array = {parser, json, .is_extra = true};
    return read_array(&array, circles) &&
           column_list_add(extras, bytes_of(name), array.has_text ? COLUMN_TEXT : COLUMN_NUMBER,
                           ROLE_NONE, json->error);
}

bool parse_extra_columns(SceneParser *parser, InlineSeries *circles) {
    Json *json = &parser->json;
    circles->first_extra = circles->array_count;
    bool ok = json_enter(json, '{', "an object of named arrays");
    while (ok && json_next(json))
        ok = read_extra_column(parser, circles);
    return ok && !json->failed;
}

static bool choose_unit(const ComponentRange *range, const Style *style, SettingId id,
                        double stated, ColorUnit *unit, Error *error) {
    if (style_has(style, id)) {
        *unit = (ColorUnit){stated, stated};
        return true;
    }
    const Magnitude found = {range->largest, range->fraction_line > 0};
    *unit = (ColorUnit){component_full_value(found), 1};
    if (range->largest <= unit->written)
        return true;
    if (component_full_value((Magnitude){.largest = range->largest}) == unit->written)
        return json_place_fail(&range->first_large, error, "expected a number from 0 to 1");
    return json_place_fail(&range->first_large, error,
                           "expected a number from 0 to 1, since line %" PRIu64
                           " has a fraction; for a range to 255, add \"%s\": 255",
                           range->fraction_line, setting_info(id)->key);
}

bool choose_color_units(const SceneParser *parser, const Style *style, InlineSeries *circles) {
    Error *error = parser->json.error;
    return choose_unit(&parser->rgb, style, SETTING_RGB_MAX, style->rgb_max, &circles->rgb,
                       error) &&
           choose_unit(&parser->alpha, style, SETTING_ALPHA_MAX, style->alpha_max, &circles->alpha,
                       error);
}

void report_array_warnings(SceneParser *parser) {
    report_ignored_keys(parser);
    if (parser->null_coordinates == 0)
        return;
    Error warning;
    error_format(&warning, false, "skipped a circle for a null coordinate (%" PRIu64 " in all)",
                 parser->null_coordinates);
    warn_at(parser, &parser->first_null_coordinate, &warning);
    parser->null_coordinates = 0;
}
