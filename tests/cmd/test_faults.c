// When the system fails a run or ends it: a message, no temporary file, and nothing lost.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cmd/samples.h"

static const char *const FILE_SYSTEMS[] = {"FAULT_NAMED_ONLY=0", "FAULT_NAMED_ONLY=1"};

static void write_earlier_output(void) {
    file_write_text("out/a.png", "earlier");
}

static void assert_earlier_output_intact(void) {
    assert_string_equal(folder_listing("out"), "a.png");
    assert_string_equal(file_read("out/a.png").data, "earlier");
}

// A run may get by without an allocation, but then its result must be the usual one.
static void fail_each_allocation(const char *line, const char *result) {
    assert_succeeds(run_shell("circler %s && cp %s expected", line, result));
    for (unsigned failing = 1;; failing++) {
        const size_t mark = test_mark();
        write_earlier_output();
        const Run run =
            run_shell("%s %s", circler_under(test_text("FAULT_ALLOCATION=%u", failing)), line);
        if (run.status == 0 ? !files_equal(result, "expected")
                            : run.status != 1 || !strstr(run.err, "memory"))
            test_fail("%s\nwith allocation %u failing, exits %d and says:\n%s", line, failing,
                      run.status, run.err);
        if (run.status != 0)
            assert_earlier_output_intact();
        test_release(mark);
        if (unlink("fault-happened") != 0) {
            assert_true(failing > 3);
            return;
        }
    }
}

static void fail_each_allocation_of_render(const char *arguments) {
    fail_each_allocation(test_text("render -s 24 --threads 1 -o out/a.png %s", arguments),
                         "out/a.png");
}

static void any_allocation_may_fail_for_any_format(void **state) {
    (void)state;
    for (const char *const *sample = write_samples(); *sample; sample++)
        fail_each_allocation_of_render(*sample);
    // HDF5 shares the code of .npz, but for libhdf5, whose allocations are too many.
    static const char *const CORPUS[] = {
        "parquet/points.parquet --color-by kind --order mass",
        "npz/points.npz --color-by kind --order mass",
        "json_table/places.geojson",
        "json_table/lines.jsonl",
        "gsd/atoms.gsd --frames 0",
        "molecules/atoms.dcd --frames 0 --topology corpus/molecules/atoms.pdb",
        "molecules/atoms.xtc --frames 0 --topology corpus/molecules/atoms.gro",
    };
    assert_int_equal(symlink(repository_path("tests/fuzz/corpus"), "corpus"), 0);
    for (size_t i = 0; i < COUNT_OF(CORPUS); i++)
        fail_each_allocation_of_render(test_text("corpus/%s", CORPUS[i]));
}

static void any_allocation_may_fail_for_any_kind_of_picture(void **state) {
    (void)state;
    write_samples();
    fail_each_allocation_of_render("fireworks --frames 3 --backend serial --compression small");
    fail_each_allocation_of_render("table.csv --blend density");
    fail_each_allocation_of_render(
        "table.csv --color-by mass --color-scale equalize --order -mass");
    fail_each_allocation_of_render("- <table.csv --color-by kind --order shuffle");
    fail_each_allocation_of_render(
        "table.csv --define 'm = 2 * mass' --where 'kind == kind, m > 2' "
        "-y 'y + m' --color-by kind --order m");
    file_write_text("dates.csv", "x,y,day\n1,1,2024-01-01\n2,2,2024-01-02\n");
    fail_each_allocation_of_render("dates.csv --color-by day");
    // Few different characters keep the allocations few.
    fail_each_allocation_of_render("table.csv -s 60 --color-by kind --legend-title '' "
                                   "--label-by kind --title {frame}");
    fail_each_allocation_of_render("table.csv -s 90 --figure --color-by x --label-by mass "
                                   "--x-label= --y-label= --radius-by y --radius-range 1,3");
    fail_each_allocation_of_render("table.csv --blend mean --weight-by mass --color-by kind");
    fail_each_allocation_of_render("atoms.dump --frames 1 --camera 30,20 --perspective 40 --box");
    fail_each_allocation_of_render("atoms.dump --frames 1 --spheres --box --wrap --replicate 2,1");
    fail_each_allocation_of_render("atoms.dump --frames 1 --spheres --alpha 0.5 --radii 1=2 "
                                   "--color-by type --camera-path '0 zoom=1; 2 zoom=2'");
}

// `cat` stands in for ffmpeg, which takes long to start.
static void any_allocation_may_fail_for_a_video(void **state) {
    (void)state;
    write_samples();
    assert_int_equal(chmod(file_write_text("bin/ffmpeg", "#!/bin/sh\nexec cat\n"), 0755), 0);
    const char *path = test_text("%s", getenv("PATH"));
    assert_int_equal(setenv("PATH", test_text("bin:%s", path), 1), 0);
    assert_int_equal(symlink("out/a.png", "a.mp4"), 0);
    write_earlier_output();
    fail_each_allocation("render atoms.dump -s 60 --threads 1 --title {step} -o a.mp4", "a.mp4");
    assert_int_equal(setenv("PATH", path, 1), 0);
}

static void any_allocation_may_fail_in_any_command(void **state) {
    (void)state;
    write_samples();
    // A sanitizer gives up when its own allocation for a new thread fails.
    fail_each_allocation(
        test_text("render atoms.dump atoms.dump -s 24 --threads %d -o - >got", SANITIZED ? 1 : 3),
        "got");
    fail_each_allocation("check scene.json -s 24 --threads 1 >got", "got");
    fail_each_allocation("info table.csv --color-by kind --json --threads 1 >got", "got");
    fail_each_allocation("scenes >got", "got");
}

static void a_full_disk_leaves_the_earlier_output(void **state) {
    (void)state;
    write_earlier_output();
    for (size_t i = 0; i < COUNT_OF(FILE_SYSTEMS); i++) {
        const char *circler = circler_under(test_text("%s FAULT_DISK_BYTES=500", FILE_SYSTEMS[i]));
        check_refusal(test_text("%s render pattern -o out/a.png", circler), 1,
                      "cannot write out/a.png: No space left on device");
        assert_earlier_output_intact();
    }
    check_refusal("ulimit -f 1 && circler render pattern -o out/a.png", 1, "File too large");
    assert_earlier_output_intact();
    check_refusal("circler render rgb -o /dev/full", 1, "No space left on device");
}

static void write_protection_is_respected(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"out", "out/a.png"}, {"out", "out/new/b.png"}, {"out/a.png", "out/a.png"}};
    write_earlier_output();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        check_refusal(test_text("trap 'chmod -R u+w out' EXIT; chmod a-w %s; (%s render rgb -o %s)",
                                CASES[i][0], circler_under("FAULT_UNPRIVILEGED=1"), CASES[i][1]),
                      1, test_text("cannot write %s: Permission denied", CASES[i][1]));
        assert_earlier_output_intact();
    }
}

static void an_input_that_is_cut_short_while_mapped_is_a_failure(void **state) {
    (void)state;
    static double values[400000];
    write_earlier_output();
    write_npy("big.npy", "(200000, 2)", values, COUNT_OF(values));
    assert_succeeds(run_shell("seq 200000 | sed 's/.*/&,&/' >big.csv"));
    static const char *const INPUTS[] = {"big.npy", "big.csv"};
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++) {
        const char *circler = circler_under(test_text("FAULT_TRUNCATE=%s", INPUTS[i]));
        check_refusal(test_text("%s render %s -o out/a.png", circler, INPUTS[i]), 1,
                      test_text("/%s was cut short", INPUTS[i]));
        assert_earlier_output_intact();
    }
}

static const char FILM[] =
    "render hypnosis -s 64 --title {frame} --frames 0:40 --threads 3 --format ppm";

static void signal_in_mid_file(const char *file_system, int number) {
    const char *circler = circler_under(test_text("%s FAULT_STOP_BYTES=100000", file_system));
    const char *line = test_text("%s %s -o out/%%02d.ppm", circler, FILM);
    assert_true(signal(SIGINT, SIG_DFL) != SIG_ERR); // a background job starts out ignoring it
    Process process = process_start((const char *const[]){"bash", "-c", line, NULL});
    siginfo_t stop;
    assert_int_equal(waitid(P_PID, (id_t)process.id, &stop, WSTOPPED | WEXITED | WNOWAIT), 0);
    assert_int_equal(kill(process.id, number), 0);
    assert_int_equal(kill(process.id, SIGCONT), 0);
    assert_string_equal(assert_status(process_finish(&process, NULL, 0), 128 + number).err, "");
}

// What was finished must be whole and must stay; the rest is drawn; no stray file is left.
static void assert_resumes(const char *file_system) {
    assert_succeeds(run_shell("ls -i out >before && test -s before"));
    assert_succeeds(
        run_shell("%s %s -o out/%%02d.ppm --skip-existing", circler_under(file_system), FILM));
    assert_succeeds(
        run_shell("circler %s -o whole/%%02d.ppm && diff -r out whole >&2 && "
                  "! grep -vxFf <(ls -i out | sed 's/^ *//') <(sed 's/^ *//' before) && "
                  "rm -r out",
                  FILM));
}

static void a_signal_leaves_only_whole_frames(void **state) {
    (void)state;
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGKILL};
    for (size_t system = 0; system < COUNT_OF(FILE_SYSTEMS); system++) {
        for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
            signal_in_mid_file(FILE_SYSTEMS[system], SIGNALS[i]);
            if (SIGNALS[i] != SIGKILL)
                assert_lacks(folder_listing("out"), ".part");
            else if (system == 1) // the resumed run is to clear it away
                assert_contains(folder_listing("out"), ".part");
            assert_resumes(FILE_SYSTEMS[system]);
        }
    }
}

static void a_film_resumes_after_a_full_disk(void **state) {
    (void)state;
    check_refusal(
        test_text("%s %s -o out/%%02d.ppm", circler_under("FAULT_DISK_BYTES=100000"), FILM), 1,
        "circler: frame ");
    assert_resumes("");
}

static void a_temporary_file_in_use_is_left_alone(void **state) {
    (void)state;
    assert_succeeds(run_shell("exec 9>.a.png.0.part && flock 9 && %s render rgb -s 8 -o a.png",
                              circler_under("FAULT_NAMED_ONLY=1")));
    assert_string_equal(folder_listing("."), ".a.png.0.part a.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(any_allocation_may_fail_for_any_format),
        scratch_test(any_allocation_may_fail_for_any_kind_of_picture),
        scratch_test(any_allocation_may_fail_for_a_video),
        scratch_test(any_allocation_may_fail_in_any_command),
        scratch_test(a_full_disk_leaves_the_earlier_output),
        scratch_test(write_protection_is_respected),
        scratch_test(an_input_that_is_cut_short_while_mapped_is_a_failure),
        scratch_test(a_signal_leaves_only_whole_frames),
        scratch_test(a_film_resumes_after_a_full_disk),
        scratch_test(a_temporary_file_in_use_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
