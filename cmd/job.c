#include "cmd/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/frames/order.h"
#include "cmd/process.h"
#include "formats/io/encoding.h"
#include "formats/read/reader.h"
#include "kernels/core/memory.h"
#include "kernels/cpu/cores.h"
#include "scenes/settings.h"

enum { MOST_THREADS = 1024 };
enum { ADDRESSES_PER_THREAD = 64 << 20 }; // for its stack and its share of the work

static Option picture[SETTING_COUNT]; // indexed by SettingId
const OptionGroup picture_options = {"Picture", picture, COUNT_OF(picture)};

// The settings describe themselves, so that scene files and options cannot drift apart.
__attribute__((constructor)) static void list_picture_options(void) {
    static const char LETTERS[SETTING_COUNT] = {
        [SETTING_SIZE] = 's', [SETTING_X] = 'x', [SETTING_Y] = 'y'};
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        picture[id] = (Option){info->option, LETTERS[id], info->argument, info->help};
    }
}

static char format_help[sizeof(ReaderNames) + 64];

__attribute__((constructor)) static void list_input_formats(void) {
    (void)snprintf(format_help, sizeof format_help, "%s (default: told from the content)",
                   reader_names().text);
}

static const Option INPUT[] = {
    {"input-format", 0, "FORMAT", format_help},
    {"encoding", 0, "NAME",
     "the encoding of text, as iconv names it (default: UTF-8, UTF-16 or Windows-1252)"},
    {"strict", 0, NULL, "make a skipped row an error"},
    {"threads", 0, "N", "how many threads to use (default: the cores this process may use)"},
};
const OptionGroup input_options = {"Input", INPUT, COUNT_OF(INPUT)};

static bool read_settings(Settings *settings, const Arguments *arguments, Error *error) {
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *name = picture[id].name, *text = arguments_text(arguments, name);
        if (text && !settings_parse(settings, id, text, error))
            return error_prefix(error, "%s%s", name[1] ? "--" : "-", name);
    }
    return true;
}

static bool check_inputs(const Arguments *arguments, Error *error) {
    if (arguments->operand_count == 0)
        return error_usage(error, "no input; give a file, - for standard input, or a name from "
                                  "'circler scenes'");
    const char *format = arguments_text(arguments, "input-format");
    if (format && !reader_named(format, error))
        return false;
    const char *encoding = arguments_text(arguments, "encoding");
    if (encoding && !encoding_check(encoding, error))
        return error_prefix(error, "--encoding");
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
    if (!job->settings || !read_settings(job->settings, arguments, error) ||
        !arguments_number(arguments, "threads", 1, MOST_THREADS, &threads, error) ||
        !check_inputs(arguments, error) || !protect_inputs(job, arguments, error))
        return false;

    const char **inputs = arguments->operands;
    if (order_by_number(inputs, arguments->operand_count))
        report_notice(&console_reporter, NOTICE_NOTE,
                      "taking the inputs in numeric order: %s, %s%s", inputs[0], inputs[1],
                      arguments->operand_count > 2 ? ", ..." : "");
    const uint64_t affordable = MAX_OF(process_address_cap() / ADDRESSES_PER_THREAD, 1);
    job->request = (FilmRequest){
        .inputs = inputs,
        .input_count = arguments->operand_count,
        .read.format = arguments_text(arguments, "input-format"),
        .read.encoding = arguments_text(arguments, "encoding"),
        .overrides = job->settings,
        .read.strict = arguments_has(arguments, "strict"),
        .read.pool = pool_create((unsigned)MIN_OF(threads, affordable), error),
        .read.opened_files = &job->input_files,
        .read.reporter = &console_reporter,
    };
    return job->request.read.pool != NULL;
}

bool job_open(Job *job, const Arguments *arguments, Error *error) {
    return job_prepare(job, arguments, error) && (job->film = film_open(&job->request, error));
}

void job_close(Job *job) {
    if (job->film)
        film_close(job->film);
    pool_destroy(job->request.read.pool);
    file_set_free(&job->input_files);
    free(job->settings);
}
