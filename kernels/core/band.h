// What a back end hands to a writer: some rows of a picture, as pixels or already compressed.
#pragma once

#include "kernels/core/image.h"

// A run of rows as one of PNG's IDAT chunks holds it: filtered, and deflated to a whole byte.
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t crc;           // of the chunk's type and `bytes`
    uint32_t filtered_size; // what `bytes` inflate to
    uint32_t adler;         // the Adler-32 of that
} DeflatedStrip;

// All that it points to is in the host's memory.
typedef struct {
    Image image;        // its pixels are NULL where the band is compressed
    uint32_t first_row; // in the picture
    uint32_t picture_height;

    // Only in a compressed band, which starts and ends where the picture's strips do.
    const DeflatedStrip *strips;
    uint32_t strip_count;
    const uint8_t *last_row; // its pixels, by which the next row is filtered; NULL if none follows
} Band;

static inline Band band_of_pixels(Image image, uint32_t first_row, uint32_t picture_height) {
    const Band band = {image, first_row, picture_height, NULL, 0, NULL};
    return band;
}

static inline uint32_t band_end(const Band *band) {
    return band->first_row + band->image.rows;
}
