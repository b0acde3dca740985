// Takes from a film the frames that this process is to draw, in order. One thread at a time.
#pragma once

#include "cmd/frames/plan.h"

typedef struct {
    const OutputPlan *plan;
    Film *film;
    FrameRange left; // of this shard's frames
    uint64_t taken;
    uint64_t skipped; // because their files exist
    Canvas first_canvas;
} FrameQueue;

typedef struct {
    PreparedFrame *prepared; // NULL after the last
    uint64_t index;          // in the film
    uint64_t position;       // how many were taken before it
} QueuedFrame;

FrameQueue queue_make(const OutputPlan *plan, Film *film);

// False where only reading to the end would tell.
bool queue_count_left(const FrameQueue *queue, uint64_t *count);

// Sets the index and position even on failure. The caller closes the frame.
bool queue_next(FrameQueue *queue, QueuedFrame *next, Error *error) MUST_CHECK;

// After the last frame: whether the film had what was asked for.
bool queue_finish(const FrameQueue *queue, Error *error) MUST_CHECK;
