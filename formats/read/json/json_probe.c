#include "formats/read/json/json_probe.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "formats/read/json/json.h"
#include "formats/read/text/lines.h"
#include "formats/read/text/words.h"

// The first byte from `*offset` on that is not white space, and its offset; EOF if none is near.
static bool peek_visible(Source *source, size_t *offset, int *visible, Error *error) {
    for (*visible = EOF; *offset < LINE_LIMIT; ++*offset) {
        if (!source_extend(source, *offset + 1, error))
            return false;
        if (*offset == source_window(source).size)
            break;
        const int byte = (uint8_t)source_window(source).data[*offset];
        if (byte != '\n' && !is_blank((char)byte)) {
            *visible = byte;
            break;
        }
    }
    return true;
}

enum { MOST_COMMENT_BYTES = 16 << 10 };

// The line at `*offset`, which moves past it. A carriage return ends a line too.
static bool peek_line(Source *source, size_t *offset, Bytes *line, Error *error) {
    size_t end = *offset;
    for (; end < MOST_COMMENT_BYTES; end++) {
        if (!source_extend(source, end + 1, error))
            return false;
        const Bytes window = source_window(source);
        if (end == window.size || window.data[end] == '\n' || window.data[end] == '\r')
            break;
    }
    *line = text_trim((Bytes){source_window(source).data + *offset, end - *offset});
    *offset = end < source_window(source).size ? end + 1 : MOST_COMMENT_BYTES;
    return true;
}

static bool probe_after_comments(Source *source, bool *matches, Error *error) {
    Bytes line = bytes_of("");
    bool in_block = false;
    for (size_t offset = 0; offset < MOST_COMMENT_BYTES;) {
        if (!peek_line(source, &offset, &line, error))
            return false;
        in_block |= bytes_start_with(line, "/*");
        if (!in_block && line.size > 0 && !strchr("#/`", line.data[0]))
            break;
        in_block &= !memmem(line.data, line.size, "*/", 2);
    }
    *matches = word_is_among(line, "{ [ {} []") || bytes_start_with(line, "{\"") ||
               bytes_start_with(line, "[{");
    return true;
}

bool json_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    size_t offset = 0;
    int first = EOF, second = EOF;
    if (!peek_visible(source, &offset, &first, error))
        return false;
    if (first == EOF && offset < LINE_LIMIT)
        return error_set(error, "%s is empty", source_name(source));
    if (first == '#' || first == '/' || first == '`')
        return probe_after_comments(source, matches, error);
    offset++;
    if (first == '[' && !peek_visible(source, &offset, &second, error))
        return false;
    *matches = first == '{' || (first == '[' && !isalpha(second)); // a table may start "[Data]"
    return true;
}

enum { MOST_BYTES_PROBED = 1 << 20 };

// What the keys of an input's first object say about it.
typedef struct {
    bool is_in_array; // so it could be a circle; otherwise it could be a scene
    size_t values;    // an array or object counts as two
    bool has_x, has_y;
    bool has_other_key;  // that a circle, or a scene without circles, does not have
    bool has_named_key;  // such a key, which an option names as a column
    bool has_coordinate; // an x or y that cannot be the number of a column
    bool has_circles;    // in any form but a file
    bool has_file;
    bool has_features, has_geojson_type, has_geometry;
} FirstObject;

static const char CIRCLE_KEYS[] = "x y z r radius color alpha vx vy";
// A scene that has only these is a blank picture. Later keys need not be added: they matter only
// in a scene with circles, which is known by those.
static const char BLANK_SCENE_KEYS[] =
    "$schema version description size view aspect background edges blend seed frames fps r radius "
    "radius_by radius_scale radius_range radius_domain min_radius color color_by colormap "
    "color_range color_scale categories rgb_max alpha alpha_by alpha_max shading order";

static bool is_key_among(Bytes key, const char *keys) {
    for (Bytes rest = bytes_of(keys); rest.size > 0;) {
        const Bytes known = word_take(&rest);
        if (known.size == key.size && memcmp(known.data, key.data, key.size) == 0)
            return true;
    }
    return false;
}

static bool is_geographic(const FirstObject *object) {
    return object->has_features || (object->has_geojson_type && object->has_geometry);
}

static void examine_key(FirstObject *object, Json *json, const char *const *column_texts) {
    const Bytes key = json_whole_key(json);
    const int first = json_peek(json);
    const bool is_position = is_key_among(key, "x y");
    object->has_x |= is_key_among(key, "x");
    object->has_y |= is_key_among(key, "y");
    if (!is_key_among(key, object->is_in_array ? CIRCLE_KEYS : BLANK_SCENE_KEYS)) {
        object->has_other_key = true;
        for (; column_texts && *column_texts && !is_position; column_texts++)
            object->has_named_key |= text_names_column(*column_texts, key);
    }
    object->has_circles |= (first == '[' && (is_position || is_key_among(key, "circles layers"))) ||
                           (first == '{' && is_key_among(key, "generate columns"));
    object->has_file |= first == '"' && is_key_among(key, "file");
    object->has_geometry |= is_key_among(key, "geometry geometries coordinates");
    if (first == '[' && is_key_among(key, "features")) {
        const int second = json_peek_at(json, 1);
        object->has_features = second == '{' || (second == ']' && object->has_geojson_type);
    }
}

static bool examine_value(FirstObject *object, Json *json) {
    const bool is_type = strcmp(json_key(json), "type") == 0;
    const bool is_position = is_key_among(json_whole_key(json), "x y");
    const bool is_container = json_peek(json) == '[' || json_peek(json) == '{';
    object->values += 1 + (size_t)is_container;
    if (is_container)
        return json_skip(json, MOST_BYTES_PROBED);
    JsonScalar value;
    if (!json_scalar(json, &value))
        return false;
    object->has_coordinate |= is_position && value.kind == JSON_NUMBER &&
                              !(value.number >= 1 && value.number == floor(value.number));
    object->has_geojson_type |=
        is_type &&
        is_key_among(value.text, "Feature FeatureCollection Point MultiPoint LineString "
                                 "MultiLineString Polygon MultiPolygon GeometryCollection");
    return true;
}

// Stops at the key that decides, so that neither a scene's circles nor a map's features are read.
static void examine_object(FirstObject *object, Json *json, const char *const *column_texts) {
    if (!json_enter(json, '{', "an object"))
        return;
    while (json_next(json)) {
        examine_key(object, json, column_texts);
        if (!object->is_in_array && (object->has_circles || is_geographic(object)))
            return;
        if (!examine_value(object, json))
            return;
    }
}

static bool is_record(const FirstObject *object, Json *json) {
    if (object->is_in_array)
        return object->has_named_key ||
               (object->has_other_key && !(object->has_x && object->has_y));
    if (object->has_circles)
        return false;
    if (is_geographic(object) || (object->has_named_key && !object->has_file))
        return true;
    // One object alone is likelier a scene with a mistake, which its own reader explains.
    const bool is_no_scene =
        object->has_file ? object->has_coordinate || object->has_named_key : object->has_other_key;
    return is_no_scene && object->values >= 2 && json_peek(json) == '{';
}

// Malformed JSON is no failure here, since the reader will report it.
static bool examine_start(Source *source, const char *const *column_texts, FirstObject *object,
                          bool *is_table, Error *error) {
    Json json;
    json_start(&json, source);
    json.error = error;
    json.keeps_bytes = true;
    const int first = json_peek(&json);
    const int second = first == '[' ? json_peek_at(&json, 1) : JSON_END;
    *object = (FirstObject){.is_in_array = first == '['};
    *is_table = second == '[';
    if (first == '{' || (second == '{' && json_enter(&json, '[', "an array") && json_next(&json))) {
        examine_object(object, &json, column_texts);
        *is_table = !json.failed && is_record(object, &json);
    } else if (first == '[' && !*is_table && second != ']') { // JSON lines, each an array
        *is_table = json_skip(&json, MOST_BYTES_PROBED) && json_peek(&json) == '[';
    }
    json_finish(&json);
    return !json.is_unreadable;
}

bool json_table_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    FirstObject object;
    return examine_start(source, options->column_texts, &object, matches, error);
}

bool json_is_geographic(Source *source, bool *result, Error *error) {
    FirstObject object;
    const bool ok = examine_start(source, NULL, &object, &(bool){false}, error);
    *result = is_geographic(&object);
    return ok;
}
