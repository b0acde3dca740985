// The CPU back end: keeps the buffers, and draws a band window by window. See stages.h.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cpu/stages.h"

typedef struct {
    Backend backend;
    size_t memory;
    size_t capacities[BUFFER_COUNT];
    WindowJob job;
} CpuBackend;

static void release_buffer(CpuBackend *cpu, int name) {
    free(cpu->job.buffers[name]);
    cpu->job.buffers[name] = NULL;
    cpu->capacities[name] = 0;
}

// Keeps the buffers of earlier frames, whose pages are already mapped, and gives one that must grow
// room to grow again, unless that breaks the cap.
static bool reserve_buffers(CpuBackend *cpu, Error *error) {
    const size_t *needs = cpu->job.plan.bytes;
    size_t roomy[BUFFER_COUNT], total = 0;
    for (int name = 0; name < BUFFER_COUNT; name++) {
        const size_t capacity = cpu->capacities[name];
        roomy[name] = needs[name] <= capacity ? capacity : MAX_OF(needs[name], capacity * 3 / 2);
        total += roomy[name];
    }
    const size_t *sizes = total <= cpu->memory ? roomy : needs;
    for (int name = 0; name < BUFFER_COUNT; name++)
        if (cpu->capacities[name] != sizes[name])
            release_buffer(cpu, name);
    for (int name = 0; name < BUFFER_COUNT; name++) {
        if (cpu->job.buffers[name])
            continue;
        cpu->job.buffers[name] = memory_bulk(sizes[name], 1, error);
        if (!cpu->job.buffers[name])
            return error_set(error,
                             "out of memory: could not allocate %.1f MB to draw in; a lower "
                             "--memory, down to 32M, draws in smaller pieces",
                             (double)sizes[name] / 1e6);
        cpu->capacities[name] = sizes[name];
    }
    return true;
}

static bool cpu_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                     Error *error) {
    CpuBackend *cpu = (CpuBackend *)backend;
    WindowJob *job = &cpu->job;
    job->frame = frame;
    job->plan = plan_band(frame, first_row, cpu->memory, pool_size(job->pool));
    if (!frame_prepare(frame, job->pool, error) || !reserve_buffers(cpu, error))
        return false;

    const BandPlan *plan = &job->plan;
    const uint32_t width = frame->canvas.width, channels = canvas_channels(&frame->canvas);
    job->band =
        (Image){job->buffers[BUFFER_PIXELS], (size_t)width * channels, width, plan->rows, channels};
    *band = band_of_pixels(job->band, first_row, frame->canvas.height);
    for (uint32_t left = 0; left < width; left += plan->window_width)
        window_draw(job, (PixelBox){(int32_t)left, (int32_t)first_row,
                                    (int32_t)MIN_OF(left + plan->window_width, width),
                                    (int32_t)(first_row + plan->rows)});
    return true;
}

static void cpu_close(Backend *backend) {
    for (int name = 0; name < BUFFER_COUNT; name++)
        release_buffer((CpuBackend *)backend, name);
    free(backend);
}

Backend *cpu_backend_open_with(const InstructionSet *set, const BackendOptions *options,
                               Error *error) {
    CpuBackend *cpu = memory_zeroed(1, sizeof *cpu, error);
    if (!cpu)
        return NULL;
    cpu->backend = (Backend){"cpu", cpu_draw, cpu_close};
    cpu->memory = options->memory ? options->memory : DEFAULT_MEMORY;
    cpu->job = (WindowJob){.set = set, .pool = options->pool, .exact = options->exact};
    return &cpu->backend;
}

Backend *cpu_backend_open(const BackendOptions *options, Error *error) {
    return cpu_backend_open_with(instruction_set_usable(0), options, error);
}
