#include "scenes/file/values.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/core/frame.h"
#include "kernels/core/memory.h"
#include "scenes/file/keys.h"
#include "scenes/tables/generator.h"
#include "scenes/words.h"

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

#define MOST_CIRCLES ((double)FRAME_MAX_CIRCLES)
#define OPTIONAL KEY_OTHER, 0, 0, 0, false
#define REQUIRED KEY_OTHER, 0, 0, 0, true
#define RULE(member) offsetof(MotionRules, member)
#define ANY (-DBL_MAX), DBL_MAX
#define NOT_NEGATIVE 0, DBL_MAX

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

// Members of `target` whose keys are absent keep their values.
static bool keys_read(const JsonTree *tree, const cJSON *object, const KeyRule *keys, void *target,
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

// NULL where the object lacks the key, or is NULL itself.
static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

// The node must be one of two words. Where it is NULL, `is_second` keeps its value.
static bool read_either_word(const JsonTree *tree, const cJSON *node, const char *first,
                             const char *second, bool *is_second, Error *error) {
    if (!node)
        return true;
    const char *word = cJSON_IsString(node) ? node->valuestring : "";
    *is_second = strcmp(word, second) == 0;
    if (*is_second || strcmp(word, first) == 0)
        return true;
    char expected[64];
    (void)snprintf(expected, sizeof expected, "\"%s\" or \"%s\"", first, second);
    return json_tree_expected(tree, node, expected, error);
}

// A setting means in a scene file what it means on the command line, so an array is spelled as the
// list that the option would take.
typedef struct {
    SettingId id;
    char *text;
    size_t length, capacity;
} SettingText;

static bool append(SettingText *list, const char *text, bool is_item, Error *error) {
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

static bool spell(const JsonTree *tree, const cJSON *node, unsigned depth, SettingText *list,
                  Error *error) {
    if (cJSON_IsBool(node) && !setting_info(list->id)->argument)
        return append(list, cJSON_IsTrue(node) ? "true" : "false", false, error);
    if (cJSON_IsString(node))
        return append(list, node->valuestring, depth > 0, error);
    if (cJSON_IsNumber(node))
        return append(list, number_text(node->valuedouble).text, true, error);
    if (!cJSON_IsArray(node) || !node->child || depth == 2)
        return json_tree_expected(tree, node, setting_expected(list->id), error);
    bool ok = append(list, depth ? "(" : "", false, error);
    for (const cJSON *item = node->child; ok && item; item = item->next)
        ok = spell(tree, item, depth + 1, list, error) &&
             append(list, item->next ? "," : "", false, error);
    return ok && append(list, depth ? ")" : "", false, error);
}

static bool spell_gradient(const JsonTree *tree, SettingText *list, Error *error) {
    static const KeyRule KEYS[] = {{"top", REQUIRED}, {"bottom", REQUIRED}, {0}};
    return keys_read(tree, tree->root, KEYS, NULL, error) &&
           spell(tree, member(tree->root, "top"), 1, list, error) &&
           append(list, ",", false, error) &&
           spell(tree, member(tree->root, "bottom"), 1, list, error);
}

static bool spell_key_frames(const JsonTree *tree, SettingText *list, Error *error) {
    static const KeyRule KEYS[] = {{"frame", KEY_WHOLE, 0, 0, MOST_CAMERA_FRAMES - 1, true},
                                   {"camera", OPTIONAL},
                                   {"center", OPTIONAL},
                                   {"zoom", OPTIONAL},
                                   {0}};
    bool ok = true;
    for (const cJSON *key = tree->root->child; ok && key; key = key->next) {
        double frame = 0;
        ok = keys_read(tree, key, KEYS, &frame, error) &&
             spell(tree, member(key, "frame"), 0, list, error);
        for (const cJSON *part = key->child; ok && part; part = part->next)
            ok = part == member(key, "frame") ||
                 (append(list, " ", false, error) && append(list, part->string, false, error) &&
                  append(list, "=", false, error) && spell(tree, part, 0, list, error));
        ok = ok && append(list, key->next ? "; " : "", false, error);
    }
    return ok;
}

char *setting_text(const JsonTree *tree, SettingId id, Error *error) {
    SettingText list = {.id = id};
    bool ok = id == SETTING_BACKGROUND && cJSON_IsObject(tree->root)
                  ? spell_gradient(tree, &list, error)
              : id == SETTING_CAMERA_PATH && cJSON_IsArray(tree->root) && tree->root->child
                  ? spell_key_frames(tree, &list, error)
                  : spell(tree, tree->root, 0, &list, error);
    if (ok && id == SETTING_COLOR && cJSON_GetArraySize(tree->root) > 4)
        ok = json_tree_fail(tree, tree->root, error,
                            "expected one colour, or a colour for each circle; to colour by "
                            "numbers, put them in \"columns\" and name them in \"color_by\"");
    if (ok)
        return list.text;
    free(list.text);
    return NULL;
}

typedef struct {
    double count, grid[2], random_start;
} GeneratorNumbers;

static const KeyRule GENERATOR_KEYS[] = {
    {"count", KEY_WHOLE, offsetof(GeneratorNumbers, count), 0, MOST_CIRCLES, false},
    {"grid", KEY_PAIR, offsetof(GeneratorNumbers, grid), 1, MOST_CIRCLES, false},
    {"random_start", KEY_WHOLE, offsetof(GeneratorNumbers, random_start), 0, 1e15, false},
    {"precision", OPTIONAL},
    {"formulas", REQUIRED},
    {"then", OPTIONAL},
    {0},
};

static bool read_formulas(const JsonTree *tree, const cJSON *list, Program *program, Error *error) {
    if (!cJSON_IsArray(list))
        return json_tree_expected(tree, list, "an array of formulas", error);
    for (const cJSON *node = list->child; node; node = node->next) {
        if (!cJSON_IsString(node))
            return json_tree_expected(tree, node, "a formula such as \"x = random()\"", error);
        if (!formula_compile(program, node->valuestring, error))
            return json_tree_prefix(tree, node, error);
    }
    return true;
}

static bool read_sort(const JsonTree *tree, const cJSON *node, Program *program, Error *error) {
    const char *name = cJSON_IsString(node) ? node->valuestring : "";
    const bool falling = name[0] == '-';
    const Variable *key = program_variable(program, name + falling);
    if (!key)
        return json_tree_expected(tree, node, "a name that an earlier formula assigns", error);
    return program_sort(program, key, falling, error) || json_tree_prefix(tree, node, error);
}

static bool read_pass(const JsonTree *tree, const cJSON *node, Program *program, Error *error) {
    const KeyRule keys[] = {{"sort", OPTIONAL},
                            {"from", KEY_WHOLE, 0, 0, (double)program->setup.count, false},
                            {"formulas", OPTIONAL},
                            {0}};
    const cJSON *sort = member(node, "sort"), *formulas = member(node, "formulas");
    double from = 0;
    return keys_read(tree, node, keys, &from, error) &&
           (!sort || read_sort(tree, sort, program, error)) &&
           (program_begin_pass(program, (uint64_t)from, error) ||
            json_tree_prefix(tree, node, error)) &&
           (!formulas || read_formulas(tree, formulas, program, error));
}

static bool read_passes(const JsonTree *tree, const cJSON *list, Program *program, Error *error) {
    if (list && !cJSON_IsArray(list))
        return json_tree_expected(tree, list, "an array of passes", error);
    for (const cJSON *node = list ? list->child : NULL; node; node = node->next)
        if (!read_pass(tree, node, program, error))
            return false;
    return true;
}

static bool check_names(const JsonTree *tree, const cJSON *formulas, const Program *program,
                        Error *error) {
    const int channels = !!program_variable(program, "red") + !!program_variable(program, "green") +
                         !!program_variable(program, "blue");
    if (!program_variable(program, "x") || !program_variable(program, "y"))
        return json_tree_fail(tree, formulas, error, "expected formulas for both x and y");
    if (channels != 0 && channels != 3)
        return json_tree_fail(tree, formulas, error,
                              "expected formulas for all of red, green and blue, or for none");
    if (program_variable(program, "r") && program_variable(program, "radius"))
        return json_tree_fail(tree, formulas, error, "r and radius are one thing; rename one");
    return true;
}

static bool read_count(const JsonTree *tree, const GeneratorNumbers *keys, ProgramSetup *setup,
                       Error *error) {
    const double cells = keys->grid[0] * keys->grid[1];
    const cJSON *grid = member(tree->root, "grid");
    if ((keys->count >= 0) == (grid != NULL))
        return json_tree_fail(tree, tree->root, error, "expected either a \"count\" or a \"grid\"");
    if (cells > MOST_CIRCLES || keys->grid[0] != floor(keys->grid[0]) ||
        keys->grid[1] != floor(keys->grid[1]))
        return json_tree_expected(tree, grid, "whole numbers within the limit of 4 billion circles",
                                  error);
    setup->count = (uint64_t)(grid ? cells : keys->count);
    setup->grid_columns = (uint64_t)keys->grid[0];
    return true;
}

Program *parse_generator(const JsonTree *tree, ProgramSetup scene, uint64_t random_start,
                         Error *error) {
    GeneratorNumbers keys = {.count = -1, .random_start = -1};
    if (!keys_read(tree, tree->root, GENERATOR_KEYS, &keys, error) ||
        !read_count(tree, &keys, &scene, error) ||
        !read_either_word(tree, member(tree->root, "precision"), "double", "single",
                          &scene.is_single, error))
        return NULL;
    Program *program = program_create(
        &scene, keys.random_start < 0 ? random_start : (uint64_t)keys.random_start, error);
    const cJSON *formulas = member(tree->root, "formulas");
    if (program && read_formulas(tree, formulas, program, error) &&
        read_passes(tree, member(tree->root, "then"), program, error) &&
        check_names(tree, formulas, program, error) &&
        (program_finish(program, error) || json_tree_prefix(tree, formulas, error)))
        return program;
    program_destroy(program);
    return NULL;
}

static const KeyRule BOUNCE_KEYS[] = {
    {"left", KEY_NUMBER, RULE(bounce.walls.left), ANY, false},
    {"right", KEY_NUMBER, RULE(bounce.walls.right), ANY, false},
    {"bottom", KEY_NUMBER, RULE(bounce.walls.bottom), ANY, false},
    {"top", KEY_NUMBER, RULE(bounce.walls.top), ANY, false},
    {"by", OPTIONAL},
    {"keep", KEY_NUMBER, RULE(bounce.keep), 0, 1, false},
    {"rest", KEY_NUMBER, RULE(bounce.rest), NOT_NEGATIVE, false},
    {0},
};

static const KeyRule GUST_KEYS[] = {
    {"strength", KEY_PAIR, RULE(gusts.strength), NOT_NEGATIVE, true},
    {"cell", KEY_NUMBER, RULE(gusts.cell), 1e-30, DBL_MAX, false},
    {0},
};

static const KeyRule REENTRY_KEYS[] = {
    {"left", KEY_NUMBER, RULE(reentry.walls.left), ANY, false},
    {"right", KEY_NUMBER, RULE(reentry.walls.right), ANY, false},
    {"bottom", KEY_NUMBER, RULE(reentry.walls.bottom), ANY, false},
    {"top", KEY_NUMBER, RULE(reentry.walls.top), ANY, false},
    {"spread", KEY_NUMBER, RULE(reentry.spread), NOT_NEGATIVE, false},
    {0},
};

static const KeyRule GROW_KEYS[] = {
    {"rate", KEY_NUMBER, RULE(grow.rate), ANY, true},
    {"limit", KEY_NUMBER, RULE(grow.limit), NOT_NEGATIVE, false},
    {"restart", KEY_NUMBER, RULE(grow.restart), NOT_NEGATIVE, false},
    {0},
};

static const KeyRule BURST_KEYS[] = {
    {"sparks", KEY_WHOLE, RULE(burst.sparks), 1, 1e6, true},
    {"speed", KEY_NUMBER, RULE(burst.speed), NOT_NEGATIVE, true},
    {"offset", KEY_NUMBER, RULE(burst.offset), NOT_NEGATIVE, false},
    {"reach", KEY_NUMBER, RULE(burst.reach), NOT_NEGATIVE, false},
    {"arc", KEY_NUMBER, RULE(burst.arc), ANY, false},
    {0},
};

static bool read_rule(const JsonTree *tree, const char *name, const KeyRule *keys,
                      MotionRules *rules, bool *given, Error *error) {
    const cJSON *node = member(tree->root, name);
    *given = node != NULL;
    return !node || keys_read(tree, node, keys, rules, error);
}

static bool check_walls(const JsonTree *tree, const cJSON *node, Walls walls, Error *error) {
    return (walls.left < walls.right && walls.bottom < walls.top) ||
           json_tree_fail(tree, node, error, "expected left below right, and bottom below top");
}

static bool read_rules(const JsonTree *tree, MotionRules *rules, Error *error) {
    const cJSON *bounce = member(tree->root, "bounce");
    // Twice the distance that gravity moves a circle in a step, which a dying bounce never rises.
    rules->bounce.rest = 2 * fabs(rules->gravity[1]) / (rules->fps * rules->fps);
    return read_rule(tree, "bounce", BOUNCE_KEYS, rules, &rules->bounce.given, error) &&
           read_either_word(tree, member(bounce, "by"), "rim", "center", &rules->bounce.by_center,
                            error) &&
           check_walls(tree, bounce, rules->bounce.walls, error) &&
           read_rule(tree, "gusts", GUST_KEYS, rules, &rules->gusts.given, error) &&
           read_rule(tree, "reentry", REENTRY_KEYS, rules, &rules->reentry.given, error) &&
           check_walls(tree, member(tree->root, "reentry"), rules->reentry.walls, error) &&
           read_rule(tree, "grow", GROW_KEYS, rules, &rules->grow.given, error) &&
           read_rule(tree, "burst", BURST_KEYS, rules, &rules->burst.given, error);
}

bool parse_motion(const JsonTree *tree, double fps, uint32_t seed, MotionRules *rules,
                  Error *error) {
    const KeyRule keys[] = {
        {"velocity", KEY_PAIR, RULE(velocity), ANY, false},
        {"gravity", KEY_PAIR, RULE(gravity), ANY, false},
        {"drag", KEY_NUMBER, RULE(drag), 0, fps, false}, // more would reverse a circle in one step
        {"far_response", KEY_NUMBER, RULE(far_response), 0, 1, false},
        {"warm_up", KEY_WHOLE, RULE(warm_up), 0, 1e5, false},
        {"bounce", OPTIONAL},
        {"gusts", OPTIONAL},
        {"reentry", OPTIONAL},
        {"grow", OPTIONAL},
        {"burst", OPTIONAL},
        {0},
    };
    const double far = INFINITY;
    *rules = (MotionRules){.fps = fps,
                           .seed = seed,
                           .far_response = 1,
                           .bounce = {.walls = {-far, far, -far, far}, .keep = 1},
                           .gusts = {.cell = 0.1},
                           .reentry = {.walls = {0, 1, 0, 1}},
                           .grow = {.limit = far},
                           .burst = {.reach = far, .arc = 2 * M_PI}};
    return keys_read(tree, tree->root, keys, rules, error) && read_rules(tree, rules, error);
}
