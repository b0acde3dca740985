#include "scenes/file/builtin.h"

#include "kernels/core/memory.h"
#include "scenes/file/embedded.h"
#include "scenes/file/outline.h"
#include "scenes/words.h"

size_t builtin_count(void) {
    return embedded_scene_count;
}

const char *builtin_name(size_t index) {
    return embedded_scenes[index].name;
}

Bytes builtin_text(size_t index) {
    return (Bytes){embedded_scenes[index].text, embedded_scenes[index].size};
}

char *builtin_description(size_t index, Error *error) {
    Source *source = source_from_memory(builtin_name(index), builtin_text(index), error);
    if (!source)
        return NULL;
    Json json;
    json_start(&json, source);
    json.error = error;
    Outline outline = {0};
    char *description = NULL;
    if (outline_read(&(Bulk){.json = &json}, &outline)) {
        const char *text = outline.description ? outline.description->root->valuestring : "";
        description = memory_text(text, strlen(text), error);
    }
    outline_free(&outline);
    json_finish(&json);
    source_close(source);
    return description;
}

bool builtin_find(const char *name, size_t *index, Error *error) {
    Nearest nearest = {.word = name};
    for (*index = 0; *index < builtin_count(); ++*index) {
        if (strcmp(name, builtin_name(*index)) == 0)
            return true;
        nearest_offer(&nearest, builtin_name(*index));
    }
    if (nearest.best)
        return error_set(error, "no built-in scene is called \"%.80s\"; did you mean \"%s\"?", name,
                         nearest.best);
    return error_set(error, "no built-in scene is called \"%.80s\"; `circler scenes` lists them",
                     name);
}
