// PNG's row filters, which turn pixels into differences that deflate better.
#pragma once

#include "kernels/core/image.h"

// All but the last have the values that PNG gives them.
typedef enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_BY_ROW, // for each row, whichever leaves the smallest differences
} Filter;

// A row's type byte and its filtered pixels.
static inline size_t filtered_row_size(const Image *image) {
    return 1 + (size_t)image->width * image->channels;
}

// `above` is the row before the first: zeros at the top of a picture.
void filter_rows(Filter filter, const Image *rows, const uint8_t *above, uint8_t *filtered);
