// bench/whole_jobs.py at a small scale, on the real program and on ones that damage its frames.
#include "tests/support/oracle.h"

static Run run_whole_jobs(const char *arguments) {
    return run_shell("'%s' '%s' --folder . --scale 0.0002 --repeats 1 %s", oracle_python(),
                     repository_path("bench/whole_jobs.py"), arguments);
}

static void the_chosen_jobs_are_measured_and_leave_nothing(void **state) {
    (void)state;
    const Run run = assert_succeeds(
        run_whole_jobs("circler --against circler --backends cpu --jobs snow,film-ordered"));
    assert_contains(run.out, "\nsnow              7  cpu      this ");
    assert_contains(run.out, "\nfilm-ordered      2  cpu      other ");
    assert_lacks(run.out, "\nformulas");
    assert_string_equal(folder_listing("."), "");
}

static void each_fault_in_the_frames_fails_the_run(void **state) {
    (void)state;
    // The body of a script that stands in for circler, the benchmark's arguments, and its message.
    static const char *const CASES[][3] = {
        {"exit 3", "./faulty", "the exit status was 3"},
        {"circler \"$@\"; rm frames/00001.png", "./faulty", "found 1 files"},
        {"circler \"$@\"; truncate -s -20 frames/00001.png", "./faulty", "does not decode"},
        {"circler \"$@\"; cp frames/00000.png frames/00001.png", "./faulty", "are the same"},
        {"circler \"$@\" --alpha 0", "./faulty", "00000.png is blank"},
        {"circler \"$@\" --size 500", "./faulty", "is not 1920 x 1080"},
        {"case $* in *auto*) circler \"$@\" --seed 5;; *) circler \"$@\";; esac", "./faulty",
         "faulty on auto: the files differ"},
        {"circler \"$@\" --seed 5", "circler --against ./faulty", "different pixels"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        file_write_text("faulty", test_text("#!/bin/sh\n%s\n", CASES[i][0]));
        assert_succeeds(run_shell("chmod +x faulty"));
        const Run run =
            run_whole_jobs(test_text("%s --jobs formulas --backends cpu,auto", CASES[i][1]));
        assert_contains(assert_status(run, 1).err, CASES[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_chosen_jobs_are_measured_and_leave_nothing),
        scratch_test(each_fault_in_the_frames_fails_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
