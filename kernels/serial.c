// The serial painter: one circle after another, back to front, with double-precision sums.
// Every other back end is judged against it, so it is kept plain.
#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/core/memory.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/ink.h"

enum { CIRCLES_PER_READ = 4096 };
#define DEFAULT_MEMORY ((size_t)512 << 20)

typedef union {
    struct {
        double red, green, blue, alpha; // premultiplied
    } over;
    struct {
        uint64_t red, green, blue, alpha;
    } ink;
} Sums;

typedef struct {
    Backend backend;
    size_t memory;
    uint8_t *pixels;
    Disc discs[CIRCLES_PER_READ];
    Color colors[CIRCLES_PER_READ];
} Serial;

static void blend(Sums *sums, Blend mode, Stroke stroke) {
    if (mode == BLEND_OVER) {
        const double alpha = stroke.alpha;
        sums->over.red = alpha * (double)stroke.red + (1 - alpha) * sums->over.red;
        sums->over.green = alpha * (double)stroke.green + (1 - alpha) * sums->over.green;
        sums->over.blue = alpha * (double)stroke.blue + (1 - alpha) * sums->over.blue;
        sums->over.alpha = alpha + (1 - alpha) * sums->over.alpha;
    } else {
        const Ink ink = ink_of_stroke(stroke);
        sums->ink.red += (uint32_t)ink.red;
        sums->ink.green += (uint32_t)ink.green;
        sums->ink.blue += (uint32_t)ink.blue;
        sums->ink.alpha += (uint32_t)ink.alpha;
    }
}

static void paint_circle(const Canvas *canvas, PixelBox band, Sums *sums, Disc disc, Color color,
                         Shading shading) {
    const Technique technique = {canvas->edges, shading, canvas->giant_radius};
    const Brush brush = brush_make(disc, technique);
    const PixelBox box = disc_box(canvas, disc, band);
    for (int32_t row = box.top; row < box.bottom; row++) {
        Sums *row_sums = sums + (size_t)(row - band.top) * canvas->width;
        for (int32_t column = box.left; column < box.right; column++) {
            const Stroke stroke = brush_stroke(brush, color, canvas_column_x(canvas, column),
                                               canvas_row_y(canvas, row), technique);
            if (stroke.reached)
                blend(&row_sums[column], canvas->blend, stroke);
        }
    }
}

static void paint_layer(Serial *serial, const Canvas *canvas, PixelBox band, Sums *sums,
                        const Layer *layer) {
    for (uint64_t first = 0; first < layer->count; first += CIRCLES_PER_READ) {
        const size_t count = (size_t)MIN_OF(layer->count - first, CIRCLES_PER_READ);
        layer->read(layer->source, first, count, serial->discs, serial->colors);
        for (size_t i = 0; i < count; i++)
            paint_circle(canvas, band, sums, serial->discs[i], serial->colors[i], layer->shading);
    }
}

static Levels finish_pixel(const Frame *frame, const Sums *sums, Pixels background) {
    const bool has_alpha = canvas_channels(&frame->canvas) == 4;
    if (frame->canvas.blend == BLEND_ADD) {
        const Ink ink = {(float)sums->ink.red, (float)sums->ink.green, (float)sums->ink.blue,
                         (float)sums->ink.alpha};
        return added_finish(ink, background, has_alpha);
    }
    const Color color = frame->canvas.blend == BLEND_DENSITY
                            ? density_color(frame->density, sums->ink.alpha)
                            : (Color){(float)sums->over.red, (float)sums->over.green,
                                      (float)sums->over.blue, (float)sums->over.alpha};
    return pixels_finish(pixels_of_color(color), background, has_alpha);
}

static void finish_band(const Frame *frame, uint32_t first_row, const Sums *sums, Image *band) {
    for (uint32_t row = 0; row < band->rows; row++) {
        const Pixels background =
            pixels_of_color(background_of_row(&frame->canvas, (int32_t)(first_row + row)));
        uint8_t *pixel = image_row(band, row);
        for (uint32_t column = 0; column < band->width; column++, pixel += band->channels) {
            const Levels levels = finish_pixel(frame, sums++, background);
            pixel[0] = (uint8_t)levels.red;
            pixel[1] = (uint8_t)levels.green;
            pixel[2] = (uint8_t)levels.blue;
            if (band->channels == 4)
                pixel[3] = (uint8_t)levels.alpha;
        }
    }
}

static bool serial_draw(Backend *backend, const Frame *frame, uint32_t first_row, Image *band,
                        Error *error) {
    Serial *serial = (Serial *)backend;
    const Canvas *canvas = &frame->canvas;
    const uint32_t channels = canvas_channels(canvas);
    const size_t rows_that_fit = serial->memory / (canvas->width * (sizeof(Sums) + channels));
    const uint32_t rows = (uint32_t)MIN_OF(rows_that_fit, canvas->height - first_row);
    const size_t pixel_count = (size_t)rows * canvas->width;

    free(serial->pixels);
    serial->pixels = memory_bulk(pixel_count, channels, error);
    Sums *sums = serial->pixels ? memory_zeroed(pixel_count, sizeof *sums, error) : NULL;
    if (!sums)
        return false;

    const PixelBox box = {0, (int32_t)first_row, (int32_t)canvas->width,
                          (int32_t)(first_row + rows)};
    for (size_t i = 0; i < frame->layer_count; i++)
        paint_layer(serial, canvas, box, sums, &frame->layers[i]);

    *band =
        (Image){serial->pixels, (size_t)canvas->width * channels, canvas->width, rows, channels};
    finish_band(frame, first_row, sums, band);
    free(sums);
    return true;
}

static void serial_close(Backend *backend) {
    free(((Serial *)backend)->pixels);
    free(backend);
}

Backend *serial_backend_open(const BackendOptions *options, Error *error) {
    Serial *serial = memory_zeroed(1, sizeof *serial, error);
    if (!serial)
        return NULL;
    serial->backend = (Backend){"serial", serial_draw, serial_close};
    serial->memory = (options->memory ? options->memory : DEFAULT_MEMORY) - sizeof *serial;
    return &serial->backend;
}
