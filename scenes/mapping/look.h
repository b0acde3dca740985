// A reel's settings with every gap filled, from defaults and from a survey.
#pragma once

#include "scenes/mapping/viewport.h"

typedef struct {
    Settings settings; // every picture-wide field holds its value, given or not
    Canvas canvas;
    Viewport viewport;
    double default_radius; // in pixels
} Look;

// `survey` may be empty where the reel does not need one.
Look look_settle(const Reel *reel, const Survey *survey);

// A layer's binding, in whose style every field that drawing reads holds its value, given or not.
// Doubtful choices are told to `reporter`.
Binding look_settle_layer(const Look *look, const Reel *reel, const Survey *survey, size_t layer,
                          const Reporter *reporter);
