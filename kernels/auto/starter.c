#include "kernels/auto/starter.h"

#include <math.h>

#include "kernels/core/clock.h"

void starter_init(Starter *starter, GpuStart *start, int device) {
    *starter = (Starter){.start = start,
                         .device = device,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .ended = PTHREAD_COND_INITIALIZER};
}

static void *run_start(void *argument) {
    Starter *starter = argument;
    const bool started = starter->start(starter->device, &starter->speed, &starter->cause);
    pthread_mutex_lock(&starter->lock);
    starter->state = started ? START_DONE : START_FAILED;
    pthread_cond_broadcast(&starter->ended);
    pthread_mutex_unlock(&starter->lock);
    return NULL;
}

void starter_begin(Starter *starter) {
    pthread_mutex_lock(&starter->lock);
    bool must_run_here = false;
    if (starter->state == START_NOT_BEGUN) {
        starter->state = START_UNDER_WAY;
        starter->begun_at = clock_seconds();
        starter->has_thread = pthread_create(&starter->thread, NULL, run_start, starter) == 0;
        must_run_here = !starter->has_thread;
    }
    pthread_mutex_unlock(&starter->lock);
    if (must_run_here)
        run_start(starter);
}

StartState starter_state(Starter *starter) {
    pthread_mutex_lock(&starter->lock);
    const StartState state = starter->state;
    pthread_mutex_unlock(&starter->lock);
    return state;
}

GpuSpeed starter_speed(Starter *starter) {
    return starter_state(starter) == START_DONE ? starter->speed : (GpuSpeed){1, 1};
}

double starter_seconds_left(Starter *starter, double usual) {
    const StartState state = starter_state(starter);
    if (state == START_UNDER_WAY)
        return fmax(starter->begun_at + usual - clock_seconds(), 0);
    return state == START_NOT_BEGUN ? usual : 0;
}

bool starter_wait(Starter *starter, Error *error) {
    starter_begin(starter);
    pthread_mutex_lock(&starter->lock);
    while (starter->state == START_UNDER_WAY)
        pthread_cond_wait(&starter->ended, &starter->lock);
    const bool started = starter->state == START_DONE;
    pthread_mutex_unlock(&starter->lock);
    if (!started)
        *error = starter->cause;
    return started;
}

void starter_end(Starter *starter) {
    if (starter->has_thread)
        pthread_join(starter->thread, NULL);
    starter->has_thread = false;
}
