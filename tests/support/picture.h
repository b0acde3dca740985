// Decodes the pictures that circler writes, with none of circler's own code, and checks them.
#pragma once

#include "kernels/core/image.h"
#include "tests/support/scratch.h"

// A PNG or a binary PPM, told from its content. It has 4 channels only where the file has alpha.
Image picture_read(const char *path);

// Decodes the first picture of a stream, and moves `data` and `size` past it.
Image picture_next(const char **data, size_t *size);

// The same for bytes that must hold exactly one picture.
Image picture_decode(const char *data, size_t size);

// Channels from the high byte down: 0xRRGGBB, or 0xRRGGBBAA. Rows count from the top.
uint32_t picture_pixel(Image image, uint32_t column, uint32_t row);

// The pictures have one shape, and no channel differs by more than `levels`. With 0 levels the
// bytes are identical; with more, colours are compared after multiplying by any alpha.
void check_pictures(Image actual, Image expected, unsigned levels, const char *file, int line);
#define assert_pictures_within(actual, expected, levels)                                           \
    check_pictures(actual, expected, levels, __FILE__, __LINE__)
#define assert_pictures_equal(actual, expected) assert_pictures_within(actual, expected, 0)
