#include "scenes/file/document.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"
#include "scenes/file/arrays.h"
#include "scenes/file/builtin.h"
#include "scenes/file/values.h"
#include "scenes/tables/frame_by.h"
#include "scenes/tables/generator.h"
#include "scenes/tables/merge.h"
#include "scenes/tables/motion.h"

enum { MAX_INCLUSION_DEPTH = 16 };

struct Input {
    InputRequest request;
    const char *path; // NULL for standard input and built-in scenes
    Source *source;   // until a data file's series takes it over
    const Reader *reader;
    bool can_reopen, has_started;
    SceneParser parser;
    ComponentRange first_rgb, first_alpha; // from the first scene
};

// A scene whose layers are being added to its parser's document.
typedef struct OpenScene OpenScene;
struct OpenScene {
    SceneParser *parser;
    const char *path; // or NULL
    const char *name;
    const OpenScene *includer;    // or NULL
    const WrittenLayer *replaced; // the includer's layer that names this scene
    struct stat identity;         // zero where it has no path
    unsigned depth;
    WrittenScene written;
    bool has_seed; // from the command line or a scene file, rather than by default
    uint32_t seed;
    uint64_t random_position;
};

static bool add_scene(OpenScene *scene, Error *error);

void document_close(Document *document) {
    if (!document)
        return;
    for (size_t i = 0; i < document->layer_count; i++)
        document->layers[i].series->close(document->layers[i].series);
    for (size_t i = 0; i < document->text_count; i++)
        free(document->texts[i]);
    free(document->layers);
    free((void *)document->texts);
    free(document->name);
    free(document);
}

// A layer's style overrides its scene's, and is overridden by the layer that includes the scene.
static Style style_of(const OpenScene *scene, const WrittenLayer *layer) {
    Style style = layer->style;
    for (; scene; scene = scene->includer) {
        const Style inner = style;
        style = scene->written.settings.style;
        style_overlay(&style, &inner);
        if (scene->replaced)
            style_overlay(&style, &scene->replaced->style);
    }
    return style;
}

// Takes over the series, which is NULL after a failure.
static bool add_series(Document *document, Series *series, const Style *style, Error *error) {
    if (!series)
        return false;
    const bool fits =
        document->layer_count < SCENE_MAX_LAYERS ||
        error_set(error, "%s: more than the limit of %d layers", document->name, SCENE_MAX_LAYERS);
    if (!fits || !memory_reserve((void *)&document->layers, &document->layer_capacity,
                                 document->layer_count + 1, sizeof *document->layers, error)) {
        series->close(series);
        return false;
    }
    document->layers[document->layer_count++] = (DocumentLayer){series, *style};
    return true;
}

static bool overrides_frame_by(const InputRequest *request) {
    return request->overrides && settings_has(request->overrides, SETTING_FRAME_BY);
}

// Applies any "frame_by". Takes over the series, which is NULL after a failure.
static Series *split_into_frames(Series *series, const Style *style, const InputRequest *request,
                                 bool can_reread, Error *error) {
    const bool is_option = overrides_frame_by(request);
    if (!series || !(is_option || style_has(style, SETTING_FRAME_BY)))
        return series;
    const Style *chosen = is_option ? &request->overrides->style : style;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an option implies overrides
    return frame_by_open(series, is_option ? "--frame-by" : "frame_by", chosen->frame_by,
                         can_reread, request->read, error);
}

// Like add_series(), with the layer's "frame_by" and motion wrapped around it.
static bool add_source(const OpenScene *scene, const WrittenLayer *layer, Series *series,
                       bool can_reread, Error *error) {
    const WrittenScene *written = &scene->written;
    const Style style = style_of(scene, layer);
    series = split_into_frames(series, &style, scene->parser->request, can_reread, error);
    if (!series || !layer->motion)
        return add_series(scene->parser->document, series, &style, error);
    MotionRules rules;
    const bool has_length =
        written->frames > 0 ||
        json_place_fail(&layer->motion->place, error,
                        "a scene that moves states its length: add \"frames\" at the top");
    if (!has_length || !parse_motion(layer->motion, written->fps, scene->seed, &rules, error)) {
        series->close(series);
        return false;
    }
    series = motion_open(series, &rules, &style, written->frames, scene->parser->request->read.pool,
                         error);
    return series ? add_series(scene->parser->document, series, &style, error)
                  : json_tree_prefix(layer->motion, layer->motion->root, error);
}

static bool add_generator(OpenScene *scene, const WrittenLayer *layer, Error *error) {
    const ProgramSetup setup = {
        .frames = scene->written.frames, .fps = scene->written.fps, .seed = scene->seed};
    Program *program = parse_generator(layer->generate, setup, scene->random_position, error);
    if (!program)
        return false;
    scene->random_position = program_random_end(program);
    return add_source(scene, layer, generator_open(program, scene->name, error), true, error);
}

static bool check_inclusion(const OpenScene *scene, const WrittenLayer *layer, Error *error) {
    for (const OpenScene *outer = scene->includer; outer; outer = outer->includer)
        if (outer->path && outer->identity.st_dev == scene->identity.st_dev &&
            outer->identity.st_ino == scene->identity.st_ino)
            return error_set(error, "%s includes itself; remove this layer", scene->path);
    if (scene->depth > MAX_INCLUSION_DEPTH)
        return error_set(error, "scenes include each other deeper than the limit of %d",
                         MAX_INCLUSION_DEPTH);
    return !layer->motion ||
           error_set(error, "a whole scene cannot be given a motion; put that in its own layers");
}

// The included scene gives its layers and their style, but not the settings of the picture.
static bool include(const OpenScene *includer, const WrittenLayer *layer, const char *path,
                    Source *source, Error *error) {
    Document *document = includer->parser->document;
    SceneParser parser = {.request = includer->parser->request, .document = document};
    Json *json = &parser.json;
    json_start(json, source);
    OpenScene scene = {&parser,
                       path,
                       path,
                       includer,
                       layer,
                       .depth = includer->depth + 1,
                       .has_seed = includer->has_seed,
                       .seed = includer->seed};
    (void)stat(path, &scene.identity); // it has just been opened
    const bool ok = check_inclusion(&scene, layer, error) && add_scene(&scene, error) &&
                    (json_peek(json) == JSON_END || json_expected(json, "only one scene")) &&
                    !json->failed;
    document->frames = MAX_OF(document->frames, scene.written.frames);
    if (document->fps == 0 && written_scene_has_rate(&scene.written))
        document->fps = scene.written.fps;
    json_finish(json);
    source_close(source);
    return ok;
}

// Relative to the scene file's folder. A scene that comes through a descriptor has no folder.
static char *resolve_path(const char *scene_path, const char *file, Error *error) {
    const char *slash = scene_path && file[0] != '/' ? strrchr(scene_path, '/') : NULL;
    if (slash && (strcmp(scene_path, "/dev/stdin") == 0 || strncmp(scene_path, "/dev/fd/", 8) == 0))
        slash = NULL;
    const Bytes folder =
        slash ? bytes_between(scene_path, slash + 1) : bytes_of(strcmp(file, "-") == 0 ? "./" : "");
    const size_t size = folder.size + strlen(file) + 1;
    char *path = memory_zeroed(size, 1, error);
    if (path)
        (void)snprintf(path, size, "%.*s%s", (int)folder.size, folder.data, file);
    return path;
}

// An option overrides a layer's key, but --input-format is about the scene itself.
static bool apply_read_choices(const OpenScene *scene, const WrittenLayer *layer,
                               ReadOptions *options, Error *error) {
    options->format = NULL;
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++) {
        const JsonTree *tree = layer->read_choices[choice];
        if (!tree || read_options_have(options, choice))
            continue;
        const char *written = cJSON_IsString(tree->root) ? tree->root->valuestring : tree->text;
        const char *text =
            keep_text(scene->parser->document,
                      choice == READ_TOPOLOGY ? resolve_path(scene->path, written, error)
                                              : memory_text(written, strlen(written), error),
                      error);
        if (!text || !read_options_set(options, choice, text, error))
            return json_tree_prefix(tree, tree->root, error);
    }
    return true;
}

static bool add_file(const OpenScene *scene, const WrittenLayer *layer, Error *error) {
    ReadOptions options = scene->parser->request->read;
    if (!apply_read_choices(scene, layer, &options, error))
        return false;
    const char *path =
        keep_text(scene->parser->document,
                  resolve_path(scene->path, layer->file->root->valuestring, error), error);
    Source *source = path ? source_open(path, options.opened_files, error) : NULL;
    const Reader *reader = source ? reader_choose(source, options, error) : NULL;
    if (!reader) {
        source_close(source);
        return json_tree_prefix(layer->file, layer->file->root, error);
    }
    if (reader_is_for_scenes(reader))
        return include(scene, layer, path, source, error) ||
               json_tree_prefix(layer->file, layer->file->root, error);
    const bool can_reread = source_can_seek(source);
    Series *series = reader_open(reader, source, options, error);
    return series ? add_source(scene, layer, series, can_reread, error)
                  : json_tree_prefix(layer->file, layer->file->root, error);
}

static bool add_inline_circles(const OpenScene *scene, WrittenLayer *layer, Error *error) {
    const Settings *overrides = scene->parser->request->overrides;
    Style style = style_of(scene, layer);
    if (overrides)
        style_overlay(&style, &overrides->style);
    InlineSeries *circles = layer->circles;
    if (!choose_color_units(scene->parser, &style, circles) ||
        !inline_series_finish(circles, scene->name, error))
        return false;
    layer->circles = NULL;
    return add_source(scene, layer, &circles->series, true, error);
}

static bool add_scene(OpenScene *scene, Error *error) {
    WrittenScene *written = &scene->written;
    scene->parser->json.error = error;
    bool ok = parse_scene(scene->parser, written);
    if (!scene->has_seed && settings_has(&written->settings, SETTING_SEED)) {
        scene->has_seed = true;
        scene->seed = written->settings.seed;
    }
    for (size_t i = 0; ok && i < written->layer_count; i++) {
        WrittenLayer *layer = &written->layers[i];
        ok = layer->file       ? add_file(scene, layer, error)
             : layer->generate ? add_generator(scene, layer, error)
                               : add_inline_circles(scene, layer, error);
    }
    written_scene_free_layers(written);
    return ok;
}

static Source *open_source(Input *input, Error *error) {
    const char *name = input->request.name;
    if (strcmp(name, "-") == 0)
        return source_open(name, input->request.read.opened_files, error);
    struct stat status;
    const bool exists = stat(name, &status) == 0, is_absent = !exists && errno == ENOENT;
    if (!exists || !S_ISREG(status.st_mode)) {
        const BuiltinScene *builtin = builtin_find(name, error);
        if (builtin) {
            input->request.read.format = "json";
            input->request.read.encoding = NULL;
            return source_from_memory(builtin->name, builtin->text, error);
        }
        if (is_absent && !strpbrk(name, "./")) {
            error_add_prefix(error, "%s: no such file", name);
            error->is_usage = false;
            return NULL;
        }
    }
    input->path = name;
    return source_open(name, input->request.read.opened_files, error);
}

Input *input_open(const InputRequest *request, Error *error) {
    Input *input = memory_zeroed(1, sizeof *input, error);
    if (!input)
        return NULL;
    input->request = *request;
    input->source = open_source(input, error);
    if (input->source)
        input->reader = reader_choose(input->source, input->request.read, error);
    if (!input->reader) {
        input_close(input);
        return NULL;
    }
    input->can_reopen = source_can_seek(input->source);
    json_start(&input->parser.json, input->source);
    input->parser.request = &input->request;
    return input;
}

void input_close(Input *input) {
    if (!input)
        return;
    json_finish(&input->parser.json);
    source_close(input->source);
    free(input);
}

bool input_can_reopen(const Input *input) {
    return input->can_reopen;
}

// In a file, only another scene may follow a scene, even if it is never read.
static bool check_what_follows(Json *json) {
    const int byte = json_peek(json);
    return (byte == JSON_END || byte == '{' || byte == '[' ||
            json_expected(json, "the end of the input, or another scene")) &&
           !json->failed;
}

static bool read_scene(Input *input, Document *document, Error *error) {
    SceneParser *parser = &input->parser;
    const Settings *overrides = input->request.overrides;
    OpenScene scene = {parser, input->path, .name = document->name};
    if (scene.path)
        (void)stat(scene.path,
                   &scene.identity); // without it, the limit on depth still ends a cycle
    scene.has_seed = overrides && settings_has(overrides, SETTING_SEED);
    scene.seed = scene.has_seed ? overrides->seed : 0;
    // A scene's colours are judged together with the first scene's alone, so that it is the same
    // picture whichever of those between were skipped.
    parser->rgb = input->first_rgb;
    parser->alpha = input->first_alpha;
    parser->document = document;
    const bool ok = add_scene(&scene, error);
    if (!input->has_started) {
        input->first_rgb = parser->rgb;
        input->first_alpha = parser->alpha;
    }
    input->has_started = true;
    document->is_scene = true;
    document->settings = scene.written.settings;
    document->frames = scene.written.frames ? scene.written.frames : document->frames;
    document->fps = written_scene_has_rate(&scene.written) ? scene.written.fps : document->fps;
    return ok && (!input->can_reopen || check_what_follows(&parser->json));
}

static Series *open_data(Input *input, Error *error) {
    if (reader_is_for_scenes(input->reader)) {
        error_format(error, true,
                     "--merge joins data files, but %s is a scene; to combine scenes, make them "
                     "the layers of one",
                     source_name(input->source));
        return NULL;
    }
    Source *source = input->source;
    input->source = NULL;
    return reader_open(input->reader, source, input->request.read, error);
}

static Series *open_merged(Input *input, Error *error) {
    InputRequest request = input->request;
    Series **parts = (Series **)memory_zeroed(request.merged_count + 1, sizeof(Series *), error);
    size_t count = parts && (parts[0] = open_data(input, error));
    bool ok = count > 0;
    while (ok && count <= request.merged_count) {
        request.name = request.merged[count - 1];
        Input *part = input_open(&request, error);
        input->can_reopen &= part && part->can_reopen;
        ok = part && (parts[count] = open_data(part, error));
        count += ok;
        input_close(part);
    }
    Series *merged = ok ? merge_open(parts, count, request.read, error) : NULL;
    for (size_t i = 0; !ok && i < count; i++)
        parts[i]->close(parts[i]);
    free((void *)parts);
    return merged;
}

static bool read_data(Input *input, Document *document, Error *error) {
    const Style style = {0};
    Series *series = (input->request.merged_count > 0 ? open_merged : open_data)(input, error);
    return add_series(document,
                      split_into_frames(series, &style, &input->request, input->can_reopen, error),
                      &style, error);
}

bool input_next(Input *input, Document **result, Error *error) {
    Json *json = &input->parser.json;
    json->error = error;
    *result = NULL;
    if (!input->source || (input->has_started && json_peek(json) == JSON_END))
        return !json->failed;
    const char *name = source_name(input->source);
    const bool is_scene = reader_is_for_scenes(input->reader) && input->request.merged_count == 0;
    Document *document = memory_zeroed(1, sizeof *document, error);
    if (document && (document->name = memory_text(name, strlen(name), error)) &&
        (is_scene ? read_scene : read_data)(input, document, error))
        *result = document;
    else
        document_close(document);
    return *result != NULL;
}

bool input_skip(Input *input, uint64_t most, uint64_t *skipped, Error *error) {
    Json *json = &input->parser.json;
    json->error = error;
    for (*skipped = 0; input->has_started && *skipped < most; ++*skipped) {
        const size_t size = overrides_frame_by(&input->request) ? 0 : measure_still_scene(json);
        if (size == 0 || json_peek_at(json, size) == JSON_END)
            break;
        json_pass(json, size);
    }
    return !json->failed;
}

bool input_is_one_frame(const InputRequest *request) {
    Error ignored; // opening the input will report it
    Source *source = source_open(request->name, request->read.opened_files, &ignored);
    if (!source)
        return false;
    Json json;
    json_start(&json, source);
    json.error = &ignored;
    const size_t size =
        source_is_mapped(source) && !overrides_frame_by(request) ? measure_still_scene(&json) : 0;
    const bool is_alone = size > 0 && json_peek_at(&json, size) == JSON_END;
    json_finish(&json);
    source_close(source);
    return is_alone;
}
