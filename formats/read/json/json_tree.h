// One JSON value of modest size as a cJSON tree, each node of which can be named in a message.
#pragma once

#include <cjson/cJSON.h>

#include "formats/read/json/json.h"

enum { JSON_TREE_MAX_BYTES = 1 << 20 };

typedef struct {
    cJSON *root;
    JsonPlace place;
    char text[]; // as it was written
} JsonTree;

// cJSON's parser, for any thread. Returns false for lack of memory. `*root` is NULL where the text
// is not JSON or, with `must_end`, has no zero byte after its value. `stop` may be NULL.
bool json_parse(Bytes text, bool must_end, cJSON **root, const char **stop) MUST_CHECK;

// Reads the value at hand. What cJSON lets pass is refused here: a number too large to hold, text
// after the value, and a string with a zero or a raw control character in it.
JsonTree *json_tree_read(Json *json) MUST_CHECK;
void json_tree_free(JsonTree *tree);

// For a member of an object, that is where its key starts.
JsonPlace json_tree_place(const JsonTree *tree, const cJSON *node);

// json_place_locate_error() for a node.
void json_tree_locate_error(const JsonTree *tree, const cJSON *node, Error *error);
// "expected <this>, not <the node>"
void json_tree_set_expected(const JsonTree *tree, const cJSON *node, const char *expected,
                            Error *error);

// Like error_set(), each yields false.
#define json_tree_prefix(tree, node, error)                                                        \
    (json_tree_locate_error(tree, node, error), error_failed())
#define json_tree_fail(tree, node, error, ...)                                                     \
    (error_format(error, false, __VA_ARGS__), json_tree_locate_error(tree, node, error),           \
     error_failed())
#define json_tree_expected(tree, node, expected, error)                                            \
    (json_tree_set_expected(tree, node, expected, error), error_failed())
