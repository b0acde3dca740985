// Finds the rows in JSON data, one at a time: the elements of an array, the values of JSON lines,
// or the points of GeoJSON.
#pragma once

#include "formats/read/columns/labels.h"
#include "formats/read/json/json.h"

// A cell is known by its path: the keys that lead to it, joined by these marks.
#define PATH_KEY "\x01"
#define PATH_ELEMENT "\x02" // before a position in an array, from 1
#define PATH_GEOJSON "\x03" // starts the paths that are no properties

typedef struct {
    uint32_t path; // its index among the paths
    JsonKind kind;
    double number;
    size_t text_offset, text_size;
} JsonCell;

typedef struct {
    JsonCell *cells;
    size_t cell_count, cell_capacity;
    char *text; // of all the cells
    size_t text_size, text_capacity;
    uint64_t line;
    bool is_array;
} JsonRow;

static inline Bytes json_cell_text(const JsonRow *row, const JsonCell *cell) {
    return (Bytes){row->text + cell->text_offset, cell->text_size};
}

// Returns false to end the walk, with a failure or without one.
typedef bool JsonRowVisitor(void *context, const JsonRow *row, Error *error);

// What a walk passed over.
typedef struct {
    uint64_t features, first_feature_line; // that are no points
    uint64_t arrays, first_array_line;     // that are too long or too deep to be columns
} JsonOmissions;

// Walks to the end of the input, adding each new path to `paths`. Returns false if it stops early.
bool json_walk_rows(Json *json, bool is_geographic, Labels *paths, JsonRowVisitor *visit,
                    void *context, JsonOmissions *omissions) MUST_CHECK;
