#include "cmd/frames/video_output.h"

#include <stdlib.h>
#include <string.h>

#include "formats/io/subprocess.h"
#include "formats/write/video.h"

static bool is_playable(double fps) {
    return fps >= VIDEO_LEAST_FPS && fps <= VIDEO_MOST_FPS;
}

static bool read_fps(const char *text, double *fps, Error *error) {
    char *rest = NULL;
    *fps = strtod(text, &rest);
    if (*rest == '/')
        *fps /= strtod(rest + 1, &rest);
    return (*rest == '\0' && is_playable(*fps)) ||
           error_usage(error,
                       "--fps: expected a number from %g to %g, such as 25, 29.97 or 30000/1001, "
                       "not \"%s\"",
                       VIDEO_LEAST_FPS, VIDEO_MOST_FPS, text);
}

bool video_output_plan(OutputPlan *plan, const Arguments *arguments, Error *error) {
    const char *fps = arguments_text(arguments, "fps");
    if (fps && !read_fps(fps, &plan->fps, error))
        return false;
    if (!plan->format->video) {
        if (fps)
            report_notice(plan->reporter, NOTICE_WARNING,
                          "--fps is the rate of a video, such as -o film.mp4; %s frames hold none",
                          plan->format->name);
        return true;
    }
    if (plan->name.is_numbered)
        return error_usage(error, "--output: a video is one file, so its name takes no frame "
                                  "number; write %%%% for a percent sign");
    if (plan->shard.count > 1)
        return error_usage(error, "--shard shares out frames, but a video is one file; draw them "
                                  "with -o frames/%%04d.png, or give each process its own video "
                                  "with --frames A:B");
    return plan->is_done || subprocess_is_installed(VIDEO_PROGRAM) ||
           error_set(error, "a video needs the program " VIDEO_PROGRAM ", which is not on PATH; "
                            "install it, or write frames with -o frames/%%04d.png");
}

bool video_output_start(Output *output, const OutputPlan *plan, const PreparedFrame *first,
                        uint64_t count, Error *error) {
    const Canvas *canvas = &first->frame.canvas;
    const double scene_fps = first->document->document->fps;
    const double fps = plan->fps > 0 ? plan->fps : scene_fps > 0 ? scene_fps : USUAL_FPS;
    if (!is_playable(fps))
        return error_usage(
            error, "the scene has %g frames a second, and a video from %g to %g; give --fps", fps,
            VIDEO_LEAST_FPS, VIDEO_MOST_FPS);
    const VideoFrames frames = {canvas->width, canvas->height, canvas_channels(canvas), count, fps};
    VideoCommand command;
    video_command(&command, plan->format->video, frames, output_is_file(output), plan->reporter);
    return output_pass_through(output, command.arguments, error);
}

bool video_output_check_frame(const Canvas *first, const Canvas *later, Error *error) {
    if (later->width != first->width || later->height != first->height)
        return error_set(
            error, "it is %u x %u, but the video began as %u x %u; give all frames one --size",
            later->width, later->height, first->width, first->height);
    return canvas_channels(later) == canvas_channels(first) ||
           error_set(error, "a video is transparent throughout or not at all; give all frames one "
                            "--background");
}
