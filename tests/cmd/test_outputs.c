// Where pictures go, and what they never replace.
#include <string.h>
#include <sys/stat.h>

#include "tests/cmd/samples.h"

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static Image small_rgb(void) {
    const Run run = assert_succeeds(run_circler("render", "rgb", "-s", "40", "-o", "-"));
    return picture_decode(run.out, run.out_size);
}

static void the_default_name_is_the_inputs_stem(void **state) {
    (void)state;
    file_write_text("in/run.1.json", "[]");
    file_write_text("in/100%d", "[]");
    assert_succeeds(run_shell("gzip -c in/run.1.json >in/packed.json.gz && for f in in/* rgb; do "
                              "circler render $f -s 4 || exit; done && "
                              "circler render rgby -s 4 --format ppm"));
    assert_string_equal(folder_listing("."), "100%d.png in packed.png rgb.png rgby.ppm run.1.png");
}

static void every_format_holds_the_same_pixels(void **state) {
    (void)state;
    static const char *const WAYS[][2] = {{"-o out.PPM && cat out.PPM", "P6"},
                                          {"-o out && cat out", "\x89PNG"},
                                          {"-o - --format ppm", "P6"},
                                          {"-o /dev/stdout --compression small", "\x89PNG"}};
    for (size_t i = 0; i < COUNT_OF(WAYS); i++) {
        const Run run = assert_succeeds(run_shell("circler render rgb -s 40 %s", WAYS[i][0]));
        assert_memory_equal(run.out, WAYS[i][1], strlen(WAYS[i][1]));
        assert_pictures_equal(picture_decode(run.out, run.out_size), small_rgb());
    }
}

static void threads_and_bands_do_not_change_a_file(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("circler render pattern -s 4000x3000 --threads 1 -o a.png && "
                  "circler render pattern -s 4000x3000 --threads 5 --memory 32M -o b.png"));
    assert_true(files_equal("a.png", "b.png"));
}

static void an_input_is_never_replaced(void **state) {
    (void)state;
    write_samples();
    file_write_text("layers.json", "{\"layers\": [{\"file\": \"table\"}]}");
    assert_succeeds(run_shell("for name in table kept points.png f1; do cp table.csv $name; done "
                              "&& ln -s table soft.png && ln table hard.png"));
    static const char *const LINES[] = {
        "table -o table",
        "table -o ./soft.png",
        "table -o hard.png",
        "layers.json -o table",
        "- -o table <table",
        "table -o - >>table",
        "points.png",
        "table f1 -o f%d",
        "f1 table --frames 0 -o table --view 0,0,1,1 --radius 0.1",
        "-o table.csv scene.json", // not read in this run, but no picture either
    };
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        check_refusal(test_text("circler render -s 8 %s", LINES[i]), 1, "is an input");
    static const char *const SPARED[] = {"table", "points.png", "f1", "table.csv"};
    for (size_t i = 0; i < COUNT_OF(SPARED); i++)
        assert_true(files_equal(SPARED[i], "kept"));
}

static void links_are_followed_and_kept(void **state) {
    (void)state;
    file_write_text("store/old.png", "earlier");
    assert_succeeds(run_shell("mkdir links && ln -s ../store/old.png links/a && ln -s links/a b && "
                              "ln -s store/new.png c && ln -s loop loop && "
                              "circler render rgb -s 40 -o b && circler render rgb -s 40 -o c"));
    assert_true(S_ISLNK(mode_of("b")) && S_ISLNK(mode_of("links/a")) && S_ISLNK(mode_of("c")));
    assert_string_equal(folder_listing("store"), "new.png old.png");
    assert_pictures_equal(picture_read("store/old.png"), small_rgb());
    assert_pictures_equal(picture_read("store/new.png"), small_rgb());
    check_refusal("circler render rgb -o loop", 1, "cannot write loop");
}

static void pipes_and_devices_are_written_in_place(void **state) {
    (void)state;
    assert_succeeds(run_shell("mkfifo pipe.png && { timeout 60 cat pipe.png >got.png & } && "
                              "circler render rgb -s 40 -o pipe.png && wait"));
    assert_true(S_ISFIFO(mode_of("pipe.png")));
    assert_pictures_equal(picture_read("got.png"), small_rgb());
    assert_succeeds(
        run_circler("render", "hypnosis", "-s", "8", "--frames", "0:3", "-o", "/dev/null"));
    assert_true(S_ISCHR(mode_of("/dev/null")));
}

static void modes_follow_the_umask_or_the_earlier_file(void **state) {
    (void)state;
    assert_succeeds(run_shell("umask 027 && touch old.png && chmod 604 old.png && "
                              "circler render rgb -s 8 -o old.png && "
                              "circler render rgb -s 8 -o deep/er/new.png"));
    assert_int_equal(mode_of("old.png") & ACCESSPERMS, 0604);
    assert_int_equal(mode_of("deep/er/new.png") & ACCESSPERMS, 0640);
}

static void the_longest_name_can_be_replaced(void **state) {
    (void)state;
    const char *name = file_write_text(test_text("%0251d.png", 0), "earlier");
    assert_succeeds(run_circler("render", "rgb", "-s", "40", "-o", name));
    assert_pictures_equal(picture_read(name), small_rgb());
    assert_string_equal(folder_listing("."), name);
}

static void warnings_stay_out_of_the_picture_when_standard_error_is_closed(void **state) {
    (void)state;
    assert_succeeds(run_shell("circler render hypnosis -s 9 --frames 0:2 -o /dev/fd/3 3>&1 2>&- | "
                              "cat >a && circler render hypnosis -s 9 --frames 0:2 -o - >b"));
    assert_true(files_equal("a", "b"));
}

static void only_pictures_and_empty_files_are_replaced(void **state) {
    (void)state;
    static const char DATA[] = "x,y\n1,2\n";
    static const char *const SPARED[] = {"step0.csv", "data.csv", "dump.0", "notes"};
    static const char *const SLIPS[] = {"fireworks --frames 0:3 -o step%d.csv", "rgb -o l.png",
                                        "-o dump.*", "rgb -o notes"};
    for (size_t i = 0; i < COUNT_OF(SPARED); i++)
        file_write_text(SPARED[i], DATA);
    assert_succeeds(run_shell("ln -s data.csv l.png && cp dump.0 dump.1"));
    for (size_t i = 0; i < COUNT_OF(SLIPS); i++) {
        assert_contains(assert_status(run_shell("circler render -s 8 %s", SLIPS[i]), 1).err,
                        "is left as it is");
        assert_string_equal(file_read(SPARED[i]).data, DATA);
    }
    assert_succeeds(run_shell("touch empty && echo torn >torn.png && circler render rgby -s 8 -o "
                              "earlier --format ppm && for name in new.png empty torn.png earlier; "
                              "do circler render rgb -s 8 -o $name && cmp $name new.png || exit; "
                              "done"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_pictures_and_empty_files_are_replaced),
        scratch_test(the_default_name_is_the_inputs_stem),
        scratch_test(every_format_holds_the_same_pixels),
        scratch_test(threads_and_bands_do_not_change_a_file),
        scratch_test(an_input_is_never_replaced),
        scratch_test(links_are_followed_and_kept),
        scratch_test(pipes_and_devices_are_written_in_place),
        scratch_test(modes_follow_the_umask_or_the_earlier_file),
        scratch_test(the_longest_name_can_be_replaced),
        scratch_test(warnings_stay_out_of_the_picture_when_standard_error_is_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
