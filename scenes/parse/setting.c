// A setting means in a scene file what it means on the command line, so an array is spelled as the
// list that the option would take.
#include <stdio.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/parse/keys.h"
#include "scenes/parse/parts.h"

typedef struct {
    char *text;
    size_t length, capacity;
    bool escapes; // commas inside an item
} List;

static bool add(List *list, const char *text, bool is_item, Error *error) {
    if (!memory_reserve((void *)&list->text, &list->capacity, list->length + 2 * strlen(text) + 1,
                        1, error))
        return false;
    for (; *text; text++) {
        if (is_item && list->escapes && strchr(",\\", *text))
            list->text[list->length++] = '\\';
        list->text[list->length++] = *text;
    }
    list->text[list->length] = '\0';
    return true;
}

static bool spell(const JsonTree *tree, const cJSON *node, unsigned depth, List *list,
                  Error *error) {
    if (cJSON_IsString(node))
        return add(list, node->valuestring, depth > 0, error);
    if (cJSON_IsNumber(node)) {
        char number[32];
        (void)snprintf(number, sizeof number, "%.15g", node->valuedouble);
        if (strtod(number, NULL) != node->valuedouble)
            (void)snprintf(number, sizeof number, "%.17g", node->valuedouble);
        return add(list, number, true, error);
    }
    if (!cJSON_IsArray(node) || !node->child || depth == 2)
        return json_tree_expected(tree, node, "text, a number or an array of them", error);
    bool ok = add(list, depth ? "(" : "", false, error);
    for (const cJSON *item = node->child; ok && item; item = item->next)
        ok = spell(tree, item, depth + 1, list, error) &&
             add(list, item->next ? "," : "", false, error);
    return ok && add(list, depth ? ")" : "", false, error);
}

static bool spell_gradient(const JsonTree *tree, List *list, Error *error) {
    typedef struct {
        const cJSON *top, *bottom;
    } Gradient;
    static const Key KEYS[] = {
        {"top", KEY_NODE, offsetof(Gradient, top), .is_required = true},
        {"bottom", KEY_NODE, offsetof(Gradient, bottom), .is_required = true},
        {0}};
    Gradient gradient = {0};
    return keys_read(tree, tree->root, KEYS, &gradient, error) &&
           spell(tree, gradient.top, 1, list, error) && add(list, ",", false, error) &&
           spell(tree, gradient.bottom, 1, list, error);
}

bool parse_setting(const JsonTree *tree, Settings *settings, SettingId id, char **text,
                   Error *error) {
    List list = {.escapes = id == SETTING_CATEGORIES};
    const bool is_spelled = id == SETTING_BACKGROUND && cJSON_IsObject(tree->root)
                                ? spell_gradient(tree, &list, error)
                                : spell(tree, tree->root, 0, &list, error);
    *text = list.text;
    return is_spelled && (settings_parse(settings, id, list.text, error) ||
                          json_tree_prefix(tree, tree->root, error));
}
