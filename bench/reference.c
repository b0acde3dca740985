#include "bench/reference.h"

#include <stdlib.h>

#include "bench/first_frame.h"
#include "kernels/compare.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"
#include "kernels/serial.h"

// Every band costs a pass over all circles, so there are few.
enum { BANDS_PER_THREAD = 2, SAMPLED_BANDS = 8, SAMPLED_SHARE = 32 };

typedef struct {
    uint32_t top;
    Image image;
    double seconds;
    bool painted;
    Error error;
} ReferenceBand;

struct ReferencePicture {
    StoredFrame *stored;
    size_t band_count;
    ReferenceBand bands[];
};

static void paint_band(void *context, size_t task, unsigned worker) {
    (void)worker;
    ReferencePicture *reference = context;
    ReferenceBand *band = &reference->bands[task];
    const double start = clock_seconds();
    band->image.pixels = memory_bulk(band->image.rows, band->image.stride, &band->error);
    band->painted = band->image.pixels && serial_paint_rows(&reference->stored->frame, band->top,
                                                            &band->image, &band->error);
    band->seconds = clock_seconds() - start;
}

// Band `index` of `count`. Sampled bands move through their shares, so that they take in the first
// row, the last, and rows at many offsets from a tile's edge.
static void place_band(ReferenceBand *band, const Canvas *canvas, size_t index, size_t count,
                       bool sampled) {
    const size_t top = canvas->height * index / count;
    const size_t share = canvas->height * (index + 1) / count - top;
    const size_t rows = sampled ? DIVIDE_UP(share, SAMPLED_SHARE) : share;
    const uint32_t channels = canvas_channels(canvas);
    band->top = (uint32_t)(top + (share - rows) * index / MAX_OF(count - 1, 1));
    band->image =
        (Image){NULL, (size_t)canvas->width * channels, canvas->width, (uint32_t)rows, channels};
}

ReferencePicture *reference_load(const BenchOptions *options, const char *input, bool smooth,
                                 Error *error) {
    const bool sampled = options->quick || smooth;
    const size_t most =
        sampled ? SAMPLED_BANDS : (size_t)BANDS_PER_THREAD * pool_size(options->pool);
    StoredFrame *stored = stored_frame_load(options, input, smooth, error);
    ReferencePicture *reference =
        stored ? memory_zeroed(1, sizeof *reference + most * sizeof(ReferenceBand), error) : NULL;
    if (!reference) {
        stored_frame_free(stored);
        return NULL;
    }
    const size_t count = MIN_OF(most, stored->frame.canvas.height);
    reference->stored = stored;
    reference->band_count = count;
    for (size_t i = 0; i < count; i++)
        place_band(&reference->bands[i], &stored->frame.canvas, i, count, sampled);
    pool_run(options->pool, count, paint_band, reference);
    for (size_t i = 0; i < count; i++)
        if (!reference->bands[i].painted) {
            *error = reference->bands[i].error;
            reference_free(reference);
            return NULL;
        }
    return reference;
}

void reference_free(ReferencePicture *reference) {
    if (!reference)
        return;
    for (size_t i = 0; i < reference->band_count; i++)
        free(reference->bands[i].image.pixels);
    stored_frame_free(reference->stored);
    free(reference);
}

const Frame *reference_frame(const ReferencePicture *reference) {
    return &reference->stored->frame;
}

double reference_serial_seconds(const ReferencePicture *reference) {
    double seconds = 0, rows = 0;
    for (size_t i = 0; i < reference->band_count; i++) {
        seconds += reference->bands[i].seconds;
        rows += reference->bands[i].image.rows;
    }
    return seconds * reference->stored->frame.canvas.height / rows;
}

bool reference_check(const ReferencePicture *reference, const Image *image, Error *error) {
    const Canvas *canvas = &reference->stored->frame.canvas;
    if (image->width != canvas->width || image->rows != canvas->height ||
        image->channels != canvas_channels(canvas))
        return error_set(error, "the picture is %u x %u with %u channels, not %u x %u with %u",
                         image->width, image->rows, image->channels, canvas->width, canvas->height,
                         canvas_channels(canvas));
    for (size_t i = 0; i < reference->band_count; i++) {
        const ReferenceBand *band = &reference->bands[i];
        Image part = *image;
        part.pixels = image_row(image, band->top);
        part.rows = band->image.rows;
        const Difference difference = image_compare(&part, &band->image);
        if (difference.largest > CONTRACT_LEVELS)
            return error_set(error, "column %u of row %u is %u levels from the serial painter's",
                             difference.column, band->top + difference.row, difference.largest);
    }
    return true;
}
