// Scene files and command lines of earlier releases still draw the same pixels.
#include <string.h>

#include "tests/support/gpu.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

enum { NEWEST_RELEASE = 2 };

static void check_release(int release, const char *backend) {
    const char *folder = repository_path(test_text("tests/cmd/release-%d", release));
    char *rest = test_text("%s", file_read(test_text("%s/commands.txt", folder)).data);
    unsigned checked = 0;
    for (char *line; (line = strtok_r(rest, "\n", &rest));) {
        if (line[0] == '#')
            continue;
        char *arguments = NULL;
        const char *name = strtok_r(line, " ", &arguments);
        print_message("%s\n", name);
        const char *expected = test_text("%s/expected/%s.png", folder, name);
        if (!file_exists(expected))
            test_fail("draw the new line's picture, and look at it before you commit it:\n"
                      "cd '%s/inputs' && circler render --compression small -o - %s >'%s'",
                      folder, arguments, expected);
        const Run run = assert_succeeds(run_shell(
            "cd '%s/inputs' && circler render -o - --backend %s %s", folder, backend, arguments));
        assert_pictures_equal(picture_decode(run.out, run.out_size), picture_read(expected));
        checked++;
    }
    assert_int_not_equal(checked, 0);
}

static void the_cpu_draws_what_was_promised(void **state) {
    (void)state;
    for (int release = 1; release <= NEWEST_RELEASE; release++)
        check_release(release, "cpu");
}

static void the_gpu_draws_what_was_promised(void **state) {
    (void)state;
    require_gpu();
    for (int release = 1; release <= NEWEST_RELEASE; release++)
        check_release(release, "gpu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_draws_what_was_promised),
        cmocka_unit_test(the_gpu_draws_what_was_promised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
