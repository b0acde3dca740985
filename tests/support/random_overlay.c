#include "tests/support/random_overlay.h"

#include <stdlib.h>

#include "tests/support/testing.h"

enum { MOST_RUNS_IN_ROW = 100 };

static OverlayRun random_run(Random *random, uint32_t column, uint32_t width) {
    const uint64_t length = 1 + random_below(random, random_below(random, 4) ? 3 : 255);
    const uint64_t cover = random_below(random, 2) ? 255 : random_below(random, 256);
    OverlayRun run = {
        (uint16_t)column, (uint8_t)MIN_OF(length, width - column), (uint8_t)cover, {0}};
    for (size_t channel = 0; channel < COUNT_OF(run.levels); channel++)
        run.levels[channel] = (uint8_t)random_below(random, 256);
    return run;
}

OverlayPart random_overlay_part(Random *random, const Canvas *canvas) {
    OverlayPart part = {.bottom = canvas->height};
    if (random_below(random, 8) == 0)
        return (OverlayPart){0};
    if (random_below(random, 2)) {
        part.top = (uint32_t)random_below(random, canvas->height);
        part.bottom -= (uint32_t)random_below(random, canvas->height - part.top);
    }
    const uint32_t rows = part.bottom - part.top;
    part.row_starts =
        test_keep(calloc(overlay_part_bytes(rows, (size_t)rows * MOST_RUNS_IN_ROW), 1));
    OverlayRun *runs = overlay_part_runs(&part);
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t column = (uint32_t)random_below(random, row % 2 ? canvas->width : 1);
        for (uint64_t left = random_below(random, MOST_RUNS_IN_ROW);
             left > 0 && column < canvas->width; left--) {
            runs[count] = random_run(random, column, canvas->width);
            column += runs[count++].length + (uint32_t)random_below(random, 3);
        }
        part.row_starts[row + 1] = count;
    }
    overlay_part_seal(&part);
    return part;
}

static void model_run(OverlayRun run, uint8_t *row, uint32_t channels) {
    uint8_t *bytes = row + (size_t)run.column * channels;
    for (uint32_t i = 0; i < run.length * channels; i++)
        bytes[i] =
            (uint8_t)lround(bytes[i] + (run.levels[i % channels] - bytes[i]) * run.cover / 255.0);
}

static void overlay_model_paint(const Overlay *overlay, const Image *picture) {
    for (const OverlayPart *part = overlay->parts; part < overlay->parts + OVERLAY_PARTS; part++)
        for (uint32_t row = 0; row < part->bottom - part->top; row++)
            for (uint32_t i = part->row_starts[row]; i < part->row_starts[row + 1]; i++)
                model_run(overlay_part_runs(part)[i], image_row(picture, part->top + row),
                          picture->channels);
}

void assert_paints_overlays(Backend *backend, const RandomFrame *frame, Random *random) {
    const size_t mark = test_mark();
    const char *what = frame->description;
    const Image bare = draw_with(backend, &frame->frame, what);
    const size_t bytes = bare.stride * bare.rows;
    test_keep(bare.pixels);
    Frame overlaid = frame->frame;
    Overlay overlay = {{random_overlay_part(random, &overlaid.canvas)}};
    for (int turn = 0; turn < 3; turn++) {
        overlay.parts[OVERLAY_CHANGING] = random_overlay_part(random, &overlaid.canvas);
        overlaid.overlay = turn < 2 ? &overlay : NULL;
        Image expected = bare;
        expected.pixels = memcpy(test_keep(malloc(bytes)), bare.pixels, bytes);
        if (overlaid.overlay)
            overlay_model_paint(&overlay, &expected);
        const Image drawn = draw_with(backend, &overlaid, what);
        test_keep(drawn.pixels);
        assert_identical(&drawn, &expected, what);
    }
    test_release(mark);
}
