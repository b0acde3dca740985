// Takes from a film the frames that this process is to draw, in order. One thread at a time.
#pragma once

#include "cmd/frames/plan.h"

typedef struct {
    const Plan *plan;
    Film *film;
    FrameRange left; // of this shard's frames
    uint64_t taken;
    uint64_t skipped; // because their files exist
} Feed;

typedef struct {
    Shot *shot;        // NULL after the last
    uint64_t frame;    // its number in the film
    uint64_t position; // how many were taken before it
} Take;

Feed feed_make(const Plan *plan, Film *film);

// False where only reading to the end would tell.
bool feed_count_left(const Feed *feed, uint64_t *count);

// Sets the take's frame and position even on failure. The caller closes the shot.
bool feed_next(Feed *feed, Take *take, Error *error) MUST_CHECK;

// After the last frame: whether the film had what was asked for.
bool feed_finish(const Feed *feed, Error *error) MUST_CHECK;
