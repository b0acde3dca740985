// Finished 8-bit pixels: a whole picture, or a band of its rows.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { IMAGE_MAX_SIDE = 65535 };

typedef struct {
    uint8_t *pixels; // top row first; RGB, or RGBA with alpha not premultiplied
    size_t stride;   // bytes from one row to the next, at least width * channels
    uint32_t width;
    uint32_t rows;
    uint32_t channels;
} Image;

static inline uint8_t *image_row(const Image *image, uint32_t row) {
    return image->pixels + row * image->stride;
}

static inline Image image_rows(const Image *image, uint32_t first, uint32_t count) {
    const Image rows = {image_row(image, first), image->stride, image->width, count,
                        image->channels};
    return rows;
}
