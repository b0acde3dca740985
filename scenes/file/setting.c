// A setting means in a scene file what it means on the command line, so an array is spelled as the
// list that the option would take.
#include "kernels/core/memory.h"
#include "scenes/file/keys.h"
#include "scenes/file/parts.h"
#include "scenes/words.h"

typedef struct {
    SettingId id;
    char *text;
    size_t length, capacity;
} List;

static bool add(List *list, const char *text, bool is_item, Error *error) {
    if (!memory_reserve((void *)&list->text, &list->capacity, list->length + 2 * strlen(text) + 1,
                        1, error))
        return false;
    for (; *text; text++) {
        if (is_item && list->id == SETTING_CATEGORIES && strchr(",\\", *text))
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
    if (cJSON_IsNumber(node))
        return add(list, number_text(node->valuedouble).text, true, error);
    if (!cJSON_IsArray(node) || !node->child || depth == 2)
        return json_tree_expected(tree, node, setting_expected(list->id), error);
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
    List list = {.id = id};
    const bool is_spelled = id == SETTING_BACKGROUND && cJSON_IsObject(tree->root)
                                ? spell_gradient(tree, &list, error)
                                : spell(tree, tree->root, 0, &list, error);
    *text = list.text;
    if (is_spelled && id == SETTING_COLOR && cJSON_GetArraySize(tree->root) > 4)
        return json_tree_fail(tree, tree->root, error,
                              "expected one colour, or a colour for each circle; to colour by "
                              "numbers, put them in \"columns\" and name them in \"color_by\"");
    return is_spelled && (settings_parse(settings, id, list.text, error) ||
                          json_tree_prefix(tree, tree->root, error));
}
