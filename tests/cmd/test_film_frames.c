// Frames that are not the inputs' own: --merge, --frame-by, --frames last, and unfinished runs.
#include <string.h>

#include "tests/cmd/samples.h"

// A dump's frame with the columns id, element, x and y.
static const char *frame(int step, const char *rows) {
    int count = 0;
    for (const char *at = rows; *at; at++)
        count += *at == '\n';
    return test_text("ITEM: TIME\n%g\nITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n"
                     "ITEM: BOX BOUNDS pp pp pp\n0 8\n0 9\n-1 1\nITEM: ATOMS id element x y\n%s",
                     step / 4.0, step, count, rows);
}

#define A0 "1 O 2 2\n"
#define B0 "2 H 2.5 2\n3 O 6 6\n"
#define A1 "3 O 6 5\n1 O 3 2\n"
#define B1 "2 H 3.5 2\n"

static void write_ranks(void) {
    file_write_text("a.dump", test_text("%s%s", frame(0, A0), frame(10, A1)));
    file_write_text("b.dump", test_text("%s%s", frame(0, B0), frame(10, B1)));
    file_write_text("whole.dump", test_text("%s%s", frame(0, A0 B0), frame(10, A1 B1)));
}

// Both commands must give the same frames. Returns what the first said.
static const char *check_same_frames(const char *command, const char *reference) {
    const char *const options = "-s 40 --format ppm -o -";
    const Run run = assert_succeeds(run_shell("%s %s", command, options));
    const Run expected = assert_succeeds(run_shell("circler render %s %s", reference, options));
    assert_int_equal(run.out_size, expected.out_size);
    assert_memory_equal(run.out, expected.out, run.out_size);
    return run.err;
}

// `info --json` without its white space.
static Run info_of(const char *arguments) {
    return assert_succeeds(run_shell("circler info --json %s | tr -d ' \\t\\n'", arguments));
}

static void merged_dumps_are_the_whole_dump(void **state) {
    (void)state;
    write_ranks();
    const char *whole = "whole.dump --color-by element --radius 1";
    assert_string_equal(
        check_same_frames("circler render b.dump a.dump --merge --color-by element --radius 1",
                          whole),
        "");
    check_same_frames("gzip -k a.dump && circler render a.dump.gz <(cat b.dump) --merge --color-by "
                      "element --radius 1",
                      whole);
    check_same_frames("circler render a.dump b.dump --merge --frames 1 --view 0,0,9,9 --radius 1",
                      "whole.dump --frames 1 --view 0,0,9,9 --radius 1");
    assert_contains(
        assert_succeeds(run_shell("circler render a.dump b.dump --merge -o one.png")).err,
        "has 2 frames");
    assert_succeeds(run_shell("circler check a.dump b.dump --merge -s 40 --frames last"));
}

static void steps_that_repeat_across_inputs_suggest_merging(void **state) {
    (void)state;
    write_ranks();
    const Run run = info_of("a.dump b.dump");
    assert_contains(run.out, "\"steps\":[0,10,0,10]");
    assert_contains(run.err, "b.dump has step 0, after step 10 in a.dump");
    assert_contains(run.err, "--merge");
    file_write_text("later.dump", frame(20, A0));
    assert_string_equal(info_of("a.dump later.dump").err, "");
}

static void dumps_are_matched_by_their_step(void **state) {
    (void)state;
    write_ranks();
    file_write_text("a0", frame(0, A0));
    file_write_text("a1", frame(10, A1));
    file_write_text("b0", frame(0, B0));
    file_write_text("b1", frame(10, B1));
    assert_string_equal(check_same_frames("circler render a1 b0 a0 b1 --merge", "whole.dump"), "");

    const Run run = info_of("a.dump b1 --merge");
    assert_contains(run.out, "\"frames\":2,\"rows\":4");
    assert_contains(run.err, "frame 1, at step 10, has parts in 2 of the inputs and frame 0 in 1");
    check_refusal("circler info a.dump b0 --merge --strict", 1, "lacks particles");
}

// One rank finished step 20 before the run was killed, and both then started again from step 10.
static void ranks_stay_matched_over_a_restart(void **state) {
    (void)state;
    const char *cut = frame(20, A1);
    file_write_text("a", test_text("%s%s%.*s%s", frame(0, A0), frame(10, A1), (int)strlen(cut) - 4,
                                   cut, frame(10, A1)));
    file_write_text(
        "b", test_text("%s%s%s%s", frame(0, B0), frame(10, B1), frame(20, B1), frame(10, B1)));
    const Run run = info_of("a b --merge");
    assert_contains(run.out, "\"frames\":4,\"rows\":10");
    assert_contains(run.out, "\"steps\":[0,10,20,10]");
    assert_contains(run.err, "at step 20, has parts in 1 of the inputs");
}

static void merged_tables_share_their_columns_and_labels(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y,k,v\n0,0,1,5\n1,1,2,6\n");
    file_write_text("b.csv", "k,y,x\nQ,0,2\n2,3,3\nR,3,0\nQ,3,1\n");
    file_write_text("whole.csv", "x,y,k\n0,0,1\n1,1,2\n2,0,Q\n3,3,2\n0,3,R\n1,3,Q\n");
    check_same_frames("circler render a.csv b.csv --merge --color-by k --radius 0.5",
                      "whole.csv --color-by k --radius 0.5");
    check_refusal("circler render a.csv b.csv --merge --color-by v", 1,
                  "b.csv lacks column \"v\" of a.csv");
    check_refusal("circler render a.csv rgb --merge", 2, "rgb is a scene");
    check_refusal("circler render rgb a.csv --merge", 2, "rgb is a scene");
}

static void write_long_table(void) {
    file_write_text(
        "long.csv",
        "frame,day,id,x,y,k\n10,d10,2,1,1,b\n2,d2,1,0,1,a\n-1,d1,1,0,0,a\n2,d2,2,1,0,b\n");
    file_write_text("f0.csv", "id,x,y,k\n1,0,0,a\n");
    file_write_text("f1.csv", "id,x,y,k\n1,0,1,a\n2,1,0,b\n");
    file_write_text("f2.csv", "id,x,y,k\n2,1,1,b\n");
}

static void each_value_of_a_column_is_a_frame(void **state) {
    (void)state;
    write_long_table();
    const char *const style = "--color-by k --radius 0.8 --order -id";
    const char *files = test_text("f0.csv f1.csv f2.csv %s", style);
    assert_string_equal(
        check_same_frames(test_text("circler render long.csv --frame-by frame %s", style), files),
        "");
    check_same_frames(test_text("circler render long.csv --frame-by day %s", style), files);
    const char *const fixed = "--view 0,0,1,1 --radius 0.2 --frames 2";
    check_same_frames(test_text("cat long.csv | circler render - --frame-by frame %s", fixed),
                      test_text("f0.csv f1.csv f2.csv %s", fixed));
    check_same_frames(test_text("circler render long.csv --frame-by frame %s", fixed),
                      test_text("f0.csv f1.csv f2.csv %s", fixed));
    assert_contains(info_of("long.csv --frame-by frame").out, "\"times\":[-1,2,10]");
    assert_contains(info_of("long.csv long.csv --merge --frame-by frame").out,
                    "\"frames\":3,\"rows\":8");
}

static void a_scene_may_split_a_layer(void **state) {
    (void)state;
    write_long_table();
    file_write_text("file.json",
                    "{\"layers\": [{\"file\": \"long.csv\", \"frame_by\": \"frame\"}], \"view\": "
                    "[0, 0, 1, 1], \"radius\": 0.2, \"color\": \"red\"}");
    file_write_text(
        "own.json",
        "{\"x\": [1, 0, 0, 1], \"y\": [1, 1, 0, 0], \"columns\": {\"t\": [10, 2, -1, 2]}, "
        "\"frame_by\": \"t\", \"view\": [0, 0, 1, 1], \"radius\": 0.2, \"color\": \"red\"}");
    const char *const style = "--view 0,0,1,1 --radius 0.2 --color red";
    check_same_frames("circler render file.json", test_text("f0.csv f1.csv f2.csv %s", style));
    check_same_frames("circler render own.json own.json own.json --frames 7",
                      test_text("f1.csv %s", style));
}

static void a_long_table_is_explained(void **state) {
    (void)state;
    write_long_table();
    write_ranks();
    assert_contains(info_of("long.csv").err, "--frame-by \"frame\"");
    assert_string_equal(info_of("long.csv --color-by frame").err, "");
    file_write_text("gap.csv", "t,x,y\n1,0,0\n,1,1\n2,2,2\n");
    assert_contains(info_of("gap.csv --frame-by t").err, "1 row has no value in column \"t\"");
    check_refusal("circler info gap.csv --frame-by t --strict", 1, "so no frame");
    check_refusal("circler info long.csv --frame-by fram", 1, "\"frame\"");
    check_refusal("circler info a.dump --frame-by id", 1, "a.dump has frames of its own");
}

static void the_last_frame_is_the_last_whole_one(void **state) {
    (void)state;
    write_ranks();
    assert_succeeds(run_shell("cat whole.dump <(head -n 11 a.dump) >killed.dump"));
    check_same_frames("circler render killed.dump --frames last", "whole.dump --frames 1");
    assert_succeeds(run_shell("circler render a.dump b.dump -s 8 --frames last -o out/%%d.png"));
    assert_string_equal(folder_listing("out"), "3.png");
    check_refusal("cat a.dump | circler render - --frames last -o p.png", 1,
                  "--frames last: the frames of a pipe");
}

static void an_unfinished_last_file_is_left_out(void **state) {
    (void)state;
    write_ranks();
    assert_succeeds(run_shell("head -c -5 <(head -n 13 b.dump) >cut && : >empty"));
    assert_contains(check_same_frames("circler render a.dump cut", "a.dump"),
                    "cut holds no whole frame");
    assert_contains(check_same_frames("circler render a.dump empty", "a.dump"),
                    "empty holds no whole frame");
    check_refusal("circler info a.dump cut --strict", 1, "cut is cut short");
    check_refusal("circler info a.dump cut a.dump", 1, "cut is cut short");
}

static void info_gives_the_box_steps_and_times_where_a_file_has_them(void **state) {
    (void)state;
    write_ranks();
    assert_contains(info_of("a.dump").out,
                    "\"box\":[0,0,-1,8,9,1],\"steps\":[0,10],\"times\":[0,2.5]");
    file_write_text("some.xyz", "1\n\nC 1 2 3\n1\nstep=7\nC 1 2 3\n1\n\nC 1 2 4\n");
    const char *report = info_of("some.xyz").out;
    assert_contains(report, "\"steps\":[null,7,null]");
    assert_null(strstr(report, "\"box\""));
    assert_null(strstr(report, "\"times\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(merged_dumps_are_the_whole_dump),
        scratch_test(steps_that_repeat_across_inputs_suggest_merging),
        scratch_test(dumps_are_matched_by_their_step),
        scratch_test(ranks_stay_matched_over_a_restart),
        scratch_test(merged_tables_share_their_columns_and_labels),
        scratch_test(each_value_of_a_column_is_a_frame),
        scratch_test(a_scene_may_split_a_layer),
        scratch_test(a_long_table_is_explained),
        scratch_test(the_last_frame_is_the_last_whole_one),
        scratch_test(an_unfinished_last_file_is_left_out),
        scratch_test(info_gives_the_box_steps_and_times_where_a_file_has_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
