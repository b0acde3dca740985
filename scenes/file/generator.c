#include "kernels/core/frame.h"
#include "scenes/file/keys.h"
#include "scenes/file/parts.h"
#include "scenes/generate/formula.h"

#define MOST_CIRCLES ((double)FRAME_MAX_CIRCLES)

typedef struct {
    double count, grid[2], random_start;
    const cJSON *precision, *formulas, *then;
} GeneratorKeys;

static const Key GENERATOR_KEYS[] = {
    {"count", KEY_WHOLE, offsetof(GeneratorKeys, count), 0, MOST_CIRCLES, false},
    {"grid", KEY_PAIR, offsetof(GeneratorKeys, grid), 1, MOST_CIRCLES, false},
    {"random_start", KEY_WHOLE, offsetof(GeneratorKeys, random_start), 0, 1e15, false},
    {"precision", KEY_NODE, offsetof(GeneratorKeys, precision), .is_required = false},
    {"formulas", KEY_NODE, offsetof(GeneratorKeys, formulas), .is_required = true},
    {"then", KEY_NODE, offsetof(GeneratorKeys, then), .is_required = false},
    {0},
};

typedef struct {
    const cJSON *sort, *formulas;
    double from;
} PassKeys;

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
    const Key keys[] = {
        {"sort", KEY_NODE, offsetof(PassKeys, sort), .is_required = false},
        {"from", KEY_WHOLE, offsetof(PassKeys, from), 0, (double)program->setup.count, false},
        {"formulas", KEY_NODE, offsetof(PassKeys, formulas), .is_required = false},
        {0},
    };
    PassKeys pass = {0};
    return keys_read(tree, node, keys, &pass, error) &&
           (!pass.sort || read_sort(tree, pass.sort, program, error)) &&
           (program_begin_pass(program, (uint64_t)pass.from, error) ||
            json_tree_prefix(tree, node, error)) &&
           (!pass.formulas || read_formulas(tree, pass.formulas, program, error));
}

static bool read_passes(const JsonTree *tree, const GeneratorKeys *keys, Program *program,
                        Error *error) {
    if (!read_formulas(tree, keys->formulas, program, error))
        return false;
    if (keys->then && !cJSON_IsArray(keys->then))
        return json_tree_expected(tree, keys->then, "an array of passes", error);
    for (const cJSON *node = keys->then ? keys->then->child : NULL; node; node = node->next)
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

static bool read_count(const JsonTree *tree, const GeneratorKeys *keys, ProgramSetup *setup,
                       Error *error) {
    const double cells = keys->grid[0] * keys->grid[1];
    const cJSON *grid = cJSON_GetObjectItemCaseSensitive(tree->root, "grid");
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
    GeneratorKeys keys = {.count = -1, .random_start = -1};
    if (!keys_read(tree, tree->root, GENERATOR_KEYS, &keys, error) ||
        !read_count(tree, &keys, &scene, error) ||
        !keys_choose(tree, keys.precision, "double", "single", &scene.is_single, error))
        return NULL;
    Program *program = program_create(
        &scene, keys.random_start < 0 ? random_start : (uint64_t)keys.random_start, error);
    if (program && read_passes(tree, &keys, program, error) &&
        check_names(tree, keys.formulas, program, error) &&
        (program_finish(program, error) || json_tree_prefix(tree, keys.formulas, error)))
        return program;
    program_destroy(program);
    return NULL;
}
