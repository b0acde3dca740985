// The picture contract's "one picture", stated plainly: every circle, front to back, a pixel at a
// time, with no tiles, slabs or vectors. And frames of a few circles, written out in a test.
#pragma once

#include "tests/support/random_frame.h"

// For the `over` blend. The caller frees the pixels.
Image model_draw(const Frame *frame, bool exact);

// A frame of one layer, to which a test adds circles. It lasts until the program ends.
typedef struct {
    Frame frame;
    Layer layer;
    Disc *discs;
    Color *colors;
    size_t capacity;
} FrameBuilder;

FrameBuilder *builder_make(Canvas canvas, size_t capacity);

// In pixels, from the bottom-left corner.
void builder_add(FrameBuilder *builder, double x, double y, double radius, Color color);
