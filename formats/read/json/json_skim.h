// Looks ahead through JSON by its brackets and quotes alone, which is several times quicker than
// parsing it. Nothing is checked, and the position does not move.
#pragma once

#include "formats/read/json/json.h"

// Set `depth` to the walk's, and `reach` to the most bytes worth looking through.
typedef struct {
    size_t depth, reach;
    size_t distance; // from the position
    bool has_escape; // in any string so far
} JsonSkim;

// Goes past the next string, be it a key or a value. `text` is as written, and valid until the next
// call. False past the bracket that brings `depth` to 0, or wherever the skim had to give up.
bool json_skim_string(Json *json, JsonSkim *skim, Bytes *text) MUST_CHECK;
