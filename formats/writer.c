#include "formats/writer.h"

#include <strings.h>

static const ImageFormat formats[] = {
    {"png", true, png_writer_open},
    {"ppm", false, ppm_writer_open},
};

const ImageFormat *image_format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

void writer_close(Writer *writer) {
    if (writer)
        writer->close(writer);
}
