#include "kernels/choose.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/auto/cost.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

const char *const BACKEND_KIND_NAMES[BACKEND_KIND_COUNT] = {"auto", "gpu", "cpu", "serial"};

// A film may begin with little to draw, so it is weighed again as long as it is on the CPU.
enum { FRAMES_PER_ESTIMATE = 4 };

static const GpuAccess REAL_GPU = {gpu_start, gpu_backend_open, gpu_seems_present};

struct Chooser {
    ChooserOptions options;
    Starter starter;

    Backend *measuring_gpu;
    double measuring_since; // 0 before the first computed rows
    bool gave_up_measuring;

    pthread_mutex_t lock; // for all below
    bool has_estimate, compresses;
    WorkCost frame_cost;
    uint64_t frames;       // expected, or 0
    uint64_t frames_begun; // by all back ends
    double cpu_seconds, gpu_seconds;
    bool wants_gpu, gpu_proved_slow;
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
    starter_init(&chooser->starter, chooser->options.gpu->start, options->backend.device);
    if (options->kind == BACKEND_GPU)
        starter_begin(&chooser->starter);
    return chooser;
}

void chooser_destroy(Chooser *chooser) {
    if (!chooser)
        return;
    backend_close(chooser->measuring_gpu);
    starter_end(&chooser->starter);
    free(chooser);
}

// What the GPU would take from now on, with whatever is left to pay for starting and leaving CUDA.
static double gpu_seconds_for(Chooser *chooser, WorkCost cost, double times) {
    Starter *starter = &chooser->starter;
    return times * cost_gpu_seconds(cost, starter_speed(starter)) +
           starter_seconds_left(starter, GPU_START_SECONDS) +
           (starter_state(starter) == START_NOT_BEGUN ? GPU_LEAVE_SECONDS : 0);
}

static bool is_quicker_on_gpu(Chooser *chooser, WorkCost cost) {
    return gpu_seconds_for(chooser, cost, 1) <
           cost_cpu_seconds(cost, chooser->options.cores, false);
}

void chooser_expect_input(Chooser *chooser, uint64_t bytes, uint64_t pixels) {
    if (chooser->options.kind == BACKEND_AUTO &&
        is_quicker_on_gpu(chooser, cost_of_input(bytes, pixels)))
        starter_begin(&chooser->starter);
}

static Backend *open_gpu(Chooser *chooser, const BackendOptions *options, Error *error) {
    return starter_wait(&chooser->starter, error) ? chooser->options.gpu->open(options, error)
                                                  : NULL;
}

static void close_side(Backend **side) {
    backend_close(*side);
    *side = NULL;
}

// The host goes over stored rows as fast as it could send them, and does so while CUDA starts. How
// many frames will be measured is unknown, so CUDA is started once they have taken as long as it
// would add. A failure here is left for drawing to meet and report. The back end is not used again,
// since it may count rows as loaded that never arrived.
static bool measure_on_gpu(void *context, const Layer *layer, size_t index,
                           RowStatistics *statistics) {
    Chooser *chooser = context;
    if (chooser->options.kind > BACKEND_GPU || chooser->has_estimate ||
        chooser->gave_up_measuring || layer->count == 0 ||
        !(layer->table->program || layer->table->motion))
        return false;
    if (chooser->measuring_since == 0)
        chooser->measuring_since = clock_seconds();
    if (clock_seconds() > chooser->measuring_since + GPU_LEAVE_SECONDS)
        starter_begin(&chooser->starter);
    if (!is_quicker_on_gpu(chooser, cost_of_rows(layer)))
        return false;
    Error ignored;
    if (!chooser->measuring_gpu)
        chooser->measuring_gpu = open_gpu(chooser, &chooser->options.backend, &ignored);
    Backend *gpu = chooser->measuring_gpu;
    if (gpu && gpu->measure(gpu, layer, index, statistics, &ignored))
        return true;
    close_side(&chooser->measuring_gpu);
    chooser->gave_up_measuring = true;
    return false;
}

LayerMeasurer chooser_measurer(Chooser *chooser) {
    return (LayerMeasurer){measure_on_gpu, chooser};
}

// With the lock held. A film of unknown length is expected to last as long again as it has so far,
// which wastes at most one start's time whether it stops or goes on.
static void decide(Chooser *chooser) {
    const uint64_t begun = chooser->frames_begun;
    const double frames = (double)MAX_OF(
        chooser->frames ? chooser->frames - MIN_OF(begun, chooser->frames) : begun, 1);
    chooser->cpu_seconds =
        frames * cost_cpu_seconds(chooser->frame_cost, chooser->options.cores, chooser->compresses);
    chooser->gpu_seconds = gpu_seconds_for(chooser, chooser->frame_cost, frames);
    chooser->wants_gpu = chooser->gpu_seconds < chooser->cpu_seconds;
    if (chooser->wants_gpu)
        starter_begin(&chooser->starter);
}

void chooser_expect_frames(Chooser *chooser, const Frame *frame, uint64_t frames) {
    pthread_mutex_lock(&chooser->lock);
    if (!chooser->has_estimate) {
        close_side(&chooser->measuring_gpu);
        chooser->has_estimate = true;
        chooser->frames = frames;
        if (chooser->options.kind == BACKEND_AUTO) {
            chooser->frame_cost = cost_of_frame(frame, chooser->options.backend.exact);
            decide(chooser);
        }
    }
    pthread_mutex_unlock(&chooser->lock);
}

// Only a start tells how fast the GPU is. Until then, frames that are quick enough are drawn on the
// CPU.
static bool is_time_for_gpu(const Auto *automatic, const Frame *frame, uint32_t first_row) {
    Chooser *chooser = automatic->chooser;
    Starter *starter = &chooser->starter;
    chooser_expect_frames(chooser, frame, 0);
    pthread_mutex_lock(&chooser->lock);
    const bool is_due = first_row == 0 && ++chooser->frames_begun % FRAMES_PER_ESTIMATE == 0;
    if (is_due && !chooser->wants_gpu)
        chooser->frame_cost = cost_of_frame(frame, chooser->options.backend.exact);
    if (!chooser->wants_gpu && (is_due || chooser->frames_begun == 1))
        decide(chooser);
    const bool wants_gpu = chooser->wants_gpu, compresses = chooser->compresses;
    const WorkCost cost = chooser->frame_cost;
    pthread_mutex_unlock(&chooser->lock);

    const double on_cpu = cost_cpu_seconds(cost, pool_size(automatic->options.pool), compresses);
    if (!wants_gpu ||
        (starter_state(starter) == START_UNDER_WAY &&
         on_cpu < cost_gpu_seconds(cost, starter_speed(starter)) + GPU_START_SECONDS / 2))
        return false;
    Error ignored; // opening the GPU reports it
    if (!starter_wait(starter, &ignored) ||
        cost_gpu_seconds(cost, starter_speed(starter)) <
            cost_cpu_seconds(cost, chooser->options.cores, compresses))
        return true;
    pthread_mutex_lock(&chooser->lock);
    chooser->gpu_proved_slow = true;
    pthread_mutex_unlock(&chooser->lock);
    return false;
}

// Other back ends keep the GPU: it may have had no room for just this one.
static void give_up_gpu(Auto *automatic, const Error *cause) {
    Chooser *chooser = automatic->chooser;
    close_side(&automatic->gpu);
    automatic->gave_up_gpu = true;
    pthread_mutex_lock(&chooser->lock);
    const bool is_first = !chooser->gpu_failed;
    if (is_first)
        chooser->gpu_failure = *cause;
    chooser->gpu_failed = true;
    pthread_mutex_unlock(&chooser->lock);
    if (is_first && chooser->options.gpu->seems_present())
        report_notice(chooser->options.reporter, NOTICE_WARNING,
                      "the CPU draws instead of the GPU, with the same pixels (--backend cpu asks "
                      "for that): %s",
                      cause->message);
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
        (Auto){{"cpu", auto_draw, auto_close, .measure = NULL}, chooser, .options = *options};
    pthread_mutex_lock(&chooser->lock);
    chooser->compresses = options->may_compress;
    pthread_mutex_unlock(&chooser->lock);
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
    else if (chooser->gpu_proved_slow)
        outcome = "; once started, this GPU proved slower than the CPU";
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
