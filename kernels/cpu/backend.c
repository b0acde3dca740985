// The CPU back end: keeps the buffers, and draws a band window by window. See stages.h.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cpu/spheres/spheres.h"
#include "kernels/cpu/stages.h"

typedef struct {
    Backend backend;
    size_t memory;
    size_t capacities[BUFFER_COUNT];
    WindowJob job;
    uint32_t sparse_rows; // to try for the next band; see plan_sparse_band()
    SphereMemory spheres;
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

// Takes the buffers that a plan needs, and points `band` at its pixels.
static bool adopt_plan(CpuBackend *cpu, const BandPlan *plan, uint32_t first_row, Band *band,
                       Error *error) {
    WindowJob *job = &cpu->job;
    job->plan = *plan;
    if (!reserve_buffers(cpu, error))
        return false;
    const Canvas *canvas = &job->frame->canvas;
    const uint32_t channels = canvas_channels(canvas);
    job->band = (Image){job->buffers[BUFFER_PIXELS], (size_t)canvas->width * channels,
                        canvas->width, plan->rows, channels};
    *band = band_of_pixels(job->band, first_row, canvas->height);
    return true;
}

static PixelBox window_at(const WindowJob *job, uint32_t left, uint32_t first_row) {
    return (PixelBox){(int32_t)left, (int32_t)first_row,
                      (int32_t)MIN_OF(left + job->plan.window_width, job->frame->canvas.width),
                      (int32_t)(first_row + job->plan.rows)};
}

// Draws a sparse band if one of over `least_rows` fits. It starts from the height that suited the
// band before, halves that where the circles do not fit, and raises it where they leave room.
static bool draw_sparse_band(CpuBackend *cpu, uint32_t first_row, uint32_t least_rows, Band *band,
                             bool *is_drawn, Error *error) {
    WindowJob *job = &cpu->job;
    BandPlan plan = plan_sparse_band(job->frame, cpu->memory, pool_size(job->pool));
    const uint32_t most_rows = MIN_OF(plan.rows, job->frame->canvas.height - first_row);
    uint32_t *wanted = &cpu->sparse_rows;
    *wanted = first_row == 0 ? most_rows : MIN_OF(*wanted, most_rows);
    for (; (plan.rows = *wanted / TILE_SIDE * TILE_SIDE) > least_rows; *wanted = plan.rows / 2) {
        size_t kept = 0;
        if (!adopt_plan(cpu, &plan, first_row, band, error))
            return false;
        *is_drawn = window_draw_in_one_slab(job, window_at(job, 0, first_row), &kept);
        if (*is_drawn) {
            *wanted += kept < plan.slab_circles / 2 ? plan.rows / 4 : 0;
            return true;
        }
    }
    *wanted += least_rows / 8; // so that it is tried again after a dense part of the picture
    return true;
}

static bool draw_circles(CpuBackend *cpu, const Frame *frame, uint32_t first_row, Band *band,
                         Error *error) {
    WindowJob *job = &cpu->job;
    job->frame = frame;
    sphere_memory_release(&cpu->spheres);
    const BandPlan plan = plan_band(frame, first_row, cpu->memory, pool_size(job->pool));
    bool is_drawn = false;
    if (first_row + plan.rows < frame->canvas.height &&
        !draw_sparse_band(cpu, first_row, plan.rows * 3 / 2, band, &is_drawn, error))
        return false;
    if (is_drawn)
        return true;
    if (!adopt_plan(cpu, &plan, first_row, band, error))
        return false;
    for (uint32_t left = 0; left < frame->canvas.width; left += plan.window_width)
        window_draw(job, window_at(job, left, first_row));
    return true;
}

static void release_buffers(CpuBackend *cpu) {
    for (int name = 0; name < BUFFER_COUNT; name++)
        release_buffer(cpu, name);
}

static bool draw_spheres(CpuBackend *cpu, const Frame *frame, uint32_t first_row, Band *band,
                         Error *error) {
    release_buffers(cpu);
    return spheres_draw_band(&cpu->spheres, cpu->memory, cpu->job.pool, cpu->job.exact, frame,
                             first_row, band, error);
}

static bool cpu_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                     Error *error) {
    CpuBackend *cpu = (CpuBackend *)backend;
    if (!frame_prepare(frame, cpu->job.pool, error) ||
        !(frame->spheres ? draw_spheres : draw_circles)(cpu, frame, first_row, band, error))
        return false;
    overlay_paint(frame->overlay, first_row, &band->image, cpu->job.pool);
    return true;
}

static void cpu_close(Backend *backend) {
    release_buffers((CpuBackend *)backend);
    sphere_memory_release(&((CpuBackend *)backend)->spheres);
    free(backend);
}

Backend *cpu_backend_open_with(const InstructionSet *set, const BackendOptions *options,
                               Error *error) {
    CpuBackend *cpu = memory_zeroed(1, sizeof *cpu, error);
    if (!cpu)
        return NULL;
    cpu->backend = (Backend){"cpu", cpu_draw, cpu_close, .measure = NULL};
    cpu->memory = options->memory ? options->memory : DEFAULT_MEMORY;
    cpu->job = (WindowJob){.set = set, .pool = options->pool, .exact = options->exact};
    return &cpu->backend;
}

Backend *cpu_backend_open(const BackendOptions *options, Error *error) {
    return cpu_backend_open_with(instruction_set_usable(0), options, error);
}
