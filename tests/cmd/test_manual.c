// The manual, the man page and bash completion keep up with the options.
#include <string.h>

#include "cmd/command.h"
#include "formats/read/reader.h"
#include "tests/support/run.h"

static const Command *const COMMANDS[] = {&render_command, &info_command, &check_command,
                                          &scenes_command, &bench_command};

typedef void OptionCheck(const Command *command, const Option *option);

static const char *spelling_of(const Option *option) {
    return test_text("%s%s", option->name[1] ? "--" : "-", option->name);
}

static void check_group(const Command *command, const OptionGroup *group, OptionCheck *check) {
    for (const Option *option = group->options; option < group->options + group->count; option++)
        check(command, option);
}

static void for_each_option(OptionCheck *check) {
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        for (const OptionGroup *const *group = COMMANDS[i]->groups; *group; group++)
            check_group(COMMANDS[i], *group, check);
    check_group(&render_command, &general_options, check);
}

// As a whole word, so that --color-by does not count for --color.
static void assert_names(const char *source, const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (strspn(at + strlen(word), "-abcdefghijklmnopqrstuvwxyz") == 0)
            return;
    test_fail("%s does not name %s", source, word);
}

// Without the marks of roff and Markdown.
static const char *plain_text(const char *page) {
    return assert_succeeds(
               run_shell("sed -E 's/\\\\f[BIR] ?/ /g; s/[\\\\`]//g; s/ +/ /g' %s", page))
        .out;
}

static const char *commands_page, *bench_page, *man_page;

static int read_pages(void **state) {
    (void)state;
    commands_page = plain_text("docs/commands.md");
    bench_page = plain_text("docs/bench.md");
    man_page = plain_text("docs/circler.1");
    return 0;
}

static void check_pages(const Command *command, const Option *option) {
    const char *usage = option->value ? test_text("%s %s", spelling_of(option), option->value)
                                      : spelling_of(option);
    assert_names("the manual", command == &bench_command ? bench_page : commands_page, usage);
    assert_names("the man page", man_page, usage);
}

static void the_pages_give_every_option_as_the_help_does(void **state) {
    (void)state;
    for_each_option(check_pages);
}

static void the_pages_name_no_other_option(void **state) {
    (void)state;
    const Run strays = run_shell(
        "options() { grep -oE -- '--[a-z][a-z-]*' | sort -u; }; comm -23 "
        "<(sed 's/\\\\-/-/g' docs/{circler.1,commands.md,bench.md} | options) "
        "<(for command in '' render info check bench; do circler help $command; done | options)");
    assert_string_equal(assert_succeeds(strays).out, "");
}

static void the_man_page_is_well_formed(void **state) {
    (void)state;
    require_program("groff");
    assert_string_equal(assert_succeeds(run_shell("groff -man -ww -z -Tutf8 docs/circler.1")).err,
                        "");
}

// What Tab offers for the last of `words`, which are quoted for the shell.
static const char *completions(const char *words) {
    return assert_succeeds(
               run_shell("source '%s'; COMP_WORDS=(circler %s); "
                         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                         "_circler circler \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "
                         "echo -n \"${COMPREPLY[*]}\"",
                         repository_path("docs/circler.bash"), words))
        .out;
}

static void check_completion(const Command *command, const Option *option) {
    static const Command *completed;
    static const char *offers;
    if (completed != command)
        offers = completions(test_text("%s -", command->name));
    completed = command;
    assert_names("docs/circler.bash", offers, spelling_of(option));
}

static void completion_offers_every_command_and_option(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        assert_names("docs/circler.bash", completions("''"), COMMANDS[i]->name);
    for_each_option(check_completion);
}

static void completion_offers_values_scenes_and_files(void **state) {
    (void)state;
    file_write_text("rgb data.csv", "");
    assert_string_equal(completions("render --backend ''"), "auto gpu cpu serial");
    assert_string_equal(completions("render --edges = h"), "hard");
    assert_string_equal(completions("render --exact rg"), "rgb rgby rgb data.csv");
    assert_string_equal(completions("render -s ''"), "");
    assert_string_equal(completions("scenes rg"), "rgb rgby");
    assert_string_equal(completions("bench s"), "saxpy scan");
    assert_succeeds(run_shell("for map in %s; do circler info rgb --colormap $map || exit; done",
                              completions("render --colormap ''")));
}

static void completion_and_the_pages_name_every_format_and_colour_map(void **state) {
    (void)state;
    const char *formats = completions("render --input-format ''");
    for (size_t i = 0; reader_at(i); i++) {
        assert_names("docs/circler.bash", formats, reader_at(i)->name);
        assert_names("the manual", commands_page, reader_at(i)->name);
        assert_names("the man page", man_page, reader_at(i)->name);
    }
    const char *maps = completions("render --colormap ''");
    const char *pictures_page = plain_text("docs/pictures.md");
    assert_contains(maps, "viridis magma");
    assert_contains(maps, "tab20 elements");
    for (const char *at = maps; *at; at += strspn(at, " ")) {
        const char *name = test_text("%.*s", (int)strcspn(at, " "), at);
        assert_names("the manual", pictures_page, name);
        assert_names("the man page", man_page, name);
        at += strlen(name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_give_every_option_as_the_help_does),
        cmocka_unit_test(the_pages_name_no_other_option),
        cmocka_unit_test(the_man_page_is_well_formed),
        cmocka_unit_test(completion_offers_every_command_and_option),
        scratch_test(completion_offers_values_scenes_and_files),
        cmocka_unit_test(completion_and_the_pages_name_every_format_and_colour_map),
    };
    return cmocka_run_group_tests(tests, read_pages, NULL);
}
