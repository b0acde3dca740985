// Abbreviations of options, and what is suggested for a wrong one.
#include <string.h>

#include "cmd/command.h"
#include "tests/cmd/samples.h"

enum { MOST_GROUPS = 32 };

// The options of release 1, as its --help lists them.
#define GENERAL "quiet", "help", NULL
#define PICTURE                                                                                    \
    "size", "view", "aspect", "background", "edges", "blend", "seed", "x", "y", "radius",          \
        "radius-by", "radius-scale", "radius-range", "radius-domain", "min-radius", "color",       \
        "color-by", "colormap", "color-range", "color-scale", "categories", "rgb-max", "alpha",    \
        "alpha-by", "alpha-max", "shading", "order", "input-format", "strict", "threads"
#define DRAWING "backend", "device", "memory", "exact"

static const struct {
    const Command *command;
    const char *const *names;
    unsigned accepted_prefixes; // counted by trying each on that release's program
} RELEASE_1[] = {
    {&render_command,
     (const char *const[]){"output", "format", "compression", "stats", "frames", "shard",
                           "skip-existing", PICTURE, DRAWING, GENERAL},
     195},
    {&info_command, (const char *const[]){"json", PICTURE, GENERAL}, 149},
    {&check_command, (const char *const[]){"frames", PICTURE, DRAWING, GENERAL}, 164},
    {&scenes_command, (const char *const[]){GENERAL}, 9},
    {&bench_command,
     (const char *const[]){"all", "quick", "json", "scene", "size", "length", "pattern", "repeats",
                           "backend", "variant", "device", "threads", GENERAL},
     69},
};

// The name of the option that `word` stands for, or else the message.
static const char *meaning_of(const Command *command, const OptionGroup *const *groups,
                              const char *word) {
    char *argv[] = {test_text("%s", command->name), test_text("%s", word), test_text("1"), NULL};
    Arguments arguments;
    Error error;
    const char *meaning = arguments_parse(&arguments, groups, 3, argv, &error)
                              ? arguments.given[0].option->name
                              : test_text("%s", error.message);
    arguments_free(&arguments);
    return meaning;
}

// The command's options, and before them one more.
static const OptionGroup *const *with_option(const Command *command, const char *name) {
    static Option added;
    static const OptionGroup GROUP = {"Added", &added, 1};
    static const OptionGroup *groups[MOST_GROUPS] = {&GROUP};
    added = (Option){.name = name, .value = "N"};
    for (size_t i = 0; (groups[i + 1] = command->groups[i]); i++)
        assert_true(i + 2 < MOST_GROUPS);
    return groups;
}

static bool was_accepted(const char *const *names, const char *name, size_t length) {
    size_t meanings = 0;
    for (; *names; names++)
        meanings += strncmp(*names, name, length) == 0;
    return meanings == 1 || name[length] == '\0';
}

static void every_abbreviation_of_release_1_keeps_its_meaning(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(RELEASE_1); i++) {
        const Command *command = RELEASE_1[i].command;
        unsigned accepted = 0;
        for (const char *const *name = RELEASE_1[i].names; *name; name++)
            for (size_t length = 1; length <= strlen(*name); length++) {
                if (!was_accepted(RELEASE_1[i].names, *name, length))
                    continue;
                const char *word = test_text("--%.*s", (int)length, *name);
                const char *rival = test_text("%s-new", word + 2);
                assert_string_equal(meaning_of(command, command->groups, word), *name);
                assert_string_equal(meaning_of(command, with_option(command, rival), word), *name);
                accepted++;
            }
        assert_int_equal(accepted, RELEASE_1[i].accepted_prefixes);
    }
}

static void a_new_option_takes_the_abbreviations_that_are_free(void **state) {
    (void)state;
    const OptionGroup *const *groups = with_option(&render_command, "seesaw");
    assert_string_equal(meaning_of(&render_command, groups, "--see"), "seed");
    assert_string_equal(meaning_of(&render_command, groups, "--sees"), "seesaw");
    assert_string_equal(meaning_of(&render_command, groups, "--sees=3"), "seesaw");
    // An option of another command in release 1 is new to this one.
    assert_string_equal(meaning_of(&info_command, with_option(&info_command, "stats"), "--st"),
                        "strict");
}

static void an_ambiguous_abbreviation_lists_its_meanings(void **state) {
    (void)state;
    check_refusal("circler render rgb --sha 1", 2, "--sha is short for several options: --shading");
    check_refusal("circler render rgb --sha=1", 2, " --shard");
    check_refusal("circler render rgb --=1", 2, "unknown option --=1");
    check_refusal("circler render rgb ---size 1", 2, "unknown option ---size");
}

static void a_value_may_look_like_an_option(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("circler render -qs 8 --out --se rgb && circler render -s8 -o -- rgb"));
    assert_string_equal(folder_listing("."), "-- --se");
}

static void the_words_of_other_tools_suggest_ours(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"--cmap", "colormap"},     {"--cmap=jet", "colormap"}, {"-cmap", "colormap"},
        {"--size-by", "radius-by"}, {"--point-size", "radius"}, {"--hue", "color-by"},
        {"--vmax", "color-range"},  {"--opacity", "alpha"},     {"--xlim", "view"},
        {"--dpi", "size"},          {"--gpu", "backend"},       {"-j", "threads"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_refusal(test_text("circler render rgb %s 1", CASES[i][0]), 2,
                      test_text("unknown option %s; did you mean --%s?", CASES[i][0], CASES[i][1]));
    assert_string_equal(meaning_of(&scenes_command, scenes_command.groups, "--cmap"),
                        "unknown option --cmap");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_abbreviation_of_release_1_keeps_its_meaning),
        cmocka_unit_test(a_new_option_takes_the_abbreviations_that_are_free),
        scratch_test(an_ambiguous_abbreviation_lists_its_meanings),
        scratch_test(a_value_may_look_like_an_option),
        scratch_test(the_words_of_other_tools_suggest_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
