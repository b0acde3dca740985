// PNG's row filters, which turn pixels into differences that deflate better.
#pragma once

#include "kernels/core/image.h"
#include "kernels/core/png_scheme.h"

// A row's type byte and its filtered pixels.
static inline size_t filtered_row_size(const Image *image) {
    return 1 + (size_t)image->width * image->channels;
}

// `above` is the row before the first: zeros at the top of a picture.
void filter_rows(Filter filter, const Image *rows, const uint8_t *above, uint8_t *filtered);

// The same with the filter that png_scheme.h chooses for a strip.
void filter_strip(const Image *rows, const uint8_t *above, uint8_t *filtered);
