#include "tests/kernels/model.h"

#include <stdlib.h>

#include "tests/support/testing.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

static void paint_behind(const Frame *frame, uint64_t index, float closed_below, Pixels *pixels) {
    const Canvas *canvas = &frame->canvas;
    Disc disc;
    Color color;
    frame_read(frame, index, 1, &disc, &color);
    const Slab slab = frame_slab_before(frame, index + 1, 1);
    const DrawMode mode = draw_mode(canvas, slab.shading, &slab.stroke);
    const PreparedDisc prepared = disc_prepare(disc, mode);
    const PixelBox box =
        disc_box(canvas, disc, (PixelBox){0, 0, (int32_t)canvas->width, (int32_t)canvas->height});
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            Pixels *pixel = &pixels[(size_t)row * canvas->width + (size_t)column];
            const Fragment fragment = disc_fragment(
                prepared, color, canvas_column_x(canvas, column), canvas_row_y(canvas, row), mode);
            *pixel = pixels_paint_behind(*pixel, pixels_open(*pixel, closed_below), fragment);
        }
}

Image model_draw(const Frame *frame, bool exact) {
    const Canvas *canvas = &frame->canvas;
    const uint32_t channels = canvas_channels(canvas);
    const size_t count = (size_t)canvas->width * canvas->height, mark = test_mark();
    Pixels *pixels = test_keep(calloc(count, sizeof *pixels));
    for (size_t i = 0; i < count; i++)
        pixels[i] = pixels_blank();
    for (uint64_t index = frame_circle_count(frame); index-- > 0;)
        paint_behind(frame, index, exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW, pixels);

    const Image image = {malloc(count * channels), (size_t)canvas->width * channels, canvas->width,
                         canvas->height, channels};
    if (!image.pixels)
        test_fail("no memory for the model's picture");
    for (size_t i = 0; i < count; i++) {
        const Color background = background_of_row(canvas, (int32_t)(i / canvas->width));
        const Levels levels = pixels_finish(pixels[i], pixels_of_color(background), channels == 4);
        levels_store(levels, image.pixels + i * channels, channels);
    }
    test_release(mark);
    return image;
}

FrameBuilder *builder_make(Canvas canvas, size_t capacity) {
    FrameBuilder *builder = test_keep(calloc(1, sizeof *builder));
    builder->discs = test_keep(calloc(capacity, sizeof *builder->discs));
    builder->colors = test_keep(calloc(capacity, sizeof *builder->colors));
    builder->capacity = capacity;
    builder->layer = (Layer){.discs = builder->discs, .colors = builder->colors};
    builder->frame = (Frame){.canvas = canvas, .layers = &builder->layer, .layer_count = 1};
    return builder;
}

void builder_add(FrameBuilder *builder, double x, double y, double radius, Color color) {
    const Canvas *canvas = &builder->frame.canvas;
    const double unit = canvas_units_per_pixel(canvas);
    const uint64_t index = builder->layer.count++;
    assert_true(index < builder->capacity);
    builder->discs[index] = disc_place(canvas, x * unit, y * unit, radius * unit);
    builder->colors[index] = color;
}
