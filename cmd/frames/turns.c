#include "cmd/frames/turns.h"

void turns_init(FrameTurns *turns) {
    *turns = (FrameTurns){.lock = PTHREAD_MUTEX_INITIALIZER, .failed = UINT64_MAX};
    for (size_t i = 0; i < TURN_SIGNALS; i++)
        turns->signals[i] = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

bool turns_wait(FrameTurns *turns, uint64_t position) {
    pthread_mutex_lock(&turns->lock);
    while (turns->finished < position && turns->failed > position)
        pthread_cond_wait(&turns->signals[position % TURN_SIGNALS], &turns->lock);
    const bool has_turn = turns->failed > position;
    pthread_mutex_unlock(&turns->lock);
    return has_turn;
}

uint64_t turns_finish(FrameTurns *turns) {
    pthread_mutex_lock(&turns->lock);
    const uint64_t finished = ++turns->finished;
    pthread_mutex_unlock(&turns->lock);
    pthread_cond_broadcast(&turns->signals[finished % TURN_SIGNALS]);
    return finished;
}

void turns_fail(FrameTurns *turns, uint64_t position, const Error *error) {
    pthread_mutex_lock(&turns->lock);
    if (position < turns->failed) {
        turns->failed = position;
        turns->error = *error;
    }
    pthread_mutex_unlock(&turns->lock);
    for (size_t i = 0; i < TURN_SIGNALS; i++)
        pthread_cond_broadcast(&turns->signals[i]);
}

bool turns_get_failure(FrameTurns *turns, Error *error) {
    pthread_mutex_lock(&turns->lock);
    const bool has_failure = turns->failed != UINT64_MAX;
    if (has_failure && error)
        *error = turns->error;
    pthread_mutex_unlock(&turns->lock);
    return has_failure;
}
