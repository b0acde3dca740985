// Keeps the order among frames that are drawn at once: whose bytes a stream takes next, and which
// failure came first. Frames are known by their position, from 0.
#pragma once

#include <pthread.h>

#include "kernels/core/error.h"

// A frame waits for the signal of its position, so that a turn wakes one thread and not all.
enum { TURN_SIGNALS = 64 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t signals[TURN_SIGNALS];
    uint64_t finished; // frames; on a stream, also the position whose turn it is
    uint64_t failed;   // the earliest position that has failed; UINT64_MAX while none has
    Error error;       // why
} FrameTurns;

void turns_init(FrameTurns *turns);

// Waits until all earlier frames have finished. False where one of them has failed.
bool turns_wait(FrameTurns *turns, uint64_t position) MUST_CHECK;

// Returns how many frames have now finished.
uint64_t turns_finish(FrameTurns *turns);

void turns_fail(FrameTurns *turns, uint64_t position, const Error *error);
// Whether any frame has failed. Copies the earliest failure to `error`, unless that is NULL.
bool turns_get_failure(FrameTurns *turns, Error *error);
