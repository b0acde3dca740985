// Colours as people write them.
#pragma once

#include <stddef.h>

#include "kernels/core/row_statistics.h"

// A CSS name, "transparent", #rgb, #rgba, #rrggbb, #rrggbbaa, or three or four numbers separated
// by commas, which may stand in brackets. `text` need not be terminated. A failure is a usage
// error; with `error` NULL it is quick and silent.
bool color_parse(const char *text, size_t length, Color *color, Error *error) MUST_CHECK;

// Reads one colour of a list, and moves `list` past it and its comma, or to NULL after the last.
bool color_parse_next(const char **list, Color *color, Error *error) MUST_CHECK;

// The guess of what a full component is: 255 for whole numbers that pass 2, and otherwise 1.
double component_full_value(Magnitude magnitude);

// From 0xrrggbb.
Color color_of_hex(uint32_t rgb);

Color color_mix(Color from, Color to, float share);

// The largest difference in red, green or blue, once they are clamped to 1.
double color_difference(Color a, Color b);

// Roughly how light it looks, from 0 to 1.
float color_lightness(Color color);

// #rrggbb, or #rrggbbaa where it is not opaque.
typedef struct {
    char text[sizeof "#rrggbbaa"];
} ColorText;
ColorText color_text(Color color);
