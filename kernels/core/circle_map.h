// How a row becomes a circle: as plain data, and as the arithmetic that every back end compiles.
//
// Each loop does one simple thing to a block of rows, so that it becomes vector code on the CPU.
// A GPU thread has a block of one row, and its loops vanish.
#pragma once

#include "kernels/core/axis_scale.h"
#include "kernels/core/camera.h"
#include "kernels/core/canvas.h"
#include "kernels/core/ink_map.h"
#include "kernels/core/portable_math.h"
#include "kernels/core/sphere.h"
#include "kernels/core/stroke.h"
#include "kernels/core/table.h"

BEGIN_C_API

// A block is long enough to spread the cost of a call, and short enough for the nearest caches.
// It holds whole groups, because compilers at -O2 vectorise only loops that leave no remainder.
#ifdef __CUDACC__
enum { BLOCK_ROWS = 1, GROUP_ROWS = 1 };
#else
enum { BLOCK_ROWS = 1024, GROUP_ROWS = 16 };
#endif

typedef enum {
    CHANNEL_X,
    CHANNEL_Y,
    CHANNEL_Z, // only with a camera
    CHANNEL_RADIUS,
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_COLOR, // a value, a category or a colour's name
    CHANNEL_ALPHA,
    CHANNEL_DEPTH,       // fades snow
    CHANNEL_COLOR_ALPHA, // beside red, green and blue
    CHANNEL_COUNT,
} Channel;

// Which column feeds each property of the circles.
typedef struct {
    size_t columns[CHANNEL_COUNT]; // or NO_COLUMN
    double radius_factor;          // from the radius column to data units
    bool sizes_by_area;            // the radius column is mapped onto a range of pixels instead
    bool has_optional_cells;       // a missing radius or colour takes the layer's own
    AxisScale scales[2];           // along x and y
} Channels;

typedef struct {
    double values[CHANNEL_COUNT][BLOCK_ROWS];
    size_t groups;
} RowBlock;

typedef enum {
    COLOR_CONSTANT,
    COLOR_RGB,
    COLOR_EVEN_LEVELS, // the level is (value / 2 - level_origin) * level_scale
    COLOR_LEVELS,      // the level is the last of `bounds` that the value reaches
    COLOR_NUMBERS,     // the value must equal one of `bounds`
    COLOR_LABELS,      // the value is the index of its colour
} ColorRule;

typedef struct {
    Channels channels;
    // After its axis's scale, a point lies at (x - origin) * scale + offset on the canvas.
    double origin[2], scale[2], offset[2];

    double radius, least_radius; // in canvas units; the first is for rows without their own
    double radius_unit;          // from the radius column, or from pixels, to canvas units
    // For sizes_by_area. Values are halved, so that no difference overflows.
    double half_domain_low, half_domain_span, least_area, most_area;

    ColorRule color_rule;
    Color color; // for COLOR_CONSTANT, and for a row whose colour is missing
    double rgb_unit, level_origin, level_scale;
    double least_value;   // a smaller one has no level
    const double *bounds; // ascending, one for each colour
    const Color *colors;
    uint32_t color_count;

    double alpha_unit;
    float alpha, missing_alpha; // the first multiplies every circle's

    bool is_stroked;
    bool sums_values; // for `mean`, in place of the colour rule
    ValueParts value_parts;
    double full_weight_radius; // for map_weights(); 0 where circles have no weights

    Camera camera; // with one, the origin and the scale are those of its plane
} CircleMap;

// Components may pass 1 by this much, as the classic scenes' do. They are clamped on output.
#define COLOR_COMPONENT_MAX 2.0F

// An edge of this radius bends by under 1/100 of a pixel across the largest picture, so it can
// stand for any larger one, and two floats still hold it to 1/1000 of a pixel.
#define LARGEST_RADIUS_PIXELS 0x1p38

SHARED_INLINE bool channels_have(const Channels *channels, Channel channel) {
    return channels->columns[channel] != NO_COLUMN;
}

SHARED_INLINE bool channels_are_linear(const Channels *channels) {
    return channels->scales[0] == AXIS_LINEAR && channels->scales[1] == AXIS_LINEAR;
}

SHARED_INLINE size_t block_rows(const RowBlock *block) {
    return block->groups * GROUP_ROWS;
}

// Reads 1 to BLOCK_ROWS rows from `first` on, or those entries of `listed` unless that is NULL.
// The last row is repeated to the end of its group.
void block_read(RowBlock *block, const Channels *channels, const Table *table,
                const uint32_t *listed, uint64_t first, size_t count);

// A layer without z lies at 0, and so does a scene's circle that leaves it out.
SHARED_INLINE void block_fill_z(const Channels *channels, RowBlock *block, size_t count) {
    double *zs = block->values[CHANNEL_Z];
    if (!channels_have(channels, CHANNEL_Z))
        for (size_t i = 0; i < count; i++)
            zs[i] = 0;
    else if (channels->has_optional_cells)
        for (size_t i = 0; i < count; i++)
            zs[i] = isnan(zs[i]) ? 0 : zs[i];
}

// What matters about a giant is the direction of its centre and the gap between the picture's
// middle and its edge. The centre is rounded to floats, and the radius then restores that gap.
SHARED_RARE Disc disc_place_extreme(const Canvas *canvas, double x, double y, double radius) {
    const Disc nowhere = {-0x1p29F, -0x1p29F, 0, 0};
    const double pixel = canvas_units_per_pixel(canvas);
    const double middle_x = canvas->width * pixel / 2, middle_y = canvas->height * pixel / 2;
    const double beyond_picture = 2 * (middle_x + middle_y + pixel);

    // Halved, so that the distance of any finite centre is finite.
    const double half_distance = portable_hypot((x - middle_x) / 2, (y - middle_y) / 2);
    double gap = 2 * (half_distance - radius / 2);
    if (!(radius >= 0 && radius <= DBL_MAX && gap < beyond_picture))
        return nowhere;

    const double largest = LARGEST_RADIUS_PIXELS * pixel;
    if (radius > largest) {
        if (gap < -beyond_picture)
            gap = fmin((2 * (half_distance / radius) - 1) * largest, -beyond_picture);
        const double shrink = half_distance > 1 ? (largest + gap) / half_distance / 2 : 0;
        x = middle_x + (x - middle_x) * shrink;
        y = middle_y + (y - middle_y) * shrink;
    }
    Disc disc = {(float)x, (float)y, 0, 0};
    radius = portable_hypot((double)disc.x - middle_x, (double)disc.y - middle_y) - gap;
    disc.radius = (float)radius;
    disc.radius_rest = (float)(radius - (double)disc.radius);
    return disc;
}

// Takes any doubles. A circle with a NaN, an infinity or a negative radius covers nothing.
SHARED_INLINE Disc disc_place(const Canvas *canvas, double x, double y, double radius) {
    if (!(radius >= 0 && radius <= (double)canvas->giant_radius && fabs(x) + fabs(y) < 0x1p30))
        return disc_place_extreme(canvas, x, y, radius);
    const Disc disc = {(float)x, (float)y, (float)radius, 0};
    return disc;
}

// Leaves radii in canvas units. One that cannot be drawn stays NaN, infinite or negative.
SHARED_INLINE void map_radii(const CircleMap *map, double *__restrict radii, size_t count) {
    const double least = map->least_radius, unit = map->radius_unit;
    if (!channels_have(&map->channels, CHANNEL_RADIUS)) {
        for (size_t i = 0; i < count; i++)
            radii[i] = MAX_OF(map->radius, least);
        return;
    }
    const double low = map->half_domain_low, span = map->half_domain_span;
    const double least_area = map->least_area, more_area = map->most_area - least_area;
    if (map->channels.sizes_by_area)
        for (size_t i = 0; i < count; i++) {
            const double share = span != 0 ? (radii[i] / 2 - low) / span : 1;
            const double area = least_area + MIN_OF(MAX_OF(share, 0), 1) * more_area;
            radii[i] = fabs(radii[i]) <= DBL_MAX ? sqrt(area) : radii[i];
        }
    const double missing = map->channels.has_optional_cells ? map->radius : (double)NAN;
    for (size_t i = 0; i < count; i++) {
        // A finite radius stays finite, and so covers the picture.
        const double scaled = MIN_OF(radii[i] * unit, MAX_OF(radii[i], DBL_MAX));
        radii[i] = isnan(radii[i]) ? missing : scaled;
    }
    for (size_t i = 0; i < count; i++)
        radii[i] = ((radii[i] >= 0) & (radii[i] < least)) ? least : radii[i];
}

SHARED_INLINE double map_axis(const CircleMap *map, int axis, double value) {
    return (value - map->origin[axis]) * map->scale[axis] + map->offset[axis];
}

SHARED_INLINE bool disc_is_ordinary(float x, float y, float radius, float giant_radius) {
    return (radius >= 0) & (radius < giant_radius) & (fabsf(x) + fabsf(y) < 0x1p29F);
}

// Ordinary circles are only rounded, which is vector code. The others are then placed again.
SHARED_INLINE void map_discs(const CircleMap *map, const Canvas *canvas,
                             const RowBlock *__restrict block, size_t count,
                             Disc *__restrict discs) {
    const float giant = canvas->giant_radius;
    const double *xs = block->values[CHANNEL_X], *ys = block->values[CHANNEL_Y];
    const double *radii = block->values[CHANNEL_RADIUS];
    int has_extreme = 0;
    for (size_t i = 0; i < count; i++) {
        const float x = (float)map_axis(map, 0, xs[i]), y = (float)map_axis(map, 1, ys[i]);
        const float radius = (float)radii[i];
        has_extreme |= !disc_is_ordinary(x, y, radius, giant);
        const Disc disc = {x, y, radius, 0};
        discs[i] = disc;
    }
    for (size_t i = 0; has_extreme && i < count; i++)
        if (!disc_is_ordinary(discs[i].x, discs[i].y, discs[i].radius, giant))
            discs[i] =
                disc_place(canvas, map_axis(map, 0, xs[i]), map_axis(map, 1, ys[i]), radii[i]);
}

// A sphere's place in the picture is multiplied by its shrinkage, so one beside the eye has a
// place.
SHARED_INLINE void map_spheres(const CircleMap *map, const Canvas *canvas,
                               const RowBlock *__restrict block, size_t count,
                               Disc *__restrict discs) {
    const double middle_x = canvas->width / 2.0, middle_y = canvas->height / 2.0;
    const double axis_x = map_axis(map, 0, 0) - middle_x, axis_y = map_axis(map, 1, 0) - middle_y;
    for (size_t i = 0; i < count; i++) {
        const double depth = block->values[CHANNEL_Z][i], radius = block->values[CHANNEL_RADIUS][i];
        const double shrinkage = camera_shrinkage(&map->camera, depth);
        const double least = map->least_radius * shrinkage;
        discs[i] = disc_of_sphere(
            middle_x + axis_x * shrinkage + block->values[CHANNEL_X][i] * map->scale[0],
            middle_y + axis_y * shrinkage + block->values[CHANNEL_Y][i] * map->scale[1],
            ((radius >= 0) & (radius < least)) ? least : radius, depth * fabs(map->scale[0]));
    }
}

// Takes the radii of map_radii().
SHARED_INLINE void map_places(const CircleMap *__restrict map, const Canvas *canvas,
                              RowBlock *__restrict block, size_t count, Disc *__restrict discs) {
    const Camera *camera = &map->camera;
    double(*values)[BLOCK_ROWS] = block->values;
    if (camera->kind != CAMERA_NONE) {
        block_fill_z(&map->channels, block, count);
        camera_turn(camera, values[CHANNEL_X], values[CHANNEL_Y], values[CHANNEL_Z], count);
    }
    if (camera->kind == CAMERA_OF_DISCS && camera->spread > 0)
        camera_foreshorten(camera, map->least_radius, values[CHANNEL_X], values[CHANNEL_Y],
                           values[CHANNEL_Z], values[CHANNEL_RADIUS], count);
    if (camera->kind == CAMERA_OF_SPHERES)
        map_spheres(map, canvas, block, count, discs);
    else
        map_discs(map, canvas, block, count, discs);
}

// For code that measures where circles lie in the picture: spheres become the discs that they look
// like.
SHARED_INLINE void map_flatten_spheres(CircleMap *map) {
    if (map->camera.kind == CAMERA_OF_SPHERES)
        map->camera.kind = CAMERA_OF_DISCS;
}

SHARED_INLINE float map_component(double value, double unit, float missing, float most) {
    const float component = (float)(value * unit);
    return float_clamp(isnan(component) ? missing : component, 0, most);
}

SHARED_INLINE void map_rgb(const CircleMap *map, const RowBlock *__restrict block, size_t count,
                           Color *__restrict colors) {
    const Color missing = map->color;
    const double unit = map->rgb_unit;
    const double *red = block->values[CHANNEL_RED], *green = block->values[CHANNEL_GREEN];
    const double *blue = block->values[CHANNEL_BLUE];
    for (size_t i = 0; i < count; i++) {
        colors[i].red = map_component(red[i], unit, missing.red, COLOR_COMPONENT_MAX);
        colors[i].green = map_component(green[i], unit, missing.green, COLOR_COMPONENT_MAX);
        colors[i].blue = map_component(blue[i], unit, missing.blue, COLOR_COMPONENT_MAX);
        colors[i].alpha = isnan((float)red[i]) ? missing.alpha : 1;
    }
    if (channels_have(&map->channels, CHANNEL_COLOR_ALPHA))
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= map_component(block->values[CHANNEL_COLOR_ALPHA][i], 1, 1, 1);
}

// Gives each value the index of its colour. All take each step of the search together, so that
// none waits for a load.
SHARED_INLINE void map_levels(const CircleMap *map, const double *__restrict values, size_t count,
                              uint32_t *__restrict levels) {
    const double origin = map->level_origin, scale = map->level_scale, *bounds = map->bounds;
    const float last = (float)map->color_count - 1;
    if (map->color_rule == COLOR_EVEN_LEVELS) {
        for (size_t i = 0; i < count; i++)
            levels[i] =
                (uint32_t)(int32_t)float_clamp((float)((values[i] / 2 - origin) * scale), 0, last);
        return;
    }
    memset(levels, 0, count * sizeof *levels);
    for (uint32_t left = map->color_count; left > 1; left -= left / 2)
        for (size_t i = 0; i < count; i++)
            levels[i] += (left / 2) * (uint32_t)(bounds[levels[i] + left / 2] <= values[i]);
}

SHARED_INLINE void map_palette(const CircleMap *map, const double *__restrict values, size_t count,
                               Color *__restrict colors) {
    const Color *palette = map->colors, missing = map->color;
    const double size = map->color_count, least = map->least_value;
    if (map->color_rule == COLOR_LABELS || size == 0) {
        for (size_t i = 0; i < count; i++)
            colors[i] = values[i] >= 0 && values[i] < size ? palette[(int64_t)values[i]] : missing;
        return;
    }
    uint32_t levels[BLOCK_ROWS];
    map_levels(map, values, count, levels);
    if (map->color_rule == COLOR_NUMBERS)
        for (size_t i = 0; i < count; i++)
            colors[i] = map->bounds[levels[i]] == values[i] ? palette[levels[i]] : missing;
    else
        for (size_t i = 0; i < count; i++)
            colors[i] = values[i] >= least ? palette[levels[i]] : missing;
}

// No compiler vectorises a loop that touches only the alphas, so their factors are found apart.
SHARED_INLINE void scale_alphas(Color *__restrict colors, const float *factors, size_t count) {
    UNROLL(4)
    for (size_t i = 0; i < count; i++)
        colors[i].alpha *= factors[i];
}

SHARED_INLINE void map_alphas(const CircleMap *map, const RowBlock *__restrict block, size_t count,
                              Color *__restrict colors) {
    const float alpha = map->alpha, missing = map->missing_alpha;
    float factors[BLOCK_ROWS];
    if (channels_have(&map->channels, CHANNEL_ALPHA)) {
        for (size_t i = 0; i < count; i++)
            factors[i] =
                map_component(block->values[CHANNEL_ALPHA][i], map->alpha_unit, missing, 1);
        scale_alphas(colors, factors, count);
    }
    if (channels_have(&map->channels, CHANNEL_DEPTH)) {
        for (size_t i = 0; i < count; i++) {
            const float fade = 0.6F + 0.4F * (1 - (float)block->values[CHANNEL_DEPTH][i]);
            // Named apart, since the GPU's clamp to the unit range turns NaN into 0.
            factors[i] = isnan(fade) ? 1 : float_clamp(fade, 0, 1);
        }
        for (size_t i = 0; i < count; i++)
            factors[i] *= alpha;
        scale_alphas(colors, factors, count);
    } else if (alpha != 1) {
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= alpha;
    }
}

// Writes block_rows() circles, and overwrites the block's centres and radii.
SHARED_INLINE void map_block(const CircleMap *__restrict map, const Canvas *canvas,
                             RowBlock *__restrict block, Disc *__restrict discs,
                             Color *__restrict colors) {
    const size_t count = block_rows(block);
    scale_values(map->channels.scales[0], block->values[CHANNEL_X], count);
    scale_values(map->channels.scales[1], block->values[CHANNEL_Y], count);
    map_radii(map, block->values[CHANNEL_RADIUS], count);
    map_places(map, canvas, block, count, discs);
    if (map->color_rule == COLOR_CONSTANT) {
        const Color color = map->color;
        UNROLL(4)
        for (size_t i = 0; i < count; i++)
            colors[i] = color;
    } else if (map->color_rule == COLOR_RGB) {
        map_rgb(map, block, count, colors);
    } else if (map->sums_values) {
        map_value_parts(map->value_parts, block->values[CHANNEL_COLOR], count, colors);
    } else {
        map_palette(map, block->values[CHANNEL_COLOR], count, colors);
    }
    for (size_t i = 0; map->is_stroked && i < count; i++)
        colors[i] = stroked_color_of_fill(colors[i]);
    map_alphas(map, block, count, colors);
    if (map->full_weight_radius > 0)
        map_weights(map->full_weight_radius, block->values[CHANNEL_RADIUS], count, colors);
}

END_C_API
