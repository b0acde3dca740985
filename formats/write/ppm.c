// The pixels as they are: after a line of text in binary PPM, and alone for a video's encoder.
#include <stdio.h>
#include <stdlib.h>

#include "formats/write/writer.h"
#include "kernels/core/memory.h"

static bool write_header(uint32_t width, uint32_t height, Sink sink, Error *error) {
    char header[32];
    const int length = snprintf(header, sizeof header, "P6\n%u %u\n255\n", width, height);
    return sink.write(sink.context, header, (size_t)length, error);
}

static bool raw_write(Writer *writer, const Band *band, Sink sink, Error *error) {
    (void)writer;
    const Image *image = &band->image;
    const size_t row_size = (size_t)image->width * image->channels;
    const uint32_t rows_at_once = image->stride == row_size ? image->rows : 1;
    for (uint32_t row = 0; row < image->rows; row += rows_at_once)
        if (!sink.write(sink.context, image_row(image, row), rows_at_once * row_size, error))
            return false;
    return true;
}

static bool ppm_write(Writer *writer, const Band *band, Sink sink, Error *error) {
    const Image *image = &band->image;
    if (image->channels != 3)
        return error_set(error, "PPM cannot hold transparency; write PNG, or give an opaque "
                                "--background");
    return (band->first_row > 0 || write_header(image->width, band->picture_height, sink, error)) &&
           raw_write(writer, band, sink, error);
}

static void raw_close(Writer *writer) {
    free(writer);
}

Writer *raw_writer_open(const WriterOptions *options, Error *error) {
    (void)options;
    Writer *writer = memory_zeroed(1, sizeof *writer, error);
    if (writer)
        *writer = (Writer){.write = raw_write, .close = raw_close};
    return writer;
}

Writer *ppm_writer_open(const WriterOptions *options, Error *error) {
    Writer *writer = raw_writer_open(options, error);
    if (writer)
        writer->write = ppm_write;
    return writer;
}
