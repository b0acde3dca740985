// The scene files that are compiled into the program.
#pragma once

#include "formats/io/source.h"

typedef struct {
    const char *name; // the file's, without ".json"
    const char *text; // followed by a zero
    size_t size;
} EmbeddedScene;

// The files in scenes/builtin/ in the order of their names, which embed.sh turns into C.
extern const EmbeddedScene embedded_scenes[];
extern const size_t embedded_scene_count;

size_t builtin_count(void);

// `index` is below builtin_count().
const char *builtin_name(size_t index);
Bytes builtin_text(size_t index);
// The scene's own "description", to be released with free().
char *builtin_description(size_t index, Error *error) MUST_CHECK;

// The error names the nearest scene.
bool builtin_find(const char *name, size_t *index, Error *error) MUST_CHECK;
