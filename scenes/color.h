// Colours as people write them.
#pragma once

#include <stddef.h>

#include "kernels/core/canvas.h"
#include "kernels/core/error.h"

// Components may pass 1 by this much, as the classic scenes' do. They are clamped on output.
#define COLOR_COMPONENT_MAX 2.0F

// A CSS name, "transparent", #rgb, #rgba, #rrggbb, #rrggbbaa, or three or four numbers separated
// by commas, which may stand in brackets. `text` need not be terminated. A failure is a usage
// error; with `error` NULL it is quick and silent.
bool color_parse(const char *text, size_t length, Color *color, Error *error) MUST_CHECK;

// Reads one colour of a list, and moves `list` past it and its comma, or to NULL after the last.
bool color_parse_next(const char **list, Color *color, Error *error) MUST_CHECK;

// From 0xrrggbb.
Color color_of_hex(uint32_t rgb);

Color color_mix(Color from, Color to, float share);

// Roughly how light it looks, from 0 to 1.
float color_lightness(Color color);

// #rrggbb, or #rrggbbaa where it is not opaque.
typedef struct {
    char text[sizeof "#rrggbbaa"];
} ColorText;
ColorText color_text(Color color);
