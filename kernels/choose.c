#include "kernels/choose.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/auto/cost.h"
#include "kernels/auto/starter.h"
#include "kernels/core/memory.h"
#include "kernels/gpu.h"

const char *const BACKEND_KIND_NAMES[BACKEND_KIND_COUNT] = {"auto", "gpu", "cpu", "serial"};

// A film may begin with little to draw, so it is weighed again as long as it is on the CPU.
enum { FRAMES_PER_ESTIMATE = 4 };

static const GpuAccess REAL_GPU = {gpu_start, gpu_backend_open};

struct Chooser {
    ChooserOptions options;
    Starter starter;

    pthread_mutex_t lock; // for all below
    bool has_estimate;
    FrameCost frame_cost;
    uint64_t frames;       // expected, or 0
    uint64_t frames_begun; // by all back ends
    double cpu_seconds, gpu_seconds;
    bool wants_gpu;
    bool cpu_drew, gpu_drew, gpu_failed;
    Error gpu_failure;
};

// Pixels are the same on either side, so this may change sides between any two bands.
typedef struct {
    Backend backend;
    Chooser *chooser;
    BackendOptions options;
    Backend *cpu, *gpu; // at most one is open
    bool gave_up_gpu;
} Auto;

Chooser *chooser_create(const ChooserOptions *options, Error *error) {
    Chooser *chooser = memory_zeroed(1, sizeof *chooser, error);
    if (!chooser)
        return NULL;
    chooser->options = *options;
    if (!options->gpu)
        chooser->options.gpu = &REAL_GPU;
    chooser->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    starter_init(&chooser->starter, chooser->options.gpu->start, options->device);
    if (options->kind == BACKEND_GPU)
        starter_begin(&chooser->starter);
    return chooser;
}

void chooser_destroy(Chooser *chooser) {
    if (chooser)
        starter_end(&chooser->starter);
    free(chooser);
}

void chooser_expect_input(Chooser *chooser, uint64_t bytes, uint64_t pixels) {
    if (chooser->options.kind != BACKEND_AUTO)
        return;
    const FrameCost cost = cost_of_input(bytes, pixels);
    if (cost_cpu_seconds(cost, chooser->options.cores) >
        cost.gpu_seconds + GPU_START_SECONDS + GPU_LEAVE_SECONDS)
        starter_begin(&chooser->starter);
}

// With the lock held. A film of unknown length is expected to last as long again as it has so far,
// which wastes at most one start's time whether it stops or goes on.
static void decide(Chooser *chooser) {
    const uint64_t begun = chooser->frames_begun;
    const double frames = (double)MAX_OF(
        chooser->frames ? chooser->frames - MIN_OF(begun, chooser->frames) : begun, 1);
    const bool is_committed = starter_state(&chooser->starter) != START_NOT_BEGUN;
    chooser->cpu_seconds = frames * cost_cpu_seconds(chooser->frame_cost, chooser->options.cores);
    chooser->gpu_seconds = frames * chooser->frame_cost.gpu_seconds +
                           starter_seconds_left(&chooser->starter, GPU_START_SECONDS) +
                           (is_committed ? 0 : GPU_LEAVE_SECONDS);
    chooser->wants_gpu = chooser->gpu_seconds < chooser->cpu_seconds;
    if (chooser->wants_gpu)
        starter_begin(&chooser->starter);
}

void chooser_expect_frames(Chooser *chooser, const Frame *frame, uint64_t frames) {
    pthread_mutex_lock(&chooser->lock);
    if (chooser->options.kind == BACKEND_AUTO && !chooser->has_estimate) {
        chooser->has_estimate = true;
        chooser->frame_cost = cost_of_frame(frame, chooser->options.exact);
        chooser->frames = frames;
        decide(chooser);
    }
    pthread_mutex_unlock(&chooser->lock);
}

// While CUDA starts, frames that are quick enough are drawn on the CPU.
static bool is_time_for_gpu(const Auto *automatic, const Frame *frame, uint32_t first_row) {
    Chooser *chooser = automatic->chooser;
    chooser_expect_frames(chooser, frame, 0);
    pthread_mutex_lock(&chooser->lock);
    const bool is_due = first_row == 0 && ++chooser->frames_begun % FRAMES_PER_ESTIMATE == 0;
    if (is_due && !chooser->wants_gpu) {
        chooser->frame_cost = cost_of_frame(frame, chooser->options.exact);
        decide(chooser);
    }
    const bool wants_gpu = chooser->wants_gpu;
    const FrameCost cost = chooser->frame_cost;
    pthread_mutex_unlock(&chooser->lock);

    if (!wants_gpu || starter_state(&chooser->starter) != START_UNDER_WAY)
        return wants_gpu;
    return cost_cpu_seconds(cost, pool_size(automatic->options.pool)) >
           cost.gpu_seconds + GPU_START_SECONDS / 2;
}

static Backend *open_gpu(Chooser *chooser, const BackendOptions *options, Error *error) {
    return starter_wait(&chooser->starter, error) ? chooser->options.gpu->open(options, error)
                                                  : NULL;
}

static void close_side(Backend **side) {
    backend_close(*side);
    *side = NULL;
}

// Other back ends keep the GPU: it may have had no room for just this one.
static void give_up_gpu(Auto *automatic, const Error *cause) {
    Chooser *chooser = automatic->chooser;
    close_side(&automatic->gpu);
    automatic->gave_up_gpu = true;
    pthread_mutex_lock(&chooser->lock);
    if (!chooser->gpu_failed)
        chooser->gpu_failure = *cause;
    chooser->gpu_failed = true;
    pthread_mutex_unlock(&chooser->lock);
}

static bool draw_on(Auto *automatic, Backend *side, const Frame *frame, uint32_t first_row,
                    Band *band, Error *error) {
    if (!side || !side->draw(side, frame, first_row, band, error))
        return false;
    Chooser *chooser = automatic->chooser;
    automatic->backend.name = side->name;
    pthread_mutex_lock(&chooser->lock);
    *(side == automatic->gpu ? &chooser->gpu_drew : &chooser->cpu_drew) = true;
    pthread_mutex_unlock(&chooser->lock);
    return true;
}

static bool auto_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                      Error *error) {
    Auto *automatic = (Auto *)backend;
    if (automatic->gpu ||
        (!automatic->gave_up_gpu && is_time_for_gpu(automatic, frame, first_row))) {
        Error cause;
        close_side(&automatic->cpu);
        if (!automatic->gpu)
            automatic->gpu = open_gpu(automatic->chooser, &automatic->options, &cause);
        if (draw_on(automatic, automatic->gpu, frame, first_row, band, &cause))
            return true;
        give_up_gpu(automatic, &cause);
    }
    if (!automatic->cpu)
        automatic->cpu = cpu_backend_open(&automatic->options, error);
    return draw_on(automatic, automatic->cpu, frame, first_row, band, error);
}

static void auto_close(Backend *backend) {
    Auto *automatic = (Auto *)backend;
    backend_close(automatic->cpu);
    backend_close(automatic->gpu);
    free(automatic);
}

static Backend *open_auto(Chooser *chooser, const BackendOptions *options, Error *error) {
    Auto *automatic = memory_zeroed(1, sizeof *automatic, error);
    if (!automatic)
        return NULL;
    *automatic =
        (Auto){.backend = {"cpu", auto_draw, auto_close}, .chooser = chooser, .options = *options};
    return &automatic->backend;
}

Backend *chooser_open(Chooser *chooser, const BackendOptions *options, Error *error) {
    switch (chooser->options.kind) {
    case BACKEND_AUTO:
        return open_auto(chooser, options, error);
    case BACKEND_GPU:
        return open_gpu(chooser, options, error);
    case BACKEND_CPU:
        return cpu_backend_open(options, error);
    default:
        return serial_backend_open(options, error);
    }
}

// With the lock held.
static void explain(const Chooser *chooser, Choice *choice) {
    const unsigned cores = chooser->options.cores;
    const char *outcome = "";
    if (chooser->gpu_failed)
        outcome = chooser->gpu_drew ? "; the GPU then failed: " : "; no GPU could be used: ";
    else if (chooser->wants_gpu && chooser->cpu_drew)
        outcome = "; the CPU drew while CUDA started";
    (void)snprintf(
        choice->reason, sizeof choice->reason,
        "estimated %.3f s of drawing on %u %s and %.3f s on a GPU with its start%s%.380s",
        chooser->cpu_seconds, cores, cores == 1 ? "core" : "cores", chooser->gpu_seconds, outcome,
        chooser->gpu_failed ? chooser->gpu_failure.message : "");
}

Choice chooser_choice(Chooser *chooser) {
    if (chooser->options.kind != BACKEND_AUTO)
        return (Choice){BACKEND_KIND_NAMES[chooser->options.kind], "as asked"};
    Choice choice = {"cpu", "nothing was drawn"};
    pthread_mutex_lock(&chooser->lock);
    if (chooser->gpu_drew)
        choice.name = chooser->cpu_drew ? "cpu and gpu" : "gpu";
    if (chooser->has_estimate)
        explain(chooser, &choice);
    pthread_mutex_unlock(&chooser->lock);
    return choice;
}
