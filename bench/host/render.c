#include <stdlib.h>
#include <string.h>

#include "bench/host/trials.h"
#include "kernels/core/memory.h"

typedef struct {
    Trial trial;
    const Frame *frame;
    Backend *backend;
    Image picture;   // the back end's own pixels, where one band holds them all
    Image assembled; // otherwise these
} Drawing;

static bool drawing_prepare(Trial *trial, Error *error) {
    (void)error;
    const Image *picture = &((Drawing *)trial)->picture;
    for (uint32_t row = 0; row < picture->rows; row++)
        memset(image_row(picture, row), SPOILED_BYTE, (size_t)picture->width * picture->channels);
    return true;
}

static bool assemble(Drawing *drawing, const Image *band, uint32_t top, Error *error) {
    Image *whole = &drawing->assembled;
    const size_t stride = (size_t)band->width * band->channels;
    const uint32_t height = drawing->frame->canvas.height;
    if (!whole->pixels)
        *whole = (Image){memory_bulk(height, stride, error), stride, band->width, height,
                         band->channels};
    for (uint32_t row = 0; whole->pixels && row < band->rows; row++)
        memcpy(image_row(whole, top + row), image_row(band, row), stride);
    return whole->pixels != NULL;
}

static bool drawing_run(Trial *trial, Error *error) {
    Drawing *drawing = (Drawing *)trial;
    const uint32_t height = drawing->frame->canvas.height;
    Band band = {0};
    for (uint32_t top = 0; top < height; top = band_end(&band))
        if (!drawing->backend->draw(drawing->backend, drawing->frame, top, &band, error) ||
            (band.image.rows < height && !assemble(drawing, &band.image, top, error)))
            return false;
    drawing->picture = band.image.rows < height ? drawing->assembled : band.image;
    return true;
}

static bool drawing_fetch(Trial *trial, Outcome *outcome, Error *error) {
    (void)error;
    outcome->image = ((Drawing *)trial)->picture;
    return true;
}

static void drawing_close(Trial *trial) {
    Drawing *drawing = (Drawing *)trial;
    backend_close(drawing->backend);
    free(drawing->assembled.pixels);
    free(drawing);
}

static Trial *drawing_open(BackendOpen *open, const Problem *problem, Error *error) {
    Drawing *drawing = memory_zeroed(1, sizeof *drawing, error);
    if (!drawing)
        return NULL;
    drawing->trial =
        (Trial){drawing_prepare, drawing_run, drawing_fetch, drawing_close, NULL, NULL};
    drawing->frame = problem->frame;
    drawing->backend = open(&problem->options, error);
    if (drawing->backend)
        return &drawing->trial;
    free(drawing);
    return NULL;
}

Trial *cpu_render_open(const Problem *problem, Refusal *refusal) {
    return drawing_open(cpu_backend_open, problem, &refusal->error);
}

Trial *serial_render_open(const Problem *problem, Refusal *refusal) {
    return drawing_open(serial_backend_open, problem, &refusal->error);
}
