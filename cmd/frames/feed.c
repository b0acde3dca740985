#include "cmd/frames/feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/console.h"

Feed feed_make(const Plan *plan, Film *film) {
    return (Feed){.plan = plan, .film = film, .left = shard_range(plan->shard, plan->asked)};
}

// An empty file is no picture of ours, but a power cut or a build tool can leave one.
static bool is_already_drawn(const Plan *plan, uint64_t frame) {
    if (!plan->skips_existing)
        return false;
    char name[PATH_MAX];
    pattern_name(&plan->name, frame, name);
    struct stat file;
    return stat(name, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

static uint64_t film_limit(const Film *film) {
    uint64_t length = 0;
    return film_known_length(film, &length) ? length : RANGE_OPEN_END;
}

bool feed_count_left(const Feed *feed, uint64_t *count) {
    const uint64_t limit = film_limit(feed->film);
    *count = range_count(feed->left, limit);
    return limit != RANGE_OPEN_END || feed->left.end != RANGE_OPEN_END;
}

static bool note_further_frames(const Feed *feed, Error *error) {
    uint64_t length = 0;
    char amount[32] = "more";
    if (film_known_length(feed->film, &length)) {
        (void)snprintf(amount, sizeof amount, "%" PRIu64, length);
    } else {
        Shot *second = NULL;
        if (!film_take(feed->film, 1, &second, error))
            return false;
        length = second ? 2 : 1;
        if (second)
            shot_close(second);
    }
    char better[PATH_MAX];
    plan_suggest_name(feed->plan, better);
    if (length > 1)
        report_notice(&console_reporter, NOTICE_NOTE,
                      "drawing frame 0, but the input has %s frames; pick one with --frames K, or "
                      "draw them all with -o %s",
                      amount, feed->plan->is_stream ? "-" : better);
    return true;
}

static void warn_about_video(const Plan *plan, const Canvas *canvas) {
    if (canvas->width % 2 != 0 || canvas->height % 2 != 0)
        report_notice(&console_reporter, NOTICE_WARNING,
                      "the frames are %u x %u, but most video codecs need an even width and "
                      "height; try --size %ux%u",
                      canvas->width, canvas->height, MAX_OF(canvas->width & ~1U, 2),
                      MAX_OF(canvas->height & ~1U, 2));
    struct stat file;
    if (strcmp(plan->format->name, "png") == 0 && strcmp(plan->name.text, "-") == 0 &&
        fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode))
        report_notice(&console_reporter, NOTICE_WARNING,
                      "several PNGs are running into one file, of which viewers show only the "
                      "first; use -o frames/%%04d.png, or pipe them into ffmpeg");
}

static bool vet_shot(const Feed *feed, const Canvas *canvas, Error *error) {
    const Plan *plan = feed->plan;
    if (canvas_channels(canvas) == 4 && !plan->format->has_alpha)
        return error_usage(error,
                           "the background is transparent, which %s cannot hold; write PNG, "
                           "or give an opaque --background",
                           plan->format->name);
    if (plan->is_stream && feed->taken == 1) // a second frame makes it a video
        warn_about_video(plan, canvas);
    return !plan->may_leave_frames || note_further_frames(feed, error);
}

bool feed_next(Feed *feed, Take *take, Error *error) {
    FrameRange *left = &feed->left;
    const uint64_t end = MIN_OF(left->end, film_limit(feed->film));
    for (; left->first < end && is_already_drawn(feed->plan, left->first); feed->skipped++)
        left->first += left->step;
    *take = (Take){NULL, left->first, feed->taken};
    if (left->first < end && !film_take(feed->film, left->first, &take->shot, error))
        return false;
    if (!take->shot) {
        left->end = 0;
        return true;
    }
    if (!vet_shot(feed, &shot_frame(take->shot)->canvas, error)) {
        shot_close(take->shot);
        take->shot = NULL;
        return false;
    }
    left->first += left->step;
    feed->taken++;
    return true;
}

bool feed_finish(const Feed *feed, Error *error) {
    const Plan *plan = feed->plan;
    // A later shard may rightly have nothing to draw, and the first speaks for all.
    return plan->shard.index > 0 ||
           range_check_against(plan->asked, feed->film, feed->taken + feed->skipped > 0,
                               &console_reporter, error);
}
