#include "scenes/file/assemble.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernels/core/memory.h"
#include "scenes/file/outline.h"
#include "scenes/file/parts.h"
#include "scenes/generate/generator.h"
#include "scenes/motion/motion.h"

enum { MAX_INCLUSION_DEPTH = 16 };

typedef struct {
    const InputRequest *request;
    Document *document;
    size_t layer_capacity, path_capacity, text_capacity;
    Error *error;
} Assembly;

// A scene file that is being assembled.
typedef struct Scene Scene;
struct Scene {
    const Scene *includer;     // or NULL
    const LayerOutline *stead; // the includer's layer that it takes the place of
    const char *path;          // or NULL
    const char *name;
    struct stat identity; // zero where it has no path
    unsigned depth;
    Outline outline;
    bool has_seed; // from the command line or a scene file, rather than by default
    uint32_t seed;
    uint64_t random_position;
};

static bool add_scene(Assembly *assembly, Scene *scene, Bulk *bulk);

void document_close(Document *document) {
    if (!document)
        return;
    for (size_t i = 0; i < document->layer_count; i++)
        document->layers[i].series->close(document->layers[i].series);
    for (size_t i = 0; i < document->path_count; i++)
        free(document->paths[i]);
    for (size_t i = 0; i < document->text_count; i++)
        free(document->texts[i]);
    free(document->layers);
    free((void *)document->paths);
    free((void *)document->texts);
    free(document->name);
    free(document);
}

// The list takes over `text`, which is NULL after a failure. Returns it, or NULL.
static const char *keep(char ***list, size_t *count, size_t *capacity, char *text, Error *error) {
    if (text && memory_reserve((void *)list, capacity, *count + 1, sizeof text, error))
        return (*list)[(*count)++] = text;
    free(text);
    return NULL;
}

static const char *keep_path(Assembly *assembly, char *path) {
    Document *document = assembly->document;
    return keep(&document->paths, &document->path_count, &assembly->path_capacity, path,
                assembly->error);
}

static bool keep_texts(Assembly *assembly, Outline *outline) {
    Document *document = assembly->document;
    while (outline->text_count > 0)
        if (!keep(&document->texts, &document->text_count, &assembly->text_capacity,
                  outline->texts[--outline->text_count], assembly->error))
            return false;
    return true;
}

// A layer's style lies over its scene's, and under that of the layer which includes the scene.
static Style style_of(const Scene *scene, const LayerOutline *layer) {
    Style style = layer->style;
    for (; scene; scene = scene->includer) {
        const Style inner = style;
        style = scene->outline.settings.style;
        style_overlay(&style, &inner);
        if (scene->stead)
            style_overlay(&style, &scene->stead->style);
    }
    return style;
}

// Takes over the series, which is NULL after a failure.
static bool add_series(Assembly *assembly, Series *series, const Style *style, LayerTiming timing) {
    Document *document = assembly->document;
    if (!series)
        return false;
    const bool fits = document->layer_count < SCENE_MAX_LAYERS ||
                      error_set(assembly->error, "%s: more than the limit of %d layers",
                                document->name, SCENE_MAX_LAYERS);
    if (!fits ||
        !memory_reserve((void *)&document->layers, &assembly->layer_capacity,
                        document->layer_count + 1, sizeof *document->layers, assembly->error)) {
        series->close(series);
        return false;
    }
    document->layers[document->layer_count++] = (DocumentLayer){series, *style, timing};
    return true;
}

// Like add_series(), with the layer's motion wrapped around it.
static bool add_source(Assembly *assembly, const Scene *scene, const LayerOutline *layer,
                       Series *series, LayerTiming timing) {
    const Outline *outline = &scene->outline;
    Error *error = assembly->error;
    const Style style = style_of(scene, layer);
    if (!series || !layer->motion)
        return add_series(assembly, series, &style, timing);
    MotionRules rules;
    const bool has_length =
        outline->frames > 0 ||
        json_place_fail(&layer->motion->place, error,
                        "a scene that moves states its length: add \"frames\" at the top");
    if (!has_length || !parse_motion(layer->motion, outline->fps, scene->seed, &rules, error)) {
        series->close(series);
        return false;
    }
    series =
        motion_open(series, &rules, &style, outline->frames, assembly->request->read.pool, error);
    return series ? add_series(assembly, series, &style, LAYER_MOVING)
                  : json_tree_prefix(layer->motion, layer->motion->root, error);
}

static bool add_generator(Assembly *assembly, Scene *scene, const LayerOutline *layer) {
    const ProgramSetup setup = {
        .frames = scene->outline.frames, .fps = scene->outline.fps, .seed = scene->seed};
    Program *program =
        parse_generator(layer->generate, setup, scene->random_position, assembly->error);
    if (!program)
        return false;
    scene->random_position = program_random_end(program);
    const LayerTiming timing = program_depends_on_frame(program) ? LAYER_DATA : LAYER_STILL;
    return add_source(assembly, scene, layer, generator_open(program, scene->name, assembly->error),
                      timing);
}

static bool check_inclusion(const Scene *scene, const LayerOutline *layer, Error *error) {
    for (const Scene *outer = scene->includer; outer; outer = outer->includer)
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
static bool include(Assembly *assembly, const Scene *includer, const LayerOutline *layer,
                    const char *path, Source *source) {
    Document *document = assembly->document;
    Scene scene = {includer,
                   layer,
                   path,
                   path,
                   .depth = includer->depth + 1,
                   .has_seed = includer->has_seed,
                   .seed = includer->seed};
    Json json;
    json_start(&json, source);
    json.error = assembly->error;
    Bulk bulk = {&json, assembly->request->read.reporter, .strict = assembly->request->read.strict};
    (void)stat(path, &scene.identity); // it has just been opened
    const bool ok =
        check_inclusion(&scene, layer, assembly->error) && add_scene(assembly, &scene, &bulk) &&
        (json_peek(&json) == JSON_END || json_expected(&json, "only one scene")) && !json.failed;
    document->frames = MAX_OF(document->frames, scene.outline.frames);
    outline_free(&scene.outline);
    json_finish(&json);
    source_close(source);
    return ok;
}

// Relative to the scene file's folder. A scene that comes through a descriptor has no folder.
static char *resolve(const char *scene_path, const char *file, Error *error) {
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

static bool add_file(Assembly *assembly, const Scene *scene, const LayerOutline *layer) {
    Error *error = assembly->error;
    ReadOptions options = assembly->request->read;
    options.format = layer->input_format ? layer->input_format->root->valuestring : NULL;
    if (options.format && !reader_named(options.format, error))
        return json_tree_prefix(layer->input_format, layer->input_format->root, error);
    const char *path =
        keep_path(assembly, resolve(scene->path, layer->file->root->valuestring, error));
    Source *source = path ? source_open(path, options.opened_files, error) : NULL;
    const Reader *reader = source ? reader_choose(source, options, error) : NULL;
    if (!reader) {
        source_close(source);
        return json_tree_prefix(layer->file, layer->file->root, error);
    }
    if (reader_is_for_scenes(reader))
        return include(assembly, scene, layer, path, source) ||
               json_tree_prefix(layer->file, layer->file->root, error);
    Series *series = reader_open(reader, source, options, error);
    return series ? add_source(assembly, scene, layer, series, LAYER_DATA)
                  : json_tree_prefix(layer->file, layer->file->root, error);
}

static bool add_sheet(Assembly *assembly, const Scene *scene, LayerOutline *layer,
                      const Bulk *bulk) {
    Style style = style_of(scene, layer);
    if (assembly->request->overrides)
        style_overlay(&style, &assembly->request->overrides->style);
    ColorUnits units;
    return bulk_color_units(bulk, &style, &units, assembly->error) &&
           add_source(assembly, scene, layer,
                      sheet_open(&layer->sheet, units, scene->name, assembly->error), LAYER_STILL);
}

static bool add_layer(Assembly *assembly, Scene *scene, LayerOutline *layer, const Bulk *bulk) {
    if (layer->file)
        return add_file(assembly, scene, layer);
    return layer->generate ? add_generator(assembly, scene, layer)
                           : add_sheet(assembly, scene, layer, bulk);
}

static bool add_scene(Assembly *assembly, Scene *scene, Bulk *bulk) {
    Outline *outline = &scene->outline;
    if (!outline_read(bulk, outline) || !keep_texts(assembly, outline))
        return false;
    if (!scene->has_seed && settings_has(&outline->settings, SETTING_SEED)) {
        scene->has_seed = true;
        scene->seed = outline->settings.seed;
    }
    for (size_t i = 0; i < outline->layer_count; i++)
        if (!add_layer(assembly, scene, &outline->layers[i], bulk))
            return false;
    return true;
}

static bool start(Assembly *assembly, const char *name, const char *path) {
    Error *error = assembly->error;
    Document *document = assembly->document = memory_zeroed(1, sizeof *document, error);
    return document && (document->name = memory_text(name, strlen(name), error)) &&
           (!path || keep_path(assembly, memory_text(path, strlen(path), error)));
}

static Document *finish(Assembly *assembly, bool ok) {
    if (ok)
        return assembly->document;
    document_close(assembly->document);
    return NULL;
}

Document *assemble_data(const InputRequest *request, const char *path, Source *source,
                        const Reader *reader, Error *error) {
    Assembly assembly = {request, .error = error};
    if (!start(&assembly, source_name(source), path)) {
        source_close(source);
        return finish(&assembly, false);
    }
    Series *series = reader_open(reader, source, request->read, error);
    return finish(&assembly, add_series(&assembly, series, &(Style){0}, LAYER_DATA));
}

Document *assemble_scene(const InputRequest *request, const char *path, Bulk *bulk, Error *error) {
    Assembly assembly = {request, .error = error};
    if (!start(&assembly, source_name(bulk->json->source), path))
        return finish(&assembly, false);
    Document *document = assembly.document;
    Scene scene = {.path = path, .name = document->name};
    if (path)
        (void)stat(path, &scene.identity); // without it, the limit on depth still ends a cycle
    scene.has_seed = request->overrides && settings_has(request->overrides, SETTING_SEED);
    scene.seed = scene.has_seed ? request->overrides->seed : 0;
    const bool ok = add_scene(&assembly, &scene, bulk);
    document->is_scene = true;
    document->settings = scene.outline.settings;
    document->frames = scene.outline.frames ? scene.outline.frames : document->frames;
    outline_free(&scene.outline);
    return finish(&assembly, ok);
}
