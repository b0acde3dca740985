// Colour maps, and distinct colours for categories.
#pragma once

#include <stddef.h>

#include "kernels/core/canvas.h"
#include "kernels/core/error.h"

typedef enum {
    COLORMAP_GRADIENT,
    COLORMAP_CYCLIC,   // a gradient that ends as it starts
    COLORMAP_DISTINCT, // colours that are never mixed
    COLORMAP_ELEMENTS, // for categories that name chemical elements
} ColormapKind;

// A named map or a list of colours. Make one with colormap_parse(); zeroed, it is viridis.
typedef struct {
    const char *list; // borrowed; NULL for a named map
    size_t named;
    ColormapKind kind;
    bool reversed;
    float start; // the share of a gradient that is left out at its beginning
} Colormap;

enum { COLORMAP_LEVELS = 256 };

// The usual colour of spheres. It is lighter than that of circles, to leave room for their shade.
enum { SPHERE_BLUE = 0x62a8f5 };

// A name, with "_r" after it to reverse the map, or one or more colours separated by commas.
bool colormap_parse(const char *text, Colormap *map, Error *error) MUST_CHECK;

// The map at evenly spaced places, both ends included.
void colormap_sample(const Colormap *map, Color *colors, size_t count);

// A colour for each of `count` categories: listed or distinct colours in turn, a gradient's evenly
// spaced, or, where `map` is NULL, colours chosen to differ, which do not depend on `count`. The
// map of elements gives those too, and the caller replaces them where a name is an element's.
void colormap_categories(const Colormap *map, Color *colors, size_t count);
