// Explains an unknown key of a JSON object.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

// The keys that an object may have.
typedef struct {
    const char *names[256];
    size_t count;
} KeyList;

// Adds a key, unless the list has it.
void keys_add(KeyList *list, const char *name);

// The key that was probably meant by an unknown one, or NULL.
const char *keys_nearest(const KeyList *list, const char *unknown);

// Names that key, or else all of them. The caller adds where.
void keys_describe_unknown(const KeyList *list, const char *unknown, Error *error);

// The message for a key that an object has twice.
#define KEY_REPEATED "this key is given twice; keep one"
