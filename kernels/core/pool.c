#include "kernels/core/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

// Loops often follow each other within microseconds, and waking a sleeping thread takes tens of
// them. Yielding while it waits keeps a thread from starving others on a crowded machine.
enum { YIELDS_BEFORE_SLEEP = 200 };

struct Pool {
    unsigned size;
    atomic_bool busy;     // a pool_run() is under way; its caller owns `threads` and `started`
    atomic_uint numbered; // workers that have taken their number
    unsigned started;
    cpu_set_t allowed; // where workers may run; empty if that is unknown

    pthread_mutex_t lock;
    pthread_cond_t loop_opened;
    pthread_cond_t helpers_left;
    // These change under the lock; the atomic ones are also polled without it.
    atomic_uint loop_serial;
    atomic_uint helping;
    bool loop_is_open;
    bool stopping;
    PoolTask *run;
    void *context;
    size_t tasks;

    atomic_size_t next_task;
    pthread_t threads[];
};

static void take_tasks(Pool *pool, unsigned worker) {
    for (size_t task; (task = atomic_fetch_add(&pool->next_task, 1)) < pool->tasks;)
        pool->run(pool->context, task, worker);
}

static void *worker_main(void *argument) {
    Pool *pool = argument;
    if (CPU_COUNT(&pool->allowed) > 1)
        (void)sched_setaffinity(0, sizeof pool->allowed, &pool->allowed); // see start_worker()
    const unsigned worker = atomic_fetch_add(&pool->numbered, 1) + 1;
    for (unsigned seen = 0;;) {
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool->loop_serial == seen; i++)
            sched_yield();
        pthread_mutex_lock(&pool->lock);
        while (pool->loop_serial == seen)
            pthread_cond_wait(&pool->loop_opened, &pool->lock);
        seen = pool->loop_serial;
        if (pool->loop_is_open) {
            pool->helping++;
            pthread_mutex_unlock(&pool->lock);
            take_tasks(pool, worker);
            pthread_mutex_lock(&pool->lock);
            if (--pool->helping == 0)
                pthread_cond_signal(&pool->helpers_left);
        }
        const bool stopping = pool->stopping;
        pthread_mutex_unlock(&pool->lock);
        if (stopping)
            return NULL;
    }
}

Pool *pool_create(unsigned threads, Error *error) {
    Pool *pool = memory_zeroed(1, sizeof *pool + threads * sizeof(pthread_t), error);
    if (!pool)
        return NULL;
    pool->size = MAX_OF(threads, 1);
    if (threads > 1 && sched_getaffinity(0, sizeof pool->allowed, &pool->allowed) != 0)
        CPU_ZERO(&pool->allowed);
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->loop_opened = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pool->helpers_left = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pool->loop_serial++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->loop_opened);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}

unsigned pool_size(const Pool *pool) {
    return pool ? pool->size : 1;
}

// Linux often queues a new thread behind its busy parent, for milliseconds, while other cores
// idle. So a worker starts on any other core, and then allows itself all of them again.
static bool start_worker(Pool *pool, pthread_t *thread) {
    cpu_set_t others = pool->allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_t elsewhere;
    bool started = false;
    if (CPU_COUNT(&pool->allowed) > 1 && pthread_attr_init(&elsewhere) == 0) {
        started = pthread_attr_setaffinity_np(&elsewhere, sizeof others, &others) == 0 &&
                  pthread_create(thread, &elsewhere, worker_main, pool) == 0;
        pthread_attr_destroy(&elsewhere);
    }
    return started || pthread_create(thread, NULL, worker_main, pool) == 0;
}

static void open_loop(Pool *pool, size_t tasks, PoolTask *run, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->run = run;
    pool->context = context;
    pool->tasks = tasks;
    pool->next_task = 0;
    pool->loop_is_open = true;
    pool->loop_serial++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->loop_opened);

    while (pool->started + 1 < MIN_OF(pool->size, tasks) && pool->next_task + 1 < tasks &&
           start_worker(pool, &pool->threads[pool->started]))
        pool->started++;
}

// Waits only for workers that joined the loop, never for one that is still waking up.
static void close_loop(Pool *pool) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool->helping > 0; i++)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
    pool->loop_is_open = false;
    while (pool->helping > 0)
        pthread_cond_wait(&pool->helpers_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_run(Pool *pool, size_t tasks, PoolTask *run, void *context) {
    if (pool_size(pool) == 1 || tasks <= 1 || atomic_exchange(&pool->busy, true)) {
        for (size_t task = 0; task < tasks; task++)
            run(context, task, 0);
        return;
    }
    open_loop(pool, tasks, run, context);
    take_tasks(pool, 0);
    close_loop(pool);
    pool->busy = false;
}
