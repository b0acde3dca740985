// The crossings' seeded commands, which must write the same bytes on the GPU as on the CPU. They
// run in this process, so that CUDA starts only once and compute-sanitizer sees them all.
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/console.h"
#include "tests/cmd/crossings/grammar.h"
#include "tests/support/gpu.h"
#include "tests/support/run.h"

enum { USUAL_CASES = 400, FEW_CASES = 60 };

enum { MOST_WORDS = 256 };

// A shell splits the words. The back end's name is also that of the folder which gets the frames.
static bool render_on(const Crossing *crossing, const char *backend, Error *error) {
    const Run split = assert_succeeds(
        run_shell("printf '%%s\\0' render %s%s%s%s --backend %s -o %s/%%d.png", crossing->picture,
                  crossing->drawing, crossing->resources, crossing->shard, backend, backend));
    char *words[MOST_WORDS + 1] = {0};
    int count = 0;
    for (size_t at = 0; at < split.out_size; at += strlen(split.out + at) + 1) {
        assert_in_range(count, 0, MOST_WORDS - 1);
        words[count++] = test_text("%s", split.out + at);
    }
    Arguments arguments;
    const bool done = arguments_parse(&arguments, render_command.groups, count, words, error) &&
                      render_command.run(&arguments, error);
    arguments_free(&arguments);
    return done;
}

// Returns what differs, or NULL. `frames` counts those that were compared.
static const char *find_difference(const Crossing *crossing, uint64_t *frames) {
    Error cpu_error, gpu_error;
    const bool cpu_drew = render_on(crossing, "cpu", &cpu_error);
    if (render_on(crossing, "gpu", &gpu_error) != cpu_drew)
        return cpu_drew ? test_text("%s", gpu_error.message) : "only the CPU refused it";
    glob_t found;
    if (!cpu_drew || glob("[cg]pu/*", 0, NULL, &found) != 0)
        return NULL;
    const char *difference = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *other = test_text("%c%s", path[0] == 'c' ? 'g' : 'c', path + 1);
        if (!file_exists(other) || !files_equal(path, other))
            difference = test_text("%s is not as %s", other, path);
    }
    *frames += found.gl_pathc / 2;
    globfree(&found);
    return difference;
}

static void the_gpu_writes_the_same_bytes_as_the_cpu(void **state) {
    (void)state;
    require_gpu();
    console_set_quiet(true);
    const uint64_t first = number_from_environment("CIRCLER_FIRST_CROSSING", 0);
    const uint64_t cases = number_from_environment(
        "CIRCLER_CROSSINGS", getenv("CIRCLER_SMALL_TESTS") ? FEW_CASES : USUAL_CASES);
    uint64_t frames = 0, failures = 0;
    for (uint64_t seed = first; seed < first + cases; seed++) {
        const size_t mark = test_mark();
        const Crossing crossing = crossing_make(seed);
        assert_int_equal(chdir(crossing.folder), 0);
        // A pipe would need a process, and changes nothing that reaches a back end.
        const char *difference = *crossing.feed ? NULL : find_difference(&crossing, &frames);
        if (difference)
            print_error("crossing %" PRIu64 ": %s\n  %s%s%s\n", seed, difference, crossing.picture,
                        crossing.drawing, crossing.resources);
        failures += difference != NULL;
        assert_int_equal(chdir(".."), 0);
        test_release(mark);
    }
    print_message("%" PRIu64 " frames of %" PRIu64 " cases\n", frames, cases);
    assert_int_equal(failures, 0);
    assert_true(cases < FEW_CASES || frames >= cases / 2); // some are refused or piped
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(the_gpu_writes_the_same_bytes_as_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
