#include "cmd/frames/pipeline.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "cmd/frames/video_output.h"
#include "cmd/frames/worker.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

// What all frames under way may hold, and roughly what one does: its pixels before and after
// encoding, and its rows as they were read.
#define FRAMES_MEMORY ((uint64_t)768 << 20)
enum { BYTES_PER_PIXEL = 8, BYTES_PER_CIRCLE = 48 };

typedef struct Pipeline Pipeline;

typedef struct {
    Pipeline *pipeline;
    FrameWorker worker;
    Pool *own_pool;
    pthread_t thread;
    QueuedFrame first; // for the first thread only
} WorkerThread;

struct Pipeline {
    const OutputPlan *plan;
    const Drawing *drawing;
    Output *stream;
    FrameTurns turns;

    pthread_mutex_t queue_lock;
    FrameQueue queue;
    double reading;         // seconds
    _Atomic uint64_t total; // frames to draw in all; 0 where that is unknown
    atomic_uint under_way;  // frames that were taken, and have neither finished nor failed
    sem_t is_over;          // all threads have ended, or the frames before a failure have

    WorkerThread *threads;
    unsigned thread_count, most_threads; // made, and to be started
};

static void fail_frame(Pipeline *pipeline, const QueuedFrame *frame, Error *error) {
    const OutputPlan *plan = pipeline->plan;
    const bool is_film = plan->name.is_numbered || range_count(plan->asked, RANGE_OPEN_END) > 1;
    if (is_film && !error->is_usage)
        error_add_prefix(error, "frame %" PRIu64, frame->index);
    turns_fail(&pipeline->turns, frame->position, error);
}

// False after the last frame, and after any failure.
static bool take_frame(Pipeline *pipeline, QueuedFrame *frame) {
    *frame = (QueuedFrame){0};
    pthread_mutex_lock(&pipeline->queue_lock);
    const double start = clock_seconds();
    Error error;
    if (!turns_get_failure(&pipeline->turns, NULL) && !queue_next(&pipeline->queue, frame, &error))
        fail_frame(pipeline, frame, &error);
    pipeline->under_way += frame->prepared != NULL;
    uint64_t left = 0;
    pipeline->total = queue_count_left(&pipeline->queue, &left) ? pipeline->queue.taken + left : 0;
    pipeline->reading += clock_seconds() - start;
    pthread_mutex_unlock(&pipeline->queue_lock);
    return frame->prepared != NULL;
}

static void render_frame(WorkerThread *self, const QueuedFrame *frame) {
    Pipeline *pipeline = self->pipeline;
    Error error;
    if (worker_render(&self->worker, frame, &error)) {
        const uint64_t finished = turns_finish(&pipeline->turns), total = pipeline->total;
        if (total != 1)
            report_progress(pipeline->plan->reporter, PROGRESS_OF_FRAMES, finished, total);
    } else {
        fail_frame(pipeline, frame, &error);
    }
    prepared_frame_close(frame->prepared);
    if (--pipeline->under_way == 0 && turns_get_failure(&pipeline->turns, NULL))
        sem_post(&pipeline->is_over);
}

// Each thread starts the next once it has a frame itself, so a short film starts few threads. If
// the system refuses one, those before it do the work.
static void *thread_main(void *argument) {
    WorkerThread *self = argument, *next = self + 1;
    Pipeline *pipeline = self->pipeline;
    QueuedFrame frame = self->first;
    if (!frame.prepared && !take_frame(pipeline, &frame))
        return NULL;
    const bool has_next = next < pipeline->threads + pipeline->most_threads &&
                          pthread_create(&next->thread, NULL, thread_main, next) == 0;
    do
        render_frame(self, &frame);
    while (take_frame(pipeline, &frame));
    worker_close(&self->worker);
    if (has_next)
        pthread_join(next->thread, NULL);
    if (self == pipeline->threads)
        sem_post(&pipeline->is_over);
    return NULL;
}

// Threads that are ending hold the lock for a moment, which is no stall.
static bool queue_is_stalled(Pipeline *pipeline) {
    enum { SECOND = 1000000000, PATIENCE = SECOND / 4 };
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_REALTIME, &deadline); // without it, there is no wait
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE) / SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE) % SECOND;
    if (pthread_mutex_timedlock(&pipeline->queue_lock, &deadline) != 0)
        return true;
    pthread_mutex_unlock(&pipeline->queue_lock);
    return false;
}

// A thread that is reading may wait on a pipe for as long as its writer likes. So with several
// workers the caller is none of them, and returns false rather than wait for one after a failure.
static bool run_threads(Pipeline *pipeline) {
    WorkerThread *first = pipeline->threads;
    if (pipeline->thread_count == 1 ||
        pthread_create(&first->thread, NULL, thread_main, first) != 0) {
        pipeline->most_threads = 1;
        thread_main(first);
        return true;
    }
    while (sem_wait(&pipeline->is_over) != 0) // interrupted by a signal
        continue;
    if (queue_is_stalled(pipeline))
        return false;
    pthread_join(first->thread, NULL);
    return true;
}

static unsigned count_workers(const Pipeline *pipeline, const Frame *frame) {
    const BackendOptions *options = &pipeline->drawing->options;
    const uint64_t pixels = (uint64_t)frame->canvas.width * frame->canvas.height;
    // Under a cap, most of it goes to the back ends, which reserve far more than they touch.
    const uint64_t memory = MIN_OF(FRAMES_MEMORY, pipeline->plan->address_cap / 4);
    uint64_t count =
        memory / (pixels * BYTES_PER_PIXEL + frame_circle_count(frame) * BYTES_PER_CIRCLE);
    if (options->memory)
        count = MIN_OF(count, options->memory / BACKEND_LEAST_MEMORY);
    if (pipeline->total)
        count = MIN_OF(count, pipeline->total);
    return (unsigned)MAX_OF(MIN_OF(count, pool_size(options->pool)), 1);
}

// Divides the cores and the memory among the workers.
static bool make_workers(Pipeline *pipeline, unsigned count, Error *error) {
    pipeline->threads = memory_zeroed(count, sizeof(WorkerThread), error);
    if (!pipeline->threads)
        return false;
    pipeline->thread_count = pipeline->most_threads = count;
    const unsigned cores = pool_size(pipeline->drawing->options.pool);
    for (unsigned i = 0; i < count; i++) {
        WorkerThread *thread = &pipeline->threads[i];
        thread->pipeline = pipeline;
        thread->worker = (FrameWorker){.plan = pipeline->plan,
                                       .film = pipeline->queue.film,
                                       .drawing = *pipeline->drawing,
                                       .turns = &pipeline->turns,
                                       .stream = pipeline->stream};
        thread->worker.drawing.options.memory /= count;
        // A film of unknown length may well be a still, so its first worker keeps the whole pool.
        if (i == 0 && (count == 1 || pipeline->total == 0))
            continue;
        thread->own_pool = pool_create((cores + count - 1 - i) / count, error);
        if (!thread->own_pool)
            return false;
        thread->worker.drawing.options.pool = thread->own_pool;
    }
    return true;
}

static bool open_stream(Pipeline *pipeline, const PreparedFrame *first, Error *error) {
    const OutputPlan *plan = pipeline->plan;
    pipeline->stream = output_open(plan->name.text, plan->safeguards, error);
    return pipeline->stream &&
           (!plan->format->video ||
            video_output_start(pipeline->stream, plan, first, pipeline->total, error));
}

static bool commit_stream(Pipeline *pipeline, Error *error) {
    if (!pipeline->stream)
        return true;
    const double start = clock_seconds();
    const bool committed = output_commit(pipeline->stream, error);
    pipeline->threads[0].worker.totals.seconds[STAGE_WRITE] += clock_seconds() - start;
    return committed;
}

static PipelineResult run_from(Pipeline *pipeline, QueuedFrame first, Error *error) {
    const OutputPlan *plan = pipeline->plan;
    const Frame *frame = &first.prepared->frame;
    chooser_expect_frames(pipeline->drawing->chooser, frame, pipeline->total);
    if ((plan->is_stream && !open_stream(pipeline, first.prepared, error)) ||
        !make_workers(pipeline, count_workers(pipeline, frame), error)) {
        prepared_frame_close(first.prepared);
        return PIPELINE_FAILED;
    }
    if (pipeline->total > 1)
        report_progress(plan->reporter, PROGRESS_OF_FRAMES, 0, pipeline->total);
    pipeline->threads[0].first = first;
    return run_threads(pipeline) ? PIPELINE_DONE : PIPELINE_STALLED;
}

static void gather_stats(const Pipeline *pipeline, RenderStats *stats) {
    *stats = (RenderStats){.totals.seconds[STAGE_READ] = pipeline->reading,
                           .skipped = pipeline->queue.skipped,
                           .threads = pool_size(pipeline->drawing->options.pool),
                           .is_stream = pipeline->plan->is_stream};
    for (unsigned i = 0; i < pipeline->thread_count; i++) {
        const FrameWorker *worker = &pipeline->threads[i].worker;
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            stats->totals.seconds[stage] += worker->totals.seconds[stage];
        stats->totals.frames += worker->totals.frames;
        stats->totals.circles += worker->totals.circles;
        stats->totals.bytes += worker->totals.bytes;
        stats->starting = MAX_OF(stats->starting, worker->starting);
        stats->workers += worker->totals.frames > 0;
    }
}

PipelineResult pipeline_run(const OutputPlan *plan, Film *film, const Drawing *drawing,
                            RenderStats *stats, Error *error) {
    Pipeline *pipeline = memory_zeroed(1, sizeof *pipeline, error); // may outlive this call
    if (!pipeline)
        return PIPELINE_FAILED;
    *pipeline = (Pipeline){.plan = plan,
                           .drawing = drawing,
                           .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                           .queue = queue_make(plan, film)};
    turns_init(&pipeline->turns);
    sem_init(&pipeline->is_over, 0, 0);
    QueuedFrame first;
    PipelineResult result =
        take_frame(pipeline, &first) ? run_from(pipeline, first, error) : PIPELINE_DONE;
    if (turns_get_failure(&pipeline->turns, error) ||
        (result == PIPELINE_DONE &&
         !(queue_finish(&pipeline->queue, error) && commit_stream(pipeline, error))))
        result = MAX_OF(result, PIPELINE_FAILED);
    if (result == PIPELINE_STALLED)
        return result; // NOLINT(clang-analyzer-unix.Malloc): the stalled thread still uses it
    gather_stats(pipeline, stats);
    for (unsigned i = 0; i < pipeline->thread_count; i++)
        pool_destroy(pipeline->threads[i].own_pool);
    free(pipeline->threads);
    output_close(pipeline->stream);
    free(pipeline);
    return result;
}
