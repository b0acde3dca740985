// Starts CUDA once, on a thread of its own. Any thread may call these, but for the last.
#pragma once

#include <pthread.h>

#include "kernels/gpu.h"

typedef bool GpuStart(int device, GpuSpeed *speed, Error *error);

typedef enum { START_NOT_BEGUN, START_UNDER_WAY, START_DONE, START_FAILED } StartState;

typedef struct {
    GpuStart *start;
    int device;

    pthread_mutex_t lock;
    pthread_cond_t ended;
    StartState state;
    double begun_at;
    bool has_thread;
    pthread_t thread;
    GpuSpeed speed;
    Error cause;
} Starter;

void starter_init(Starter *starter, GpuStart *start, int device);

// Does nothing the second time.
void starter_begin(Starter *starter);

StartState starter_state(Starter *starter);

// An H100's, until the start has told.
GpuSpeed starter_speed(Starter *starter);

// How much longer a start that takes `usual` seconds would keep a caller waiting.
double starter_seconds_left(Starter *starter, double usual);

// Begins if need be, and waits for the outcome.
bool starter_wait(Starter *starter, Error *error) MUST_CHECK;

// Waits for a start that is under way, since CUDA cannot be left half started.
void starter_end(Starter *starter);
