#include <stdlib.h>
#include <string.h>

#include "bench/host/workloads.h"
#include "kernels/core/memory.h"

typedef struct {
    Workload workload;
    const Frame *frame;
    Backend *backend;
    Image picture;   // the back end's own pixels, where one band holds them all
    Image assembled; // otherwise these
} RenderWorkload;

static bool render_prepare(Workload *workload, Error *error) {
    (void)error;
    const Image *picture = &((RenderWorkload *)workload)->picture;
    for (uint32_t row = 0; row < picture->rows; row++)
        memset(image_row(picture, row), UNWRITTEN_BYTE, (size_t)picture->width * picture->channels);
    return true;
}

static bool assemble(RenderWorkload *self, const Image *band, uint32_t top, Error *error) {
    Image *whole = &self->assembled;
    const size_t stride = (size_t)band->width * band->channels;
    const uint32_t height = self->frame->canvas.height;
    if (!whole->pixels)
        *whole = (Image){memory_bulk(height, stride, error), stride, band->width, height,
                         band->channels};
    for (uint32_t row = 0; whole->pixels && row < band->rows; row++)
        memcpy(image_row(whole, top + row), image_row(band, row), stride);
    return whole->pixels != NULL;
}

static bool render_run(Workload *workload, Error *error) {
    RenderWorkload *self = (RenderWorkload *)workload;
    const uint32_t height = self->frame->canvas.height;
    Band band = {0};
    for (uint32_t top = 0; top < height; top = band_end(&band))
        if (!self->backend->draw(self->backend, self->frame, top, &band, error) ||
            (band.image.rows < height && !assemble(self, &band.image, top, error)))
            return false;
    self->picture = band.image.rows < height ? self->assembled : band.image;
    return true;
}

static bool render_fetch(Workload *workload, WorkloadOutput *output, Error *error) {
    (void)error;
    output->image = ((RenderWorkload *)workload)->picture;
    return true;
}

static void render_close(Workload *workload) {
    RenderWorkload *self = (RenderWorkload *)workload;
    backend_close(self->backend);
    free(self->assembled.pixels);
    free(self);
}

static Workload *render_open(BackendOpen *open, const BenchProblem *problem, Error *error) {
    RenderWorkload *self = memory_zeroed(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->workload = (Workload){render_prepare, render_run, render_fetch, render_close, NULL, NULL};
    self->frame = problem->frame;
    self->backend = open(&problem->options, error);
    if (self->backend)
        return &self->workload;
    free(self);
    return NULL;
}

Workload *cpu_render_open(const BenchProblem *problem, WorkloadFailure *failure) {
    return render_open(cpu_backend_open, problem, &failure->error);
}

Workload *serial_render_open(const BenchProblem *problem, WorkloadFailure *failure) {
    return render_open(serial_backend_open, problem, &failure->error);
}
