// Usage: png_race PICTURE.png
// Encodes a picture into memory on one thread, by turns with circler's writer and with libpng's
// defaults. Checks that both decode to it, and prints the median seconds and the bytes of each.
#include <err.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/write/writer.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"
#include "kernels/core/sort.h"

enum { ROUNDS = 9, CHANNELS = 3 };

typedef struct {
    void (*encode)(const Image *image, Sink sink);
    char *bytes;
    size_t size, capacity;
    double seconds[ROUNDS];
} Runner;

static bool append(void *context, const void *bytes, size_t size, Error *error) {
    Runner *runner = context;
    if (!memory_reserve(&runner->bytes, &runner->capacity, runner->size + size, 1, error))
        return false;
    memcpy(runner->bytes + runner->size, bytes, size);
    runner->size += size;
    return true;
}

static void encode_with_circler(const Image *image, Sink sink) {
    const WriterOptions options = {.compression = COMPRESSION_FAST};
    Error error;
    Writer *writer = png_writer_open(&options, &error);
    const Band band = band_of_pixels(*image, 0, image->rows);
    if (!writer || !writer->write(writer, &band, sink, &error))
        errx(1, "%s", error.message);
    writer_close(writer);
}

static void pass_to_sink(png_structp png, png_bytep bytes, size_t size) {
    const Sink *sink = png_get_io_ptr(png);
    Error error;
    if (!sink->write(sink->context, bytes, size, &error))
        errx(1, "%s", error.message);
}

// With no jump buffer set, libpng reports an error and aborts.
static void encode_with_libpng(const Image *image, Sink sink) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        errx(1, "out of memory");
    png_set_write_fn(png, &sink, pass_to_sink, NULL);
    png_set_IHDR(png, info, image->width, image->rows, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (uint32_t row = 0; row < image->rows; row++)
        png_write_row(png, image_row(image, row));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}

// `began` is the result of one of libpng's png_image_begin_read functions.
static Image finish_decoding(png_image *png, int began) {
    png->format = PNG_FORMAT_RGB;
    const size_t stride = (size_t)png->width * CHANNELS;
    uint8_t *pixels = began ? malloc(stride * png->height) : NULL;
    if (!pixels || !png_image_finish_read(png, NULL, pixels, 0, NULL))
        errx(1, "cannot decode a PNG: %s", png->message);
    return (Image){pixels, stride, png->width, png->height, CHANNELS};
}

static void verify(const Runner *runner, const Image *image) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    const Image decoded =
        finish_decoding(&png, png_image_begin_read_from_memory(&png, runner->bytes, runner->size));
    if (decoded.width != image->width || decoded.rows != image->rows ||
        memcmp(decoded.pixels, image->pixels, image->stride * image->rows) != 0)
        errx(1, "a PNG does not decode to the picture that it was made from");
    free(decoded.pixels);
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: png_race PICTURE.png");
    png_image png = {.version = PNG_IMAGE_VERSION};
    const Image image = finish_decoding(&png, png_image_begin_read_from_file(&png, argv[1]));

    Runner runners[] = {{.encode = encode_with_circler}, {.encode = encode_with_libpng}};
    for (size_t turn = 0; turn < ROUNDS * COUNT_OF(runners); turn++) {
        Runner *runner = &runners[turn % COUNT_OF(runners)];
        runner->size = 0;
        const double start = clock_seconds();
        runner->encode(&image, (Sink){append, runner});
        runner->seconds[turn / COUNT_OF(runners)] = clock_seconds() - start;
    }
    for (size_t i = 0; i < COUNT_OF(runners); i++) {
        verify(&runners[i], &image);
        numbers_sort(runners[i].seconds, ROUNDS);
        if (printf("%.9f %zu\n", runners[i].seconds[ROUNDS / 2], runners[i].size) < 0)
            err(1, "standard output");
        free(runners[i].bytes);
    }
    free(image.pixels);
    return 0;
}
