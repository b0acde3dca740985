// Which part of the data a picture shows, and where that puts each circle.
#pragma once

#include "scenes/mapping/survey.h"

// A data point lies at (x - origin) * scale + offset on the canvas.
typedef struct {
    double origin[2], scale[2], offset[2];
    View shown; // the picture's exact corners
} Viewport;

// Whether a bound reel's view is its box or a fit, and not known beforehand.
bool view_follows_data(const Reel *reel);

// Whether a reel that follows its data takes the view from its simulation box.
bool view_is_box(const Reel *reel, const Survey *survey);

// The view that shows all discs whole, given the largest of those whose radius is in pixels.
View view_fit(const Survey *survey, Size size, Aspect aspect, double largest_pixels);

Viewport viewport_make(View view, Aspect aspect, const Canvas *canvas);
