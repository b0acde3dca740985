#include "formats/read/json/json_rows.h"

#include <stdlib.h>

#include "formats/read/columns/column_list.h"
#include "formats/read/text/value.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

enum { LONGEST_VECTOR = 16, AXES = 3 };

// A GeoJSON position. Its numbers are not kept as text.
typedef struct {
    double values[AXES];
    size_t count;
} GeoPosition;

typedef struct {
    Json *json;
    Labels *paths;
    JsonRowVisitor *visit;
    void *context;
    JsonOmissions *omissions;
    JsonRow row;
    char *path;
    size_t path_size, path_capacity;
    GeoPosition *positions; // of the current feature
    size_t position_count, position_capacity;
    bool has_other_geometry; // the current feature has one that is no point
} RowWalk;

static bool append_bytes(char **buffer, size_t *size, size_t *capacity, Bytes bytes, Error *error) {
    if (*size + bytes.size >= *capacity &&
        !memory_reserve((void *)buffer, capacity, *size + bytes.size + 1, 1, error))
        return false;
    memcpy(*buffer + *size, bytes.data, bytes.size);
    *size += bytes.size;
    return true;
}

static bool extend_path(RowWalk *walk, Bytes part) {
    return append_bytes(&walk->path, &walk->path_size, &walk->path_capacity, part,
                        walk->json->error);
}

static bool add_cell(RowWalk *walk, Bytes path, const JsonScalar *value) {
    Error *error = walk->json->error;
    JsonRow *row = &walk->row;
    JsonCell cell = {0, value->kind, value->number, row->text_size, value->text.size};
    if (!labels_index(walk->paths, path, &cell.path, error))
        return false;
    if (cell.path >= SERIES_MAX_COLUMNS || row->cell_count == SERIES_MAX_COLUMNS) {
        column_limit_error(error);
        json_locate_error(walk->json, walk->json->token);
        return false;
    }
    if (!append_bytes(&row->text, &row->text_size, &row->text_capacity, value->text, error) ||
        (row->cell_count == row->cell_capacity &&
         !memory_reserve((void *)&row->cells, &row->cell_capacity, row->cell_count + 1, sizeof cell,
                         error)))
        return false;
    row->cells[row->cell_count++] = cell;
    return true;
}

static bool read_cell(RowWalk *walk) {
    JsonScalar value;
    return json_scalar(walk->json, &value) &&
           add_cell(walk, (Bytes){walk->path, walk->path_size}, &value);
}

static bool is_at_container(Json *json) {
    const int byte = json_peek(json);
    return byte == '[' || byte == '{';
}

static bool read_element(RowWalk *walk, size_t position) {
    char text[24];
    char *start = text + sizeof text;
    for (; position > 0; position /= 10)
        *--start = (char)('0' + position % 10);
    *--start = PATH_ELEMENT[0];
    const size_t stem = walk->path_size;
    const bool ok = extend_path(walk, bytes_between(start, text + sizeof text)) && read_cell(walk);
    walk->path_size = stem;
    return ok;
}

// An array inside a record gives a column for each of its first values.
static bool read_vector(RowWalk *walk) {
    Json *json = walk->json;
    const uint64_t line = json->token.line;
    bool ok = json_enter(json, '[', "an array"), is_whole = true;
    for (size_t position = 1; ok && json_next(json); position++) {
        is_whole = is_whole && position <= LONGEST_VECTOR && !is_at_container(json);
        ok = is_whole ? read_element(walk, position) : json_skip(json, UINT64_MAX);
    }
    if (!is_whole && walk->omissions->arrays++ == 0)
        walk->omissions->first_array_line = line;
    return ok && !json->failed;
}

static bool read_members(RowWalk *walk) {
    Json *json = walk->json;
    const size_t stem = walk->path_size;
    bool ok = json_enter(json, '{', "an object");
    while (ok && json_next(json)) {
        ok = (stem == 0 || extend_path(walk, bytes_of(PATH_KEY))) &&
             extend_path(walk, json_whole_key(json));
        const int byte = json_peek(json);
        ok = ok && (byte == '{' ? read_members : byte == '[' ? read_vector : read_cell)(walk);
        walk->path_size = stem;
    }
    return ok && !json->failed;
}

static bool read_array_row(RowWalk *walk) {
    Json *json = walk->json;
    bool ok = json_enter(json, '[', "a row: an array or an object");
    for (size_t position = 1; ok && json_next(json); position++)
        ok = is_at_container(json) ? json_expected(json, "a number or text in this row")
                                   : read_element(walk, position);
    return ok && !json->failed;
}

static void start_row(RowWalk *walk) {
    walk->row.is_array = json_peek(walk->json) == '[';
    walk->row.line = walk->json->token.line;
    walk->row.cell_count = walk->row.text_size = walk->path_size = walk->position_count = 0;
    walk->has_other_geometry = false;
}

static bool read_record(RowWalk *walk) {
    start_row(walk);
    const bool ok = json_skip_null(walk->json) ||
                    (json_peek(walk->json) == '{' ? read_members : read_array_row)(walk);
    return ok && walk->visit(walk->context, &walk->row, walk->json->error);
}

static bool read_position(RowWalk *walk) {
    Json *json = walk->json;
    GeoPosition position = {{0}, 0};
    bool ok = json_enter(json, '[', "a position, such as [10.7, 59.9]");
    for (JsonScalar value; ok && json_next(json);) {
        if (!json_scalar(json, &value))
            return false;
        if (value.kind == JSON_TEXT) {
            const Value quoted = value_of(value.text);
            if (quoted.kind == VALUE_TEXT)
                return json_fail(json, "expected a number, not \"%.*s\"", EXCERPT(value.text));
            value.number = quoted.under[MARK_POINT];
        }
        if (position.count < AXES)
            position.values[position.count++] = value.number;
    }
    if (!ok || json->failed ||
        !memory_reserve((void *)&walk->positions, &walk->position_capacity,
                        walk->position_count + 1, sizeof position, json->error))
        return false;
    walk->positions[walk->position_count++] = position;
    return true;
}

// One position or an array of them. The type may come later, and says whether they are points.
static bool read_coordinates(RowWalk *walk) {
    Json *json = walk->json;
    if (json_peek(json) != '[' || json_peek_at(json, 1) != '[')
        return read_position(walk);
    bool ok = json_enter(json, '[', "an array");
    while (ok && json_next(json))
        ok = json_peek(json) == '[' && json_peek_at(json, 1) == '[' ? json_skip(json, UINT64_MAX)
                                                                    : read_position(walk);
    return ok && !json->failed;
}

static bool visit_position(RowWalk *walk, const GeoPosition *position) {
    static const char *const PATHS[AXES] = {PATH_GEOJSON "longitude", PATH_GEOJSON "latitude",
                                            PATH_GEOJSON "altitude"};
    const size_t shared_cells = walk->row.cell_count;
    bool ok = true;
    for (size_t axis = 0; ok && axis < AXES && axis < position->count; axis++)
        ok = add_cell(walk, bytes_of(PATHS[axis]),
                      &(JsonScalar){JSON_NUMBER, position->values[axis], bytes_of("")});
    ok = ok && walk->visit(walk->context, &walk->row, walk->json->error);
    walk->row.cell_count = shared_cells;
    return ok;
}

static bool read_geojson_object(RowWalk *walk, bool *is_collection);

static bool read_feature(RowWalk *walk) {
    start_row(walk);
    bool is_collection = false;
    if (!json_skip_null(walk->json) && !read_geojson_object(walk, &is_collection))
        return false;
    if (is_collection)
        return true;
    if (walk->has_other_geometry && walk->omissions->features++ == 0)
        walk->omissions->first_feature_line = walk->row.line;
    if (walk->position_count == 0 && !walk->has_other_geometry) // a feature with no place
        return visit_position(walk, &(GeoPosition){{0}, 0});
    for (size_t i = 0; i < walk->position_count; i++)
        if (!visit_position(walk, &walk->positions[i]))
            return false;
    return true;
}

static bool read_geometry(RowWalk *walk) {
    return read_geojson_object(walk, &(bool){false});
}

static bool read_each(RowWalk *walk, bool (*read)(RowWalk *walk)) {
    bool ok = json_enter(walk->json, '[', "an array");
    while (ok && json_next(walk->json))
        ok = read(walk);
    return ok && !walk->json->failed;
}

static bool read_geojson_member(RowWalk *walk, const char *key) {
    Json *json = walk->json;
    walk->path_size = 0;
    if (strcmp(key, "properties") == 0 && json_peek(json) == '{')
        return read_members(walk);
    if (strcmp(key, "geometry") == 0)
        return read_geometry(walk);
    if (strcmp(key, "geometries") == 0)
        return read_each(walk, read_geometry);
    if (strcmp(key, "id") == 0 && !is_at_container(json))
        return extend_path(walk, bytes_of(PATH_GEOJSON "id")) && read_cell(walk);
    return json_skip(json, UINT64_MAX);
}

// A collection, a feature or a geometry, with its members in any order.
static bool read_geojson_object(RowWalk *walk, bool *is_collection) {
    Json *json = walk->json;
    const size_t earlier_positions = walk->position_count;
    bool has_coordinates = false, is_point = false;
    bool ok = json_enter(json, '{', "a GeoJSON object");
    while (ok && json_next(json)) {
        const char *key = json_key(json);
        Bytes type;
        if (json_skip_null(json))
            continue;
        if (strcmp(key, "type") == 0) {
            ok = json_string(json, "the name of a GeoJSON type", &type);
            is_point = ok && word_is_among(type, "Point MultiPoint");
        } else if (strcmp(key, "features") == 0) {
            *is_collection = true;
            ok = read_each(walk, read_feature);
        } else if (strcmp(key, "coordinates") == 0) {
            has_coordinates = true;
            ok = read_coordinates(walk);
        } else {
            ok = read_geojson_member(walk, key);
        }
    }
    if (has_coordinates && !is_point) {
        walk->position_count = MIN_OF(walk->position_count, earlier_positions);
        walk->has_other_geometry = true;
    }
    return ok && !json->failed;
}

static bool read_input(RowWalk *walk, bool (*read_row)(RowWalk *walk)) {
    Json *json = walk->json;
    const int second = json_peek(json) == '[' ? json_peek_at(json, 1) : JSON_END;
    if (second == '[' || second == '{' || second == ']')
        return read_each(walk, read_row) &&
               (json_peek(json) == JSON_END ||
                json_expected(json, "the end of the input after the array of rows")) &&
               !json->failed;
    while (json_peek(json) != JSON_END)
        if (!read_row(walk))
            return false;
    return !json->failed;
}

bool json_walk_rows(Json *json, bool is_geographic, Labels *paths, JsonRowVisitor *visit,
                    void *context, JsonOmissions *omissions) {
    RowWalk walk = {
        .json = json, .paths = paths, .visit = visit, .context = context, .omissions = omissions};
    *omissions = (JsonOmissions){0};
    const bool ok = read_input(&walk, is_geographic ? read_feature : read_record);
    free(walk.row.cells);
    free(walk.row.text);
    free(walk.path);
    free(walk.positions);
    return ok;
}
