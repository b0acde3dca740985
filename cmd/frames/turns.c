#include "cmd/frames/turns.h"

void turns_init(Turns *turns) {
    *turns = (Turns){.lock = PTHREAD_MUTEX_INITIALIZER, .failed = UINT64_MAX};
    for (size_t i = 0; i < TURNS_SEATS; i++)
        turns->seats[i] = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

bool turns_wait(Turns *turns, uint64_t position) {
    pthread_mutex_lock(&turns->lock);
    while (turns->finished < position && turns->failed > position)
        pthread_cond_wait(&turns->seats[position % TURNS_SEATS], &turns->lock);
    const bool has_turn = turns->failed > position;
    pthread_mutex_unlock(&turns->lock);
    return has_turn;
}

uint64_t turns_finish(Turns *turns) {
    pthread_mutex_lock(&turns->lock);
    const uint64_t finished = ++turns->finished;
    pthread_mutex_unlock(&turns->lock);
    pthread_cond_broadcast(&turns->seats[finished % TURNS_SEATS]);
    return finished;
}

void turns_fail(Turns *turns, uint64_t position, const Error *error) {
    pthread_mutex_lock(&turns->lock);
    if (position < turns->failed) {
        turns->failed = position;
        turns->error = *error;
    }
    pthread_mutex_unlock(&turns->lock);
    for (size_t i = 0; i < TURNS_SEATS; i++)
        pthread_cond_broadcast(&turns->seats[i]);
}

bool turns_have_failure(Turns *turns) {
    pthread_mutex_lock(&turns->lock);
    const bool has_failure = turns->failed != UINT64_MAX;
    pthread_mutex_unlock(&turns->lock);
    return has_failure;
}
