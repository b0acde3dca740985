#include "formats/write/writer.h"

#include <strings.h>

#include "formats/write/video.h"

static const ImageFormat formats[] = {
    {"png", "\x89PNG\r\n", 0, true, png_writer_open, NULL},
    {"ppm", "P6\n", 0, false, ppm_writer_open, NULL},
    {"mp4", "ftypiso", 4, false, raw_writer_open, &video_mp4},
    {"webm", "\x1A\x45\xDF\xA3", 0, true, raw_writer_open, &video_webm},
    {"mkv", "\x1A\x45\xDF\xA3", 0, true, raw_writer_open, &video_mkv},
    {"mov", "ftypqt", 4, true, raw_writer_open, &video_mov},
    {"gif", "GIF89a", 0, true, raw_writer_open, &video_gif},
};

const ImageFormat *image_format_at(size_t index) {
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

const ImageFormat *image_format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

bool image_format_recognises(Bytes head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const size_t at = MIN_OF(formats[i].signature_at, head.size);
        if (bytes_start_with((Bytes){head.data + at, head.size - at}, formats[i].signature))
            return true;
    }
    return false;
}

void writer_close(Writer *writer) {
    if (writer)
        writer->close(writer);
}
