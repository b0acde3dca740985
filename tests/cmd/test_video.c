// Videos, made by the real ffmpeg and read back by it. Scripts stand in for one that misbehaves.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/cmd/samples.h"

static const char *const FILE_SYSTEMS[] = {"FAULT_NAMED_ONLY=0", "FAULT_NAMED_ONLY=1"};

// Frame K is a flat grey of level 20 K.
static void write_fade(void) {
    require_program("ffmpeg");
    require_program("ffprobe");
    file_write_text(
        "fade.json",
        "{\"size\": [64, 48], \"frames\": 12, \"fps\": 8, \"generate\": {\"count\": 1, "
        "\"formulas\": [\"x = 0.5\", \"y = 0.5\", \"r = 9\", \"red = frame * 20 / 255\", "
        "\"green = red\", \"blue = red\"]}}");
}

static const char *probe(const char *path, const char *entries) {
    return assert_succeeds(run_shell("ffprobe -v error -count_frames -of default=nw=1:nk=1 "
                                     "-show_entries %s %s | xargs echo -n",
                                     entries, path))
        .out;
}

// By the file's own tags, with each frame below the last. `input` is ffmpeg's options for it.
static Image decode(const char *input, uint32_t width) {
    const Run run = assert_succeeds(run_shell(
        "ffmpeg -v error %s -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int "
        "-pix_fmt rgba -f rawvideo -",
        input));
    const size_t stride = (size_t)width * 4;
    assert_int_equal(run.out_size % stride, 0);
    return (Image){(uint8_t *)run.out, stride, width, (uint32_t)(run.out_size / stride), 4};
}

static void assert_pixel_near(Image image, uint32_t column, uint32_t row, uint32_t expected) {
    const uint32_t actual = picture_pixel(image, column, row);
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(actual >> shift & 0xFF) - (int)(expected >> shift & 0xFF)) > 3)
            test_fail("pixel %u, %u is %08x, not %08x", column, row, actual, expected);
}

static void assert_holds_fade(const char *path, uint32_t first, uint32_t end, uint32_t step) {
    const Image frames = decode(test_text("-i %s", path), 64);
    assert_int_equal(frames.rows, 48 * DIVIDE_UP(end - first, step));
    for (uint32_t frame = first, row = 20; frame < end; frame += step, row += 48)
        assert_pixel_near(frames, 30, row, frame * 20 * 0x01010100 | 0xFF);
}

static void each_format_has_the_frames_colours_and_length(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"a.mp4", "h264 yuv420p tv bt709 bt709 bt709 1.500000"},
        {"a.MOV", "h264 yuv420p tv bt709 bt709 bt709 1.500000"},
        {"a.mkv", "h264 yuv420p tv bt709 bt709 bt709 1.500000"},
        {"a.webm", "vp9 yuv420p tv bt709 bt709 bt709 1.500000"},
        {"a.gif", "gif bgra unknown unknown unknown unknown 1.5"}};
    write_fade();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *name = CASES[i][0];
        assert_succeeds(run_circler("render", "fade.json", "--threads", "5", "-o", name));
        assert_contains(probe(name, "stream=codec_name,pix_fmt,color_range,color_space,"
                                    "color_transfer,color_primaries:format=duration"),
                        CASES[i][1]);
        assert_holds_fade(name, 0, 12, 1);

        assert_succeeds(
            run_shell("echo '[]' | circler render - -s 32 --background '#10f030' -o %s", name));
        assert_pixel_near(decode(test_text("-i %s", name), 32), 9, 9, 0x10F030FF);
    }
}

static void the_rate_is_the_option_or_the_scenes_or_30(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"fade.json --fps 24", "24/1 12 0.500000"},
        {"fade.json --fps 30000/1001 --frames 0:3", "30000/1001 3 0.10"},
        {"fireworks --frames 0:6", "60/1 6 0.100000"},
        {"atoms.dump", "30/1 3 0.100000"},
        {"rgb rgby rgb", "30/1 3 0.100000"}};
    write_fade();
    file_write_text("atoms.dump", trajectory_text(0, 3));
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_succeeds(run_shell("circler render %s -s 32 -o a.mp4", CASES[i][0]));
        assert_contains(probe("a.mp4", "stream=r_frame_rate,nb_read_frames:format=duration"),
                        CASES[i][1]);
    }
    const Run gif = run_shell("circler render fade.json --fps 60 -o a.gif");
    assert_contains(assert_succeeds(gif).err, "--frames ::2 --fps 30");
    assert_string_equal(probe("a.gif", "stream=nb_read_frames:format=duration"), "12 0.240000");
    assert_contains(assert_succeeds(run_shell("circler render rgb --fps 9")).err, "--fps");
}

static void ranges_streams_and_bands_give_the_same_frames(void **state) {
    (void)state;
    write_fade();
    assert_succeeds(run_shell("circler render fade.json --frames 2:11:3 --shard 0/1 -o a.mp4"));
    assert_holds_fade("a.mp4", 2, 11, 3);
    assert_succeeds(run_shell("circler render fade.json --format mp4 -o - | cat >piped.mp4"));
    assert_holds_fade("piped.mp4", 0, 12, 1);
    // A pipe's length is unknown, so each frame has its own palette.
    assert_succeeds(run_shell("cat fade.json | circler render - -o a.gif"));
    assert_holds_fade("a.gif", 0, 12, 1);
    const char *line = "circler render pattern -s 2048x768 --blend add";
    assert_succeeds(run_shell("%s -o a.mkv && %s --memory 32M --threads 3 -o b.mkv", line, line));
    assert_true(files_equal("a.mkv", "b.mkv"));
}

static void an_odd_side_repeats_its_edge(void **state) {
    (void)state;
    write_fade();
    const Run run = run_shell("circler render fade.json --frames 9 -s 33x21 -o a.mp4");
    assert_contains(assert_succeeds(run).err, "34 x 22");
    const Image image = decode("-i a.mp4", 34);
    assert_int_equal(image.rows, 22);
    assert_pixel_near(image, 33, 21, 0xB4B4B4FF);
}

static void transparency_is_kept_or_refused(void **state) {
    (void)state;
    // ffmpeg's own decoder of VP9 leaves alpha out.
    static const struct {
        const char *name, *decoder;
        uint32_t middle;
    } CASES[] = {{"a.webm", "-c:v libvpx-vp9", 0x2060E0C0},
                 {"a.mkv", "-c:v libvpx-vp9", 0x2060E0C0},
                 {"a.mov", "", 0x2060E0C0},
                 {"a.gif", "", 0x2060E0FF}};
    write_fade();
    file_write_text("dot.json", "[{\"x\": 0.5, \"y\": 0.5, \"r\": 0.4, \"color\": \"#2060e0c0\"}]");
    const char *line = "circler render dot.json -s 64x63 --background transparent -o";
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_succeeds(run_shell("%s %s", line, CASES[i].name));
        const Image image = decode(test_text("%s -i %s", CASES[i].decoder, CASES[i].name), 64);
        assert_pixel_near(image, 31, 31, CASES[i].middle);
        assert_in_range(picture_pixel(image, 0, 0) & 0xFF, 0, 3);
    }
    check_refusal(test_text("%s a.mp4", line), 2, ".webm or .mov");
}

static void names_stay_text(void **state) {
    (void)state;
    static const char *const NAMES[][2] = {{"-y.mp4", "-y.mp4"},
                                           {"pipe:1.mp4", "pipe:1.mp4"},
                                           {"50% %%d.gif", "50% %d.gif"},
                                           {"new/$(a) 'b';.webm", "new/$(a) 'b';.webm"}};
    write_fade();
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        assert_succeeds(run_circler("render", "fade.json", "-o", NAMES[i][0]));
        assert_true(file_read(NAMES[i][1]).size > 100);
    }
    assert_string_equal(folder_listing("."), "-y.mp4 50% %d.gif fade.json new pipe:1.mp4");
}

static void other_files_are_guarded(void **state) {
    (void)state;
    write_fade();
    file_write_text("table.csv", "x,y\n1,2\n");
    check_refusal("circler render rgb --format mp4 -o table.csv", 1, "left as it is");
    check_refusal("ln -s table.csv link.mp4 && circler render rgb -o link.mp4", 1, "left as it is");
    check_refusal("cp table.csv in.mp4 && circler render in.mp4 -o in.mp4", 1, "is an input");
    assert_succeeds(run_shell("for i in 1 2; do circler render fade.json --format mp4 -o film || "
                              "exit; done"));

    file_write_text("old.mp4", "earlier");
    assert_succeeds(run_shell("circler render fade.json --skip-existing -o old.mp4"));
    assert_string_equal(file_read("old.mp4").data, "earlier");
    assert_succeeds(run_shell("circler render fade.json --skip-existing -o new.mp4"));
    assert_true(files_equal("new.mp4", "film"));
}

static void assert_fails_and_loses_nothing(const char *start, const char *rest,
                                           const char *message) {
    file_write_text("out/a.mp4", "earlier");
    check_refusal(test_text("%s render %s -o out/a.mp4", start, rest), 1, message);
    assert_string_equal(folder_listing("out"), "a.mp4");
    assert_string_equal(file_read("out/a.mp4").data, "earlier");
}

// Returns the start of a command that finds this script as ffmpeg.
static const char *with_script(const char *script) {
    assert_int_equal(
        chmod(file_write_text("bin/ffmpeg", test_text("#!/bin/sh\n%s\n", script)), 0755), 0);
    return "export PATH=$PWD/bin:$PATH;";
}

static void a_failing_ffmpeg_loses_nothing(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"echo 'Unknown encoder' >&2; exit 3", "ffmpeg failed with status 3: Unknown encoder"},
        {"cat; echo 'at the end' >&2; exit 1", "ffmpeg failed with status 1: at the end"},
        {"head -c 99; kill -9 $$", "ffmpeg was ended by signal 9"},
        {"head -c 99", "ffmpeg stopped before the end"}};
    for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(FILE_SYSTEMS); i++) {
        const char *start =
            test_text("%s %s", with_script(CASES[i / 2][0]), circler_under(FILE_SYSTEMS[i % 2]));
        assert_fails_and_loses_nothing(start, "hypnosis -s 400 --frames 0:30", CASES[i / 2][1]);
        assert_fails_and_loses_nothing(start, "rgb -s 16", CASES[i / 2][1]);
    }
    assert_fails_and_loses_nothing(test_text("PATH=$PWD/out '%s'", circler_path()), "rgb",
                                   "needs the program ffmpeg");
}

static void a_full_disk_or_a_bad_frame_loses_nothing(void **state) {
    (void)state;
    write_fade();
    assert_fails_and_loses_nothing("ulimit -f 1; circler", "fade.json", "File too large");
    assert_fails_and_loses_nothing("echo '[] [] [' | circler", "- -s 32", "frame 2");
    assert_fails_and_loses_nothing("circler", "fade.json --frames 12:", "no frame 12");
    assert_fails_and_loses_nothing("circler", "fade.json rgb", "one --size");
    for (size_t i = 0; i < 3; i++)
        check_refusal(test_text("circler render fade.json -o /dev/full --format %s",
                                (const char *[]){"mp4", "webm", "gif"}[i]),
                      1, "No space left on device");
}

// The script signals circler in mid-film, and holds a named pipe open for as long as it lives.
static void a_signal_leaves_no_file_and_no_process(void **state) {
    (void)state;
    assert_true(signal(SIGINT, SIG_DFL) != SIG_ERR); // a background job starts out ignoring it
    assert_int_equal(mkfifo("alive", 0600), 0);
    file_write_text("out/a.mp4", "earlier");
    for (size_t i = 0; i < 2 * COUNT_OF(FILE_SYSTEMS); i++) {
        const int number = i < 2 ? SIGINT : SIGTERM;
        const char *path = with_script(
            test_text("exec 3>alive; head -c 9999; kill -%d $PPID; exec sleep 999", number));
        Process reader = process_start((const char *const[]){"cat", "alive", NULL});
        assert_status(run_shell("%s %s render hypnosis -s 400 --axes --title {frame} -o out/a.mp4",
                                path, circler_under(FILE_SYSTEMS[i % 2])),
                      128 + number);
        assert_succeeds(process_finish(&reader, NULL, 0));
        assert_string_equal(folder_listing("out"), "a.mp4");
        assert_string_equal(file_read("out/a.mp4").data, "earlier");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_format_has_the_frames_colours_and_length),
        scratch_test(the_rate_is_the_option_or_the_scenes_or_30),
        scratch_test(ranges_streams_and_bands_give_the_same_frames),
        scratch_test(an_odd_side_repeats_its_edge),
        scratch_test(transparency_is_kept_or_refused),
        scratch_test(names_stay_text),
        scratch_test(other_files_are_guarded),
        scratch_test(a_failing_ffmpeg_loses_nothing),
        scratch_test(a_full_disk_or_a_bad_frame_loses_nothing),
        scratch_test(a_signal_leaves_no_file_and_no_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
