// The input is a command line with an argument on each line. Every argument is also offered to
// every parser of an option's value. No file is opened.
#include <stdlib.h>
#include <string.h>

#include "cmd/frames/pattern.h"
#include "cmd/frames/shard.h"
#include "cmd/job.h"
#include "kernels/core/memory.h"
#include "scenes/settings.h"
#include "tests/fuzz/harness.h"

enum { MOST_ARGUMENTS = 12 };

static void parse_value(const char *text) {
    Error error;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        Settings settings = {0};
        error = (Error){0};
        if (settings_parse(&settings, id, text, &error))
            fuzz_require(settings_has(&settings, id));
        else
            fuzz_require(error.is_usage && error.message[0] != '\0');
    }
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

static void parse_command_line(int argc, char **argv) {
    const OptionGroup *const groups[] = {&picture_options, &input_options, &general_options, NULL};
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
    char *text = memory_text((const char *)data, size, &error);
    char command[] = "render", *argv[MOST_ARGUMENTS + 1] = {command};
    int argc = 1;
    for (char *rest = text; rest && argc < MOST_ARGUMENTS; argc++) {
        argv[argc] = strsep(&rest, "\n");
        parse_value(argv[argc]);
    }
    parse_command_line(argc, argv);
    free(text);
    return 0;
}
