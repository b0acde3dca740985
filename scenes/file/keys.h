// Reads a JSON object into a struct, by a table of its keys.
#pragma once

#include "formats/read/json/json_tree.h"

typedef enum {
    KEY_NUMBER, // into a double
    KEY_WHOLE,  // the same, with no fraction
    KEY_PAIR,   // [x, y] into a double[2]
    KEY_NODE,   // any value, as a const cJSON *
} KeyKind;

typedef struct {
    const char *name; // NULL ends a table
    KeyKind kind;
    size_t offset;
    double least, most; // for each of its numbers
    bool is_required;
} Key;

// Members of `target` whose keys are absent keep their values.
bool keys_read(const JsonTree *tree, const cJSON *object, const Key *keys, void *target,
               Error *error) MUST_CHECK;

// The node must be one of two words. Where it is NULL, `is_second` keeps its value.
bool keys_choose(const JsonTree *tree, const cJSON *node, const char *first, const char *second,
                 bool *is_second, Error *error) MUST_CHECK;

// The keys that an object may have.
typedef struct {
    const char *names[64];
    size_t count;
} KeyList;

// Adds a key, unless the list has it.
void keys_add(KeyList *list, const char *name);

// The key that was probably meant by an unknown one, or NULL.
const char *keys_nearest(const KeyList *list, const char *unknown);

// Names that key, or else all of them. The caller adds where.
void keys_complain_unknown(const KeyList *list, const char *unknown, Error *error);

// The message for a key that an object has twice.
#define KEY_REPEATED "this key is given twice; keep one"
