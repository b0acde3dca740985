#include "formats/read/json/json_tree.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

// Follows text byte by byte, to tell what is inside a string.
typedef struct {
    bool in_string, escaped;
} Quoting;

// Whether `byte` is part of a string, its quotes included.
static bool is_quoted(Quoting *quoting, int byte) {
    const bool was_in_string = quoting->in_string;
    if (byte == '"' && !quoting->escaped)
        quoting->in_string = !quoting->in_string;
    quoting->escaped = was_in_string && byte == '\\' && !quoting->escaped;
    return was_in_string || quoting->in_string;
}

static JsonPosition position_after(JsonPosition position, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        position = text[i] == '\n' ? (JsonPosition){position.line + 1, 1}
                                   : (JsonPosition){position.line, position.column + 1};
    return position;
}

static bool fail_inside(Json *json, size_t distance, const char *message) {
    return json_fail_at(json, position_after(json->token, json->at, distance), "%s", message);
}

// Finds the size of the value at hand from its brackets and quotes alone.
static bool measure(Json *json, size_t *size) {
    const int first = json_peek(json);
    if (first <= 0 || !strchr("[{\"-0123456789tfn", first))
        return json_expected(json, "a value");
    Quoting quoting = {0};
    size_t depth = 0;
    for (*size = 0; *size < JSON_TREE_MAX_BYTES; ++*size) {
        const int byte = json_byte(json, *size);
        if (!strchr("[{\"", first) && (byte <= ' ' || strchr(",]}", byte)))
            return true;
        if (byte == JSON_END)
            return fail_inside(json, *size, JSON_CUT_SHORT);
        if (quoting.in_string && byte < ' ')
            return fail_inside(json, *size, JSON_UNCLOSED_STRING);
        if (quoting.escaped && json_byte(json, *size + 4) == '0' &&
            memcmp(json->at + *size, "u0000", 5) == 0)
            return fail_inside(json, *size, JSON_HOLDS_ZERO);
        if (!is_quoted(&quoting, byte))
            depth += (size_t)((byte == '[' || byte == '{') - (byte == ']' || byte == '}'));
        if (json->depth + depth > JSON_MAX_DEPTH)
            return json_fail(json, JSON_TOO_DEEP);
        if (depth == 0 && !quoting.in_string && strchr("[{\"", first)) {
            ++*size;
            return true;
        }
    }
    return json_fail(json, "this value is longer than the limit of 1 MiB; is a bracket missing?");
}

// The first number that cJSON took for infinity, or NULL.
static const cJSON *find_overflow(const cJSON *node) {
    if (cJSON_IsNumber(node) && !isfinite(node->valuedouble))
        return node;
    const cJSON *found = NULL;
    for (const cJSON *child = node->child; child && !found; child = child->next)
        found = find_overflow(child);
    return found;
}

bool json_parse(Bytes text, bool must_end, cJSON **root, const char **stop) {
    // cJSON writes to a global of its own in every parse.
    static pthread_mutex_t cjson_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&cjson_lock);
    errno = 0;
    *root = cJSON_ParseWithLengthOpts(text.data, text.size, stop, must_end);
    const bool lacked_memory = errno == ENOMEM;
    pthread_mutex_unlock(&cjson_lock);
    return *root || !lacked_memory;
}

static bool parse(Json *json, JsonTree *tree, size_t size) {
    const char *stop = tree->text;
    if (!json_parse((Bytes){tree->text, size + 1}, true, &tree->root, &stop))
        return json_fail(json, "out of memory");
    if (!tree->root || strlen(tree->text) != size)
        return fail_inside(json, MIN_OF((size_t)(stop - tree->text), size), JSON_INVALID);
    const cJSON *overflow = find_overflow(tree->root);
    return !overflow ||
           json_tree_fail(tree, overflow, json->error,
                          "expected a finite number, but this one is too large to hold");
}

JsonTree *json_tree_read(Json *json) {
    size_t size = 0;
    JsonTree *tree = NULL;
    if (measure(json, &size) && !json->failed)
        tree = memory_zeroed(1, sizeof *tree + size + 1, json->error);
    if (tree) {
        tree->place = json_place(json, json->token);
        memcpy(tree->text, json->at, size);
        if (parse(json, tree, size)) {
            json_pass(json, size);
            return tree;
        }
    }
    json_tree_free(tree);
    json->failed = true;
    return NULL;
}

void json_tree_free(JsonTree *tree) {
    if (tree)
        cJSON_Delete(tree->root);
    free(tree);
}

// Extends the path from `node` down to `target`, and counts the members written up to there.
static bool trace(const cJSON *node, const cJSON *target, JsonPlace *place, size_t *members) {
    if (node == target)
        return true;
    const size_t length = strlen(place->path);
    uint64_t index = 0;
    for (const cJSON *child = node->child; child; child = child->next) {
        ++*members;
        json_place_descend(place, child->string, index++);
        if (trace(child, target, place, members))
            return true;
        place->path[length] = '\0';
    }
    return false;
}

// cJSON keeps no positions, but every member starts after an opening bracket or a comma.
static size_t offset_of_member(const char *text, size_t members) {
    Quoting quoting = {0};
    size_t offset = 0;
    while (members > 0 && text[offset]) {
        const char byte = text[offset++];
        if (is_quoted(&quoting, byte) || !strchr("[{,", byte))
            continue;
        offset += strspn(text + offset, " \t\r\n");
        members -= text[offset] != ']' && text[offset] != '}';
    }
    return offset;
}

JsonPlace json_tree_place(const JsonTree *tree, const cJSON *node) {
    JsonPlace place = tree->place;
    size_t members = 0;
    if (trace(tree->root, node, &place, &members))
        place.position =
            position_after(place.position, tree->text, offset_of_member(tree->text, members));
    return place;
}

void json_tree_locate_error(const JsonTree *tree, const cJSON *node, Error *error) {
    const JsonPlace place = json_tree_place(tree, node);
    json_place_locate_error(&place, error);
}

void json_tree_set_expected(const JsonTree *tree, const cJSON *node, const char *expected,
                            Error *error) {
    char *found = cJSON_PrintUnformatted(node);
    const int shown = 40;
    error_format(error, false, "expected %s, not %.*s%s", expected, shown, found ? found : "this",
                 found && strlen(found) > (size_t)shown ? "..." : "");
    cJSON_free(found);
    json_tree_locate_error(tree, node, error);
}
