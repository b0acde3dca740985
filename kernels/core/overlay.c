#include "kernels/core/overlay.h"

#include <string.h>

#include "kernels/core/portable_math.h"

enum { PIXELS_PER_TASK = 1 << 19 }; // enough to be worth waking a thread
enum { PATTERN_PIXELS = 16 };       // whole vectors, with three channels or four

void overlay_part_seal(OverlayPart *part) {
    const uint32_t rows = part->bottom - part->top;
    const size_t bytes = overlay_part_bytes(rows, part->row_starts[rows]);
    uint64_t digest = scramble((uint64_t)part->top << 32 | part->bottom);
    for (size_t done = 0; done < bytes; done += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)part->row_starts + done, MIN_OF(bytes - done, sizeof word));
        digest = scramble(digest ^ word);
    }
    part->digest = digest;
}

// Most of what is painted is margin, so a long opaque run is copied from its own first pixels.
SHARED_INLINE void paint_run(OverlayRun run, uint8_t *row, uint32_t channels) {
    const uint32_t length = run.length;
    if (run.cover == OVERLAY_FULL_COVER && length >= 2 * PATTERN_PIXELS)
        run.length = PATTERN_PIXELS;
    overlay_run_paint(run, row, channels, 0, 1);
    uint8_t *start = row + (size_t)run.column * channels;
    for (uint32_t done = run.length; done < length; done += PATTERN_PIXELS)
        memcpy(start + (size_t)MIN_OF(done, length - PATTERN_PIXELS) * channels, start,
               (size_t)PATTERN_PIXELS * channels);
}

SHARED_INLINE void paint_row(const Overlay *overlay, uint32_t row, uint8_t *pixels,
                             uint32_t channels) {
    for (OverlayPartId id = 0; id < OVERLAY_PARTS; id++) {
        const OverlayRun *runs = NULL;
        const uint32_t count = overlay_row_runs(&overlay->parts[id], row, &runs);
        for (uint32_t i = 0; i < count; i++)
            paint_run(runs[i], pixels, channels);
    }
}

typedef struct {
    const Overlay *overlay;
    const Image *band;
    uint32_t first_row, rows_per_task;
} OverlayJob;

static void paint_rows(void *context, size_t task, unsigned worker) {
    (void)worker;
    const OverlayJob *job = context;
    const Image *band = job->band;
    const uint32_t first = (uint32_t)task * job->rows_per_task;
    for (uint32_t row = first; row < MIN_OF(first + job->rows_per_task, band->rows); row++)
        if (band->channels == 3)
            paint_row(job->overlay, job->first_row + row, image_row(band, row), 3);
        else
            paint_row(job->overlay, job->first_row + row, image_row(band, row), 4);
}

void overlay_paint(const Overlay *overlay, uint32_t first_row, const Image *band, Pool *pool) {
    OverlayJob job = {overlay, band, first_row, PIXELS_PER_TASK / band->width};
    if (overlay)
        pool_run(pool, DIVIDE_UP(band->rows, job.rows_per_task), paint_rows, &job);
}
