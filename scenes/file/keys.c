#include "scenes/file/keys.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "scenes/words.h"

// What other programs call these keys.
static const struct {
    const char *foreign, *ours;
} SYNONYMS[] = {
    {"width", "size"},        {"height", "size"},         {"points", "circles"},
    {"data", "circles"},      {"particles", "circles"},   {"fill", "color"},
    {"opacity", "alpha"},     {"cmap", "colormap"},       {"name", "description"},
    {"title", "description"}, {"comment", "description"},
};

static bool has_key(const KeyList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

void keys_add(KeyList *list, const char *name) {
    if (list->count < COUNT_OF(list->names) && !has_key(list, name))
        list->names[list->count++] = name;
}

const char *keys_nearest(const KeyList *list, const char *unknown) {
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (strcmp(unknown, SYNONYMS[i].foreign) == 0 && has_key(list, SYNONYMS[i].ours))
            return SYNONYMS[i].ours;
    Nearest nearest = {.word = unknown};
    for (size_t i = 0; i < list->count; i++)
        nearest_offer(&nearest, list->names[i]);
    return nearest.best;
}

void keys_describe_unknown(const KeyList *list, const char *unknown, Error *error) {
    const char *nearest = keys_nearest(list, unknown);
    error_format(error, false, "unknown key \"%.64s\"", unknown);
    if (nearest)
        error_append(error, "; did you mean \"%s\"?", nearest);
    for (size_t i = 0; !nearest && i < list->count; i++)
        error_append(error, "%s%s", i ? ", " : "; the keys here are ", list->names[i]);
}

static bool read_number(const JsonTree *tree, const cJSON *node, const KeyRule *key, double *number,
                        Error *error) {
    const double value = node->valuedouble;
    if (cJSON_IsNumber(node) && value >= key->least && value <= key->most &&
        (key->kind != KEY_WHOLE || value == floor(value))) {
        *number = value;
        return true;
    }
    char expected[96];
    const char *kind = key->kind == KEY_WHOLE ? "a whole number" : "a number";
    if (key->most < DBL_MAX)
        (void)snprintf(expected, sizeof expected, "%s from %.16g to the limit of %.16g", kind,
                       key->least, key->most);
    else if (key->least > -DBL_MAX)
        (void)snprintf(expected, sizeof expected, "%s of %.16g or more", kind, key->least);
    else
        (void)snprintf(expected, sizeof expected, "%s", kind);
    return json_tree_expected(tree, node, expected, error);
}

static bool read_value(const JsonTree *tree, const cJSON *node, const KeyRule *key, void *member,
                       Error *error) {
    if (key->kind != KEY_PAIR)
        return read_number(tree, node, key, member, error);
    if (!cJSON_IsArray(node) || cJSON_GetArraySize(node) != 2)
        return json_tree_expected(tree, node, "two numbers, [across, up]", error);
    return read_number(tree, node->child, key, member, error) &&
           read_number(tree, node->child->next, key, (double *)member + 1, error);
}

static bool refuse_unknown(const JsonTree *tree, const cJSON *node, const KeyRule *keys,
                           Error *error) {
    KeyList known = {0};
    for (const KeyRule *key = keys; key->name; key++)
        keys_add(&known, key->name);
    keys_describe_unknown(&known, node->string, error);
    return json_tree_prefix(tree, node, error);
}

bool keys_read(const JsonTree *tree, const cJSON *object, const KeyRule *keys, void *target,
               Error *error) {
    if (!cJSON_IsObject(object))
        return json_tree_expected(tree, object, "an object", error);
    uint64_t seen = 0;
    for (const cJSON *node = object->child; node; node = node->next) {
        const KeyRule *key = keys;
        while (key->name && strcmp(key->name, node->string) != 0)
            key++;
        if (!key->name)
            return refuse_unknown(tree, node, keys, error);
        if (seen >> (key - keys) & 1)
            return json_tree_fail(tree, node, error, KEY_REPEATED);
        seen |= UINT64_C(1) << (key - keys);
        if (key->kind != KEY_OTHER &&
            !read_value(tree, node, key, (char *)target + key->offset, error))
            return false;
    }
    for (const KeyRule *key = keys; key->name; key++)
        if (key->is_required && !(seen >> (key - keys) & 1))
            return json_tree_fail(tree, object, error, "expected the key \"%s\" here", key->name);
    return true;
}
