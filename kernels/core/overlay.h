// What is laid over a frame's finished pixels: margins, axes, keys and text, flattened into runs.
//
// A run moves each channel of its pixels toward its own level, in integers. So every back end gives
// the same bytes, and two pictures that were within one level of each other stay so.
#pragma once

#include "kernels/core/image.h"
#include "kernels/core/pool.h"

BEGIN_C_API

enum { OVERLAY_LONGEST_RUN = UINT8_MAX, OVERLAY_FULL_COVER = UINT8_MAX };

typedef struct {
    uint16_t column;
    uint8_t length;
    uint8_t cover;     // how far the pixels move: OVERLAY_FULL_COVER replaces them
    uint8_t levels[4]; // as in an Image
} OverlayRun;

// The runs of rows [top, bottom). They lie within the picture, and none overlaps another. Zeroed,
// it is empty.
typedef struct {
    uint32_t top, bottom;
    // One block: the index of each row's first run, then the number of runs, and then the runs.
    uint32_t *row_starts;
    uint64_t digest; // of all that, by which a back end knows a part that it already holds
} OverlayPart;

// The first is the same in every frame of a film, and the second is painted after it.
typedef enum { OVERLAY_FIXED, OVERLAY_CHANGING, OVERLAY_PARTS } OverlayPartId;

typedef struct {
    OverlayPart parts[OVERLAY_PARTS];
} Overlay;

SHARED_INLINE OverlayRun *overlay_part_runs(const OverlayPart *part) {
    return (OverlayRun *)(part->row_starts + (part->bottom - part->top) + 1);
}

SHARED_INLINE size_t overlay_part_bytes(uint32_t rows, size_t runs) {
    return ((size_t)rows + 1) * sizeof(uint32_t) + runs * sizeof(OverlayRun);
}

// Returns how many runs a row has, and points `runs` at them.
SHARED_INLINE uint32_t overlay_row_runs(const OverlayPart *part, uint32_t row,
                                        const OverlayRun **runs) {
    if (row < part->top || row >= part->bottom)
        return 0;
    const uint32_t *start = part->row_starts + (row - part->top);
    *runs = overlay_part_runs(part) + start[0];
    return start[1] - start[0];
}

// Paints every `step`th pixel of a run, from its pixel `first` on.
SHARED_INLINE void overlay_run_paint(OverlayRun run, uint8_t *row, uint32_t channels,
                                     uint32_t first, uint32_t step) {
    const uint32_t cover = run.cover, rest = OVERLAY_FULL_COVER - cover;
    for (uint32_t i = first; i < run.length; i += step) {
        uint8_t *pixel = row + (size_t)(run.column + i) * channels;
        UNROLL(4)
        for (uint32_t channel = 0; channel < 4; channel++) {
            if (channel >= channels)
                continue;
            const uint32_t level = run.levels[channel];
            pixel[channel] =
                (uint8_t)(rest == 0
                              ? level
                              : (level * cover + pixel[channel] * rest + OVERLAY_FULL_COVER / 2) /
                                    OVERLAY_FULL_COVER);
        }
    }
}

// Sets the digest of a part whose runs are complete.
void overlay_part_seal(OverlayPart *part);

// On the host. `band` starts at the picture's row `first_row`. Accepts a NULL overlay.
void overlay_paint(const Overlay *overlay, uint32_t first_row, const Image *band, Pool *pool);

END_C_API
