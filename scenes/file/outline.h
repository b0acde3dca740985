// A scene file as it is written, before any file is opened or formula compiled. Those wait for the
// end of the scene, since its keys may come in any order.
#pragma once

#include "formats/read/json/json_tree.h"
#include "scenes/file/bulk.h"
#include "scenes/settings.h"

enum { SCENE_VERSION = 1, SCENE_MAX_LAYERS = 16384 };

typedef struct {
    JsonPlace place;
    Style style;
    Sheet sheet;
    JsonTree *file, *input_format, *generate, *motion; // the first two are strings
} LayerOutline;

// All zeros is an empty outline.
typedef struct {
    Settings settings;
    uint64_t frames; // 0 where it states none
    double fps;
    JsonTree *description; // a string, or NULL
    LayerOutline *layers;  // at least one
    size_t layer_count, layer_capacity;
    char **texts; // that the settings and styles borrow
    size_t text_count, text_capacity;
} Outline;

// Reads the scene at hand, and nothing after it. Free the outline whatever comes of that.
bool outline_read(Bulk *bulk, Outline *outline) MUST_CHECK;
void outline_free(Outline *outline);

// The bytes in the scene at hand, found without parsing it, if it is sure to be one frame long.
// Otherwise 0.
size_t outline_measure_still(Json *json);
