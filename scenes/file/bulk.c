#include "scenes/file/bulk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/io/encoding.h"
#include "formats/read/columns/memory_table.h"
#include "formats/read/json/json_tree.h"
#include "kernels/core/frame.h"
#include "kernels/core/memory.h"
#include "scenes/color.h"
#include "scenes/words.h"

enum { CHUNK_ROWS = 4096, BYTE_MAX = 255 };

// One array on its way into a table, whose columns are the fields.
typedef struct {
    Bulk *bulk;
    Json *json;
    Chunk *chunk;
    Table *table;
    unsigned given; // a bit for each column that has a value in any row
    Field field;    // of a parallel array
    bool has_text, has_number;
} Rows;

typedef bool ReadElement(Rows *rows);

static const struct {
    const char *key;
    Field field;
} CIRCLE_KEYS[] = {
    {"x", FIELD_X},       {"y", FIELD_Y},         {"r", FIELD_RADIUS},
    {"color", FIELD_RED}, {"alpha", FIELD_ALPHA}, {"z", FIELD_Z},
    {"vx", FIELD_VX},     {"vy", FIELD_VY},       {"radius", FIELD_RADIUS},
};

Field bulk_field_of_key(const char *key) {
    for (size_t i = 0; i < COUNT_OF(CIRCLE_KEYS); i++) {
        const char *known = CIRCLE_KEYS[i].key;
        if (key[0] == known[0] && key[1] == known[1] && (!key[1] || strcmp(key, known) == 0))
            return CIRCLE_KEYS[i].field;
    }
    return FIELD_COUNT;
}

void bulk_list_keys(KeyList *list) {
    for (size_t i = 0; i < COUNT_OF(CIRCLE_KEYS); i++)
        keys_add(list, CIRCLE_KEYS[i].key);
}

static inline void set(Rows *rows, Field field, double value) {
    rows->chunk->columns[field].values[rows->chunk->rows] = value;
    rows->given |= 1U << field;
}

// A number for red, green, blue or alpha.
static bool read_level(Rows *rows, Field field) {
    Json *json = rows->json;
    const bool is_alpha = field >= FIELD_ALPHA;
    Evidence *evidence = is_alpha ? &rows->bulk->alpha : &rows->bulk->rgb;
    double level = 0;
    if (!json_number(json, "a number from 0 to 1", &level))
        return false;
    if (level < 0 || level > BYTE_MAX)
        return json_fail(json, "expected a number from 0 to 1, not %g", level);
    if (level > MAX_OF(evidence->largest, is_alpha ? 1 : (double)COLOR_COMPONENT_MAX)) {
        if (evidence->largest == 0)
            evidence->first_large = json_place(json, json->token);
        evidence->largest = level;
    }
    if (evidence->fraction_line == 0 && level != (int)level)
        evidence->fraction_line = json->token.line;
    set(rows, field, level);
    return true;
}

static bool read_color_numbers(Rows *rows) {
    static const Field COMPONENTS[] = {FIELD_RED, FIELD_GREEN, FIELD_BLUE, FIELD_COLOR_ALPHA};
    Json *json = rows->json;
    if (!json_enter(json, '[', "a colour, such as \"tomato\", \"#ff8000\" or [1, 0.5, 0]"))
        return false;
    const JsonSpot start = json->token;
    size_t count = 0;
    while (json_next(json) && count++ < COUNT_OF(COMPONENTS))
        if (!read_level(rows, COMPONENTS[count - 1]))
            return false;
    return count == 3 || count == 4
               ? !json->failed
               : json_fail_at(json, start, "expected a colour of three or four numbers");
}

static bool read_color(Rows *rows) {
    Json *json = rows->json;
    if (json_peek(json) != '"')
        return read_color_numbers(rows);
    Bytes text;
    Color color;
    if (!json_string(json, "a colour", &text))
        return false;
    if (!color_parse(text.data, text.size, &color, json->error)) {
        json_blame(json, json->token);
        return false;
    }
    set(rows, FIELD_RED, -(double)color.red);
    set(rows, FIELD_GREEN, -(double)color.green);
    set(rows, FIELD_BLUE, -(double)color.blue);
    if (color.alpha < 1)
        set(rows, FIELD_COLOR_ALPHA, -(double)color.alpha);
    return true;
}

static bool note_unplaced(Rows *rows) {
    Bulk *bulk = rows->bulk;
    if (bulk->strict)
        return json_fail(rows->json, "expected a number, not null");
    if (bulk->unplaced++ == 0)
        bulk->first_unplaced = json_place(rows->json, rows->json->token);
    return true;
}

static bool read_field(Rows *rows, Field field) {
    Json *json = rows->json;
    if (json_skip_null(json))
        return field > FIELD_Y || note_unplaced(rows);
    if (field == FIELD_RED)
        return read_color(rows);
    if (field == FIELD_ALPHA)
        return read_level(rows, field);
    double value = 0;
    if (!json_number(json, "a finite number", &value))
        return false;
    if (field == FIELD_RADIUS && value < 0)
        return json_fail(json, "expected a radius of 0 or more, not %g", value);
    set(rows, field, value);
    return true;
}

static void warn_at(const Bulk *bulk, const JsonPlace *place, Error *warning) {
    json_place_blame(place, warning);
    report_notice(bulk->reporter, NOTICE_WARNING, "%s", warning->message);
}

// One warning names them all, so that a harmless key does not hide a misspelt one.
static void report_extra_keys(Bulk *bulk) {
    ExtraKeys *extra = &bulk->extra_keys;
    if (extra->count == 0 || extra->is_reported)
        return;
    KeyList known = {0};
    bulk_list_keys(&known);
    Error warning;
    error_format(&warning, false, "ignored in circles:");
    for (size_t i = 0; i < extra->count; i++) {
        const char *nearest = keys_nearest(&known, extra->names[i]);
        error_append(&warning, "%s \"%s\"", i ? "," : "", extra->names[i]);
        if (nearest)
            error_append(&warning, " (did you mean \"%s\"?)", nearest);
    }
    warn_at(bulk, &extra->first, &warning);
    extra->is_reported = true;
}

static void note_extra_key(ExtraKeys *extra, const Json *json) {
    if (extra->is_reported || extra->count == COUNT_OF(extra->names))
        return;
    for (size_t i = 0; i < extra->count; i++)
        if (strcmp(extra->names[i], json_key(json)) == 0)
            return;
    if (extra->count == 0)
        extra->first = json_place(json, json->key);
    memcpy(extra->names[extra->count++], json_key(json), JSON_KEY_SIZE);
}

static bool pass_extra_key(Bulk *bulk) {
    Json *json = bulk->json;
    note_extra_key(&bulk->extra_keys, json);
    const int byte = json_peek(json);
    double number = 0;
    Bytes text;
    if (byte == '-' || (byte >= '0' && byte <= '9'))
        return json_number(json, "a value", &number);
    if (byte == '"')
        return json_string(json, "a value", &text);
    json_tree_free(json_tree_read(json));
    return !json->failed;
}

static bool read_circle(Rows *rows) {
    Json *json = rows->json;
    if (!json_enter(json, '{', "a circle, such as {\"x\": 0.5, \"y\": 0.5, \"r\": 0.1}"))
        return false;
    const JsonSpot start = json->token;
    unsigned seen = 0;
    while (json_next(json)) {
        const Field field = bulk_field_of_key(json_key(json));
        if (field != FIELD_COUNT && (seen >> field & 1))
            return json_fail_at(json, json->key, KEY_REPEATED);
        seen |= 1U << field;
        if (!(field == FIELD_COUNT ? pass_extra_key(rows->bulk) : read_field(rows, field)))
            return false;
    }
    for (Field field = FIELD_X; field <= FIELD_Y; field++)
        if (!(seen >> field & 1)) {
            report_extra_keys(rows->bulk); // one of them may be this key, misspelt
            return json_fail_at(json, start, "expected the key \"%s\" in this circle",
                                CIRCLE_KEYS[field].key);
        }
    return !json->failed;
}

static bool read_array_element(Rows *rows) {
    return read_field(rows, rows->field);
}

static bool read_extra_cell(Rows *rows) {
    Json *json = rows->json;
    if (json_skip_null(json))
        return true;
    if (rows->has_number || (!rows->has_text && json_peek(json) != '"')) {
        double value = 0;
        rows->has_number = true;
        if (!json_number(json, "a column of numbers, or one of text", &value))
            return false;
        set(rows, 0, value);
        return true;
    }
    Bytes text;
    rows->has_text = true;
    rows->given = 1;
    return json_string(json, "text, like the rest of this column", &text) &&
           chunk_set_text(rows->chunk, 0, rows->chunk->rows, text, json->error);
}

// Columns that have had no value yet are hidden from the table, and so take no memory in it.
static bool flush(Rows *rows) {
    ChunkColumn *columns = rows->chunk->columns;
    double *values[FIELD_COUNT];
    for (Field field = 0; field < FIELD_COUNT; field++) {
        values[field] = columns[field].values;
        if (!(rows->given >> field & 1))
            columns[field].values = NULL;
    }
    const bool ok = memory_table_append(rows->table, &rows->chunk, 1, NULL, rows->json->error);
    for (Field field = 0; field < FIELD_COUNT; field++)
        columns[field].values = values[field];
    return ok;
}

static bool read_row(Rows *rows, ReadElement *read_element) {
    Chunk *chunk = rows->chunk;
    if (rows->table->rows + chunk->rows == FRAME_MAX_CIRCLES)
        return json_fail(rows->json, "more than the limit of 4 billion circles");
    if (chunk->rows == chunk->capacity && !chunk_reserve(chunk, chunk->rows + 1, rows->json->error))
        return false;
    for (Field field = 0; field < FIELD_COUNT; field++)
        chunk->columns[field].values[chunk->rows] = NAN;
    if (!read_element(rows))
        return false;
    if (++chunk->rows < CHUNK_ROWS)
        return true;
    source_report_progress(rows->json->source, rows->bulk->reporter);
    return flush(rows);
}

// On success `rows->table` is the caller's.
static bool read_rows(Rows *rows, Sheet *sheet, ReadElement *read_element, const char *expected) {
    Json *json = rows->json;
    if (!json_enter(json, '[', expected))
        return false;
    const JsonSpot start = json->token;
    rows->chunk = chunk_create(FIELD_COUNT, NULL, json->error);
    rows->table = rows->chunk ? memory_table_create(FIELD_COUNT, NULL, json->error) : NULL;
    bool ok = rows->table != NULL;
    while (ok && json_next(json))
        ok = read_row(rows, read_element);
    ok = ok && !json->failed && flush(rows);
    chunk_free(rows->chunk);
    if (ok && sheet->has_rows && rows->table->rows != sheet->rows)
        ok = json_fail_at(json, start,
                          "expected %" PRIu64 " values like the arrays before it, not %" PRIu64,
                          sheet->rows, rows->table->rows);
    if (ok) {
        sheet->has_rows = true;
        sheet->rows = rows->table->rows;
    } else if (rows->table) {
        rows->table->close(rows->table);
    }
    return ok;
}

static bool read_fields(Rows *rows, Sheet *sheet, ReadElement *read_element, const char *expected) {
    if (!read_rows(rows, sheet, read_element, expected))
        return false;
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (rows->given >> field & 1)
            sheet->fields[field] = (Strand){rows->table, field};
    if (rows->given == 0)
        rows->table->close(rows->table);
    return true;
}

bool bulk_read_circles(Bulk *bulk, Sheet *sheet) {
    Rows rows = {.bulk = bulk, .json = bulk->json};
    return read_fields(&rows, sheet, read_circle, "an array of circles");
}

bool bulk_read_array(Bulk *bulk, Sheet *sheet, Field field) {
    Rows rows = {.bulk = bulk, .json = bulk->json, .field = field};
    return read_fields(&rows, sheet, read_array_element, "an array with a value for each circle");
}

static bool read_extra_column(Bulk *bulk, Sheet *sheet) {
    Json *json = bulk->json;
    const char *name = json_key(json);
    if (bulk_field_of_key(name) != FIELD_COUNT)
        return json_fail_at(json, json->key, "this array belongs beside \"columns\", not in it");
    if (json->key_size >= JSON_KEY_SIZE)
        return json_fail_at(json, json->key, "this name is longer than the limit of %d bytes",
                            JSON_KEY_SIZE - 1);
    if (sheet->extra_count + FIELD_COUNT == SERIES_MAX_COLUMNS)
        return json_fail(json, "more than the limit of %d columns", SERIES_MAX_COLUMNS);
    for (size_t i = 0; i < sheet->extra_count; i++)
        if (strcmp(name, sheet->extras[i].name) == 0)
            return json_fail_at(json, json->key, KEY_REPEATED);
    if (!memory_reserve((void *)&sheet->extras, &sheet->extra_capacity, sheet->extra_count + 1,
                        sizeof *sheet->extras, json->error))
        return false;
    ExtraColumn *extra = &sheet->extras[sheet->extra_count++];
    *extra = (ExtraColumn){.name = utf8_copy(bytes_of(name), json->error)};
    Rows rows = {.bulk = bulk, .json = json};
    if (!extra->name ||
        !read_rows(&rows, sheet, read_extra_cell, "an array with a value for each circle"))
        return false;
    extra->table = rows.table;
    extra->type = rows.has_text ? COLUMN_TEXT : COLUMN_NUMBER;
    return true;
}

bool bulk_read_columns(Bulk *bulk, Sheet *sheet) {
    if (!json_enter(bulk->json, '{', "an object of named arrays"))
        return false;
    while (json_next(bulk->json))
        if (!read_extra_column(bulk, sheet))
            return false;
    return !bulk->json->failed;
}

static bool settle_unit(const Evidence *evidence, const Style *style, SettingId id, double stated,
                        ColorUnit *unit, Error *error) {
    if (style_has(style, id)) {
        *unit = (ColorUnit){stated, stated};
        return true;
    }
    const bool has_large = evidence->largest > 0;
    *unit = (ColorUnit){has_large ? BYTE_MAX : 1, 1};
    if (has_large && evidence->largest <= 2)
        return json_place_fail(&evidence->first_large, error, "expected a number from 0 to 1");
    if (has_large && evidence->fraction_line > 0)
        return json_place_fail(&evidence->first_large, error,
                               "expected a number from 0 to 1, since line %" PRIu64
                               " has a fraction; for a range to 255, add \"%s\": 255",
                               evidence->fraction_line, setting_info(id)->key);
    return true;
}

bool bulk_color_units(const Bulk *bulk, const Style *style, ColorUnits *units, Error *error) {
    return settle_unit(&bulk->rgb, style, SETTING_RGB_MAX, style->rgb_max, &units->rgb, error) &&
           settle_unit(&bulk->alpha, style, SETTING_ALPHA_MAX, style->alpha_max, &units->alpha,
                       error);
}

void bulk_report(Bulk *bulk) {
    report_extra_keys(bulk);
    if (bulk->unplaced == 0)
        return;
    Error warning;
    error_format(&warning, false, "skipped a circle for a null coordinate (%" PRIu64 " in all)",
                 bulk->unplaced);
    warn_at(bulk, &bulk->first_unplaced, &warning);
    bulk->unplaced = 0;
}
