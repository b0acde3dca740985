#include "cmd/command.h"
#include "cmd/console.h"
#include "cmd/frames/range.h"
#include "cmd/info/report.h"
#include "cmd/job.h"

static const Option REPORT[] = {
    {"json", 0, NULL, "print one JSON object, with the exact view and colours"},
    {"frames", 0, "K|A:B[:STEP]|last", "the frames whose circles are counted (default: all)"},
};
static const OptionGroup report_options = {"Report", REPORT, COUNT_OF(REPORT)};

static bool run_info(const Arguments *arguments, Error *error) {
    const char *frames = arguments_text(arguments, "frames");
    const bool is_json = arguments_has(arguments, "json");
    FrameRange range = {0, RANGE_OPEN_END, 1};
    if (frames && !range_parse(frames, &range, error))
        return false;
    Job job;
    FilmDescription description = {0};
    FixedOptions fixed = {0};
    bool done = job_open(&job, arguments, error) && range_resolve(&range, job.film, error) &&
                film_describe(job.film, range, !frames && !is_json, &description, error) &&
                (!frames || range_check_against(range, job.film, true, &console_reporter, error)) &&
                fixed_options_make(&fixed, &description, error);
    if (done && is_json)
        done = report_as_json(&description, &fixed, error);
    else if (done)
        report_as_text(&description, &fixed);
    fixed_options_free(&fixed);
    film_description_free(&description);
    job_close(&job);
    return done;
}

const Command info_command = {
    .name = "info",
    .operands = "INPUT...",
    .summary = "show columns, counts, frames, and the view and colours",
    .description =
        "Shows what the inputs hold, and the view and colours that render would use with\n"
        "the same options. The options it ends with fix all of that, so that shards and\n"
        "growing trajectories draw matching frames without first reading the whole input.",
    .examples = "  circler info points.csv\n"
                "  circler info points.csv --color-by cluster --json > legend.json\n"
                "  circler info dump.* --color-by vx\n",
    .groups = (const OptionGroup *const[]){&report_options, SETTING_GROUPS, &input_options, NULL},
    .run = run_info,
};
