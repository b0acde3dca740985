#include "scenes/file/builtin.h"

#include <cjson/cJSON.h>

#include "kernels/core/memory.h"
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
    cJSON *scene = cJSON_Parse(embedded_scenes[index].text);
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(scene, "description"));
    char *description = text ? memory_text(text, strlen(text), error) : NULL;
    if (!text) // every built-in scene has one
        error_format(error, false, "out of memory");
    cJSON_Delete(scene);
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
