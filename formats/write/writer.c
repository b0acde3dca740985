#include "formats/write/writer.h"

#include <strings.h>

static const ImageFormat formats[] = {
    {"png", "\x89PNG\r\n", true, png_writer_open},
    {"ppm", "P6\n", false, ppm_writer_open},
};

const ImageFormat *image_format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

bool image_format_recognises(Bytes head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (bytes_start_with(head, formats[i].signature))
            return true;
    return false;
}

bool writer_finish(Writer *writer, Error *error) {
    return !writer->finish || writer->finish(writer, error);
}

void writer_close(Writer *writer) {
    if (writer)
        writer->close(writer);
}
