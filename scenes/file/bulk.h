// The long arrays of a scene file, read into a sheet an element at a time.
#pragma once

#include "formats/read/json/json.h"
#include "scenes/file/keys.h"
#include "scenes/file/sheet.h"
#include "scenes/settings.h"

// What the numbers of one kind say about their range.
typedef struct {
    double largest; // of those above the range of a fraction, or 0
    JsonPlace first_large;
    uint64_t fraction_line; // of the first that is not whole, or 0
} Evidence;

// The first few keys in circles that mean nothing.
typedef struct {
    char names[16][JSON_KEY_SIZE];
    size_t count;
    JsonPlace first;
    bool is_reported;
} ExtraKeys;

// What holds for all the arrays of an input.
typedef struct {
    Json *json;
    const Reporter *reporter;
    bool strict;
    ExtraKeys extra_keys;
    Evidence rgb, alpha;
    uint64_t unplaced; // nulls for x or y
    JsonPlace first_unplaced;
} Bulk;

// The field that a key of a circle sets: FIELD_RED for "color", and FIELD_COUNT for none.
Field bulk_field_of_key(const char *key);
// Adds every such key.
void bulk_list_keys(KeyList *list);

// Each reads the value at hand. The first is for "circles", the second for the parallel array of
// one field, and the third for "columns".
bool bulk_read_circles(Bulk *bulk, Sheet *sheet) MUST_CHECK;
bool bulk_read_array(Bulk *bulk, Sheet *sheet, Field field) MUST_CHECK;
bool bulk_read_columns(Bulk *bulk, Sheet *sheet) MUST_CHECK;

// Call at the end of each scene. Warns of extra keys, and of circles that had no position.
void bulk_report(Bulk *bulk);

// The range of a layer's colours: as its whole style states it, or else as all the numbers suggest.
bool bulk_color_units(const Bulk *bulk, const Style *style, ColorUnits *units,
                      Error *error) MUST_CHECK;
