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

static uint32_t black_pixels_across(const char *path) {
    const Image image = picture_read(path);
    uint32_t count = 0;
    for (uint32_t column = 0; column < image.width; column++)
        count += picture_pixel(image, column, image.rows / 2) == 0;
    return count;
}

static void the_zoom_doubles_a_circle_in_thirty_frames(void **state) {
    (void)state;
    file_write_text("dot.json", "[{\"x\": -3, \"y\": 5, \"r\": 1, \"color\": \"black\"}]");
    run_example("zoom.sh", "dot.json -3 5 10 zoom 31 --size 100 --edges hard");
    assert_int_equal(black_pixels_across("zoom/0000.png"), 20);
    assert_int_equal(black_pixels_across("zoom/0030.png"), 40);
    assert_false(file_exists("zoom/0031.png"));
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

static void a_trajectory_becomes_an_mp4(void **state) {
    (void)state;
    require_program("ffmpeg");
    require_program("ffprobe");
    write_trajectory("atom.dump", 13);
    run_example("trajectory-to-mp4.sh", "film.mp4 atom.dump -s 160x120 --radius 2 --color black");
    const Run probe = run_shell("ffprobe -v error -count_frames -of csv=p=0 -show_entries "
                                "stream=codec_name,width,height,color_space,nb_read_frames film.mp4");
    assert_string_equal(assert_succeeds(probe).out, "h264,160,120,bt709,13\n");

    assert_succeeds(run_shell("ffmpeg -v error -i film.mp4 %%02d.ppm"));
    const Image last = picture_read("13.ppm");
    assert_in_range(picture_pixel(last, 140, 60) & 0xff, 0, 15);
    assert_in_range(picture_pixel(last, 20, 60) & 0xff, 240, 255);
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
        scratch_test(the_zoom_doubles_a_circle_in_thirty_frames),
        scratch_test(a_trajectory_becomes_an_mp4),
        scratch_test(gnu_parallel_draws_what_one_run_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
