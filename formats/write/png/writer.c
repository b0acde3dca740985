// Cuts bands into strips at fixed rows, deflates a batch of them at a time on all threads, and has
// one thread write each batch while the next is deflated. Strips that come deflated are only
// written.
#include <stdlib.h>
#include <string.h>

#include "formats/write/png/chunks.h"
#include "formats/write/png/filter.h"
#include "formats/write/png/strip.h"
#include "kernels/core/memory.h"

// Enough to even out strips that differ in cost. A lone thread takes one, and stays in its cache.
enum { STRIPS_PER_THREAD = 4 };
// Beyond this, more threads would only wait for the one that writes.
enum { MOST_STRIPS_PER_BATCH = 256 };

typedef struct {
    Strip *strips;
    size_t count;
} Batch;

// What is allocated for pictures of one shape.
typedef struct {
    uint32_t width, height, channels;
    uint32_t strip_rows;
    size_t batch_size;
    StripEncoder **encoders; // one for each thread of the pool
    Strip *strips;           // two batches
    uint8_t *compressed;     // their bytes
    uint8_t *held; // the row above the next strip, then those of its rows that a band ended with
} Buffers;

typedef struct {
    Writer writer;
    WriterOptions options;
    Buffers buffers;
    Chunks chunks;
    Batch filling, deflated;
    Error *error;
    bool write_failed;
} PngWriter;

static void buffers_free(Buffers *buffers, unsigned threads) {
    for (unsigned i = 0; buffers->encoders && i < threads; i++)
        strip_encoder_close(buffers->encoders[i]);
    free((void *)buffers->encoders);
    free(buffers->strips);
    free(buffers->compressed);
    free(buffers->held);
    *buffers = (Buffers){0};
}

static bool buffers_allocate(Buffers *buffers, const WriterOptions *options, const Image *band,
                             uint32_t height, Error *error) {
    const unsigned threads = pool_size(options->pool);
    buffers->strip_rows = MIN_OF(strip_height(options->compression, band), height);
    const Image largest = {NULL, 0, band->width, buffers->strip_rows, band->channels};
    const size_t capacity = strip_capacity(&largest);
    buffers->batch_size =
        threads == 1 ? 1 : MIN_OF(STRIPS_PER_THREAD * threads, MOST_STRIPS_PER_BATCH);

    const size_t slots = 2 * buffers->batch_size;
    // Most of `compressed` and `held` is never touched, so huge pages would only cost time.
    if (!(buffers->encoders = (StripEncoder **)memory_zeroed(threads, sizeof(void *), error)) ||
        !(buffers->strips = memory_zeroed(slots, sizeof(Strip), error)) ||
        !(buffers->compressed = memory_zeroed(slots, capacity, error)) ||
        !(buffers->held = memory_zeroed(buffers->strip_rows + 1, filtered_row_size(band), error)))
        return false;
    for (size_t i = 0; i < slots; i++)
        buffers->strips[i].memory = buffers->compressed + i * capacity;
    for (unsigned i = 0; i < threads; i++)
        if (!(buffers->encoders[i] =
                  strip_encoder_open(options->compression, &largest, vectors_widest(), error)))
            return false;
    buffers->width = band->width;
    buffers->height = height;
    buffers->channels = band->channels;
    return true;
}

static bool begin_picture(PngWriter *png, const Image *band, uint32_t height, Sink sink,
                          Error *error) {
    Buffers *buffers = &png->buffers;
    if (buffers->width != band->width || buffers->height != height ||
        buffers->channels != band->channels) {
        buffers_free(buffers, pool_size(png->options.pool));
        if (!buffers_allocate(buffers, &png->options, band, height, error))
            return false;
    }
    memset(buffers->held, 0, filtered_row_size(band));
    png->filling = (Batch){buffers->strips, 0};
    png->deflated = (Batch){buffers->strips + buffers->batch_size, 0};
    png->write_failed = false;
    chunks_close(&png->chunks);
    return chunks_begin(&png->chunks, band, height, sink, error);
}

static void run_task(void *context, size_t task, unsigned worker) {
    PngWriter *png = context;
    if (task > 0) {
        strip_encode(png->buffers.encoders[worker], &png->filling.strips[task - 1]);
        return;
    }
    for (size_t i = 0; i < png->deflated.count && !png->write_failed; i++)
        png->write_failed =
            !chunks_add(&png->chunks, &png->deflated.strips[i].deflated, png->error);
}

// Writes the batch that is deflated, and deflates the one that was being filled.
static bool advance_batches(PngWriter *png, Error *error) {
    png->error = error;
    // A picture of one strip is done before a second thread could start.
    const bool is_tiny = png->buffers.strip_rows == png->buffers.height;
    pool_run(is_tiny ? NULL : png->options.pool, 1 + png->filling.count, run_task, png);
    const Batch emptied = {png->deflated.strips, 0};
    png->deflated = png->filling;
    png->filling = emptied;
    return !png->write_failed;
}

static bool add_strip(PngWriter *png, Image rows, const uint8_t *above, Error *error) {
    Strip *strip = &png->filling.strips[png->filling.count++];
    *strip = (Strip){.rows = rows, .above = above, .memory = strip->memory};
    return png->filling.count < png->buffers.batch_size || advance_batches(png, error);
}

static void copy_rows(const Image *to, uint32_t first, Image from) {
    for (uint32_t row = 0; row < from.rows; row++)
        memcpy(image_row(to, first + row), image_row(&from, row),
               (size_t)from.width * from.channels);
}

static bool add_pixels(PngWriter *png, const Image *band, uint32_t first_row, Error *error) {
    const uint32_t height = png->buffers.height;
    const uint32_t strip_rows = png->buffers.strip_rows, end = first_row + band->rows;
    const Image held = {png->buffers.held, filtered_row_size(band), band->width, strip_rows + 1,
                        band->channels};

    uint32_t top = first_row - first_row % strip_rows; // of the next strip, in the picture
    for (uint32_t bottom; top < end && (bottom = MIN_OF(top + strip_rows, height)) <= end;
         top = bottom) {
        const bool is_split = top < first_row;
        if (is_split)
            copy_rows(&held, 1 + first_row - top, image_rows(band, 0, bottom - first_row));
        const Image rows = is_split ? image_rows(&held, 1, bottom - top)
                                    : image_rows(band, top - first_row, bottom - top);
        const uint8_t *above = top > first_row ? rows.pixels - rows.stride : held.pixels;
        if (!add_strip(png, rows, above, error))
            return false;
    }
    if (!advance_batches(png, error))
        return false;
    if (end == height)
        return advance_batches(png, error);

    const uint32_t kept = top > first_row ? top - 1 : first_row;
    copy_rows(&held, 1 + kept - top, image_rows(band, kept - first_row, end - kept));
    return true;
}

static bool add_deflated(PngWriter *png, const Band *band, Error *error) {
    if (!png->writer.takes_compressed || band->first_row % png->buffers.strip_rows != 0)
        return error_set(error, "internal error: compressed rows do not fit the PNG's strips");
    if (png->deflated.count > 0 && !advance_batches(png, error))
        return false;
    for (uint32_t i = 0; i < band->strip_count; i++)
        if (!chunks_add(&png->chunks, &band->strips[i], error))
            return false;
    if (band->last_row)
        memcpy(png->buffers.held, band->last_row, (size_t)band->image.width * band->image.channels);
    return true;
}

static bool png_write(Writer *writer, const Band *band, Sink sink, Error *error) {
    PngWriter *png = (PngWriter *)writer;
    if (band->first_row == 0 &&
        !begin_picture(png, &band->image, band->picture_height, sink, error))
        return false;
    const bool added = band->strips ? add_deflated(png, band, error)
                                    : add_pixels(png, &band->image, band->first_row, error);
    return added && (band_end(band) < band->picture_height || chunks_end(&png->chunks, error));
}

static void png_close(Writer *writer) {
    PngWriter *png = (PngWriter *)writer;
    chunks_close(&png->chunks);
    buffers_free(&png->buffers, pool_size(png->options.pool));
    free(png);
}

Writer *png_writer_open(const WriterOptions *options, Error *error) {
    PngWriter *png = memory_zeroed(1, sizeof *png, error);
    if (!png)
        return NULL;
    png->writer = (Writer){.takes_compressed = options->compression == COMPRESSION_FAST,
                           .write = png_write,
                           .close = png_close};
    png->options = *options;
    return &png->writer;
}
