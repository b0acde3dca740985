// Films: numbered files, streams, many inputs, shards and progress.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cmd/samples.h"

enum { PATIENCE_MS = 60000 };

static void a_frame_is_the_same_however_it_was_reached(void **state) {
    (void)state;
    file_write_text("atoms.dump", trajectory_text(0, 12));
    static const char *const INPUTS[] = {"fireworks", "atoms.dump"};
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++) {
        assert_succeeds(run_shell(
            "set -e; rm -rf all some shards; r() { circler render %s -s 96 \"$@\"; }\n"
            "r --frames 0:12 -o all/%%02d.png --threads 1\n"
            "r --frames 1:12:5 -o some/%%02d.png --threads 7\n"
            "r --frames 11 -o one.png\n"
            "for k in 0 1 2 3 4; do r --frames :12 --shard $k/5 -o shards/%%02d.png; done\n"
            "diff -r all shards\n"
            "r --frames 0:12 -o - --threads 5 | cmp - <(cat all/*)",
            INPUTS[i]));
        assert_string_equal(folder_listing("some"), "01.png 06.png 11.png");
        assert_true(files_equal("some/06.png", "all/06.png"));
        assert_true(files_equal("one.png", "all/11.png"));
        assert_false(files_equal("all/10.png", "all/11.png"));
    }
}

static void large_frames_stream_in_order(void **state) {
    (void)state;
    assert_succeeds(run_shell("r() { circler render hypnosis --frames 0:7 --format ppm \"$@\"; }; "
                              "r -o %%d && r -o - --threads 4 | cmp - <(cat ?)"));
}

static void one_name_takes_the_first_frame_with_a_note(void **state) {
    (void)state;
    file_write_text("atoms.dump", trajectory_text(0, 3));
    assert_contains(assert_succeeds(run_shell("circler render atoms.dump -s 32")).err,
                    "-o atoms_%04d.png");
    assert_contains(assert_succeeds(run_shell("cat atoms.dump | circler render - -o b.png")).err,
                    "-o b_%04d.png");
    assert_string_equal(run_shell("circler render atoms.dump -s 32 --frames 0 -o c.png").err, "");
    assert_string_equal(run_shell("circler render atoms.dump -s 32 -q").err, "");
    assert_true(files_equal("atoms.png", "c.png"));
}

static void frames_past_the_end_are_reported(void **state) {
    (void)state;
    file_write_text("atoms.dump", trajectory_text(0, 3));
    check_refusal("circler render atoms.dump --frames 3", 1, "frame 3");
    check_refusal("cat atoms.dump | circler render - --frames 5:9 -o %d.png", 1, "frame 5");
    check_refusal("circler check atoms.dump --frames 3", 1, "frame 3");
    check_refusal("circler render atoms.dump -s 8 --frames 1:9 -o %d.png", 0,
                  "last frame, which is 2");
    assert_string_equal(run_shell("circler render atoms.dump --shard 5/8 -o %%d.png").err, "");
    assert_string_equal(folder_listing("."), "1.png 2.png atoms.dump");
}

static void globbed_inputs_are_frames_in_numeric_order(void **state) {
    (void)state;
    file_write_text("dump0", trajectory_text(0, 1));
    file_write_text("dump20000", trajectory_text(1, 2));
    file_write_text("dump100000", trajectory_text(3, 1));
    file_write_text("whole", trajectory_text(0, 4));
    const Run run = assert_succeeds(run_shell("circler render dump* -s 64 -o - | "
                                              "cmp - <(circler render whole -s 64 -o -)"));
    assert_contains(run.err, "numeric order: dump0, dump20000");
}

static void a_shard_passes_over_scene_files_unparsed(void **state) {
    (void)state;
    const char *dot = file_write_text("dot", "[{\"x\": 0.5, \"y\": 0.5, \"r\": 0.3}]");
    file_write_text("atoms.dump", trajectory_text(0, 2));
    const struct {
        const char *scene;
        unsigned frames;
    } cases[] = {
        {"[{\"x\": \"another shard's trouble\"}]", 1},
        {"[]\n[]", 2},
        {"{} {}[]", 3},
        {"{\"frames\": 4}", 4},
        {"{\"fr\\u0061mes\": 5}", 5},
        {"{\"layers\": [{\"file\": \"atoms.dump\"}]}", 2},
    };
    assert_succeeds(run_circler("render", dot, "-s", "8", "-o", "dot.png"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write_text("other", cases[i].scene);
        const unsigned last = cases[i].frames + 1;
        assert_succeeds(run_shell("rm -rf out && circler render dot other dot -s 8 --shard %u/99 "
                                  "-o out/%%d.png && cmp dot.png out/%u.png",
                                  last, last));
    }
}

static void a_failed_frame_is_named_and_ends_the_stream(void **state) {
    (void)state;
    const Run run = assert_status(
        run_shell(
            "echo '[] [] [] [{\"x\": \"left\"}] []' | circler render - -s 4 -o - --threads 4"),
        1);
    assert_contains(run.err, "frame 3: ");
    const char *data = run.out;
    size_t size = run.out_size;
    for (int frame = 0; frame < 3; frame++)
        assert_int_equal(picture_pixel(picture_next(&data, &size), 1, 1), 0xFFFFFF);
    assert_int_equal(size, 0);

    check_refusal("mkdir -p out/2.png && circler render hypnosis -s 8 -o out/%d.png", 1,
                  "frame 2: cannot write out/2.png");
    assert_true(file_exists("out/0.png") && file_exists("out/1.png"));
}

static void send_text(const Process *process, const char *text) {
    assert_int_equal(write(process->input, text, strlen(text)), strlen(text));
}

static void await_output(int descriptor, char *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        assert_int_equal(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, PATIENCE_MS), 1);
        const ssize_t count = read(descriptor, bytes + got, size - got);
        assert_true(count > 0);
        got += (size_t)count;
    }
}

static void a_stream_is_drawn_as_it_arrives(void **state) {
    (void)state;
    for (int is_dump = 0; is_dump < 2; is_dump++) {
        Process process = process_start((const char *const[]){"circler", "render", "-", "-o", "-",
                                                              "--format", "ppm", "-s", "2", NULL});
        for (unsigned frame = 0; frame < 3; frame++) {
            send_text(&process, is_dump ? trajectory_text(frame, 1) : "{\"circles\": []}\n");
            char picture[sizeof "P6\n2 2\n255\n" - 1 + 12];
            await_output(process.out, picture, sizeof picture);
            assert_int_equal(picture_decode(picture, sizeof picture).width, 2);
        }
        assert_int_equal(assert_succeeds(process_finish(&process, NULL, 0)).out_size, 0);
    }
}

// The first frame is slow to draw, so that another thread is waiting for the second when it fails.
static void a_failed_run_does_not_wait_for_more_input(void **state) {
    (void)state;
    check_refusal("mkfifo scenes && exec 3<>scenes && circler scenes rand10k >&3 && timeout 60 "
                  "circler render - -s 256 --backend serial --threads 3 --frames 0: -o /dev/full "
                  "<scenes",
                  1, "frame 0: cannot write /dev/full");
}

static void a_stream_with_nothing_to_settle_is_silent(void **state) {
    (void)state;
    const Run run = run_shell("echo '[] [] [{\"x\": 0.5, \"y\": 0.5, \"r\": 0.1}] []' | "
                              "circler render - -s 8 -o %%d.png");
    assert_string_equal(assert_succeeds(run).err, "");
}

static void a_damaged_frame_is_named_before_any_is_drawn(void **state) {
    (void)state;
    file_write_text("whole", trajectory_text(0, 3));
    file_write_text("last", trajectory_text(3, 1));
    assert_succeeds(run_shell("head -c -9 last >cut && cat whole cut >killed"));
    check_refusal("circler render killed --strict -s 8 -o out/%d.png", 1,
                  "circler: frame 3: killed is cut");
    check_refusal("circler render whole cut --strict -s 8 -o out/%d.png", 1,
                  "circler: frame 3: cut is cut short");
    assert_false(file_exists("out"));
    assert_succeeds(run_shell("circler render - --frames 0:3 -s 8 -o out/%%d.png <killed"));
    assert_string_equal(folder_listing("out"), "0.png 1.png 2.png");
}

static void a_closed_pipe_ends_the_run_silently(void **state) {
    (void)state;
    static const char *const PARENTS[] = {"", "trap '' PIPE;"};
    for (size_t i = 0; i < COUNT_OF(PARENTS); i++) {
        const Run run =
            run_shell("%s yes '[]' 2>/dev/null | circler render - -q -o - | head -c 9", PARENTS[i]);
        assert_string_equal(assert_status(run, 128 + SIGPIPE).err, "");
    }
}

static void videos_that_will_not_play_get_a_warning(void **state) {
    (void)state;
    const char *film = "circler render hypnosis --frames 0:4 -o -";
    check_refusal(test_text("%s -s 33x20 | cat", film), 0, "--size 32x20");
    check_refusal(test_text("%s -s 20 >all.png", film), 0, "into one file");
    assert_string_equal(run_shell("%s -s 20 --format ppm >all.ppm", film).err, "");
    assert_string_equal(run_shell("circler render rgb -s 33 -o - >one.png").err, "");
}

static void skip_existing_draws_only_the_rest(void **state) {
    (void)state;
    file_write_text("1.png", "kept");
    file_write_text("2.png", "");
    const char *line =
        "circler render hypnosis -s 8 --frames 0:4 -o %d.png --skip-existing --stats";
    check_refusal(line, 0, "3 drawn, 1 skipped");
    check_refusal(line, 0, "0 drawn, 4 skipped");
    assert_string_equal(file_read("1.png").data, "kept");
    assert_int_equal(picture_read("2.png").width, 8);
}

static void a_shard_finds_its_place_in_a_slurm_array(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("env -i PATH=\"$PATH\" SLURM_ARRAY_TASK_{ID=4,MIN=2,MAX=6,STEP=2,COUNT=3} "
                  "circler render hypnosis -s 8 --frames 0:8 --shard auto -o %%d.png"));
    assert_string_equal(folder_listing("."), "1.png 4.png 7.png");
}

static int open_terminal(void) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0)
        test_skip("there are no pseudo-terminals here");
    return terminal;
}

static void progress_shows_on_a_terminal_only(void **state) {
    (void)state;
    const char *slow_film = "for i in 1 2 3 4 5 6 7 8; do echo '[]'; until [ -e $((i - 1)).png ]; "
                            "do sleep 0.01; done; sleep 0.1; done | "
                            "TERM=xterm circler render - -s 8 --frames 0:9 -o %d.png";
    const int terminal = open_terminal();
    assert_succeeds(run_shell("%s 2>%s && rm ?.png", slow_film, ptsname(terminal)));
    char shown[4096] = "";
    for (size_t used = 0; read(terminal, shown + used, sizeof shown - 1 - used) > 0;)
        used = strlen(shown);
    assert_contains(shown, "\rframes [#");
    assert_contains(shown, " left\033[K\r\033[K");
    assert_lacks(assert_succeeds(run_shell("%s", slow_film)).err, "\r");
    check_refusal(test_text("circler render rgb -o - >%s", ptsname(terminal)), 2, "is a terminal");
    close(terminal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_frame_is_the_same_however_it_was_reached),
        scratch_test(large_frames_stream_in_order),
        scratch_test(one_name_takes_the_first_frame_with_a_note),
        scratch_test(frames_past_the_end_are_reported),
        scratch_test(globbed_inputs_are_frames_in_numeric_order),
        scratch_test(a_shard_passes_over_scene_files_unparsed),
        scratch_test(a_failed_frame_is_named_and_ends_the_stream),
        scratch_test(a_stream_is_drawn_as_it_arrives),
        scratch_test(a_failed_run_does_not_wait_for_more_input),
        scratch_test(a_stream_with_nothing_to_settle_is_silent),
        scratch_test(a_damaged_frame_is_named_before_any_is_drawn),
        scratch_test(a_closed_pipe_ends_the_run_silently),
        scratch_test(videos_that_will_not_play_get_a_warning),
        scratch_test(skip_existing_draws_only_the_rest),
        scratch_test(a_shard_finds_its_place_in_a_slurm_array),
        scratch_test(progress_shows_on_a_terminal_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
