#include "kernels/backend.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

bool backend_draw_whole(Backend *backend, const Frame *frame, Image *image, Error *error) {
    const Canvas *canvas = &frame->canvas;
    const uint32_t channels = canvas_channels(canvas);
    const size_t stride = (size_t)canvas->width * channels;
    *image = (Image){memory_bulk(canvas->height, stride, error), stride, canvas->width,
                     canvas->height, channels};
    if (!image->pixels)
        return false;
    Band band;
    for (uint32_t top = 0; top < canvas->height; top = band_end(&band)) {
        if (!backend->draw(backend, frame, top, &band, error)) {
            free(image->pixels);
            image->pixels = NULL;
            return false;
        }
        for (uint32_t row = 0; row < band.image.rows; row++)
            memcpy(image_row(image, top + row), image_row(&band.image, row), stride);
    }
    return true;
}

void backend_close(Backend *backend) {
    if (backend)
        backend->close(backend);
}
