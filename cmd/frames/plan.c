#include "cmd/frames/plan.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/console.h"
#include "cmd/frames/video_output.h"
#include "cmd/job.h"
#include "cmd/process.h"

static const Option OUTPUT[] = {
    {"output", 'o', "FILE",
     "a picture, a video, or - for standard output; %04d takes the frame number (default: the "
     "input's stem + .png)"},
    {"format", 0, "png|ppm|mp4|webm|mkv|mov|gif",
     "the format; videos need ffmpeg (default: by extension, else png)"},
    {"fps", 0, "N",
     "a video's frames in a second (default: the scene's; 60 for a scene of several frames; else "
     "30)"},
    {"compression", 0, "fast|small", "how hard to compress a PNG (default: fast)"},
    {"stats", 0, NULL, "report the back end and the time spent in each stage"},
};
const OptionGroup output_options = {"Output", OUTPUT, COUNT_OF(OUTPUT)};

static const Option FRAMES[] = {
    {"frames", 0, "K|A:B[:STEP]|last",
     "which frames, from 0, with B left out (default: all for a video, a %d name or -, else the "
     "first)"},
    {"shard", 0, "K/N|auto", "draw every Nth of them from the Kth; auto asks Slurm or MPI"},
    {"skip-existing", 0, NULL, "draw only frames whose files are missing"},
};
const OptionGroup frame_options = {"Frames", FRAMES, COUNT_OF(FRAMES)};

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// Its dot, or the end of the path where there is none.
static const char *find_extension(const char *path) {
    const char *name = file_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : strchr(name, '\0');
}

static bool is_one_of(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

// A PNG must not be written under the name of another format.
static bool refuse_foreign_format(const char *extension, Error *error) {
    static const char *const PICTURES[] = {
        "jpg", "jpeg", "jxl", "jp2", "webp", "avif", "heic", "tif", "tiff", "bmp", "tga", "exr",
        "hdr", "ico",  "qoi", "pgm", "pbm",  "pam",  "svg",  "pdf", "eps",  "ps",  "gz",  NULL};
    static const char *const VIDEOS[] = {"m4v", "avi", "mpg",  "mpeg", "ogv",
                                         "wmv", "y4m", "apng", NULL};
    if (is_one_of(extension, VIDEOS))
        return error_usage(error,
                           "circler writes no .%s; for a video, end the name in .mp4, .webm, .mkv, "
                           ".mov or .gif",
                           extension);
    if (is_one_of(extension, PICTURES))
        return error_usage(
            error, "circler writes pictures as PNG and PPM, not .%s; end the name in .png or .ppm",
            extension);
    return true;
}

static bool refuse_format_name(const char *asked, Error *error) {
    error_format(error, true, "--format: expected %s", image_format_at(0)->name);
    for (size_t i = 1; image_format_at(i); i++)
        error_append(error, "%s%s", image_format_at(i + 1) ? ", " : " or ",
                     image_format_at(i)->name);
    error_append(error, ", not \"%s\"", asked);
    return false;
}

static bool read_format(OutputPlan *plan, const Arguments *arguments, const char *path,
                        Error *error) {
    const char *dot = find_extension(path), *extension = *dot ? dot + 1 : dot;
    const ImageFormat *implied = image_format_named(extension);
    const char *asked = arguments_text(arguments, "format");
    plan->format = implied && !asked ? implied : image_format_named(asked ? asked : "png");
    if (!plan->format)
        return refuse_format_name(asked, error);
    if (implied && implied != plan->format && (implied->video || plan->format->video))
        return error_usage(error, "--format says %s, but %s is named as %s; leave --format out",
                           plan->format->name, path, implied->name);
    if (implied && implied != plan->format)
        report_notice(&console_reporter, NOTICE_WARNING, "%s will hold %s data, as --format says",
                      path, plan->format->name);
    size_t compression = COMPRESSION_FAST;
    if (!arguments_choice(arguments, "compression", (const char *const[]){"fast", "small", NULL},
                          &compression, error))
        return false;
    plan->compression = (Compression)compression;
    return refuse_foreign_format(extension, error);
}

static bool name_after_input(OutputPlan *plan, const char *input, Error *error) {
    if (strcmp(input, "-") == 0 || strcmp(input, "/dev/stdin") == 0 ||
        strncmp(input, "/dev/fd/", strlen("/dev/fd/")) == 0)
        return error_usage(error, "standard input and pipes give no name to the picture; add -o "
                                  "FILE.png, or -o - for standard output");
    char stem[NAME_MAX + 1];
    (void)snprintf(stem, sizeof stem, "%s", file_name(input));
    if (strcasecmp(find_extension(stem), ".gz") == 0)
        stem[find_extension(stem) - stem] = '\0';
    (void)snprintf(plan->name.text, sizeof plan->name.text, "%.*s.%s",
                   (int)(find_extension(stem) - stem), stem, plan->format->name);
    return true;
}

static bool read_name(OutputPlan *plan, const char *path, Error *error) {
    struct stat status;
    if (*path == '\0')
        return error_usage(error, "--output: the name is empty");
    if (*file_name(path) == '\0' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return error_usage(error,
                           "--output: %s is a folder; name a file in it, such as %s%s%%04d.png",
                           path, path, *file_name(path) ? "/" : "");
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        return error_usage(error, "standard output is a terminal, which cannot show a picture; "
                                  "redirect it, pipe it, or name a file with -o");
    return pattern_parse(path, &plan->name, error);
}

void plan_suggest_name(const OutputPlan *plan, char name[PATH_MAX]) {
    const char *text = plan->name.text, *extension = find_extension(text);
    (void)snprintf(name, PATH_MAX, "%.*s_%%04d%s", (int)(extension - text), text, extension);
}

static bool refuse_one_name(const OutputPlan *plan, const char *subject, Error *error) {
    char better[PATH_MAX];
    plan_suggest_name(plan, better);
    return error_usage(error,
                       "%s, but %s is one file; number the frames with -o %s, make a video with -o "
                       "film.mp4, or stream them with -o -",
                       subject, plan->name.text, better);
}

static bool read_frames(OutputPlan *plan, const Arguments *arguments, Error *error) {
    const char *frames = arguments_text(arguments, "frames");
    const char *shard = arguments_text(arguments, "shard");
    plan->asked = (FrameRange){0, RANGE_OPEN_END, 1};
    plan->shard = (Shard){0, 1, 0};
    if ((frames && !range_parse(frames, &plan->asked, error)) ||
        (shard && !shard_parse(shard, &plan->shard, error)))
        return false;
    if (plan->name.is_numbered || plan->format->video || strcmp(plan->name.text, "-") == 0)
        return true;

    const char *subject = NULL;
    if (frames)
        subject = range_count(plan->asked, RANGE_OPEN_END) > 1 ? "--frames gives a range" : NULL;
    else if (job_has_inputs_in_turn(arguments))
        subject = "several inputs make several frames";
    if (!subject && plan->shard.count > 1)
        subject = "--shard shares out frames";
    if (subject)
        return plan->is_stream || refuse_one_name(plan, subject, error);
    plan->may_leave_frames = !frames;
    plan->asked.end = plan->asked.first + 1;
    return true;
}

bool plan_read(OutputPlan *plan, const Arguments *arguments, FileSet *inputs, Error *error) {
    *plan = (OutputPlan){.safeguards = {inputs, &process_temporary_files},
                         .reporter = &console_reporter,
                         .address_cap = process_address_cap(),
                         .skips_existing = arguments_has(arguments, "skip-existing")};
    const char *path = arguments_text(arguments, "output");
    if (!read_format(plan, arguments, path ? path : "", error) ||
        !(path ? read_name(plan, path, error)
               : name_after_input(plan, arguments->operands[0], error)))
        return false;
    plan->is_stream = !plan->name.is_numbered && output_is_stream(plan->name.text);
    if (plan->is_stream && plan->skips_existing)
        return error_usage(error, "--skip-existing needs files to look for; name them as in "
                                  "-o frames/%%04d.png");
    // Said now, so that nobody waits for a picture that will have nowhere to go.
    if (!plan->name.is_numbered && !output_may_replace(plan->name.text, error))
        return false;
    if (plan->format->video) {
        plan->is_done = plan->skips_existing && output_exists(plan->name.text);
        plan->skips_existing = false;
        plan->is_stream = true;
    }
    return read_frames(plan, arguments, error) && video_output_plan(plan, arguments, error);
}
