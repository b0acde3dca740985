// The input's first byte chooses a parser, and the rest is its text: one option's value, or a
// command line with an argument on each line. No file is opened.
#include <stdlib.h>
#include <string.h>

#include "cmd/frames/pattern.h"
#include "cmd/frames/shard.h"
#include "cmd/job.h"
#include "kernels/core/memory.h"
#include "scenes/settings.h"
#include "tests/fuzz/harness.h"

enum { MOST_ARGUMENTS = 12, FRAME_OPTIONS = SETTING_COUNT, COMMAND_LINE, PARSER_COUNT };

static void parse_setting(SettingId id, const char *text) {
    Settings settings = {0};
    Error error = {0};
    if (settings_parse(&settings, id, text, &error))
        fuzz_require(settings_has(&settings, id));
    else
        fuzz_require(error.is_usage && error.message[0] != '\0');
}

static void parse_frame_options(const char *text) {
    Error error;
    FrameRange range;
    if (range_parse(text, &range, &error))
        fuzz_require(range.step > 0 && range_count(range, 1000) <= 1000);
    Shard shard;
    if (shard_parse(text, &shard, &error))
        fuzz_require(shard.index < shard.count);
    NamePattern pattern;
    char name[PATH_MAX];
    if (pattern_parse(text, &pattern, &error))
        pattern_name(&pattern, UINT64_MAX, name);
}

static void parse_command_line(char *text) {
    char command[] = "render", *argv[MOST_ARGUMENTS + 1] = {command};
    int argc = 1;
    while (text && argc < MOST_ARGUMENTS)
        argv[argc++] = strsep(&text, "\n");
    const OptionGroup *const groups[] = {SETTING_GROUPS, &input_options, &general_options, NULL};
    Arguments arguments = {0};
    Error error;
    if (arguments_parse(&arguments, groups, argc, argv, &error)) {
        Job job = {0};
        if (!job_prepare(&job, &arguments, &error))
            fuzz_require(error.message[0] != '\0');
        job_close(&job);
    }
    arguments_free(&arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    char *text = size > 0 ? memory_text((const char *)data + 1, size - 1, &error) : NULL;
    if (!text)
        return 0;
    const unsigned parser = (uint8_t)(data[0] - 'A') % PARSER_COUNT;
    if (parser == COMMAND_LINE)
        parse_command_line(text);
    else if (parser == FRAME_OPTIONS)
        parse_frame_options(text);
    else
        parse_setting((SettingId)parser, text);
    free(text);
    return 0;
}
