// Each way of getting circler gives a whole installation that works away from the checkout.
// `make test-install` builds the archive and the package first.
#include <string.h>

#include "tests/support/picture.h"
#include "tests/support/run.h"

// With none of the options and variables of the make that started this test.
#define FRESH_MAKE "env -u MAKEFLAGS -u MAKELEVEL -u BUILD make"

static const char *build_folder(void) {
    const char *program = circler_path();
    return test_text("%.*s", (int)(strrchr(program, '/') - program), program);
}

static void make_in_checkout(const char *arguments) {
    assert_succeeds(run_shell("make -C '%s' %s", repository_path("."), arguments));
}

static void assert_renders_like_the_build(const char *program, const char *scene) {
    assert_succeeds(run_shell("env -i '%s' render '%s' -s 128 -o installed.png", program, scene));
    assert_succeeds(run_circler("render", scene, "-s", "128", "-o", "built.png"));
    assert_pictures_equal(picture_read("installed.png"), picture_read("built.png"));
}

// iconv loads a module of the system's C library for each of these.
static void assert_decodes_text(const char *program) {
    static const char *const CASES[][2] = {
        {"UTF-16", ""}, {"WINDOWS-1252", ""}, {"ISO-8859-15", "--encoding ISO-8859-15"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Run run = run_shell("printf 'x,y,prix €\\n1,2,3\\n' | iconv -f UTF-8 -t %s | "
                                  "env -i '%s' info - %s",
                                  CASES[i][0], program, CASES[i][1]);
        assert_contains(assert_succeeds(run).out, "prix €");
    }
}

static void assert_installed(const char *prefix, const char *manual) {
    const char *const files[] = {
        manual,
        "share/bash-completion/completions/circler",
        "share/circler/scene.schema.json",
        "share/circler/examples/render.sbatch",
        "share/doc/circler/docs/install.md",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_true(file_read(test_text("%s/%s", prefix, files[i])).size > 0);
    assert_string_equal(run_shell("find '%s' ! -perm -o=r", prefix).out, "");

    const char *program = test_text("%s/bin/circler", prefix);
    assert_renders_like_the_build(program, "rand10k");
    assert_decodes_text(program);
    const Run example = assert_succeeds(
        run_shell("set -- '%s'/share/circler/examples/*.json && printf %%s \"$1\"", prefix));
    assert_renders_like_the_build(program, example.out);
}

static void install_and_uninstall_honour_prefix_and_destdir(void **state) {
    (void)state;
    const char *place = "PREFIX=/opt/tools DESTDIR=\"$PWD/staged here\"";
    file_write_text("staged here/opt/tools/bin/other", "another package's");
    make_in_checkout(test_text("install %s", place));
    assert_installed("staged here/opt/tools", "share/man/man1/circler.1");
    make_in_checkout(test_text("uninstall %s", place));
    assert_string_equal(run_shell("find . -path './*/*' \\( -type f -o -name circler \\)").out,
                        "./staged here/opt/tools/bin/other\n");
}

static void the_archive_moves_and_needs_only_glibc(void **state) {
    (void)state;
    assert_succeeds(run_shell("tar -xf '%s'/release/circler-*.tar.gz && mv circler-* moved && "
                              "ln -s moved/bin/circler link",
                              build_folder()));
    assert_installed("moved", "share/man/man1/circler.1");
    assert_renders_like_the_build("./link", "rgb");
    assert_renders_like_the_build("./link", repository_path("tests/fuzz/corpus/hdf5/points.h5"));
    assert_renders_like_the_build("./link",
                                  repository_path("tests/fuzz/corpus/parquet/points.parquet"));

    const char *libraries = assert_succeeds(run_shell("ldd moved/bin/circler")).out;
    assert_contains(libraries, "/lib/circler/libpng");
    const Run foreign = run_shell("ldd moved/bin/circler | grep -vE "
                                  "'/lib/circler/|ld-linux|vdso|lib(c|m|dl|rt|pthread)\\.so'");
    assert_string_equal(foreign.out, "");

    const char *notices = file_read("moved/NOTICES").data;
    const char *const bundled[] = {"libpng",      "zlib",          "libcjson",
                                   "libisal",     "fast-float",    "IN NO EVENT SHALL BATTELLE",
                                   "libhdf5-dev", "libaec-dev",    "libzstd-dev",
                                   "liblz4-dev",  "libsnappy-dev", "maps: the Apache"};
    for (size_t i = 0; i < COUNT_OF(bundled); i++)
        assert_contains(notices, bundled[i]);
}

static void the_package_installs_and_is_removed(void **state) {
    (void)state;
    const char *package = test_text("'%s'/release/circler_*.deb", build_folder());
    const char *depends = assert_succeeds(run_shell("dpkg-deb -f %s Depends", package)).out;
    assert_contains(depends, "libpng");
    assert_contains(depends, "libisal");
    assert_lacks(depends, "stdc++");
    assert_lacks(depends, "cuda");

    // A root of its own, which takes this machine's word for what else is installed.
    const char *dpkg = "PATH=$PATH:/usr/sbin:/sbin dpkg --root=\"$PWD/root\" --log=dpkg.log "
                       "--force-not-root --path-include='*'";
    assert_succeeds(run_shell("mkdir -p root/var/lib/dpkg/{info,updates} && "
                              "cp /var/lib/dpkg/status root/var/lib/dpkg && %s --install %s",
                              dpkg, package));
    assert_installed("root/usr", "share/man/man1/circler.1.gz");
    assert_succeeds(run_shell("%s --purge circler", dpkg));
    assert_false(file_exists("root/usr/bin/circler"));
}

static void a_fresh_clone_builds_and_installs(void **state) {
    (void)state;
    if (!file_exists(repository_path(".git")))
        test_skip("this is no git checkout");
    assert_succeeds(run_shell("git clone --quiet '%s' clone", repository_path(".")));
    const Run demo = assert_succeeds(run_shell(FRESH_MAKE " -C clone demo CUDA=0 WERROR=1"));
    assert_contains(demo.out, "/clone/build/demo.png");
    assert_true(picture_read("clone/build/demo.png").width > 1);
    assert_string_equal(run_shell("git -C clone status --porcelain").out, "");

    // As under sudo, the build's variables are not given again; nothing may be built anew.
    const Run install = run_shell(FRESH_MAKE " -C clone install PREFIX=\"$PWD/local\"");
    assert_lacks(assert_succeeds(install).out, "LINK");
    assert_succeeds(run_shell("rm -rf clone"));
    assert_installed("local", "share/man/man1/circler.1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(install_and_uninstall_honour_prefix_and_destdir),
        scratch_test(the_archive_moves_and_needs_only_glibc),
        scratch_test(the_package_installs_and_is_removed),
        scratch_test(a_fresh_clone_builds_and_installs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
