// The files in scenes/builtin/, which embed.sh turns into C when the program is built.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; // the file's, without ".json"
    const char *text; // followed by a zero
    size_t size;
} EmbeddedScene;

extern const EmbeddedScene embedded_scenes[]; // in the order of their names
extern const size_t embedded_scene_count;
