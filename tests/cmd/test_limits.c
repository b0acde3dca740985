// Inputs that are too large, or only claim to be, are refused within 512 MB and 5 seconds.
#include <string.h>

#include "tests/cmd/samples.h"

#if SANITIZED
#define CAPS "true" // a sanitizer reserves terabytes of addresses
#else
#define CAPS "ulimit -v 524288 -t 5" // processor time, which a busy machine does not stretch
#endif

// `making` is a shell command that prints the input. It is tried as a file and through a pipe.
static void assert_refused(const char *making, const char *message) {
    assert_succeeds(run_shell("set +o pipefail; { %s; } >input", making));
    file_write_text("a.png", "earlier");
    check_refusal(CAPS " && circler render input -o a.png", 1, message);
    check_refusal(CAPS " && circler render - -o a.png < <(cat input)", 1, message);
    assert_string_equal(file_read("a.png").data, "earlier");
    assert_string_equal(folder_listing("."), "a.png input");
}

static void each_limit_is_named(void **state) {
    (void)state;
    assert_refused("echo '{\"size\": [65536, 1]}'", "535");
    assert_refused("printf '[{\"note\": '; yes [ | head -n 100000 | tr -d '\\n'", "64");
    assert_refused("seq -s, 4097; seq -s, 4097", "096");
    assert_refused("echo x,y,name; printf 1,2,; head -c 3000000 /dev/zero | tr '\\0' a", "1 MiB");
    assert_refused("circler scenes rand10k | sed s/10000/4000000001/", "4");
    check_refusal(CAPS " && circler render - -o a.png < <(yes 1, | tr -d '\\n')", 1, "1 MiB");
}

static void counts_that_a_file_only_claims_are_not_allocated(void **state) {
    (void)state;
    assert_refused("printf '3000000000\\n0 0 0 0 0 0 1\\n'", "3000000000");
    assert_refused("printf '3000000000\\ncomment\\nC 0 0 0\\n'", "3000000000");
    assert_refused(test_text("echo '%s' | sed '4s/.*/3000000000/'", trajectory_text(0, 1)),
                   "3000000000");
    static const char *const SHAPES[] = {"(3000000000, 2)", "(2, 3000000000)",
                                         "(4294967296, 4294967296, 2)"};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        write_npy("claim", SHAPES[i], (const double[]){1, 2}, 2);
        assert_refused("cat claim && rm claim", "input");
    }
}

static void what_is_no_input_is_refused(void **state) {
    (void)state;
    assert_refused("true", "empty");
    assert_refused("circler render rgb -s 8 -o -", "input");
    assert_refused("echo '[{\"x\": 0, \"y\": 0, \"r\": -1}]'", "[0].r");
    assert_refused("echo '[{\"x\": 0, \"y\": 0, \"r\": 1e999}]'", "[0].r");
    assert_refused("echo '{\"layers\": [{\"file\": \"input\"}]}'", "input");
    check_refusal(CAPS " && circler render /dev/zero", 1, "/dev/zero");
    check_refusal("mkdir folder && circler render folder", 1, "folder");
    check_refusal("circler render absent.csv", 1, "absent.csv");
}

// A table cut at a line's end is simply shorter, so only a crash or a stray file is a fault here.
static void files_cut_short_anywhere_end_cleanly(void **state) {
    (void)state;
    for (const char *const *sample = write_samples(); *sample; sample++) {
        const Bytes whole = file_read(*sample);
        unsigned refusals = 0;
        for (size_t size = 1; size < whole.size; size += 1 + whole.size / 24) {
            file_write("cut", whole.data, size);
            const Run run = run_shell(CAPS " && circler render cut -s 8 -o - >/dev/null");
            if (run.status != 0 && (run.status > 2 || run.err[0] == '\0'))
                test_fail("%s cut to %zu bytes exits %d:\n%s", *sample, size, run.status, run.err);
            refusals += run.status != 0;
        }
        assert_true(refusals > 0);
    }
}

static void huge_circles_have_their_edges_in_place(void **state) {
    (void)state;
    file_write_text("huge.json",
                    "[{\"x\": 1e300, \"y\": -1e308, \"r\": 1e300, \"color\": \"blue\"},"
                    "{\"x\": -999960, \"y\": 50, \"r\": 1e6, \"color\": \"red\"}]");
    assert_succeeds(run_shell(CAPS " && circler render huge.json -q -s 100 --view 0,0,100,100"));
    assert_int_equal(picture_pixel(picture_read("huge.png"), 39, 50), 0xFF0000);
    assert_int_equal(picture_pixel(picture_read("huge.png"), 40, 50), 0xFFFFFF);
}

static void a_picture_larger_than_the_memory_is_drawn_in_bands(void **state) {
    (void)state;
    require_program("pngcheck");
    assert_succeeds(run_shell(CAPS " && circler render rgb -s 65535x3000 --threads 2"));
    assert_contains(assert_succeeds(run_shell("pngcheck rgb.png")).out, "65535x3000");
}

static void a_cap_that_costs_much_time_says_so(void **state) {
    (void)state;
    const char *start = "circler render %s -s 65535 --backend cpu --memory 32M --format ppm -o - | "
                        "head -c 1";
    assert_contains(run_shell(start, "rand1M --radius 1px").err, "a higher --memory is faster");
    assert_null(strstr(run_shell(start, "rgb").err, "--memory"));
}

static void many_cores_fit_under_the_cap(void **state) {
    (void)state;
    static const char *const FILMS[] = {"--frames 0:32", "--frames 0:6 -s 3000"};
    for (size_t i = 0; i < COUNT_OF(FILMS); i++)
        assert_succeeds(
            run_shell(CAPS " && circler render fireworks %s --threads 32 --format ppm -o /dev/null",
                      FILMS[i]));
}

static void a_lack_of_memory_names_the_option_that_helps(void **state) {
    (void)state;
    if (SANITIZED)
        test_skip("a sanitizer cannot run under a cap on addresses");
    const char *command =
        CAPS " && circler render rgb -s 4096 --blend add --backend cpu --threads 2 -o a.png";
    check_refusal(command, 1, "a lower --memory");
    assert_succeeds(run_shell("%s --memory 64M", command));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_limit_is_named),
        scratch_test(counts_that_a_file_only_claims_are_not_allocated),
        scratch_test(what_is_no_input_is_refused),
        scratch_test(files_cut_short_anywhere_end_cleanly),
        scratch_test(huge_circles_have_their_edges_in_place),
        scratch_test(a_picture_larger_than_the_memory_is_drawn_in_bands),
        scratch_test(a_cap_that_costs_much_time_says_so),
        scratch_test(many_cores_fit_under_the_cap),
        scratch_test(a_lack_of_memory_names_the_option_that_helps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
