#include "tests/scenes/bad_scenes.h"
#include "tests/scenes/documents.h"

static void each_fault_is_named_with_its_place(void **state) {
    (void)state;
    const BadScene *const lists[] = {misshapen_scenes, senseless_scenes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const BadScene *scene = lists[i]; scene->text; scene++)
            assert_contains(refusal_of(scene_write(scene->text)), scene->message);
}

static void a_scene_cut_short_anywhere_is_refused(void **state) {
    (void)state;
    const char *whole =
        "{'size': [8, 8], 'frames': 2, 'layers': [{'circles': [{'x': -1.5e1, 'y': 0, 'color': "
        "[1, 0, 0], 'n': {'a': null}}]}, {'x': [1], 'y': [null], 'columns': {'k': ['\\u00e9']}}, "
        "{'generate': {'count': 1, 'formulas': ['x = 1', 'y = 1']}, 'motion': {'drag': 1}}]}";
    document_close(document_of(whole));
    for (int length = 0; whole[length]; length++)
        assert_contains(refusal_of(scene_write(test_text("%.*s", length, whole))), "scene.json:1:");
}

static const char *repeated(const char *text, size_t times) {
    char *all = test_text("%*s", (int)(strlen(text) * times), "");
    for (size_t i = 0; all[i]; i++)
        all[i] = text[i % strlen(text)];
    return all;
}

static const char *nested(size_t levels) {
    return test_text("[{'x': 0, 'y': 0, 'n': %s%s}]", repeated("[", levels - 2),
                     repeated("]", levels - 2));
}

static const char *refusal_of_formula(const char *start, const char *part, size_t times) {
    return refusal_of(scene_write(test_text("{'generate': {'count': 1, 'formulas': ['%s%s1']}}",
                                            start, repeated(part, times))));
}

static void limits_are_named(void **state) {
    (void)state;
    document_close(document_of(nested(64)));
    assert_contains(refusal_of(scene_write(nested(65))), "limit of 64 levels");
    assert_contains(refusal_of(scene_write(repeated("[", 100000))), "limit of 64 levels");
    assert_contains(refusal_of(scene_write(repeated("{'layers': [", 9000))), "limit of 64 levels");
    assert_contains(refusal_of(scene_write(test_text("{'view': [%s0]}", repeated("0,", 600000)))),
                    "limit of 1 MiB");
    assert_contains(
        refusal_of(scene_write(test_text("{'layers': [%s]}", repeated("{'circles': []},", 17000)))),
        "limit of 16384 layers");
    const char *columns = "{'x': [], 'y': [], 'columns': {'%s': []}}";
    document_close(document_of(test_text(columns, repeated("a", 63))));
    assert_contains(refusal_of(scene_write(test_text(columns, repeated("a", 64)))),
                    "limit of 63 bytes");
    assert_contains(refusal_of_formula("x = ", "(", 100000), "limit of 48 levels");
    assert_contains(refusal_of_formula("x = ", "1 + ", 3000), "limit of 4096 operations");
    assert_contains(refusal_of_formula("x = ", "random() + ", 65), "limit of 64 random numbers");
}

static void inclusion_cannot_run_away(void **state) {
    (void)state;
    file_write_text("a.json", "{\"file\": \"b.json\"}");
    file_write_text("b.json", "{\"file\": \"a.json\"}");
    assert_contains(refusal_of("a.json"), "b.json:1:10: file: a.json includes itself");
    for (int i = 0; i < 20; i++)
        file_write_text(
            test_text("%d.json", i),
            test_text("{\"layers\": [{\"file\": \"%d.json\"}, {\"file\": \"%d.json\"}]}", i + 1,
                      i + 1));
    file_write_text("20.json", "[]");
    assert_contains(refusal_of("0.json"), "deeper than the limit of 16");
    assert_contains(refusal_of("4.json"), "limit of 16384 layers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_fault_is_named_with_its_place),
        scratch_test(a_scene_cut_short_anywhere_is_refused),
        scratch_test(limits_are_named),
        scratch_test(inclusion_cannot_run_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
