// Properties that hold for every combination of input, motion and options, tried on seeded random
// commands. crossings/rules.c has what they are made of.
#include <cjson/cJSON.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/cpu/cores.h"
#include "tests/cmd/crossings/grammar.h"
#include "tests/cmd/samples.h"

enum { USUAL_CASES = 250, FEW_CASES = 40, MOST_AT_ONCE = 16, MOST_COMMANDS = 4 };
// A rule that had a part in so many cases, none of them drawn, is taken to be miswritten.
enum { ENOUGH_USES = 8 };

typedef struct {
    Crossing crossing;
    const char *commands[MOST_COMMANDS];
    Run runs[MOST_COMMANDS];
} CrossingRuns;

typedef enum { CASE_REFUSED, CASE_BLANK, CASE_VISIBLE } CaseResult;

typedef struct {
    void (*choose_commands)(CrossingRuns *tried);
    CaseResult (*judge)(const CrossingRuns *tried);
    unsigned least_visible_percent;
    unsigned case_percent; // how many cases it tries, against the usual number
} Property;

static const CrossingRuns *case_under_test; // for the report of a failure

static int report_failed_case(void **state) {
    const CrossingRuns *tried = case_under_test;
    case_under_test = NULL;
    if (tried) {
        const Run copy = run_shell("to=$(mktemp -dt circler-crossing.XXXXXX) && cp -r %s/. \"$to\" "
                                   "&& echo \"$to\"",
                                   tried->crossing.folder);
        (void)fprintf(stderr,
                      "To repeat this case: CIRCLER_FIRST_CROSSING=%" PRIu64
                      " CIRCLER_CROSSINGS=1\nIts files are kept in %s",
                      tried->crossing.seed, copy.out);
        for (size_t i = 0; i < MOST_COMMANDS && tried->commands[i]; i++)
            (void)fprintf(stderr, "  %s\n", tried->commands[i]);
    }
    return scratch_leave(state);
}

// Runs the commands of several cases at once, since most of them keep only one core busy.
static void run_cases(CrossingRuns *batch, size_t count) {
    Process processes[MOST_AT_ONCE];
    for (size_t step = 0; step < MOST_COMMANDS && batch[0].commands[step]; step++) {
        for (size_t i = 0; i < count; i++) {
            const char *line =
                test_text("cd %s && %s", batch[i].crossing.folder, batch[i].commands[step]);
            processes[i] = process_start((const char *const[]){"sh", "-c", line, NULL});
        }
        for (size_t i = 0; i < count; i++) {
            case_under_test = &batch[i];
            batch[i].runs[step] = process_finish(&processes[i], NULL, 0);
        }
    }
}

typedef struct {
    uint64_t cases, drawn;
} ProductionUses;

static void assert_every_rule_draws(const ProductionUses *uses) {
    for (size_t i = 0; i < PRODUCTION_COUNT; i++)
        if (uses[i].cases >= ENOUGH_USES && uses[i].drawn == 0)
            test_fail("every case with this rule for \"%s\" was refused: %s", PRODUCTIONS[i].name,
                      PRODUCTIONS[i].text);
}

// Returns how each rule fared.
static const ProductionUses *try_property(Property property) {
    const bool is_small = getenv("CIRCLER_SMALL_TESTS") || SANITIZED;
    const uint64_t first = number_from_environment("CIRCLER_FIRST_CROSSING", 0);
    const uint64_t usual =
        number_from_environment("CIRCLER_CROSSINGS", is_small ? FEW_CASES : USUAL_CASES);
    const uint64_t cases = DIVIDE_UP(usual * property.case_percent, 100);
    const size_t at_once = MIN_OF(cores_usable(), MOST_AT_ONCE);
    ProductionUses *uses = test_keep(calloc(PRODUCTION_COUNT, sizeof *uses));
    uint64_t results[CASE_VISIBLE + 1] = {0};
    for (uint64_t done = 0; done < cases; done += at_once) {
        const size_t mark = test_mark(), count = MIN_OF(at_once, cases - done);
        CrossingRuns *batch = test_keep(calloc(count, sizeof *batch));
        for (size_t i = 0; i < count; i++) {
            batch[i].crossing = crossing_make(first + done + i);
            property.choose_commands(&batch[i]);
        }
        run_cases(batch, count);
        for (size_t i = 0; i < count; i++) {
            case_under_test = &batch[i];
            const CaseResult result = property.judge(&batch[i]);
            results[result]++;
            for (size_t rule = 0; rule < PRODUCTION_COUNT; rule++) {
                uses[rule].cases += batch[i].crossing.used[rule];
                uses[rule].drawn += batch[i].crossing.used[rule] && result != CASE_REFUSED;
            }
        }
        case_under_test = NULL;
        assert_succeeds(run_shell("rm -r case*"));
        test_release(mark);
    }
    print_message("%" PRIu64 " cases: %" PRIu64 " visible, %" PRIu64 " blank, %" PRIu64
                  " refused\n",
                  cases, results[CASE_VISIBLE], results[CASE_BLANK], results[CASE_REFUSED]);
    if (cases >= FEW_CASES)
        assert_in_range(100 * results[CASE_VISIBLE] / cases, property.least_visible_percent, 100);
    return uses;
}

static const char *command_for(const Crossing *crossing, const char *program, const char *command,
                               const char *options) {
    return test_text("%s%s %s %s%s", crossing->feed, program, command, crossing->picture, options);
}

// Draws the whole case into the folder `output`.
static const char *render_command_for(const Crossing *crossing, const char *program,
                                      const char *backend, const char *output) {
    return command_for(crossing, program, "render",
                       test_text("%s%s%s --backend %s -o %s/%%d.png", crossing->drawing,
                                 crossing->resources, crossing->shard, backend, output));
}

static void assert_done_or_refused(Run run) {
    if (run.status == 0)
        return;
    if (run.status > 2)
        test_fail("the exit status was %d, after:\n%.4000s", run.status, run.err);
    assert_contains(run.err, "circler: ");
}

// A background varies only from row to row.
static bool is_blank(Image image) {
    for (uint32_t row = 0; row < image.rows; row++)
        for (uint32_t column = 1; column < image.width; column++)
            if (picture_pixel(image, column, row) != picture_pixel(image, 0, row))
                return false;
    return true;
}

typedef enum { SAME_PIXELS, SAME_BYTES } Sameness;

// Each picture in the case's folder `output` has its like in the folder `other`.
static CaseResult compare_outputs(const Crossing *crossing, const char *output, const char *other,
                                  Sameness sameness) {
    glob_t found;
    const int code = glob(test_text("%s/%s/*", crossing->folder, output), 0, NULL, &found);
    assert_true(code == 0 || (code == GLOB_NOMATCH && *crossing->shard));
    CaseResult result = CASE_BLANK;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *other_path = test_text("%s/%s%s", crossing->folder, other, strrchr(path, '/'));
        const Image picture = picture_read(path);
        assert_pictures_equal(picture_read(other_path), picture);
        if (sameness == SAME_BYTES && !files_equal(path, other_path))
            test_fail("%s and %s have the same pixels in different bytes", path, other_path);
        result = is_blank(picture) ? result : CASE_VISIBLE;
    }
    globfree(&found);
    return result;
}

static void assert_same_names(const Crossing *crossing, const char *output, const char *other) {
    const char *path = test_text("%s/%s", crossing->folder, output);
    const char *other_path = test_text("%s/%s", crossing->folder, other);
    assert_string_equal(file_exists(path) ? folder_listing(path) : "",
                        file_exists(other_path) ? folder_listing(other_path) : "");
}

static void choose_cpu_commands(CrossingRuns *tried) {
    const Crossing *crossing = &tried->crossing;
    Crossing plain = *crossing;
    plain.resources = " --threads 1";
    plain.shard = "";
    tried->commands[0] = render_command_for(crossing, "circler", "cpu", "cpu");
    tried->commands[1] = render_command_for(&plain, "circler", "cpu", "plain");
    tried->commands[2] =
        command_for(crossing, "circler", "check",
                    test_text("%s%s --backend cpu", crossing->drawing, crossing->resources));
    tried->commands[3] = command_for(crossing, "circler", "info", "");
}

static CaseResult judge_cpu(const CrossingRuns *tried) {
    const Run *runs = tried->runs;
    for (size_t i = 0; i < MOST_COMMANDS; i++)
        assert_done_or_refused(runs[i]);
    // A shard may pass over the frame that is refused.
    if (runs[1].status != 0 && *tried->crossing.shard)
        return CASE_REFUSED;
    assert_status(runs[0], runs[1].status);
    if (runs[0].status != 0)
        return CASE_REFUSED;
    if (runs[2].status != 0)
        test_fail("check refused what was drawn:\n%s%s", runs[2].out, runs[2].err);
    if (!*tried->crossing.shard)
        assert_same_names(&tried->crossing, "cpu", "plain");
    return compare_outputs(&tried->crossing, "cpu", "plain", SAME_BYTES);
}

static void a_run_draws_what_check_accepts_or_is_refused(void **state) {
    (void)state;
    assert_every_rule_draws(try_property((Property){choose_cpu_commands, judge_cpu, 60, 100}));
}

// A script on PATH keeps a copy of what the real ffmpeg is given.
static void choose_video_commands(CrossingRuns *tried) {
    static const char *const FORMATS[] = {"mp4", "webm", "mkv", "mov", "gif"};
    Crossing whole = tried->crossing;
    whole.shard = "";
    const char *video = test_text("film.%s", FORMATS[whole.seed % COUNT_OF(FORMATS)]);
    tried->commands[0] = render_command_for(&whole, "circler", "cpu", "cpu");
    tried->commands[1] =
        command_for(&whole, "PATH=../bin:$PATH circler", "render",
                    test_text("%s%s -o %s", whole.drawing, whole.resources, video));
    tried->commands[2] = test_text("ffprobe -v error -count_frames -show_entries "
                                   "stream=nb_read_frames -of default=nw=1:nk=1 %s",
                                   video);
}

static CaseResult judge_video(const CrossingRuns *tried) {
    const Run *runs = tried->runs;
    const char *folder = tried->crossing.folder;
    assert_done_or_refused(runs[1]);
    if (runs[0].status != 0 || strstr(runs[1].err, ".webm or .mov") ||
        strstr(runs[1].err, "give all frames one")) {
        assert_int_not_equal(runs[1].status, 0);
        assert_lacks(folder_listing(folder), "film.");
        return CASE_REFUSED;
    }
    assert_succeeds(runs[1]);
    const Run given = assert_succeeds(run_shell("cat %s/given", folder));
    char *names = test_text("%s", assert_succeeds(run_shell("ls -v %s/cpu/*", folder)).out);
    size_t done = 0, frames = 0;
    CaseResult result = CASE_BLANK;
    for (const char *name; (name = strtok_r(NULL, "\n", &names)); frames++) {
        const Image picture = picture_read(name);
        const size_t stride = (size_t)picture.width * picture.channels;
        assert_true(done + stride * picture.rows <= given.out_size);
        Image frame = picture;
        frame.pixels = (uint8_t *)given.out + done;
        frame.stride = stride;
        assert_pictures_equal(frame, picture);
        done += stride * picture.rows;
        result = is_blank(picture) ? result : CASE_VISIBLE;
    }
    assert_int_equal(done, given.out_size);
    assert_string_equal(assert_succeeds(runs[2]).out, test_text("%zu\n", frames));
    return result;
}

static void a_video_holds_the_frames_that_are_drawn(void **state) {
    (void)state;
    require_program("ffmpeg");
    require_program("ffprobe");
    const char *script = "#!/bin/sh\ntee given | PATH=${PATH#*:} ffmpeg \"$@\"\n";
    assert_int_equal(chmod(file_write_text("bin/ffmpeg", script), 0755), 0);
    try_property((Property){choose_video_commands, judge_video, 40, 20});
}

static void choose_earlier_commands(CrossingRuns *tried) {
    const Crossing *crossing = &tried->crossing;
    const char *earlier = "\"$CIRCLER_EARLIER\"";
    tried->commands[0] = render_command_for(crossing, earlier, "cpu", "earlier");
    tried->commands[1] = render_command_for(crossing, "circler", "cpu", "now");
    tried->commands[2] = command_for(crossing, earlier, "info", " --json");
    tried->commands[3] = command_for(crossing, "circler", "info", " --json");
}

// Objects may have gained fields.
static void assert_keeps_fields(const cJSON *earlier, const cJSON *now, const char *path) {
    if (!now)
        test_fail("%s is gone", path);
    const bool is_object = cJSON_IsObject(earlier) && cJSON_IsObject(now);
    const bool is_array = cJSON_IsArray(earlier) && cJSON_IsArray(now) &&
                          cJSON_GetArraySize(earlier) == cJSON_GetArraySize(now);
    if (!is_object && !is_array) {
        const char *was = test_keep(cJSON_PrintUnformatted(earlier));
        const char *is = test_keep(cJSON_PrintUnformatted(now));
        if (strcmp(was, is) != 0)
            test_fail("%s was %s, and is %s", path, was, is);
        return;
    }
    int index = 0;
    for (const cJSON *part = earlier->child; part; part = part->next, index++)
        if (is_object)
            assert_keeps_fields(part, cJSON_GetObjectItemCaseSensitive(now, part->string),
                                test_text("%s.%s", path, part->string));
        else
            assert_keeps_fields(part, cJSON_GetArrayItem(now, index),
                                test_text("%s[%d]", path, index));
}

// Release 1 took some GRO files for tables, and gave all weights a little over 1 the same ink.
static bool was_misread(Run earlier_info, Run info) {
    const char *largest_weight = "which is drawn opaque";
    return (strstr(info.out, "\"gro\"") && !strstr(earlier_info.out, "\"gro\"")) ||
           (strstr(info.err, largest_weight) && !strstr(earlier_info.err, largest_weight));
}

static CaseResult judge_against_earlier(const CrossingRuns *tried) {
    const Run *runs = tried->runs;
    if (runs[0].status != 0 || was_misread(runs[2], runs[3]))
        return CASE_REFUSED;
    assert_succeeds(runs[1]);
    assert_same_names(&tried->crossing, "earlier", "now");
    const CaseResult result = compare_outputs(&tried->crossing, "earlier", "now", SAME_PIXELS);
    if (runs[2].status == 0) {
        cJSON *earlier = cJSON_Parse(runs[2].out), *now = cJSON_Parse(assert_succeeds(runs[3]).out);
        assert_non_null(earlier);
        assert_keeps_fields(earlier, now, "info");
        cJSON_Delete(earlier);
        cJSON_Delete(now);
    }
    return result;
}

static void what_an_earlier_release_drew_is_unchanged(void **state) {
    (void)state;
    const char *earlier = getenv("CIRCLER_EARLIER");
    if (!earlier || !*earlier)
        test_skip("CIRCLER_EARLIER names no earlier release to compare with");
    assert_int_equal(setenv("CIRCLER_EARLIER", repository_path(earlier), 1), 0);
    // It refuses the cases that use what was added since, which are most, so more are tried.
    try_property((Property){choose_earlier_commands, judge_against_earlier, 5, 500});
}

#define crossing_test(function)                                                                    \
    cmocka_unit_test_setup_teardown(function, scratch_enter, report_failed_case)

// An argument such as "*earlier*" chooses among the tests.
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        crossing_test(a_run_draws_what_check_accepts_or_is_refused),
        crossing_test(a_video_holds_the_frames_that_are_drawn),
        crossing_test(what_an_earlier_release_drew_is_unchanged),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
