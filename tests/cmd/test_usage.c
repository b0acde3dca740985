// Help, exit statuses, and command lines that are refused.
#include <string.h>

#include "cmd/version.h"
#include "tests/cmd/samples.h"

static void every_command_has_help_with_examples(void **state) {
    (void)state;
    static const char *const COMMANDS[] = {"render", "info", "check", "scenes", "bench"};
    const Run overview = assert_succeeds(run_circler("--help"));
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        assert_contains(overview.out, test_text("\n  %s ", COMMANDS[i]));
        const Run help = assert_succeeds(run_circler(COMMANDS[i], "--help"));
        assert_contains(help.out, test_text("Examples:\n  circler %s", COMMANDS[i]));
        assert_string_equal(help.err, "");
        assert_string_equal(run_circler("help", COMMANDS[i]).out, help.out);
        for (const char *line = help.out; *line; line += strcspn(line, "\n") + 1)
            assert_in_range(strcspn(line, "\n"), 0, 80);
    }
    assert_string_equal(assert_status(run_shell("circler"), 2).err, overview.out);
}

static void the_first_screen_of_help_has_the_common_cases(void **state) {
    (void)state;
    assert_string_equal(run_shell("circler --help | tail -n +25").out, "");
    const char *screen = run_shell("circler render --help | sed -n 1,24p").out;
    static const char *const CASES[] = {
        "--output FILE", "--size N",    "-x COL",          "--color-by COL", "--where FORMULA",
        "  --figure",    "  --spheres", "--blend density", ".mp4",           "%04d.png"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(screen, CASES[i]);
}

static void the_version_lists_the_back_ends(void **state) {
    (void)state;
    const Run run = assert_succeeds(run_circler("--version"));
    assert_contains(run.out, "circler " CIRCLER_VERSION "\n");
    assert_contains(run.out, "\ncpu: ");
    assert_contains(run.out, "\ngpu");
}

static void wrong_usage_exits_2_and_says_what_to_do(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"rendr rgb", "did you mean render?"},
        {"points.csv", "circler render points.csv"},
        {"render", "no input"},
        {"render rgb --colour red", "did you mean --color?"},
        {"render rgb -k", "unknown option -k"},
        {"render rgb -z", "circler: -z needs a value: COL"},
        {"render rgb --size", "--size needs a value"},
        {"render rgb --exact=1", "--exact takes no value"},
        {"render rgb -s 0", "--size: expected"},
        {"render rgb -s 65536", "65535"},
        {"render rgb -s 10x", "--size: expected"},
        {"render rgb --view 0,0,0,1", "--view: expected"},
        {"render rgb --view 0,0,nan,1", "--view: expected"},
        {"render rgb --alpha 1e99", "--alpha: expected"},
        {"render rgb --color species", "not \"species\" (for a column, use --color-by)"},
        {"render rgb --radius mass", "(for a column, use --radius-by)"},
        {"render rgb --alpha mass", "(for a column, use --alpha-by)"},
        {"render rgb --radius -1", "--radius: expected"},
        {"render rgb --background blurple", "--background"},
        {"render rgb --seed -1", "--seed: expected"},
        {"render rgb --threads 0", "from 1 to 1024"},
        {"render rgb --threads 99999999999999999999", "from 1 to 1024"},
        {"render rgb --device -1", "--device: expected"},
        {"render rgb --memory 31M", "from 32M"},
        {"render rgb --memory 1e30", "from 32M"},
        {"render rgb --memory 64Q", "from 32M"},
        {"render rgb --backend cuda", "auto, gpu, cpu or serial"},
        {"render rgb --format avi", "png, ppm, mp4, webm, mkv, mov or gif"},
        {"render rgb --fps 0", "--fps: expected"},
        {"render rgb --fps 30/0", "--fps: expected"},
        {"render rgb --fps 30x", "--fps: expected"},
        {"render rgb --compression 9", "fast or small"},
        {"render rgb --input-format yaml", "yaml"},
        {"render rgb --encoding none", "--encoding: unknown encoding"},
        {"render rgb -o a.JPG", "not .JPG"},
        {"render rgb -o a.avi", "end the name in .mp4"},
        {"render rgb -o a.mp4 --format ppm", "leave --format out"},
        {"render rgb -o %04d.mp4", "one file"},
        {"render snow -o a.mp4 --shard 0/2", "one file"},
        {"render rgb -o ''", "empty"},
        {"render rgb -o .", "is a folder"},
        {"render rgb -o a.ppm --background transparent", "transparent"},
        {"render - </dev/null", "add -o"},
        {"render - - -o - </dev/null", "only once"},
        {"render snow --frames 0:9 -o a.png", "-o a_%04d.png"},
        {"render snow --frames 0:9", "-o snow_%04d.png"},
        {"render rgb rgby -o a.png", "-o a_%04d.png"},
        {"render snow --shard 1/2 -o a.png", "-o a_%04d.png"},
        {"render snow --shard 2/2 -o %d.png", "K from 0"},
        {"render snow --shard 0/0 -o %d.png", "K from 0"},
        {"render snow --frames 9:3 -o %d.png", "holds no frame"},
        {"render snow --skip-existing -o -", "needs files"},
        {"check rgb -o a.png", "unknown option -o"},
        {"scenes rgb rgby", "one scene at a time"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_refusal(test_text("circler %s", CASES[i][0]), 2, CASES[i][1]);
    assert_string_equal(folder_listing("."), "");
}

static void options_may_stand_anywhere_and_the_last_wins(void **state) {
    (void)state;
    file_write_text("-odd.json", "[]");
    assert_succeeds(run_shell("POSIXLY_CORRECT=1 circler render -s9 rgb -qoa.png --size=7x5 "
                              "--memory 0.5GiB && circler render -s 3 -o b.png -- -odd.json"));
    assert_int_equal(picture_read("a.png").width, 7);
    assert_int_equal(picture_read("a.png").rows, 5);
    assert_int_equal(picture_read("b.png").width, 3);
}

static void a_render_is_silent_unless_asked_for_stats(void **state) {
    (void)state;
    const Run silent = assert_succeeds(run_circler("render", "rgb", "-s", "32"));
    assert_string_equal(test_text("%s%s", silent.out, silent.err), "");
    const Run run = assert_succeeds(run_circler("render", "rgb", "-s", "32", "--stats", "-q"));
    assert_string_equal(run.out, "");
    assert_contains(run.err, "backend  cpu (");
    assert_contains(run.err, test_text("circles  3\nbytes    %zu\n", file_read("rgb.png").size));
    static const char *const LINES[] = {"\nread ", "\ndraw ", "\nencode ", "\nwrite ", "\nlimit "};
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        assert_contains(run.err, LINES[i]);
}

static void a_report_that_cannot_be_written_is_a_failure(void **state) {
    (void)state;
    check_refusal("circler scenes rgb >/dev/full", 1, "cannot write standard output");
    check_refusal("circler render rgb -o - >&-", 1, "cannot write standard output");
}

static void control_characters_do_not_reach_the_terminal(void **state) {
    (void)state;
    file_write_text("evil\033[2J.csv", "a\033]0;title\007,b\xC2\x9B,c\n1,2,3\n");
    const Run run = run_shell("circler render evil* -x nothing -y c; circler info evil* -x 1 -y 2");
    const char *said = test_text("%s%s", run.out, run.err);
    assert_contains(said, "title");
    assert_null(strpbrk(said, "\033\007\x9B"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_examples),
        cmocka_unit_test(the_first_screen_of_help_has_the_common_cases),
        cmocka_unit_test(the_version_lists_the_back_ends),
        scratch_test(wrong_usage_exits_2_and_says_what_to_do),
        scratch_test(options_may_stand_anywhere_and_the_last_wins),
        scratch_test(a_render_is_silent_unless_asked_for_stats),
        scratch_test(a_report_that_cannot_be_written_is_a_failure),
        scratch_test(control_characters_do_not_reach_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
