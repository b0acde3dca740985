// What a small sample says about the circles of a frame.
#pragma once

#include "kernels/core/frame.h"

// Estimated totals for the frontmost `circles`, within a window.
typedef struct {
    double circles;
    double pairs;  // of a circle and a tile that its box touches
    double blocks; // that their boxes touch
    double depth;  // the optical depth, -ln(light let through), of the average pixel
} WorkEstimate;

// Goes from the front until it has both `depth` and `pairs`, or there are no more circles. It reads
// a few dozen circles for each fourfold step.
WorkEstimate estimate_front(const Frame *frame, PixelBox window, double depth, double pairs);

// Whether a few dozen circles at each end of a slab, and in its middle, are all points.
bool slab_seems_points(const Frame *frame, Slab slab);
