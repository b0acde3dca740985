// Seeded random frames of spheres, and frames of a few that a test places itself.
#pragma once

#include "tests/support/random_frame.h"

typedef struct {
    Frame frame;
    SphereView view;
    Layer layers[2];
    Disc *discs;
    Color *colors;
    const char *description;
} SphereFrame;

// A white, parallel view with room for `capacity` spheres, and none yet. The test keeps it.
SphereFrame *sphere_frame_make(uint32_t width, uint32_t height, size_t capacity);
// x and y are measured from the picture's middle.
void sphere_frame_add(SphereFrame *spheres, double x, double y, double depth, double radius,
                      Color color);

// Seeds 0 to 63 meet every size of sphere, perspective, stroke, alpha, fog and background. `scale`
// multiplies the picture's sides, and its square the number of spheres.
SphereFrame *random_spheres_make(uint64_t seed, unsigned scale);
