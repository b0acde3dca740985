#include "kernels/compare.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static int visible_level(const uint8_t *pixel, uint32_t channel, uint32_t channels) {
    return channels == 4 && channel < 3 ? (pixel[channel] * pixel[3] + 127) / 255 : pixel[channel];
}

Difference image_compare(const Image *a, const Image *b) {
    Difference difference = {0};
    const uint32_t channels = a->channels;
    for (uint32_t row = 0; row < a->rows; row++) {
        const uint8_t *pixel_a = image_row(a, row), *pixel_b = image_row(b, row);
        if (memcmp(pixel_a, pixel_b, (size_t)a->width * channels) == 0)
            continue;
        for (uint32_t column = 0; column < a->width; column++) {
            bool differs = false;
            for (uint32_t channel = 0; channel < channels; channel++) {
                const unsigned levels = (unsigned)abs(visible_level(pixel_a, channel, channels) -
                                                      visible_level(pixel_b, channel, channels));
                differs |= levels > 0;
                if (levels > difference.largest)
                    difference = (Difference){levels, column, row, channel, difference.pixels};
            }
            difference.pixels += differs;
            pixel_a += channels;
            pixel_b += channels;
        }
    }
    return difference;
}
