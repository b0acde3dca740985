#include "cmd/job.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/frames/order.h"
#include "cmd/process.h"
#include "formats/read/reader.h"
#include "kernels/core/memory.h"
#include "kernels/cpu/cores.h"
#include "scenes/settings.h"

enum { MOST_THREADS = 1024 };
enum { ADDRESSES_PER_THREAD = 64 << 20 }; // for its stack and its share of the work

static Option picture[SETTING_COUNT];
#define SETTINGS_BETWEEN(first, end) picture + (first), (end) - (first)
const OptionGroup picture_options = {"Picture", SETTINGS_BETWEEN(0, SETTING_FIGURE)};
const OptionGroup figure_options = {"Figures", SETTINGS_BETWEEN(SETTING_FIGURE, SETTING_CAMERA)};
const OptionGroup camera_options = {"Camera and spheres",
                                    SETTINGS_BETWEEN(SETTING_CAMERA, SETTING_FIRST_OF_STYLE)};
const OptionGroup circle_options = {"Circles",
                                    SETTINGS_BETWEEN(SETTING_FIRST_OF_STYLE, SETTING_COUNT)};

static const Option NEGATED[] = {
    {"no-axes", 0, NULL, "leave out the axes of --figure or of a scene"},
    {"no-legend", 0, NULL, "leave out the legend"},
};
const OptionGroup negated_options = {NULL, NEGATED, COUNT_OF(NEGATED)};

// The settings describe themselves, so that scene files and options cannot drift apart.
__attribute__((constructor)) static void list_picture_options(void) {
    static const char LETTERS[SETTING_COUNT] = {
        [SETTING_SIZE] = 's', [SETTING_X] = 'x', [SETTING_Y] = 'y', [SETTING_Z] = 'z'};
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        picture[id] = (Option){info->option, LETTERS[id], info->argument, info->help};
    }
}

static Option input[] = {
    [READ_CHOICE_COUNT] = {"strict", 0, NULL, "make a skipped row or an incomplete frame an error"},
    {"merge", 0, NULL, "take the inputs as parts of the same frames, such as a dump for each rank"},
    {"threads", 0, "N", "how many threads to use (default: the cores this process may use)"},
};
const OptionGroup input_options = {"Input", input, COUNT_OF(input)};

__attribute__((constructor)) static void list_input_options(void) {
    static char formats[sizeof(ReaderNames) + 64];
    (void)snprintf(formats, sizeof formats, "%s (default: told from the content)",
                   reader_names().text);
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++) {
        const ReadChoiceInfo *info = read_choice_info(choice);
        input[choice] =
            (Option){info->option, 0, info->argument, info->help ? info->help : formats};
    }
}

static bool names_columns(const GivenOption *given) {
    const char *argument = given->option->value;
    if (strcmp(given->option->name, "order") == 0)
        return strcasecmp(given->value, "input") != 0 && strcasecmp(given->value, "shuffle") != 0;
    return argument && (strcmp(argument, "COL") == 0 || strstr(argument, "FORMULA"));
}

static bool read_input_options(Job *job, const Arguments *arguments, Error *error) {
    ReadOptions *options = &job->request.read;
    for (ReadChoice choice = 0; choice < READ_CHOICE_COUNT; choice++) {
        const char *name = input[choice].name, *text = arguments_text(arguments, name);
        if (text && !read_options_set(options, choice, text, error))
            return error_prefix(error, "--%s", name);
    }
    const char **texts =
        (const char **)memory_zeroed(arguments->given_count + 1, sizeof *texts, error);
    options->column_texts = texts;
    for (size_t i = 0; texts && i < arguments->given_count; i++)
        if (names_columns(&arguments->given[i]))
            *texts++ = arguments->given[i].value;
    options->strict = arguments_has(arguments, "strict");
    options->opened_files = &job->input_files;
    options->reporter = &console_reporter;
    return texts != NULL;
}

// NULL where it is not given. Of --axes and --no-axes, the last counts.
static const char *switch_text(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->given_count; i-- > 0;) {
        const char *given = arguments->given[i].option->name;
        const bool is_off = strncmp(given, "no-", 3) == 0;
        if (strcmp(is_off ? given + 3 : given, name) == 0)
            return is_off ? "false" : "true";
    }
    return NULL;
}

// All the values of an option, with commas between.
static char *join_values(const Arguments *arguments, const char *name, Error *error) {
    size_t size = 1;
    for (size_t i = 0; i < arguments->given_count; i++)
        size += strlen(arguments->given[i].value) + strlen(", ");
    char *joined = memory_zeroed(size, 1, error), *end = joined;
    for (size_t i = 0; joined && i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            end = stpcpy(stpcpy(end, end > joined ? ", " : ""), arguments->given[i].value);
    return joined;
}

// A word in place of the one value for all circles may be a column's name.
static bool refuse_setting(SettingId id, const char *text, Error *error) {
    const char *name = picture[id].name;
    if ((id == SETTING_COLOR || id == SETTING_RADIUS || id == SETTING_ALPHA) &&
        isalpha((unsigned char)text[0]))
        error_append(error, " (for a column, use --%s-by)", name);
    return error_prefix(error, "%s%s", name[1] ? "--" : "-", name);
}

static bool read_settings(Job *job, const Arguments *arguments, Error *error) {
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *name = picture[id].name;
        const char *text =
            picture[id].value ? arguments_text(arguments, name) : switch_text(arguments, name);
        if (text && (id == SETTING_DEFINE || id == SETTING_WHERE) &&
            !(text = job->joined[id] = join_values(arguments, name, error)))
            return false;
        if (text && !settings_parse(job->settings, id, text, error))
            return refuse_setting(id, text, error);
    }
    return true;
}

static bool check_inputs(const Arguments *arguments, Error *error) {
    if (arguments->operand_count == 0)
        return error_usage(error, "no input; give a file, - for standard input, or a name from "
                                  "'circler scenes'");
    size_t standard_inputs = 0;
    for (size_t i = 0; i < arguments->operand_count; i++)
        standard_inputs += strcmp(arguments->operands[i], "-") == 0;
    return standard_inputs <= 1 || error_usage(error, "standard input can be read only once");
}

// Reading an input protects it too, but a shard or a range of frames may never open some.
static bool protect_inputs(Job *job, const Arguments *arguments, Error *error) {
    for (size_t i = 0; i < arguments->operand_count; i++) {
        struct stat file;
        if (stat(arguments->operands[i], &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        job->input_bytes += (uint64_t)file.st_size;
        if (!file_set_add(&job->input_files, &file, error))
            return false;
    }
    return true;
}

bool job_prepare(Job *job, const Arguments *arguments, Error *error) {
    *job = (Job){.settings = memory_zeroed(1, sizeof(Settings), error)};
    uint64_t threads = cores_usable();
    if (!job->settings || !read_settings(job, arguments, error) ||
        !arguments_number(arguments, "threads", 1, MOST_THREADS, &threads, error) ||
        !read_input_options(job, arguments, error) || !check_inputs(arguments, error) ||
        !protect_inputs(job, arguments, error))
        return false;

    const char **inputs = arguments->operands;
    if (order_by_number(inputs, arguments->operand_count))
        report_notice(&console_reporter, NOTICE_NOTE,
                      "taking the inputs in numeric order: %s, %s%s", inputs[0], inputs[1],
                      arguments->operand_count > 2 ? ", ..." : "");
    const uint64_t affordable = MAX_OF(process_address_cap() / ADDRESSES_PER_THREAD, 1);
    job->request.inputs = inputs;
    job->request.input_count = arguments->operand_count;
    job->request.merges = arguments_has(arguments, "merge");
    job->request.overrides = job->settings;
    job->request.read.pool = pool_create((unsigned)MIN_OF(threads, affordable), error);
    return job->request.read.pool != NULL;
}

bool job_has_inputs_in_turn(const Arguments *arguments) {
    return arguments->operand_count > 1 && !arguments_has(arguments, "merge");
}

bool job_open(Job *job, const Arguments *arguments, Error *error) {
    return job_prepare(job, arguments, error) && (job->film = film_open(&job->request, error));
}

void job_close(Job *job) {
    film_close(job->film);
    pool_destroy(job->request.read.pool);
    free((void *)job->request.read.column_texts);
    file_set_free(&job->input_files);
    free(job->settings);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        free(job->joined[id]);
}
