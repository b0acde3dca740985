// The serial painter: one circle after another, back to front, with double-precision sums.
// Every other back end is judged against it, so it is kept plain.
#include "kernels/serial.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/ink.h"

enum { CIRCLES_PER_READ = 2048 };
#define DEFAULT_MEMORY ((size_t)512 << 20)

typedef union {
    struct {
        double red, green, blue, alpha; // premultiplied
    } over;
    InkSums ink;
} PixelSums;

typedef struct {
    Backend backend;
    size_t memory;
    uint8_t *pixels;
} Serial;

static void blend(PixelSums *sums, Blend kind, Fragment fragment) {
    if (kind == BLEND_OVER) {
        const double alpha = fragment.alpha;
        sums->over.red = alpha * (double)fragment.red + (1 - alpha) * sums->over.red;
        sums->over.green = alpha * (double)fragment.green + (1 - alpha) * sums->over.green;
        sums->over.blue = alpha * (double)fragment.blue + (1 - alpha) * sums->over.blue;
        sums->over.alpha = alpha + (1 - alpha) * sums->over.alpha;
    } else {
        const Ink ink = ink_of_fragment(fragment);
        sums->ink.red += (uint32_t)ink.red;
        sums->ink.green += (uint32_t)ink.green;
        sums->ink.blue += (uint32_t)ink.blue;
        sums->ink.alpha += (uint32_t)ink.alpha;
    }
}

static void paint_circle(const Canvas *canvas, PixelBox band, PixelSums *sums, Disc disc,
                         Color color, DrawMode mode) {
    const PreparedDisc prepared = disc_prepare(disc, mode);
    const PixelBox box = disc_box(canvas, disc, band);
    for (int32_t row = box.top; row < box.bottom; row++) {
        PixelSums *row_sums = sums + (size_t)(row - band.top) * canvas->width;
        for (int32_t column = box.left; column < box.right; column++) {
            const Fragment fragment = disc_fragment(
                prepared, color, canvas_column_x(canvas, column), canvas_row_y(canvas, row), mode);
            if (fragment.reached)
                blend(&row_sums[column], canvas->blend, fragment);
        }
    }
}

static void paint_layer(const Frame *frame, PixelBox band, PixelSums *sums, const Layer *layer) {
    const DrawMode mode = draw_mode(&frame->canvas, layer->shading, &layer->stroke);
    Disc discs[CIRCLES_PER_READ];
    Color colors[CIRCLES_PER_READ];
    for (uint64_t first = 0; first < layer->count; first += CIRCLES_PER_READ) {
        const size_t count = (size_t)MIN_OF(layer->count - first, CIRCLES_PER_READ);
        frame_read(frame, layer->first + first, count, discs, colors);
        for (size_t i = 0; i < count; i++)
            paint_circle(&frame->canvas, band, sums, discs[i], colors[i], mode);
    }
}

static Levels finish_pixel(const Frame *frame, const PixelSums *sums, Pixels background) {
    const bool has_alpha = canvas_channels(&frame->canvas) == 4;
    if (frame->canvas.blend == BLEND_ADD) {
        const Ink ink = {(float)sums->ink.red, (float)sums->ink.green, (float)sums->ink.blue,
                         (float)sums->ink.alpha};
        return added_finish(ink, background, has_alpha);
    }
    if (frame->canvas.blend == BLEND_MEAN)
        return pixels_finish(pixels_of_color(mean_color(frame->density, sums->ink)), background,
                             has_alpha);
    const Color color = frame->canvas.blend == BLEND_DENSITY
                            ? density_color(frame->density, sums->ink.alpha)
                            : (Color){(float)sums->over.red, (float)sums->over.green,
                                      (float)sums->over.blue, (float)sums->over.alpha};
    return pixels_finish(pixels_of_color(color), background, has_alpha);
}

static void finish_band(const Frame *frame, uint32_t first_row, const PixelSums *sums,
                        const Image *band) {
    for (uint32_t row = 0; row < band->rows; row++) {
        const Pixels background =
            pixels_of_color(background_of_row(&frame->canvas, (int32_t)(first_row + row)));
        uint8_t *pixel = image_row(band, row);
        for (uint32_t column = 0; column < band->width; column++, pixel += band->channels)
            levels_store(finish_pixel(frame, sums++, background), pixel, band->channels);
    }
}

static bool paint_flat(const Frame *frame, uint32_t first_row, const Image *band, Error *error) {
    PixelSums *sums = memory_zeroed((size_t)band->rows * band->width, sizeof *sums, error);
    if (!sums)
        return false;
    const PixelBox box = {0, (int32_t)first_row, (int32_t)band->width,
                          (int32_t)(first_row + band->rows)};
    for (size_t i = 0; i < frame->layer_count; i++)
        paint_layer(frame, box, sums, &frame->layers[i]);
    finish_band(frame, first_row, sums, band);
    free(sums);
    return true;
}

bool serial_paint_rows(const Frame *frame, uint32_t first_row, const Image *band, Error *error) {
    if (!(frame->spheres ? serial_paint_spheres : paint_flat)(frame, first_row, band, error))
        return false;
    overlay_paint(frame->overlay, first_row, band, NULL);
    return true;
}

static bool serial_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                        Error *error) {
    Serial *serial = (Serial *)backend;
    const Canvas *canvas = &frame->canvas;
    const uint32_t channels = canvas_channels(canvas);
    const size_t rows_that_fit = serial->memory / (canvas->width * (sizeof(PixelSums) + channels));
    const uint32_t rows = (uint32_t)MIN_OF(rows_that_fit, canvas->height - first_row);
    const size_t stride = (size_t)canvas->width * channels;

    if (!frame_prepare(frame, NULL, error))
        return false;
    free(serial->pixels);
    serial->pixels = memory_bulk(rows, stride, error);
    const Image image = {serial->pixels, stride, canvas->width, rows, channels};
    *band = band_of_pixels(image, first_row, canvas->height);
    return serial->pixels && serial_paint_rows(frame, first_row, &image, error);
}

static void serial_close(Backend *backend) {
    free(((Serial *)backend)->pixels);
    free(backend);
}

Backend *serial_backend_open(const BackendOptions *options, Error *error) {
    Serial *serial = memory_zeroed(1, sizeof *serial, error);
    if (!serial)
        return NULL;
    serial->backend = (Backend){"serial", serial_draw, serial_close, .measure = NULL};
    serial->memory = options->memory ? options->memory : DEFAULT_MEMORY;
    return &serial->backend;
}
