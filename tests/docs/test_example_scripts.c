// The scripts in docs/examples/ do what they say. tests/system/ runs the one for Slurm.
#include "tests/support/picture.h"
#include "tests/support/run.h"

static void run_example(const char *name, const char *arguments) {
    const Run run = run_shell("'%s/%s' %s", repository_path("docs/examples"), name, arguments);
    assert_succeeds(run);
}

static void the_shell_loop_draws_moving_frames(void **state) {
    (void)state;
    run_example("shell-loop.sh", "'my frames' 3");
    assert_string_equal(folder_listing("my frames"), "0000.png 0001.png 0002.png");
    assert_int_equal(picture_pixel(picture_read("my frames/0002.png"), 320, 320), 0xffa500);
    assert_false(files_equal("my frames/0000.png", "my frames/0001.png"));
}

// One atom crosses the box from left to right.
static void write_trajectory(const char *path, int frames) {
    const char *text = "";
    for (int frame = 0; frame < frames; frame++)
        text = test_text("%sITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n1\n"
                         "ITEM: BOX BOUNDS pp pp pp\n0 16\n0 12\n0 1\n"
                         "ITEM: ATOMS id type x y z\n1 1 %d 6 0\n",
                         text, frame, 2 + frame);
    file_write_text(path, text);
}

static void gnu_parallel_draws_what_one_run_does(void **state) {
    (void)state;
    require_program("parallel");
    write_trajectory("one atom.dump", 7);
    run_example("parallel.sh", "3 'one atom.dump' -s 64 --color '#f80' -o shards/%04d.png");
    assert_succeeds(run_circler("render", "one atom.dump", "-s", "64", "--color", "#f80", "-o",
                                "single/%04d.png"));
    assert_true(file_exists("single/0006.png"));
    assert_succeeds(run_shell("diff -r single shards >&2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_shell_loop_draws_moving_frames),
        scratch_test(gnu_parallel_draws_what_one_run_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
