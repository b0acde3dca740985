#include "scenes/file/parser.h"

#include <stdlib.h>

#include "formats/read/json/json_skim.h"
#include "formats/read/text/number.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"
#include "scenes/file/arrays.h"
#include "scenes/file/values.h"

// Skimming a pipe keeps its bytes in memory, and delays an error message.
#define SKIM_REACH ((size_t)64 << 20)

#define IF_DATA                                                                                    \
    "If this is data, make it an array of rows: pick that out with `jq`, or save it from pandas "  \
    "with to_json(orient=\"records\")"
#define TOO_NEW "this scene is version %g, and needs a newer circler: this one reads version %d"

// The keys besides the settings and the parallel arrays.
typedef enum {
    SCENE_KEY_CIRCLES,
    SCENE_KEY_FILE,
    SCENE_KEY_GENERATE,
    SCENE_KEY_COLUMNS,
    SCENE_KEY_MOTION,
    SCENE_KEY_DESCRIPTION,
    SCENE_KEY_LAYERS, // this and the rest are for the whole scene
    SCENE_KEY_VERSION,
    SCENE_KEY_FRAMES,
    SCENE_KEY_FPS,
    SCENE_KEY_SCHEMA,
    SCENE_KEY_COUNT,
} SceneKey;

static const char *const SCENE_KEYS[SCENE_KEY_COUNT] = {
    "circles", "file",    "generate", "columns", "motion", "description",
    "layers",  "version", "frames",   "fps",     "$schema"};

// The object of a scene or a layer, while it is read. A scene without "layers" is its own layer.
typedef struct {
    SceneParser *parser;
    Json *json;
    WrittenScene *scene;
    bool is_scene;
    Settings *settings;
    WrittenLayer layer;
    unsigned keys, arrays; // a bit for each SceneKey and each CircleProperty seen
    const char *source;    // the key that gave the circles
} ObjectParser;

static bool read_object(ObjectParser *object);

static void free_layer(WrittenLayer *layer) {
    if (layer->circles)
        layer->circles->series.close(&layer->circles->series);
    json_tree_free(layer->file);
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++)
        json_tree_free(layer->read_choices[choice]);
    json_tree_free(layer->generate);
    json_tree_free(layer->motion);
}

void written_scene_free_layers(WrittenScene *scene) {
    for (size_t i = 0; i < scene->layer_count; i++)
        free_layer(&scene->layers[i]);
    free(scene->layers);
}

const char *keep_text(Document *document, char *text, Error *error) {
    if (text && memory_reserve((void *)&document->texts, &document->text_capacity,
                               document->text_count + 1, sizeof text, error))
        return document->texts[document->text_count++] = text;
    free(text);
    return NULL;
}

static bool claim_source(ObjectParser *object, const char *source) {
    if (object->source && strcmp(object->source, source) != 0)
        return json_fail_at(object->json, object->json->key,
                            "the circles already come from %s; give each source its own entry in "
                            "\"layers\"",
                            object->source);
    object->source = source;
    return true;
}

static bool read_tree(Json *json, JsonTree **tree) {
    *tree = json_tree_read(json);
    return *tree != NULL;
}

static bool read_text(Json *json, JsonTree **tree) {
    return json_peek(json) == '"' ? read_tree(json, tree)
                                  : json_expected(json, "text in double quotes");
}

static bool read_setting(ObjectParser *object, SettingId id) {
    Json *json = object->json;
    if (settings_has(object->settings, id))
        return json_fail_at(json, json->key, KEY_REPEATED);
    JsonTree *tree = json_tree_read(json);
    const char *text =
        tree ? keep_text(object->parser->document, setting_text(tree, id, json->error), json->error)
             : NULL;
    const bool ok = text && (settings_parse(object->settings, id, text, json->error) ||
                             json_tree_prefix(tree, tree->root, json->error));
    json_tree_free(tree);
    return ok;
}

// Only a header's line may be a number.
static bool read_choice(ObjectParser *object, ReadChoice choice) {
    JsonTree **tree = &object->layer.read_choices[choice];
    if (*tree)
        return json_fail_at(object->json, object->json->key, KEY_REPEATED);
    return (choice == READ_HEADER ? read_tree : read_text)(object->json, tree);
}

static bool read_version(Json *json) {
    double version = 0;
    if (!json_number(json, "the number 1", &version))
        return false;
    if (version > SCENE_VERSION)
        return json_fail(json, TOO_NEW, version, SCENE_VERSION);
    return version == SCENE_VERSION || json_fail(json, "expected the number 1, not %g", version);
}

static bool read_frames(Json *json, uint64_t *frames) {
    double count = 0;
    if (!json_number(json, "the number of frames", &count))
        return false;
    if (count < 1 || count > 1e9 || count != floor(count))
        return json_fail(json, "expected a whole number from 1 to the limit of 1000000000, not %g",
                         count);
    *frames = (uint64_t)count;
    return true;
}

static bool read_fps(Json *json, double *fps) {
    return json_number(json, "the frames in a second", fps) &&
           ((*fps >= 1e-6 && *fps <= 1e6) ||
            json_fail(json, "expected a number from 0.000001 to 1000000, not %g", *fps));
}

static bool read_layers(const ObjectParser *top) {
    bool ok = json_enter(top->json, '[', "an array of layers");
    while (ok && json_next(top->json))
        ok = read_object(&(ObjectParser){top->parser, top->json, top->scene,
                                         .settings = &(Settings){.seed = 0}});
    return ok && !top->json->failed;
}

static bool read_scene_key(ObjectParser *object, SceneKey key) {
    Json *json = object->json;
    WrittenLayer *layer = &object->layer;
    if (object->keys >> key & 1)
        return json_fail_at(json, json->key, KEY_REPEATED);
    object->keys |= 1U << key;
    switch (key) {
    case SCENE_KEY_CIRCLES:
        return claim_source(object, "\"circles\"") &&
               parse_array(object->parser, layer->circles, PROPERTY_COUNT);
    case SCENE_KEY_FILE:
        return claim_source(object, "\"file\"") && read_text(json, &layer->file);
    case SCENE_KEY_GENERATE:
        return claim_source(object, "\"generate\"") && read_tree(json, &layer->generate);
    case SCENE_KEY_LAYERS:
        return claim_source(object, "\"layers\"") && read_layers(object);
    case SCENE_KEY_COLUMNS:
        return claim_source(object, "arrays") &&
               parse_extra_columns(object->parser, layer->circles);
    case SCENE_KEY_MOTION:
        return read_tree(json, &layer->motion);
    case SCENE_KEY_VERSION:
        return read_version(json);
    case SCENE_KEY_FRAMES:
        return read_frames(json, &object->scene->frames);
    case SCENE_KEY_FPS:
        object->scene->states_fps = true;
        return read_fps(json, &object->scene->fps);
    default:
        return json_string(json, "text in double quotes", &(Bytes){0});
    }
}

static bool read_array(ObjectParser *object, CircleProperty property) {
    if (object->arrays >> property & 1)
        return json_fail_at(object->json, object->json->key, KEY_REPEATED);
    object->arrays |= 1U << property;
    return claim_source(object, "arrays") &&
           parse_array(object->parser, object->layer.circles, property);
}

// An array of numbers is one colour, and any other array has a value for each circle.
static bool is_parallel_array(Json *json, CircleProperty property) {
    if (json_peek(json) != '[')
        return false;
    const int first = json_peek_at(json, 1);
    return property != PROPERTY_RED || !(first == '-' || (first >= '0' && first <= '9'));
}

static bool refuse_key(const ObjectParser *object) {
    Json *json = object->json;
    KeyList known = {0};
    for (SceneKey key = 0; key < (object->is_scene ? SCENE_KEY_COUNT : SCENE_KEY_LAYERS); key++)
        keys_add(&known, SCENE_KEYS[key]);
    for (SettingId id = object->is_scene ? 0 : SETTING_FIRST_OF_STYLE; id < SETTING_COUNT; id++)
        keys_add(&known, setting_info(id)->key);
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++)
        keys_add(&known, read_choice_info(choice)->key);
    list_circle_keys(&known);
    if (object->arrays && json_peek(json) == '[' && !keys_nearest(&known, json_key(json)))
        return json_fail_at(json, json->key,
                            "unknown key \"%s\"; further arrays belong in \"columns\"",
                            json_key(json));
    if (object->is_scene && !object->source && !object->keys &&
        (json_peek(json) == '[' || json_peek(json) == '{') && !keys_nearest(&known, json_key(json)))
        return json_fail_at(json, json->key, "unknown key \"%s\" for a scene. " IF_DATA,
                            json_key(json));
    keys_describe_unknown(&known, json_key(json), json->error);
    json_locate_error(json, json->key);
    return false;
}

static bool read_member(ObjectParser *object) {
    Json *json = object->json;
    const char *name = json_key(json);
    const CircleProperty property = property_of_key(name);
    const SettingId id = property == PROPERTY_RADIUS ? SETTING_RADIUS : setting_of_key(name);
    SceneKey key = 0;
    while (key < SCENE_KEY_COUNT && strcmp(name, SCENE_KEYS[key]) != 0)
        key++;
    if (!object->is_scene &&
        (id < SETTING_FIRST_OF_STYLE || (key >= SCENE_KEY_LAYERS && key < SCENE_KEY_COUNT)))
        return json_fail_at(json, json->key, "this key is for the whole scene; move it to the top");
    if (key < SCENE_KEY_COUNT)
        return read_scene_key(object, key);
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++)
        if (strcmp(name, read_choice_info(choice)->key) == 0)
            return read_choice(object, choice);
    if (property != PROPERTY_COUNT && (id == SETTING_COUNT || is_parallel_array(json, property)))
        return read_array(object, property);
    return id < SETTING_COUNT ? read_setting(object, id) : refuse_key(object);
}

static bool check_layer(const ObjectParser *object) {
    const WrittenLayer *layer = &object->layer;
    Error *error = object->json->error;
    const unsigned position = 1U << PROPERTY_X | 1U << PROPERTY_Y;
    if ((object->arrays || (object->keys >> SCENE_KEY_COLUMNS & 1)) &&
        (object->arrays & position) != position)
        return json_place_fail(&layer->place, error, "expected arrays for both \"x\" and \"y\"");
    if (!object->source && !object->is_scene)
        return json_place_fail(&layer->place, error,
                               "expected \"circles\", a \"file\", \"generate\", or arrays "
                               "\"x\" and \"y\" in this layer");
    if (!object->source &&
        (settings_has(object->settings, SETTING_X) || settings_has(object->settings, SETTING_Y)))
        return json_place_fail(&layer->place, error,
                               "expected a scene, not one circle; put it in an array: [{...}]");
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++)
        if (layer->read_choices[choice] && !layer->file)
            return json_place_fail(&layer->read_choices[choice]->place, error,
                                   "this key needs a \"file\"");
    if (layer->motion && (object->keys >> SCENE_KEY_LAYERS & 1))
        return json_place_fail(&layer->motion->place, error, "put this in the layers that move");
    return true;
}

// The scene takes over the object's layer.
static bool add_layer(ObjectParser *object) {
    WrittenScene *scene = object->scene;
    if (scene->layer_count == SCENE_MAX_LAYERS)
        return json_fail(object->json, "more than the limit of %d layers", SCENE_MAX_LAYERS);
    if (!memory_reserve((void *)&scene->layers, &scene->layer_capacity, scene->layer_count + 1,
                        sizeof *scene->layers, object->json->error))
        return false;
    if (!object->is_scene)
        object->layer.style = object->settings->style;
    scene->layers[scene->layer_count++] = object->layer;
    object->layer = (WrittenLayer){0};
    return true;
}

// Whether a scene's member has a shape in which pandas saves tables: a column as an object, under
// a key that takes none, or an array of the columns' names.
static bool may_be_data(const ObjectParser *object) {
    Json *json = object->json;
    const bool is_columns = strcmp(json_key(json), SCENE_KEYS[SCENE_KEY_COLUMNS]) == 0;
    return object->is_scene && !object->source && !object->keys &&
           json_peek(json) == (is_columns ? '[' : '{') &&
           !word_is_among(bytes_of(json_key(json)), "background categories generate motion");
}

static bool read_members(ObjectParser *object) {
    Json *json = object->json;
    if (object->is_scene && json_peek(json) == '[')
        return parse_array(object->parser, object->layer.circles, PROPERTY_COUNT);
    if (!json_enter(json, '{', object->is_scene ? "a scene: '{' or '['" : "a layer: an object"))
        return false;
    object->layer.place = json_place(json, json->token);
    while (json_next(json)) {
        const bool is_like_data = may_be_data(object);
        if (read_member(object))
            continue;
        const char *message = json->error->message;
        if (is_like_data && !strstr(message, IF_DATA))
            error_append(json->error, "%s " IF_DATA,
                         strchr("?.", strchr(message, 0)[-1]) ? "" : ".");
        return false;
    }
    return !json->failed;
}

static bool read_object(ObjectParser *object) {
    object->layer.circles = inline_series_create(object->json->error);
    const bool ok = object->layer.circles && read_members(object) && check_layer(object) &&
                    ((object->is_scene && object->scene->layer_count > 0) || add_layer(object));
    free_layer(&object->layer);
    return ok;
}

static inline bool is_key(Bytes text, SceneKey key) {
    return text.size == strlen(SCENE_KEYS[key]) && bytes_start_with(text, SCENE_KEYS[key]);
}

// A newer scene may fail at a new key before it comes to its version, which is the better message.
static void report_later_version(Json *json) {
    json->failed = true; // so the skim waits for nothing more
    JsonSkim skim = {json->depth, SKIM_REACH, 0, false};
    for (Bytes text; skim.depth > 0 && json_skim_string(json, &skim, &text);) {
        if (skim.depth > 1 || !is_key(text, SCENE_KEY_VERSION))
            continue;
        const char *at = json->at + skim.distance;
        while (at < json->end && strchr(": \t\r\n", *at))
            at++;
        const Number version = number_parse(at, json->end);
        if (version.end && version.value > SCENE_VERSION)
            error_format(json->error, false, "%s: " TOO_NEW, source_name(json->source),
                         version.value, SCENE_VERSION);
    }
}

bool parse_scene(SceneParser *parser, WrittenScene *scene) {
    scene->fps = 60;
    ObjectParser top = {parser, &parser->json, scene, .is_scene = true,
                        .settings = &scene->settings};
    if (!read_object(&top)) {
        if (!(top.keys >> SCENE_KEY_VERSION & 1))
            report_later_version(&parser->json);
        return false;
    }
    report_array_warnings(parser);
    return true;
}

// Only three keys can give a scene more frames than one, and an escape might spell any.
size_t measure_still_scene(Json *json) {
    const int first = json_peek(json);
    if (first != '{' && first != '[')
        return 0;
    JsonSkim skim = {1, source_is_mapped(json->source) ? SIZE_MAX : SKIM_REACH, 1, false};
    for (Bytes text; json_skim_string(json, &skim, &text);)
        if (skim.has_escape || is_key(text, SCENE_KEY_FRAMES) || is_key(text, SCENE_KEY_FILE) ||
            bytes_start_with(text, "frame_by"))
            return 0;
    return skim.depth == 0 ? skim.distance : 0;
}
