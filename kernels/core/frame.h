// Everything a back end needs to draw one picture.
//
// A frame holds rows and the rules that make circles of them. A back end evaluates ranges of them,
// from the front, and stops once the picture is opaque. So hidden circles are never generated or
// read, and a billion of them need no more memory than a million.
#pragma once

#include <stddef.h>

#include "kernels/core/overlay.h"
#include "kernels/core/row_order.h"
#include "kernels/core/row_statistics.h"
#include "kernels/core/sphere.h"

BEGIN_C_API

#define FRAME_MAX_CIRCLES UINT64_C(4000000000)

typedef struct {
    uint64_t first; // the number of circles in the layers before this one
    uint64_t count;
    Shading shading;

    const Table *table;
    CircleMap map;
    RowOrder *order; // NULL paints the rows as they come

    // Layers with the same two numbers have the same rows, so a back end may keep them. A series
    // that is numbered 0 is never kept.
    uint64_t series_id, frame;

    // Where `table` is NULL, the circles themselves.
    const Disc *discs;
    const Color *colors;

    Stroke stroke; // with one, colours are those of stroked_color_of_fill()
} Layer;

// May do table_measure() for a layer without an order, elsewhere than on the host's threads.
typedef struct {
    // `index` is the layer's place in its frame. False leaves the work to the caller.
    bool (*measure)(void *context, const Layer *layer, size_t index, RowStatistics *statistics);
    void *context;
} LayerMeasurer;

// A pixel that lets less light through than this is closed: all that lies behind it could move it
// by at most a quarter of a level. Each pixel closes by itself, so the result does not depend on
// the size of a tile, a slab or a vector.
#define CLOSED_BELOW 0x1p-11F
// With --exact, pixels close only to keep their arithmetic out of the slow subnormal range.
#define CLOSED_BELOW_EXACT 0x1p-40F

// Every blend but `over` sums ink as integers. This much is one pixel, wholly covered at alpha 1.
#define INK_UNIT 0x1p29F

enum { DENSITY_LEVELS = 256 };

// How `mean` colours a pixel from the sums of its ValueParts.
typedef struct {
    double units[VALUE_PARTS];
    double least[DENSITY_LEVELS]; // ascending, from the parts' origin and on the scale of `units`
    Color colors[DENSITY_LEVELS];
} ValueMap;

// How `density` colours a pixel from its ink. `mean` takes only the pixel's opacity from that.
typedef struct {
    uint64_t least_ink[DENSITY_LEVELS]; // ascending; a pixel takes the last level that it reaches
    Color colors[DENSITY_LEVELS];
    uint64_t opaque_ink; // with less, the colour fades into the background; at least 1
    bool has_values;     // `mean` sums values, and not colours
    ValueMap values;
} DensityMap;

typedef struct {
    Canvas canvas;
    const Layer *layers; // in painting order: the last circle of the last layer is on top
    size_t layer_count;
    const DensityMap *density; // only where blend_maps_ink()
    bool is_sample; // a copy for estimates, which needs no frame_prepare() and ignores the orders
    const Overlay *overlay;    // or NULL
    const SphereView *spheres; // NULL where the circles are flat
} Frame;

// Circles [first, first + count) of a frame, all with one shading and one stroke.
typedef struct {
    uint64_t first;
    size_t count;
    Shading shading;
    Stroke stroke;
} Slab;

// What the circles of a slab have in common. Pass constants, and the branches on them vanish.
typedef struct {
    Edges edges;
    Shading shading;
    float giant_radius;
    const Stroke *stroke; // or NULL
} DrawMode;

SHARED_INLINE DrawMode draw_mode(const Canvas *canvas, Shading shading, const Stroke *stroke) {
    const DrawMode mode = {canvas->edges, shading, canvas->giant_radius, stroke_if_any(stroke)};
    return mode;
}

uint64_t frame_circle_count(const Frame *frame);

// The longest slab of at most `limit` circles that ends just before circle `end`, which is not 0.
Slab frame_slab_before(const Frame *frame, uint64_t end, size_t limit);

const Layer *frame_layer_of(const Frame *frame, uint64_t circle);

// Readies the layers for frame_read() on the host: sorts them, and computes what is best done on
// all threads. Any thread may call it, and later calls cost little.
bool frame_prepare(const Frame *frame, Pool *pool, Error *error) MUST_CHECK;
bool layer_prepare(const Layer *layer, Pool *pool, Error *error) MUST_CHECK;

// Writes circles [first, first + count), counted through all layers. Any thread may call it, and
// ranges of a few thousand are efficient.
void frame_read(const Frame *frame, uint64_t first, size_t count, Disc *discs, Color *colors);
void frame_read_parallel(const Frame *frame, Pool *pool, uint64_t first, size_t count, Disc *discs,
                         Color *colors);

END_C_API
