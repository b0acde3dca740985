#include "cmd/frames/queue.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/frames/video_output.h"

FrameQueue queue_make(const OutputPlan *plan, Film *film) {
    return (FrameQueue){.plan = plan, .film = film, .left = shard_range(plan->shard, plan->asked)};
}

static bool is_already_drawn(const OutputPlan *plan, uint64_t frame) {
    if (!plan->skips_existing)
        return false;
    char name[PATH_MAX];
    pattern_name(&plan->name, frame, name);
    return output_exists(name);
}

_Static_assert(UNKNOWN_FRAMES == RANGE_OPEN_END, "an unknown length leaves a range open");

bool queue_count_left(const FrameQueue *queue, uint64_t *count) {
    const uint64_t limit = film_known_length(queue->film);
    *count = range_count(queue->left, limit);
    return limit != RANGE_OPEN_END || queue->left.end != RANGE_OPEN_END;
}

static bool note_further_frames(const FrameQueue *queue, Error *error) {
    const OutputPlan *plan = queue->plan;
    uint64_t length = film_known_length(queue->film);
    char amount[32] = "more";
    if (length != UNKNOWN_FRAMES) {
        (void)snprintf(amount, sizeof amount, "%" PRIu64, length);
    } else {
        PreparedFrame *second = NULL;
        if (!film_read(queue->film, 1, &second, error))
            return false;
        length = second ? 2 : 1;
        prepared_frame_close(second);
    }
    char better[PATH_MAX];
    plan_suggest_name(plan, better);
    if (length > 1)
        report_notice(plan->reporter, NOTICE_NOTE,
                      "drawing frame 0, but the input has %s frames; pick one with --frames K, or "
                      "draw them all with -o %s%s",
                      amount, plan->is_stream ? "-" : better,
                      plan->is_stream ? "" : " or -o film.mp4");
    return true;
}

static void warn_about_stream(const OutputPlan *plan, const Canvas *canvas) {
    if (canvas->width % 2 != 0 || canvas->height % 2 != 0)
        report_notice(plan->reporter, NOTICE_WARNING,
                      "the frames are %u x %u, but most video codecs need an even width and "
                      "height; try --size %ux%u",
                      canvas->width, canvas->height, MAX_OF(canvas->width & ~1U, 2),
                      MAX_OF(canvas->height & ~1U, 2));
    struct stat file;
    if (strcmp(plan->format->name, "png") == 0 && strcmp(plan->name.text, "-") == 0 &&
        fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode))
        report_notice(plan->reporter, NOTICE_WARNING,
                      "several PNGs are running into one file, of which viewers show only the "
                      "first; use -o frames/%%04d.png, or -o film.mp4");
}

static bool check_frame(FrameQueue *queue, const Canvas *canvas, Error *error) {
    const OutputPlan *plan = queue->plan;
    if (canvas_channels(canvas) == 4 && !plan->format->has_alpha)
        return error_usage(error,
                           "the background is transparent, which %s cannot hold; write %s, "
                           "or give an opaque --background",
                           plan->format->name, plan->format->video ? ".webm or .mov" : "PNG");
    if (queue->taken == 0)
        queue->first_canvas = *canvas;
    if (plan->format->video)
        return video_output_check_frame(&queue->first_canvas, canvas, error);
    if (plan->is_stream && queue->taken == 1) // a second frame suggests that an encoder reads it
        warn_about_stream(plan, canvas);
    return !plan->may_leave_frames || note_further_frames(queue, error);
}

bool queue_next(FrameQueue *queue, QueuedFrame *next, Error *error) {
    FrameRange *left = &queue->left;
    const uint64_t end = MIN_OF(left->end, film_known_length(queue->film));
    for (; left->first < end && is_already_drawn(queue->plan, left->first); queue->skipped++)
        left->first += left->step;
    *next = (QueuedFrame){NULL, left->first, queue->taken};
    if (left->first < end && !film_read(queue->film, left->first, &next->prepared, error))
        return false;
    if (!next->prepared) {
        left->end = 0;
        return true;
    }
    if (!check_frame(queue, &next->prepared->frame.canvas, error)) {
        prepared_frame_close(next->prepared);
        next->prepared = NULL;
        return false;
    }
    left->first += left->step;
    queue->taken++;
    return true;
}

bool queue_finish(const FrameQueue *queue, Error *error) {
    const OutputPlan *plan = queue->plan;
    // A later shard may rightly have nothing to draw, and the first speaks for all.
    return plan->shard.index > 0 ||
           range_check_against(plan->asked, queue->film, queue->taken + queue->skipped > 0,
                               plan->reporter, error);
}
