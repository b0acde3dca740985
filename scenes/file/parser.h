// Parses a scene file as it is written. Files are opened and formulas compiled only after the end
// of the scene, since its keys may come in any order.
#pragma once

#include "formats/read/json/json_tree.h"
#include "scenes/file/document.h"
#include "scenes/file/inline_series.h"

enum { SCENE_VERSION = 1, SCENE_MAX_LAYERS = 16384 };

// What the numbers for red, green and blue, or those for alpha, show of whether they run to 255.
typedef struct {
    double largest; // of those above the range of a fraction, or 0
    JsonPlace first_large;
    uint64_t fraction_line; // of the first that is not whole, or 0
} ComponentRange;

// One for each file, however many scenes it holds.
typedef struct {
    Json json;
    const InputRequest *request;
    Document *document; // the one being made, which keeps the texts
    ComponentRange rgb, alpha;
    char ignored_keys[16][JSON_KEY_SIZE]; // the first few unknown keys in circles
    size_t ignored_key_count;
    bool has_reported_ignored_keys;
    uint64_t null_coordinates;
    JsonPlace first_ignored_key, first_null_coordinate;
} SceneParser;

typedef struct {
    JsonPlace place;
    Style style;
    InlineSeries *circles;
    JsonTree *file, *generate, *motion; // the first is a string
    JsonTree *read_choices[READ_CHOICE_COUNT];
} WrittenLayer;

typedef struct {
    Settings settings;
    uint64_t frames; // 0 where it states none
    double fps;
    bool states_fps;
    WrittenLayer *layers; // at least one
    size_t layer_count, layer_capacity;
} WrittenScene;

// Whether its `fps` is meant, as it is for any scene that moves.
static inline bool written_scene_has_rate(const WrittenScene *scene) {
    return scene->states_fps || scene->frames > 1;
}

// Reads the next scene, and nothing after it. `scene` starts as zeros; free its layers even after a
// failure.
bool parse_scene(SceneParser *parser, WrittenScene *scene) MUST_CHECK;
void written_scene_free_layers(WrittenScene *scene);

// The document takes over `text`, which is NULL after a failure. Returns it, or NULL.
const char *keep_text(Document *document, char *text, Error *error) MUST_CHECK;

// The size in bytes of the next scene, found without parsing it, if it is sure to be one frame
// long. Otherwise 0.
size_t measure_still_scene(Json *json);
