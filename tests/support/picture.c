#include "tests/support/picture.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/compare.h"

enum { PNG_SIGNATURE_SIZE = 8, PNG_CHUNK_OVERHEAD = 12 };

static Image picture_make(uint32_t width, uint32_t rows, uint32_t channels) {
    if (width == 0 || rows == 0 || width > IMAGE_MAX_SIDE || rows > IMAGE_MAX_SIDE)
        test_fail("a picture claims to be %u x %u", width, rows);
    const size_t stride = (size_t)width * channels;
    return (Image){test_keep(malloc(stride * rows)), stride, width, rows, channels};
}

static size_t png_length(const char *data, size_t size) {
    for (size_t at = PNG_SIGNATURE_SIZE; at + PNG_CHUNK_OVERHEAD <= size;) {
        if (memcmp(data + at + 4, "IEND", 4) == 0)
            return at + PNG_CHUNK_OVERHEAD;
        at += (size_t)png_get_uint_32((png_const_bytep)data + at) + PNG_CHUNK_OVERHEAD;
    }
    test_fail("a PNG is cut short");
}

static Image decode_png(const char *data, size_t size, size_t *used) {
    *used = png_length(data, size);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, data, *used))
        test_fail("bad PNG: %s", png.message);
    png.format = png.format & PNG_FORMAT_FLAG_ALPHA ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
    const Image image = picture_make(png.width, png.height, PNG_IMAGE_PIXEL_CHANNELS(png.format));
    // A wrong checksum is only a warning to libpng.
    if (!png_image_finish_read(&png, NULL, image.pixels, 0, NULL) || png.warning_or_error)
        test_fail("bad PNG: %s", png.message);
    return image;
}

static Image decode_ppm(const char *data, size_t size, size_t *used) {
    char *header = test_text("%.*s", (int)MIN_OF(size, 32), data), *at = header + strlen("P6");
    const unsigned long width = strtoul(at, &at, 10), rows = strtoul(at, &at, 10);
    if (strtoul(at, &at, 10) != UINT8_MAX || *at != '\n')
        test_fail("bad PPM header");
    const size_t start = (size_t)(at + 1 - header);
    const Image image = picture_make((uint32_t)width, (uint32_t)rows, 3);
    *used = start + image.stride * image.rows;
    if (*used > size)
        test_fail("a PPM is cut short");
    memcpy(image.pixels, data + start, *used - start);
    return image;
}

Image picture_next(const char **data, size_t *size) {
    if (*size < PNG_SIGNATURE_SIZE)
        test_fail("expected a picture, and found %zu bytes", *size);
    size_t used = 0;
    const bool is_ppm = memcmp(*data, "P6", 2) == 0;
    const Image image = is_ppm ? decode_ppm(*data, *size, &used) : decode_png(*data, *size, &used);
    *data += used;
    *size -= used;
    return image;
}

Image picture_decode(const char *data, size_t size) {
    const Image image = picture_next(&data, &size);
    if (size > 0)
        test_fail("%zu bytes follow the picture", size);
    return image;
}

Image picture_read(const char *path) {
    const Bytes bytes = file_read(path);
    return picture_decode(bytes.data, bytes.size);
}

uint32_t picture_pixel(Image image, uint32_t column, uint32_t row) {
    if (column >= image.width || row >= image.rows)
        test_fail("(%u, %u) is outside a %u x %u picture", column, row, image.width, image.rows);
    uint32_t value = 0;
    for (uint32_t channel = 0; channel < image.channels; channel++)
        value = value << 8 | image_row(&image, row)[column * image.channels + channel];
    return value;
}

static void check_identical(Image actual, Image expected, const char *file, int line) {
    for (uint32_t row = 0; row < actual.rows; row++) {
        const size_t size = (size_t)actual.width * actual.channels;
        if (memcmp(image_row(&actual, row), image_row(&expected, row), size) == 0)
            continue;
        uint32_t column = 0;
        while (picture_pixel(actual, column, row) == picture_pixel(expected, column, row))
            column++;
        test_fail("%s:%d: pixel (%u, %u) is %06x, not %06x", file, line, column, row,
                  picture_pixel(actual, column, row), picture_pixel(expected, column, row));
    }
}

void check_pictures(Image actual, Image expected, unsigned levels, const char *file, int line) {
    if (actual.width != expected.width || actual.rows != expected.rows ||
        actual.channels != expected.channels)
        test_fail("%s:%d: the picture is %u x %u x %u, not %u x %u x %u", file, line, actual.width,
                  actual.rows, actual.channels, expected.width, expected.rows, expected.channels);
    if (levels == 0) {
        check_identical(actual, expected, file, line);
        return;
    }
    const Difference difference = image_compare(&actual, &expected);
    if (difference.largest > levels)
        test_fail("%s:%d: pixel (%u, %u) is %06x, which is %u levels from %06x", file, line,
                  difference.column, difference.row,
                  picture_pixel(actual, difference.column, difference.row), difference.largest,
                  picture_pixel(expected, difference.column, difference.row));
}
