// Reads a JSON object into a struct by a table of its keys, and explains unknown keys.
#pragma once

#include "formats/read/json/json_tree.h"

typedef enum {
    KEY_NUMBER, // into a double
    KEY_WHOLE,  // the same, with no fraction
    KEY_PAIR,   // [x, y] into a double[2]
    KEY_OTHER,  // any value, which the caller looks up and reads
} KeyKind;

typedef struct {
    const char *name; // NULL ends a table
    KeyKind kind;
    size_t offset;
    double least, most; // for each of its numbers
    bool is_required;
} KeyRule;

// Members of `target` whose keys are absent keep their values.
bool keys_read(const JsonTree *tree, const cJSON *object, const KeyRule *keys, void *target,
               Error *error) MUST_CHECK;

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
