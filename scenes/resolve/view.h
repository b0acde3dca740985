// Which part of the data a picture shows, and where that puts each circle.
#pragma once

#include "scenes/resolve/statistics.h"

// Whether there is a simulation box along x and y.
bool statistics_have_box(const FilmStatistics *statistics);

// Whether the view's corners are those of that box. A camera fits its view around it instead.
bool view_is_box(const OpenDocument *open, const FilmStatistics *statistics);

// Whether a circle of at most this radius, with its centre in these bounds, is well out of view.
bool view_loses_circles(View view, const Interval centres[2], double radius);

// Keeps a place along a scale where doubles can hold its value, and the width of a view.
double view_clamp_place(AxisScale scale, double place);

// The value at such a place, in data units.
double view_value_at(AxisScale scale, double place);

// The view that shows all discs whole, given the largest of those whose radius is in pixels.
View view_fit(const FilmStatistics *statistics, Size size, Aspect aspect, double largest_pixels);

// Gives a map the origin, scale and offset of the settings' view, with their scales and flips, and
// returns the canvas's exact corners.
View view_place(const Settings *settings, Aspect aspect, const Canvas *canvas, CircleMap *map);

// Whether the view fits the circles alone, as asked or because they need not lie in their box.
bool view_ignores_box(const OpenDocument *open);
