#include "scenes/file/keys.h"

#include <string.h>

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
