#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kernels/compare.h"
#include "tests/support/random_frame.h"

Image draw_with(Backend *backend, const Frame *frame, const char *what) {
    Error error;
    Image image;
    if (!backend_draw_whole(backend, frame, &image, &error))
        fail_msg("%s failed on %s: %s", backend->name, what, error.message);
    return image;
}

Image draw_once(BackendOpen *open, const BackendOptions *options, const Frame *frame,
                const char *what) {
    const BackendOptions defaults = {0};
    Error error;
    Image image = {0};
    Backend *backend = open(options ? options : &defaults, &error);
    if (backend)
        image = draw_with(backend, frame, what);
    else
        fail_msg("no back end for %s: %s", what, error.message);
    backend_close(backend);
    return image;
}

static void assert_same_shape(const Image *a, const Image *b, const char *what) {
    if (a->width != b->width || a->rows != b->rows || a->channels != b->channels)
        fail_msg("%s: %u x %u x %u against %u x %u x %u", what, a->width, a->rows, a->channels,
                 b->width, b->rows, b->channels);
}

void assert_within_contract(const Image *drawn, const Image *serial, const char *what) {
    assert_same_shape(drawn, serial, what);
    const Difference difference = image_compare(drawn, serial);
    if (difference.largest > CONTRACT_LEVELS)
        fail_msg("%s: %u levels from serial at column %u, row %u, channel %u", what,
                 difference.largest, difference.column, difference.row, difference.channel);
}

void assert_identical(const Image *a, const Image *b, const char *what) {
    assert_same_shape(a, b, what);
    for (uint32_t row = 0; row < a->rows; row++) {
        const uint8_t *row_a = image_row(a, row), *row_b = image_row(b, row);
        for (uint32_t i = 0; i < a->width * a->channels; i++)
            if (row_a[i] != row_b[i])
                fail_msg("%s: %u against %u at column %u, row %u, channel %u", what, row_a[i],
                         row_b[i], i / a->channels, row, i % a->channels);
    }
}
