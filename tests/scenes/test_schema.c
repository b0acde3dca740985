// Holds scenes/scene.schema.json and the parser to one another.
#include <cjson/cJSON.h>
#include <glob.h>
#include <string.h>

#include "formats/read/reader.h"
#include "tests/scenes/bad_scenes.h"
#include "tests/scenes/documents.h"
#include "tests/support/run.h"

static const char *const GOOD_SCENES[] = {
    "{}",
    "[{'x': 0, 'y': null, 'radius': 1, 'color': [255, 0, 0], 'alpha': 128, 'id': 'a'}]",
    "{'$schema': 'a', 'version': 1, 'size': '8x6', 'view': 'fit', 'aspect': 'stretch', 'seed': 3,"
    " 'blend': 'add', 'background': ['red', [0, 0, 1]], 'layers': []}",
    "{'x': [0], 'y': [0], 'z': [0], 'vx': [0], 'vy': [0], 'r': [1], 'color': ['red'], 'alpha': [1],"
    " 'columns': {'a': [1], 'b': ['c']}}",
    "{'layers': [{'file': 'a.csv', 'input_format': 'table', 'x': 1, 'y': 'y', 'radius_by': 'x',"
    " 'radius_scale': 2, 'radius_range': [1, 2], 'radius_domain': [0, 1], 'min_radius': 1,"
    " 'color_by': 'x', 'colormap': ['red', 'blue'], 'color_range': [1, 2], 'color_scale': 'log',"
    " 'categories': ['a', 1], 'rgb_max': 255, 'alpha_by': 2, 'alpha_max': 9, 'order': '-x'}]}",
};

static const char *schema_path(void) {
    return repository_path("scenes/scene.schema.json");
}

// The validator's verdicts on all the .json files in the current folder.
static const char *validate_all(void) {
    require_program("jsonschema");
    return run_shell("jsonschema --output pretty $(printf -- '-i %%s ' *.json) '%s' 2>&1",
                     schema_path())
        .out;
}

static void both_accept_good_scenes(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y\n1,2\n");
    for (size_t i = 0; i < COUNT_OF(GOOD_SCENES); i++)
        file_write_text(test_text("%zu.json", i), file_read(scene_write(GOOD_SCENES[i])).data);
    assert_succeeds(run_shell("cp '%s'/{builtin,examples}/*.json .", repository_path("scenes")));
    const char *verdicts = validate_all();
    glob_t files;
    assert_int_equal(glob("*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        assert_contains(verdicts, test_text("[SUCCESS]===(%s)", files.gl_pathv[i]));
        document_close(document_named(files.gl_pathv[i], 0));
    }
    globfree(&files);
}

static void the_schema_refuses_misshapen_scenes(void **state) {
    (void)state;
    size_t count = 0;
    for (; misshapen_scenes[count].text; count++)
        file_write_text(test_text("%zu.json", count),
                        file_read(scene_write(misshapen_scenes[count].text)).data);
    const char *verdicts = validate_all();
    for (size_t i = 0; i < count; i++)
        if (!strstr(verdicts, test_text("[ValidationError]===(%zu.json)", i)))
            test_fail("the schema lets this pass: %s", misshapen_scenes[i].text);
}

static const cJSON *properties_of(const cJSON *schema, const char *definition) {
    const cJSON *definitions = cJSON_GetObjectItemCaseSensitive(schema, "$defs");
    return cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(definitions, definition), "properties");
}

// The parser lists an object's keys when it meets one that is like none of them.
static void check_keys(const cJSON *schema, const char *definition, const char *before,
                       const char *after) {
    const char *keys = "";
    for (const cJSON *key = properties_of(schema, definition)->child; key; key = key->next)
        keys = test_text("%s%s%s", keys, *keys ? ", " : "the keys here are ", key->string);
    const char *message =
        refusal_of(scene_write(test_text("{'frames': 1, %s {'qqqqqqqq': 0} %s}", before, after)));
    assert_contains(test_text("%s.", message), test_text("%s.", keys));
}

static void both_know_the_same_keys(void **state) {
    (void)state;
    static const char *const PARTS[] = {"bounce", "gusts", "reentry", "grow", "burst"};
    static const char *const TOP[] = {"scene", "layer_keys"};
    cJSON *schema = cJSON_Parse(file_read(schema_path()).data);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        assert_non_null(cJSON_GetObjectItemCaseSensitive(
            properties_of(schema, TOP[id >= SETTING_FIRST_OF_STYLE]), setting_info(id)->key));
    for (size_t i = 0; i < COUNT_OF(TOP); i++)
        for (const cJSON *key = properties_of(schema, TOP[i])->child; key; key = key->next)
            assert_lacks(refusal_of(scene_write(test_text("{'%s': !}", key->string))), "unknown");
    check_keys(schema, "generator", "'generate':", "");
    check_keys(schema, "pass", "'generate': {'count': 1, 'formulas': [], 'then': [", "]}");
    check_keys(schema, "motion", "'motion':", "");
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        check_keys(schema, PARTS[i], test_text("'motion': {'%s':", PARTS[i]), "}");
    cJSON_Delete(schema);
}

// An editor shows a key's description, or that of the definition which the key refers to.
static bool is_described(const cJSON *schema, const cJSON *key) {
    const char *reference = cJSON_GetStringValue(cJSON_GetObjectItem(key, "$ref"));
    const cJSON *definitions = cJSON_GetObjectItem(schema, "$defs");
    return cJSON_HasObjectItem(key, "description") ||
           (reference &&
            cJSON_HasObjectItem(cJSON_GetObjectItem(definitions, reference + strlen("#/$defs/")),
                                "description"));
}

static void the_schema_describes_every_setting_and_its_choices(void **state) {
    (void)state;
    cJSON *schema = cJSON_Parse(file_read(schema_path()).data);
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        const cJSON *key = cJSON_GetObjectItem(
            properties_of(schema, id < SETTING_FIRST_OF_STYLE ? "scene" : "layer_keys"), info->key);
        if (!is_described(schema, key))
            test_fail("the schema does not describe %s", info->key);
        const cJSON *names = cJSON_GetObjectItem(key, "enum");
        const char *choices = "";
        for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
            choices = test_text("%s%s%s", choices, *choices ? "|" : "", name->valuestring);
        if (names)
            assert_string_equal(choices, info->argument);
    }
    cJSON_Delete(schema);
}

static void the_schema_lists_every_reader(void **state) {
    (void)state;
    cJSON *schema = cJSON_Parse(file_read(schema_path()).data);
    const cJSON *key = cJSON_GetObjectItem(properties_of(schema, "layer_keys"), "input_format");
    size_t index = 0;
    for (const cJSON *name = cJSON_GetObjectItem(key, "enum")->child; name; name = name->next) {
        assert_non_null(reader_at(index));
        assert_string_equal(name->valuestring, reader_at(index++)->name);
    }
    assert_null(reader_at(index));
    cJSON_Delete(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(both_accept_good_scenes),
        scratch_test(the_schema_refuses_misshapen_scenes),
        scratch_test(both_know_the_same_keys),
        scratch_test(the_schema_describes_every_setting_and_its_choices),
        scratch_test(the_schema_lists_every_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
