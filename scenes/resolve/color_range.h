// From a value to one of a colour map's levels, for colour columns and for density alike.
#pragma once

#include "kernels/core/frame.h"
#include "scenes/settings.h"

typedef struct {
    double least[COLORMAP_LEVELS]; // ascending; a value takes the last level that it reaches
    Color colors[COLORMAP_LEVELS];
} ColorLevels;

// These take a style whose colour scale and range are resolved. The other two give nonsense for
// one that fails the check.
bool color_range_check(const Style *style, Error *error) MUST_CHECK;
void color_levels_make(ColorLevels *levels, const Style *style);
void density_map_make(DensityMap *map, const Style *style);

// A range that holds an interval, which may be empty or a single value.
ColorRange range_of_interval(Interval interval, ColorScale scale);

// Stops that share out some sorted values evenly between the ends of `whole`.
ColorRange range_of_quantiles(const double *values, size_t count, Interval whole);

// The style's range, with its percentiles taken from a sorted sample. `whole` holds all the values
// that its scale can show.
ColorRange range_of_percentiles(const Style *style, const double *values, size_t count,
                                Interval whole);
