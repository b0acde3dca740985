#include "cmd/frames/pipeline.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "cmd/console.h"
#include "cmd/frames/lane.h"
#include "cmd/process.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

// What all frames under way may hold, and roughly what one does: its pixels before and after
// encoding, and its rows as they were read.
#define FRAMES_MEMORY ((uint64_t)768 << 20)
enum { BYTES_PER_PIXEL = 8, BYTES_PER_CIRCLE = 48 };

typedef struct Pipeline Pipeline;

typedef struct {
    Pipeline *pipeline;
    Lane lane;
    Pool *own_pool;
    pthread_t thread;
} Worker;

struct Pipeline {
    const Plan *plan;
    const Drawing *drawing;
    Output *stream;
    Turns turns;

    pthread_mutex_t feed_lock;
    Feed feed;
    double reading;         // seconds
    _Atomic uint64_t total; // frames to draw in all; 0 where that is unknown
    atomic_uint under_way;  // frames that were taken, and have neither finished nor failed

    Worker *workers;
    unsigned worker_count;
};

static bool is_film(const Plan *plan) {
    return plan->name.is_numbered || range_count(plan->asked, RANGE_OPEN_END) > 1;
}

static void fail_frame(Pipeline *pipeline, const Take *take, Error *error) {
    if (is_film(pipeline->plan) && !error->is_usage)
        error_add_prefix(error, "frame %" PRIu64, take->frame);
    turns_fail(&pipeline->turns, take->position, error);
}

// False after the last frame, and after any failure.
static bool take_frame(Pipeline *pipeline, Take *take) {
    *take = (Take){0};
    pthread_mutex_lock(&pipeline->feed_lock);
    const double start = clock_seconds();
    Error error;
    if (!turns_have_failure(&pipeline->turns) && !feed_next(&pipeline->feed, take, &error))
        fail_frame(pipeline, take, &error);
    pipeline->under_way += take->shot != NULL;
    uint64_t left = 0;
    pipeline->total = feed_count_left(&pipeline->feed, &left) ? pipeline->feed.taken + left : 0;
    pipeline->reading += clock_seconds() - start;
    pthread_mutex_unlock(&pipeline->feed_lock);
    return take->shot != NULL;
}

// Threads on their way out hold the lock for a moment, and are no reason to give up.
static bool feed_is_stalled(Pipeline *pipeline) {
    enum { SECOND = 1000000000, PATIENCE = SECOND / 4 };
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_REALTIME, &deadline); // without it, there is no wait
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE) / SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE) % SECOND;
    if (pthread_mutex_timedlock(&pipeline->feed_lock, &deadline) != 0)
        return true;
    pthread_mutex_unlock(&pipeline->feed_lock);
    return false;
}

// A thread that is reading may be waiting on a pipe, for as long as its writer likes. A run that
// has failed, and has finished the frames before the failure, does not wait with it.
static void retire_frame(Pipeline *pipeline, Take take) {
    shot_close(take.shot);
    if (--pipeline->under_way == 0 && turns_have_failure(&pipeline->turns) &&
        feed_is_stalled(pipeline))
        process_fail(&pipeline->turns.error);
}

static void *worker_main(void *argument);

// Each worker starts the next once it has a frame itself, so a short film starts few threads. If
// the system refuses one, those before it do the work.
static void work_from(Worker *worker, Take take) {
    Pipeline *pipeline = worker->pipeline;
    Worker *next = worker + 1;
    const bool has_next = next < pipeline->workers + pipeline->worker_count &&
                          pthread_create(&next->thread, NULL, worker_main, next) == 0;
    do {
        Error error;
        const bool rendered = lane_render(&worker->lane, &take, &error);
        if (!rendered) {
            fail_frame(pipeline, &take, &error);
        } else {
            const uint64_t finished = turns_finish(&pipeline->turns), total = pipeline->total;
            if (total != 1)
                console_count_frames(finished, total);
        }
        retire_frame(pipeline, take);
    } while (take_frame(pipeline, &take));
    lane_close(&worker->lane);
    if (has_next)
        pthread_join(next->thread, NULL);
}

static void *worker_main(void *argument) {
    Worker *worker = argument;
    Take take;
    if (take_frame(worker->pipeline, &take))
        work_from(worker, take);
    return NULL;
}

static unsigned count_lanes(const Pipeline *pipeline, const Frame *frame) {
    const BackendOptions *options = &pipeline->drawing->options;
    const uint64_t pixels = (uint64_t)frame->canvas.width * frame->canvas.height;
    // Under a cap, most of it goes to the back ends, which reserve far more than they touch.
    const uint64_t memory = MIN_OF(FRAMES_MEMORY, process_address_cap() / 4);
    uint64_t lanes =
        memory / (pixels * BYTES_PER_PIXEL + frame_circle_count(frame) * BYTES_PER_CIRCLE);
    if (options->memory)
        lanes = MIN_OF(lanes, options->memory / BACKEND_LEAST_MEMORY);
    if (pipeline->total)
        lanes = MIN_OF(lanes, pipeline->total);
    return (unsigned)MAX_OF(MIN_OF(lanes, pool_size(options->pool)), 1);
}

static bool share_out(Pipeline *pipeline, unsigned lanes, Error *error) {
    pipeline->workers = memory_zeroed(lanes, sizeof(Worker), error);
    if (!pipeline->workers)
        return false;
    pipeline->worker_count = lanes;
    const unsigned threads = pool_size(pipeline->drawing->options.pool);
    for (unsigned i = 0; i < lanes; i++) {
        Worker *worker = &pipeline->workers[i];
        worker->pipeline = pipeline;
        worker->lane = (Lane){.plan = pipeline->plan,
                              .drawing = *pipeline->drawing,
                              .turns = &pipeline->turns,
                              .stream = pipeline->stream};
        worker->lane.drawing.options.memory /= lanes;
        // A film of unknown length may well be a still, so its first lane keeps the whole pool.
        if (i == 0 && (lanes == 1 || pipeline->total == 0))
            continue;
        worker->own_pool = pool_create((threads + lanes - 1 - i) / lanes, error);
        if (!worker->own_pool)
            return false;
        worker->lane.drawing.options.pool = worker->own_pool;
    }
    return true;
}

static bool run_from(Pipeline *pipeline, Take first, Error *error) {
    const Plan *plan = pipeline->plan;
    const Frame *frame = shot_frame(first.shot);
    chooser_expect_frames(pipeline->drawing->chooser, frame, pipeline->total);
    if ((plan->is_stream &&
         !(pipeline->stream = output_open(plan->name.text, plan->safeguards, error))) ||
        !share_out(pipeline, count_lanes(pipeline, frame), error)) {
        shot_close(first.shot);
        return false;
    }
    if (pipeline->total > 1)
        console_count_frames(0, pipeline->total);
    work_from(&pipeline->workers[0], first);
    return true;
}

static void gather_stats(const Pipeline *pipeline, Stats *stats) {
    *stats = (Stats){.tally.seconds[STAGE_READ] = pipeline->reading,
                     .skipped = pipeline->feed.skipped,
                     .threads = pool_size(pipeline->drawing->options.pool),
                     .is_stream = pipeline->plan->is_stream};
    for (unsigned i = 0; i < pipeline->worker_count; i++) {
        const Lane *lane = &pipeline->workers[i].lane;
        tally_add(&stats->tally, &lane->tally);
        stats->starting = MAX_OF(stats->starting, lane->starting);
        stats->lanes += lane->tally.frames > 0;
    }
}

bool pipeline_run(const Plan *plan, Film *film, const Drawing *drawing, Stats *stats,
                  Error *error) {
    Pipeline pipeline = {.plan = plan,
                         .drawing = drawing,
                         .feed_lock = PTHREAD_MUTEX_INITIALIZER,
                         .feed = feed_make(plan, film)};
    turns_init(&pipeline.turns);
    Take first;
    const bool ran = !take_frame(&pipeline, &first) || run_from(&pipeline, first, error);
    gather_stats(&pipeline, stats);
    for (unsigned i = 0; i < pipeline.worker_count; i++)
        pool_destroy(pipeline.workers[i].own_pool);
    free(pipeline.workers);
    output_close(pipeline.stream);
    if (turns_have_failure(&pipeline.turns)) {
        *error = pipeline.turns.error;
        return false;
    }
    return ran && feed_finish(&pipeline.feed, error);
}
