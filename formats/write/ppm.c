// Binary PPM: a line of text, then the pixels as they are.
#include <stdio.h>
#include <stdlib.h>

#include "formats/write/writer.h"
#include "kernels/core/memory.h"

static bool write_header(uint32_t width, uint32_t height, Sink sink, Error *error) {
    char header[32];
    const int length = snprintf(header, sizeof header, "P6\n%u %u\n255\n", width, height);
    return sink.write(sink.context, header, (size_t)length, error);
}

static bool ppm_write(Writer *writer, const Band *band, Sink sink, Error *error) {
    (void)writer;
    const Image *image = &band->image;
    if (image->channels != 3)
        return error_set(error, "PPM cannot hold transparency; write PNG, or give an opaque "
                                "--background");
    if (band->first_row == 0 && !write_header(image->width, band->picture_height, sink, error))
        return false;
    const size_t row_size = (size_t)image->width * image->channels;
    const uint32_t rows_at_once = image->stride == row_size ? image->rows : 1;
    for (uint32_t row = 0; row < image->rows; row += rows_at_once)
        if (!sink.write(sink.context, image_row(image, row), rows_at_once * row_size, error))
            return false;
    return true;
}

static void ppm_close(Writer *writer) {
    free(writer);
}

Writer *ppm_writer_open(const WriterOptions *options, Error *error) {
    (void)options;
    Writer *writer = memory_zeroed(1, sizeof *writer, error);
    if (writer)
        *writer = (Writer){.write = ppm_write, .close = ppm_close};
    return writer;
}
