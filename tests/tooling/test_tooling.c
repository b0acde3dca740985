// The checks that guard the project can themselves fail, and the build notices what changes.
#include "tests/support/run.h"

#define BEGUN "echo '[ RUN      ] t'; "
#define PASSES BEGUN "echo '[       OK ] t'; "
#define SKIPS BEGUN "echo 'skipped: no moon'; echo '[  SKIPPED ] t'; echo '[  SKIPPED ] t'; "
#define FAILS BEGUN "echo '[  FAILED  ] t'; echo '[  FAILED  ] t'; "

static void write_script(const char *path, const char *body) {
    file_write_text(path, test_text("#!/bin/sh\n%s\n", body));
    assert_succeeds(run_shell("chmod +x '%s'", path));
}

static void the_runner_counts_every_kind_of_ending(void **state) {
    (void)state;
    const struct {
        const char *program, *last_line;
        int status;
    } cases[] = {
        {PASSES SKIPS PASSES, "2 passed, 0 failed, 1 skipped\n", 0},
        {FAILS PASSES FAILS "exit 2", "1 passed, 2 failed, 0 skipped\n", 1},
        {PASSES BEGUN "kill -KILL $$", "1 passed, 1 failed, 0 skipped\n", 1},
        {PASSES "exit 1", "1 passed, 1 failed, 0 skipped\n", 1},
        {"exit 0", "0 passed, 1 failed, 0 skipped\n", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_script("program", cases[i].program);
        const Run run = run_shell("'%s' ./program | tail -n 1", repository_path("tests/run.sh"));
        assert_string_equal(assert_status(run, cases[i].status).out, cases[i].last_line);
    }
}

static Run check_structure_with(const char *path, const char *text) {
    assert_succeeds(run_shell("mkdir -p cmd bench scenes formats kernels/core tests"));
    file_write_text(path, text);
    return run_shell("trap 'rm %s' EXIT; '%s'", path, repository_path(".ci/check-structure.sh"));
}

static void includes_may_go_only_one_way(void **state) {
    (void)state;
    const struct {
        const char *file, *included;
        int status;
    } cases[] = {
        {"cmd/a.c", "bench/a.h", 0},         {"scenes/deep/a.c", "formats/png/a.h", 0},
        {"bench/a.cu", "cmd/a.h", 1},        {"scenes/a.c", "kernels/backend.h", 1},
        {"formats/a.cpp", "scenes/a.h", 1},  {"kernels/core/a.h", "kernels/cpu/a.h", 1},
        {"kernels/a.cuh", "formats/a.h", 1}, {"formats/a.c", "formats/../cmd/a.h", 1},
        {"cmd/a.c", "neighbour.h", 1},       {"cmd/a.c", "tests/support/run.h", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = test_text("#include \"%s\"\n", cases[i].included);
        assert_status(check_structure_with(cases[i].file, text), cases[i].status);
    }
    assert_status(check_structure_with("cmd/long.c", run_shell("seq 500").out), 0);
    assert_status(check_structure_with("cmd/long.c", run_shell("seq 501").out), 1);
}

// With a compiler that lacks only cmocka, and stand-ins for sudo and apt-get.
static Run need(const char *arguments, const char *apt_get) {
    write_script("bin/cc", "! grep -q cmocka");
    write_script("bin/sudo", "[ \"$1\" = -n ] || exec \"$@\"");
    write_script("bin/apt-get", apt_get);
    return run_shell("PATH=$PWD/bin:$PATH CC=cc CXX=cc '%s' %s", repository_path(".ci/need.sh"),
                     arguments);
}

static void only_missing_packages_are_installed(void **state) {
    (void)state;
    assert_string_equal(assert_succeeds(need("build", "echo \"$@\" >>calls")).out, "");
    assert_false(file_exists("calls"));
    assert_contains(assert_succeeds(need("build test", "echo \"$@\" >>calls")).out,
                    "libcmocka-dev");
    assert_contains(file_read("calls").data, "install -y --no-install-recommends libcmocka-dev\n");
}

static void where_it_cannot_install_it_prints_the_command(void **state) {
    (void)state;
    const char *command = "sudo apt-get install --no-install-recommends libcmocka-dev\n";
    assert_contains(assert_status(need("test", "exit 100"), 1).err, command);
    assert_contains(assert_succeeds(need("--optional test", "exit 100")).err, command);
}

// With none of the variables of the make that started this test.
static Run make_here(const char *target, const char *variables) {
    require_program("make");
    return run_shell("env -i PATH=\"$PATH\" make -C '%s' BUILD=\"$PWD\" %s \"$PWD/%s\"",
                     repository_path("."), variables, target);
}

static const char *make_one_object(const char *variables) {
    return assert_succeeds(make_here("kernels/core/error.c.o", variables)).out;
}

static void changed_flags_rebuild_and_unchanged_ones_do_not(void **state) {
    (void)state;
    assert_contains(make_one_object("CFLAGS=-O0"), "CC ");
    assert_lacks(make_one_object("CFLAGS=-O0"), "CC ");
    assert_contains(make_one_object("CFLAGS=-O1"), "CC ");
}

// `compile` is what the stand-in does when it is asked to compile.
static void write_nvcc(const char *release, const char *compile) {
    write_script("nvcc", test_text("case \"$*\" in\n"
                                   "--version) echo 'Cuda compilation tools, release %s, V1' ;;\n"
                                   "--list-gpu-code) printf 'sm_75\\nsm_90\\n' ;;\n"
                                   "*' -c '*) %s ;;\n"
                                   "esac",
                                   release, compile));
}

static void assert_nvcc_is_unfit(const char *fault) {
    assert_contains(assert_succeeds(make_here("settings", "NVCC=$PWD/nvcc")).out, fault);
    assert_contains(file_read("settings").data, "\nCUDA = 0\n");
    assert_contains(assert_status(make_here("settings", "NVCC=$PWD/nvcc CUDA=1"), 2).err, fault);
}

static void an_unfit_nvcc_gives_a_build_without_cuda(void **state) {
    (void)state;
    write_script("nvcc", "exit 1");
    assert_nvcc_is_unfit("does not run");
    write_nvcc("11.8", "true");
    assert_nvcc_is_unfit("is release 11.8, older than 12");
    write_nvcc("12.4", "printf 'In a header\\nmath.h(79): error: \"cospi\", again\\n' >&2; exit 2");
    assert_nvcc_is_unfit("cannot compile here (math.h(79): error: \"cospi\", again)");

    // A failure is not remembered, and a success is.
    write_nvcc("12.4", "echo trial >>\"${0%/*}/trials\"");
    for (int i = 0; i < 2; i++) {
        assert_lacks(assert_succeeds(make_here("settings", "NVCC=$PWD/nvcc")).out, "without CUDA");
        assert_contains(file_read("settings").data, "\nCUDA = 1\n");
    }
    assert_string_equal(file_read("trials").data, "trial\n");
}

// What `make demo` would run, where nvidia-smi answers as given.
static const char *demo_commands(const char *nvidia_smi, const char *variables) {
    require_program("make");
    write_script("bin/nvidia-smi", nvidia_smi);
    const Run run = run_shell("env -i PATH=\"$PWD/bin:$PATH\" make -n -C '%s' BUILD=\"$PWD\" "
                              "NVCC=\"$PWD/nvcc\" %s demo",
                              repository_path("."), variables);
    return assert_succeeds(run).out;
}

static void the_demo_builds_only_for_this_machine(void **state) {
    (void)state;
    const char *gpu = "echo 'GPU 0: NVIDIA H100'", *none = "echo 'No devices found.'; exit 6";
    write_nvcc("13.0", "true");
    assert_contains(demo_commands(none, ""), "without CUDA: nvidia-smi lists no GPU");
    assert_lacks(demo_commands(none, ""), ".cu.o");
    assert_contains(demo_commands(gpu, ""), "-arch=native");
    assert_lacks(demo_commands(gpu, ""), "-gencode");
    assert_contains(demo_commands(none, "CUDA=1"), "code=sm_75");
    assert_contains(demo_commands(none, "CUDA_ARCHS=90"), "code=sm_90");

    assert_succeeds(make_here("settings", "NVCC=$PWD/nvcc"));
    assert_contains(demo_commands(none, ""), "code=sm_75 -gencode arch=compute_90,code=sm_90");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_runner_counts_every_kind_of_ending),
        scratch_test(includes_may_go_only_one_way),
        scratch_test(only_missing_packages_are_installed),
        scratch_test(where_it_cannot_install_it_prints_the_command),
        scratch_test(changed_flags_rebuild_and_unchanged_ones_do_not),
        scratch_test(an_unfit_nvcc_gives_a_build_without_cuda),
        scratch_test(the_demo_builds_only_for_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
