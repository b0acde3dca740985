// The scene files that are compiled into the program.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

typedef struct {
    const char *name; // the file's, without ".json"; NULL ends the list
    const char *description;
    Bytes text;
} BuiltinScene;

// The files in scenes/builtin/ in the order of their names, which embed.sh turns into C.
extern const BuiltinScene BUILTIN_SCENES[];

// The error names the nearest scene.
const BuiltinScene *builtin_find(const char *name, Error *error) MUST_CHECK;
