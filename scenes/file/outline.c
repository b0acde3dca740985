#include "scenes/file/outline.h"

#include <stdlib.h>

#include "formats/read/json/json_skim.h"
#include "formats/read/text/number.h"
#include "kernels/core/memory.h"
#include "scenes/file/keys.h"
#include "scenes/file/parts.h"

// A skim holds in memory what it has seen of a pipe, and a refusal should come at once.
#define SKIM_REACH ((size_t)64 << 20)

#define TOO_NEW "this scene is version %g, and needs a newer circler: this one reads version %d"

// The keys besides the settings and the parallel arrays.
typedef enum {
    WORD_CIRCLES,
    WORD_FILE,
    WORD_GENERATE,
    WORD_COLUMNS,
    WORD_INPUT_FORMAT,
    WORD_MOTION,
    WORD_DESCRIPTION,
    WORD_LAYERS, // this and the rest are for the whole scene
    WORD_VERSION,
    WORD_FRAMES,
    WORD_FPS,
    WORD_SCHEMA,
    WORD_COUNT,
} Word;

static const char *const WORDS[WORD_COUNT] = {"circles",      "file",   "generate",    "columns",
                                              "input_format", "motion", "description", "layers",
                                              "version",      "frames", "fps",         "$schema"};

// The object of a scene or a layer, while it is read. A scene without "layers" is its own layer.
typedef struct {
    Bulk *bulk;
    Json *json;
    Outline *outline;
    bool is_scene;
    Settings *settings;
    LayerOutline layer;
    unsigned words, arrays; // a bit for each Word and each Field seen
    const char *source;     // the key that gave the circles
} Object;

static bool read_object(Object *object);

static void free_layer(LayerOutline *layer) {
    sheet_free(&layer->sheet);
    json_tree_free(layer->file);
    json_tree_free(layer->input_format);
    json_tree_free(layer->generate);
    json_tree_free(layer->motion);
}

void outline_free(Outline *outline) {
    for (size_t i = 0; i < outline->layer_count; i++)
        free_layer(&outline->layers[i]);
    for (size_t i = 0; i < outline->text_count; i++)
        free(outline->texts[i]);
    free(outline->layers);
    free((void *)outline->texts);
    json_tree_free(outline->description);
    *outline = (Outline){0};
}

static bool claim_source(Object *object, const char *source) {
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

static bool pass_text(Json *json) {
    Bytes text;
    return json_string(json, "text in double quotes", &text);
}

static bool read_setting(Object *object, SettingId id) {
    Json *json = object->json;
    Outline *outline = object->outline;
    if (settings_has(object->settings, id))
        return json_fail_at(json, json->key, KEY_REPEATED);
    if (!memory_reserve((void *)&outline->texts, &outline->text_capacity, outline->text_count + 1,
                        sizeof *outline->texts, json->error))
        return false;
    JsonTree *tree = json_tree_read(json);
    const bool ok = tree && parse_setting(tree, object->settings, id,
                                          &outline->texts[outline->text_count++], json->error);
    json_tree_free(tree);
    return ok;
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

static bool read_layers(const Object *scene) {
    Json *json = scene->json;
    if (!json_enter(json, '[', "an array of layers"))
        return false;
    while (json_next(json)) {
        Settings settings = {0};
        Object layer = {scene->bulk, json, scene->outline, .settings = &settings};
        if (!read_object(&layer))
            return false;
    }
    return !json->failed;
}

static bool read_word(Object *object, Word word) {
    Json *json = object->json;
    LayerOutline *layer = &object->layer;
    if (object->words >> word & 1)
        return json_fail_at(json, json->key, KEY_REPEATED);
    object->words |= 1U << word;
    switch (word) {
    case WORD_CIRCLES:
        return claim_source(object, "\"circles\"") &&
               bulk_read_circles(object->bulk, &layer->sheet);
    case WORD_FILE:
        return claim_source(object, "\"file\"") && read_text(json, &layer->file);
    case WORD_GENERATE:
        return claim_source(object, "\"generate\"") && read_tree(json, &layer->generate);
    case WORD_LAYERS:
        return claim_source(object, "\"layers\"") && read_layers(object);
    case WORD_COLUMNS:
        return claim_source(object, "arrays") && bulk_read_columns(object->bulk, &layer->sheet);
    case WORD_INPUT_FORMAT:
        return read_text(json, &layer->input_format);
    case WORD_MOTION:
        return read_tree(json, &layer->motion);
    case WORD_VERSION:
        return read_version(json);
    case WORD_FRAMES:
        return read_frames(json, &object->outline->frames);
    case WORD_FPS:
        return read_fps(json, &object->outline->fps);
    default:
        return word == WORD_DESCRIPTION && object->is_scene
                   ? read_text(json, &object->outline->description)
                   : pass_text(json);
    }
}

static bool read_array(Object *object, Field field) {
    if (object->arrays >> field & 1)
        return json_fail_at(object->json, object->json->key, KEY_REPEATED);
    object->arrays |= 1U << field;
    return claim_source(object, "arrays") &&
           bulk_read_array(object->bulk, &object->layer.sheet, field);
}

// An array of numbers is one colour, and any other array has a value for each circle.
static bool is_parallel_array(Json *json, Field field) {
    if (json_peek(json) != '[')
        return false;
    const int first = json_peek_at(json, 1);
    return field != FIELD_RED || !(first == '-' || (first >= '0' && first <= '9'));
}

static bool refuse_key(const Object *object) {
    Json *json = object->json;
    KeyList known = {0};
    for (Word word = 0; word < (object->is_scene ? WORD_COUNT : WORD_LAYERS); word++)
        keys_add(&known, WORDS[word]);
    for (SettingId id = object->is_scene ? 0 : SETTING_FIRST_OF_STYLE; id < SETTING_COUNT; id++)
        keys_add(&known, setting_info(id)->key);
    bulk_list_keys(&known);
    if (object->arrays && json_peek(json) == '[' && !keys_nearest(&known, json_key(json)))
        return json_fail_at(json, json->key,
                            "unknown key \"%s\"; further arrays belong in \"columns\"",
                            json_key(json));
    keys_complain_unknown(&known, json_key(json), json->error);
    json_blame(json, json->key);
    return false;
}

static bool read_member(Object *object) {
    Json *json = object->json;
    const char *key = json_key(json);
    const Field field = bulk_field_of_key(key);
    const SettingId id = field == FIELD_RADIUS ? SETTING_RADIUS : setting_of_key(key);
    Word word = 0;
    while (word < WORD_COUNT && strcmp(key, WORDS[word]) != 0)
        word++;
    if (!object->is_scene &&
        (id < SETTING_FIRST_OF_STYLE || (word >= WORD_LAYERS && word < WORD_COUNT)))
        return json_fail_at(json, json->key, "this key is for the whole scene; move it to the top");
    if (word < WORD_COUNT)
        return read_word(object, word);
    if (field != FIELD_COUNT && (id == SETTING_COUNT || is_parallel_array(json, field)))
        return read_array(object, field);
    return id < SETTING_COUNT ? read_setting(object, id) : refuse_key(object);
}

static bool check_layer(const Object *object) {
    const LayerOutline *layer = &object->layer;
    Error *error = object->json->error;
    const unsigned position = 1U << FIELD_X | 1U << FIELD_Y;
    if ((object->arrays || (object->words >> WORD_COLUMNS & 1)) &&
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
    if (layer->input_format && !layer->file)
        return json_place_fail(&layer->input_format->place, error, "this key needs a \"file\"");
    if (layer->motion && (object->words >> WORD_LAYERS & 1))
        return json_place_fail(&layer->motion->place, error, "put this in the layers that move");
    return true;
}

// The outline takes over the object's layer.
static bool add_layer(Object *object) {
    Outline *outline = object->outline;
    if (outline->layer_count == SCENE_MAX_LAYERS)
        return json_fail(object->json, "more than the limit of %d layers", SCENE_MAX_LAYERS);
    if (!memory_reserve((void *)&outline->layers, &outline->layer_capacity,
                        outline->layer_count + 1, sizeof *outline->layers, object->json->error))
        return false;
    if (!object->is_scene)
        object->layer.style = object->settings->style;
    outline->layers[outline->layer_count++] = object->layer;
    object->layer = (LayerOutline){0};
    return true;
}

static bool read_members(Object *object) {
    Json *json = object->json;
    if (object->is_scene && json_peek(json) == '[')
        return bulk_read_circles(object->bulk, &object->layer.sheet);
    if (!json_enter(json, '{', object->is_scene ? "a scene: '{' or '['" : "a layer: an object"))
        return false;
    object->layer.place = json_place(json, json->token);
    while (json_next(json))
        if (!read_member(object))
            return false;
    return !json->failed;
}

static bool read_object(Object *object) {
    const bool ok = read_members(object) && check_layer(object) &&
                    ((object->is_scene && object->outline->layer_count > 0) || add_layer(object));
    free_layer(&object->layer);
    return ok;
}

static inline bool is_word(Bytes text, Word word) {
    return text.size == strlen(WORDS[word]) && bytes_start_with(text, WORDS[word]);
}

// A newer scene may fail at a new key before it comes to its version, which is the better message.
static void blame_later_version(Json *json) {
    json->failed = true; // so the skim waits for nothing more
    JsonSkim skim = {json->depth, SKIM_REACH, 0, false};
    for (Bytes text; skim.depth > 0 && json_skim_string(json, &skim, &text);) {
        if (skim.depth > 1 || !is_word(text, WORD_VERSION))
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

bool outline_read(Bulk *bulk, Outline *outline) {
    outline->fps = 60;
    Object scene = {bulk, bulk->json, outline, .is_scene = true, .settings = &outline->settings};
    if (!read_object(&scene)) {
        if (!(scene.words >> WORD_VERSION & 1))
            blame_later_version(bulk->json);
        return false;
    }
    bulk_report(bulk);
    return true;
}

// Only two keys can give a scene more frames than one, and an escape might spell either.
size_t outline_measure_still(Json *json) {
    const int first = json_peek(json);
    if (first != '{' && first != '[')
        return 0;
    JsonSkim skim = {1, source_is_mapped(json->source) ? SIZE_MAX : SKIM_REACH, 1, false};
    for (Bytes text; json_skim_string(json, &skim, &text);)
        if (skim.has_escape || is_word(text, WORD_FRAMES) || is_word(text, WORD_FILE))
            return 0;
    return skim.depth == 0 ? skim.distance : 0;
}
