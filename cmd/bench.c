// `circler bench`: what this machine can do, with every output verified first.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/report/report.h"
#include "cmd/command.h"
#include "cmd/console.h"
#include "cmd/process.h"
#include "cmd/version.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"
#include "kernels/cpu/cores.h"
#include "scenes/file/document.h"

enum { MOST_REPEATS = 100000, MOST_THREADS = 4096 };

static const BenchSuite *const SUITES[] = {&saxpy_suite, &scan_suite, &find_repeats_suite,
                                           &render_suite, &pipeline_suite};
enum { SUITE_COUNT = COUNT_OF(SUITES) };

static const Option bench_option_list[] = {
    {"all", 0, NULL, "run every suite, as naming none does"},
    {"quick", 0, NULL, "take seconds: fewer cases and repeats, and pictures verified on a sample"},
    {"json", 0, NULL, "print one JSON object in place of the tables"},
    {"scene", 0, "INPUT", "a built-in scene or any input file to draw; may be repeated"},
    {"size", 's', "N|WxH", "the size of the pictures (default: each scene's own)"},
    {"length", 0, "N,...", "the lengths of the primitives' arrays, such as 1000,64k,40M"},
    {"pattern", 0, "random|ones|ramp", "what those arrays hold (default: random, from 0 to 9)"},
    {"repeats", 0, "N", "timed runs for each row (default: as many as fit in a moment)"},
    {"backend", 0, "gpu|cpu|serial,...", "only the rows of these back ends"},
    {"variant", 0, "NAME,...", "only the rows of these variants; circler is the shipped code"},
    {"device", 0, "N", "which GPU to use (default: the first)"},
    {"threads", 0, "N", "how many threads to use (default: the cores this process may use)"},
};
static const OptionGroup bench_group = {"Options", bench_option_list, COUNT_OF(bench_option_list)};

// The values of an option that may be repeated.
typedef struct {
    char **items;
    size_t count, capacity;
} OptionValues;

typedef struct {
    BenchOptions options;
    bool chosen[SUITE_COUNT];
    OptionValues scenes, variants, backends, length_texts;
    size_t *lengths;
} BenchRequest;

// The pipeline suite's files. They are static because a signal handler reads them.
static struct {
    char folder[PATH_MAX - 16], table[PATH_MAX], picture[PATH_MAX];
} suite_files;

static bool values_gather(OptionValues *values, const Arguments *arguments, const char *name,
                          const char *separators, Error *error) {
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].option->name, name) != 0)
            continue;
        const char *text = arguments->given[i].value;
        do {
            const size_t length = strcspn(text, separators);
            if (!memory_reserve(&values->items, &values->capacity, values->count + 1,
                                sizeof(char *), error))
                return false;
            values->items[values->count] = memory_text(text, length, error);
            if (!values->items[values->count++])
                return false;
            text += length;
        } while (*text++);
    }
    return true;
}

static NameList values_as_names(const OptionValues *values) {
    return (NameList){(const char *const *)values->items, values->count};
}

static void values_free(OptionValues *values) {
    for (size_t i = 0; i < values->count; i++)
        free(values->items[i]);
    free(values->items);
}

static bool read_suites(BenchRequest *request, const Arguments *arguments, Error *error) {
    if (arguments->operand_count && arguments_has(arguments, "all"))
        return error_usage(error, "give either --all or the names of suites, not both");
    for (size_t suite = 0; suite < SUITE_COUNT; suite++)
        request->chosen[suite] = arguments->operand_count == 0;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        size_t suite = 0;
        while (suite < SUITE_COUNT && strcmp(SUITES[suite]->name, arguments->operands[i]) != 0)
            suite++;
        if (suite == SUITE_COUNT)
            return error_usage(error,
                               "expected the suite saxpy, scan, find-repeats, render or pipeline, "
                               "not \"%s\"; a scene or a file goes after --scene",
                               arguments->operands[i]);
        request->chosen[suite] = true;
    }
    return true;
}

static bool parse_length(const char *text, size_t *length, Error *error) {
    const char *rest = text;
    uint64_t number = 0;
    const bool has_number = scan_whole_number(&rest, &number);
    const uint64_t unit = *rest == 'k' ? 1000 : *rest == 'M' ? 1000000 : 1;
    if (!has_number || rest[unit > 1] || number == 0 || number > BENCH_MAX_LENGTH / unit)
        return error_usage(error, "--length: expected 1 to %zu, such as 64k or 40M, not \"%s\"",
                           BENCH_MAX_LENGTH, text);
    *length = number * unit;
    return true;
}

static bool read_lengths(BenchRequest *request, const Arguments *arguments, Error *error) {
    const OptionValues *texts = &request->length_texts;
    if (!values_gather(&request->length_texts, arguments, "length", ",", error))
        return false;
    request->lengths = memory_zeroed(texts->count, sizeof *request->lengths, error);
    bool ok = request->lengths != NULL;
    for (size_t i = 0; ok && i < texts->count; i++)
        ok = parse_length(texts->items[i], &request->lengths[i], error);
    request->options.lengths = request->lengths;
    request->options.length_count = texts->count;
    return ok;
}

// So that a mistyped name does not show only after the suites before it have run.
static bool check_scene(const char *name, Error *error) {
    const bool is_standard_input = strcmp(name, "-") == 0;
    Input *input = is_standard_input ? NULL : input_open(&(InputRequest){.name = name}, error);
    if (!input && !is_standard_input)
        return false;
    const bool is_pipe = is_standard_input || !input_can_reopen(input);
    input_close(input);
    return !is_pipe ||
           error_usage(error, "--scene: an input is read many times, so save it to a file first");
}

static bool read_names(BenchRequest *request, const Arguments *arguments, Error *error) {
    if (!values_gather(&request->scenes, arguments, "scene", "", error) ||
        !values_gather(&request->variants, arguments, "variant", ",", error) ||
        !values_gather(&request->backends, arguments, "backend", ",", error))
        return false;
    BenchOptions *options = &request->options;
    options->scenes = values_as_names(&request->scenes);
    options->variants = values_as_names(&request->variants);
    options->backends = values_as_names(&request->backends);

    static const char *const backends[] = {"gpu", "cpu", "serial"};
    for (size_t i = 0; i < options->backends.count; i++)
        if (!names_contain((NameList){backends, COUNT_OF(backends)}, options->backends.items[i]))
            return error_usage(error, "--backend: expected gpu, cpu or serial, not \"%s\"",
                               options->backends.items[i]);
    for (size_t i = 0; i < options->scenes.count; i++)
        if (!check_scene(options->scenes.items[i], error))
            return false;
    return true;
}

static bool read_size(BenchOptions *options, const Arguments *arguments, Error *error) {
    const char *text = arguments_text(arguments, "size");
    Settings settings = {0};
    if (text && !settings_parse(&settings, SETTING_SIZE, text, error))
        return error_prefix(error, "--size");
    options->width = settings.size.width;
    options->height = settings.size.height;
    return true;
}

static bool read_request(BenchRequest *request, const Arguments *arguments, Error *error) {
    static const char *const patterns[] = {
        [PATTERN_RANDOM] = "random", [PATTERN_ONES] = "ones", [PATTERN_RAMP] = "ramp", NULL};
    BenchOptions *options = &request->options;
    size_t pattern = PATTERN_RANDOM;
    uint64_t repeats = 0, device = 0, threads = cores_usable();
    if (!read_suites(request, arguments, error) || !read_names(request, arguments, error) ||
        !read_lengths(request, arguments, error) || !read_size(options, arguments, error) ||
        !arguments_choice(arguments, "pattern", patterns, &pattern, error) ||
        !arguments_number(arguments, "repeats", 1, MOST_REPEATS, &repeats, error) ||
        !arguments_number(arguments, "device", 0, INT32_MAX, &device, error) ||
        !arguments_number(arguments, "threads", 1, MOST_THREADS, &threads, error))
        return false;
    options->quick = arguments_has(arguments, "quick");
    options->pattern = (ArrayPattern)pattern;
    options->repeats = (unsigned)repeats;
    options->device = (int)device;
    options->reporter = &console_reporter;
    options->table_path = suite_files.table;
    options->picture_path = suite_files.picture;
    options->temporaries = &process_temporary_files;
    options->pool = pool_create((unsigned)threads, error);
    return options->pool != NULL;
}

static void request_free(BenchRequest *request) {
    pool_destroy(request->options.pool);
    values_free(&request->scenes);
    values_free(&request->variants);
    values_free(&request->backends);
    values_free(&request->length_texts);
    free(request->lengths);
}

static bool remove_suite_files(void) {
    (void)unlink(
        suite_files.table); // either may never have been made; rmdir() tells if one is left
    (void)unlink(suite_files.picture);
    return rmdir(suite_files.folder) == 0;
}

static bool run_with_files(Bench *bench, const BenchSuite *suite, Error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = suite_files.folder;
    // A name that is cut short loses its Xs, and mkdtemp() refuses it.
    (void)snprintf(folder, sizeof suite_files.folder, "%s/circler-bench-XXXXXX", parent);
    if (!mkdtemp(folder))
        return error_errno(error, errno, "cannot make a folder in %s, which TMPDIR sets", parent);
    (void)snprintf(suite_files.table, sizeof suite_files.table, "%s/table.csv", folder);
    (void)snprintf(suite_files.picture, sizeof suite_files.picture, "%s/picture.png", folder);

    process_set_clean_up(remove_suite_files);
    const bool ran = bench_run(bench, suite, error);
    const bool removed = remove_suite_files();
    process_set_clean_up(NULL);
    return ran && (removed || error_errno(error, errno, "cannot remove %s", folder));
}

static bool run_suite(Bench *bench, const BenchSuite *suite, Error *error) {
    return suite == &pipeline_suite ? run_with_files(bench, suite, error)
                                    : bench_run(bench, suite, error);
}

// Each table is shown as soon as its suite ends.
static bool run_suites(Bench *bench, const bool *chosen, bool as_json, Error *error) {
    if (!as_json)
        report_machine(stdout, bench_machine(bench), CIRCLER_VERSION);
    for (size_t suite = 0; suite < SUITE_COUNT; suite++) {
        const size_t first = bench_results(bench).count;
        const double start = clock_seconds();
        const bool ran = !chosen[suite] || run_suite(bench, SUITES[suite], error);
        const BenchResults results = bench_results(bench);
        console_clear_progress();
        if (!as_json && results.count > first) {
            report_table(stdout, (BenchResults){results.items + first, results.count - first});
            printf("  set up, verified and timed in %.1f s\n", clock_seconds() - start);
        }
        (void)fflush(stdout); // main() checks the stream
        if (!ran)
            return false;
    }
    return !as_json ||
           report_json(stdout, bench_machine(bench), CIRCLER_VERSION, bench_results(bench), error);
}

static bool run_bench(const Arguments *arguments, Error *error) {
    BenchRequest request = {0};
    Bench *bench =
        read_request(&request, arguments, error) ? bench_open(&request.options, error) : NULL;
    const bool passed =
        bench && run_suites(bench, request.chosen, arguments_has(arguments, "json"), error) &&
        bench_check_results(bench, error);
    bench_close(bench);
    request_free(&request);
    return passed;
}

const Command bench_command = {
    .name = "bench",
    .operands = "[--all | SUITE...]",
    .summary = "measure what this machine can do",
    .description =
        "Times the shipped code beside its peers and the machine's limits. Each row's\n"
        "output is verified before it is timed, and a wrong one fails the run. Without a\n"
        "GPU, its rows are skipped. The suites are:\n"
        "\n"
        "  saxpy, scan, find-repeats   the primitives, beside CUB and a plain copy\n"
        "  render                      circles to pixels, beside three rival designs\n"
        "  pipeline                    file to PNG: read, draw, encode and write\n",
    .examples = "  circler bench --quick\n"
                "  circler bench --all --json > results.json\n"
                "  circler bench render pipeline --scene points.csv --size 4096\n"
                "  circler bench scan --length 1M,100M --pattern ones --backend gpu\n",
    .groups = (const OptionGroup *const[]){&bench_group, NULL},
    .run = run_bench,
};
