// The scene files that are compiled into the program.
#pragma once

#include "formats/io/source.h"

size_t builtin_count(void);

// `index` is below builtin_count().
const char *builtin_name(size_t index);
Bytes builtin_text(size_t index);
// The scene's own "description", to be released with free().
char *builtin_description(size_t index, Error *error) MUST_CHECK;

// The error names the nearest scene.
bool builtin_find(const char *name, size_t *index, Error *error) MUST_CHECK;
