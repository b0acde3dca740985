// The hot path of every back end. Each loop does one simple thing to a whole block, so that it
// becomes vector code.
#include <float.h>
#include <string.h>

#include "kernels/core/vectors.h"
#include "scenes/color.h"
#include "scenes/mapping/mapper.h"

// The area grows in step with the value.
SHARED_INLINE void map_by_area(const Style *style, double unit, double *values, size_t count) {
    const double low = style->radius_domain.low / 2, span = style->radius_domain.high / 2 - low;
    const double least = style->radius_range.low * style->radius_range.low;
    const double most = style->radius_range.high * style->radius_range.high;
    for (size_t i = 0; i < count; i++) {
        const double share = span != 0 ? (values[i] / 2 - low) / span : 1;
        const double area = least + MIN_OF(MAX_OF(share, 0), 1) * (most - least);
        values[i] = fabs(values[i]) <= DBL_MAX ? sqrt(area) * unit : values[i];
    }
}

// Leaves radii in canvas units. One that cannot be drawn stays NaN, infinite or negative.
SHARED_INLINE void map_radii(const Mapper *mapper, double *radii, size_t count) {
    const Binding *binding = &mapper->binding;
    const Style *style = &binding->style;
    const double pixel = canvas_units_per_pixel(&mapper->look->canvas);
    const double unit = fabs(mapper->look->viewport.scale[0]), least = style->min_radius * pixel;
    const double constant = MIN_OF(style->radius.value * binding_radius_scale(binding) *
                                       (style->radius.in_pixels ? pixel : unit),
                                   DBL_MAX);
    if (!binding_has(binding, CHANNEL_RADIUS)) {
        for (size_t i = 0; i < count; i++)
            radii[i] = MAX_OF(constant, least);
        return;
    }
    if (binding_maps_radius(binding))
        map_by_area(style, pixel * binding_radius_scale(binding), radii, count);
    const double factor = binding_maps_radius(binding) ? 1 : binding->radius_factor * unit;
    const double missing = binding->is_authored ? constant : (double)NAN;
    for (size_t i = 0; i < count; i++) {
        // A finite radius stays finite, and so covers the picture.
        const double scaled = MIN_OF(radii[i] * factor, MAX_OF(radii[i], DBL_MAX));
        radii[i] = isnan(radii[i]) ? missing : scaled;
    }
    for (size_t i = 0; i < count; i++)
        radii[i] = ((radii[i] >= 0) & (radii[i] < least)) ? least : radii[i];
}

SHARED_INLINE double to_canvas(const Viewport *port, int axis, double value) {
    return (value - port->origin[axis]) * port->scale[axis] + port->offset[axis];
}

// Ordinary circles are only rounded. A block with any other is done again, by disc_place().
SHARED_INLINE void place_discs(const Look *look, const Block *restrict block, size_t count,
                               Disc *restrict discs) {
    const Viewport port = look->viewport;
    const float giant = look->canvas.giant_radius;
    const double *xs = block->values[CHANNEL_X], *ys = block->values[CHANNEL_Y];
    const double *radii = block->values[CHANNEL_RADIUS];
    int has_odd = 0;
    for (size_t i = 0; i < count; i++) {
        const float x = (float)to_canvas(&port, 0, xs[i]), y = (float)to_canvas(&port, 1, ys[i]);
        const float radius = (float)radii[i];
        has_odd |= !((radius >= 0) & (radius < giant) & (fabsf(x) + fabsf(y) < 0x1p29F));
        discs[i] = (Disc){x, y, radius, 0};
    }
    for (size_t i = 0; has_odd && i < count; i++)
        discs[i] = disc_place(&look->canvas, to_canvas(&port, 0, xs[i]), to_canvas(&port, 1, ys[i]),
                              radii[i]);
}

SHARED_INLINE float part_of(double value, double unit, float missing, float most) {
    const float part = (float)(value * unit);
    return float_clamp(isnan(part) ? missing : part, 0, most);
}

SHARED_INLINE void paint_rgb(const Binding *binding, const Block *restrict block, size_t count,
                             Color *restrict colors) {
    const Color missing = binding->is_authored ? binding->style.color : MISSING_COLOR;
    const double unit = 1 / binding->style.rgb_max;
    const double *red = block->values[CHANNEL_RED], *green = block->values[CHANNEL_GREEN];
    const double *blue = block->values[CHANNEL_BLUE];
    for (size_t i = 0; i < count; i++)
        colors[i] = (Color){part_of(red[i], unit, missing.red, COLOR_COMPONENT_MAX),
                            part_of(green[i], unit, missing.green, COLOR_COMPONENT_MAX),
                            part_of(blue[i], unit, missing.blue, COLOR_COMPONENT_MAX),
                            isnan((float)red[i]) ? missing.alpha : 1};
    if (binding_has(binding, CHANNEL_COLOR_ALPHA))
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= part_of(block->values[CHANNEL_COLOR_ALPHA][i], 1, 1, 1);
}

// Finds for each value the last of some ascending bounds that it reaches, or else the first. All
// take each step together, so none waits for a load.
SHARED_INLINE void search_bounds(const double *bounds, size_t bound_count,
                                 const double *restrict values, size_t count,
                                 uint32_t *restrict places) {
    memset(places, 0, count * sizeof *places);
    for (uint32_t left = (uint32_t)bound_count; left > 1; left -= left / 2)
        for (size_t i = 0; i < count; i++)
            places[i] += (left / 2) * (uint32_t)(bounds[places[i] + left / 2] <= values[i]);
}

SHARED_INLINE void paint_scale(const Mapper *mapper, const double *restrict values, size_t count,
                               Color *colors) {
    const Style *style = &mapper->binding.style;
    const Scale *scale = mapper->scale;
    const bool is_log = style->color_scale == SCALE_LOG;
    uint32_t levels[BLOCK_ROWS];
    if (is_log || style->color_range.count > 2) {
        search_bounds(scale->least, COLORMAP_LEVELS, values, count, levels);
    } else { // halves cannot overflow
        const double *stops = style->color_range.stops, low = scale->least[0] / 2;
        const double step = COLORMAP_LEVELS / fabs(stops[1] / 2 - stops[0] / 2);
        for (size_t i = 0; i < count; i++)
            levels[i] = (uint32_t)(int32_t)float_clamp((float)((values[i] / 2 - low) * step), 0,
                                                       COLORMAP_LEVELS - 1);
    }
    const double least = is_log ? DBL_TRUE_MIN : -(double)INFINITY;
    for (size_t i = 0; i < count; i++)
        colors[i] = values[i] >= least ? scale->colors[levels[i]] : MISSING_COLOR;
}

SHARED_INLINE void paint_palette(const Mapper *mapper, const double *restrict values, size_t count,
                                 Color *colors) {
    if (mapper->numbers) {
        uint32_t places[BLOCK_ROWS];
        search_bounds(mapper->numbers, mapper->palette_size, values, count, places);
        for (size_t i = 0; i < count; i++)
            colors[i] = places[i] < mapper->palette_size && mapper->numbers[places[i]] == values[i]
                            ? mapper->palette[places[i]]
                            : MISSING_COLOR;
        return;
    }
    const double size = (double)mapper->palette_size;
    for (size_t i = 0; i < count; i++)
        colors[i] = values[i] >= 0 && values[i] < size ? mapper->palette[(int64_t)values[i]]
                                                       : MISSING_COLOR;
}

// No compiler vectorises a loop that touches only the alphas, so their shares are found apart.
SHARED_INLINE void scale_alphas(Color *restrict colors, const float *shares, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        colors[i].alpha *= shares[i];
}

SHARED_INLINE void apply_alpha(const Binding *binding, const Block *restrict block, size_t count,
                               Color *restrict colors) {
    const Style *style = &binding->style;
    float all = (float)style->alpha, shares[BLOCK_ROWS];
    if (binding_has(binding, CHANNEL_ALPHA)) {
        // A file's own alpha stands in place of the style's, and --alpha-by is scaled by it.
        const bool was_asked = style_has(style, SETTING_ALPHA_BY);
        const float missing = was_asked ? 1 : all;
        const double unit = 1 / style->alpha_max;
        for (size_t i = 0; i < count; i++)
            shares[i] = part_of(block->values[CHANNEL_ALPHA][i], unit, missing, 1);
        scale_alphas(colors, shares, count);
        all = was_asked ? all : 1;
    }
    if (binding_has(binding, CHANNEL_DEPTH)) {
        for (size_t i = 0; i < count; i++) {
            const float fade = 0.6F + 0.4F * (1 - (float)block->values[CHANNEL_DEPTH][i]);
            shares[i] = fade < 1 ? fade : 1; // also where the depth is missing
        }
        for (size_t i = 0; i < count; i++)
            shares[i] = all * MAX_OF(shares[i], 0);
        scale_alphas(colors, shares, count);
    } else if (all != 1) {
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= all;
    }
}

SHARED_INLINE void paint(const Mapper *mapper, const Block *restrict block, size_t count,
                         Color *restrict colors) {
    const Binding *binding = &mapper->binding;
    if (binding->paint == PAINT_SOLID) {
        const Color color = binding->style.color;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            colors[i] = color;
    } else if (binding->paint == PAINT_RGB) {
        paint_rgb(binding, block, count, colors);
    } else if (binding->paint == PAINT_SCALE) {
        paint_scale(mapper, block->values[CHANNEL_COLOR], count, colors);
    } else {
        paint_palette(mapper, block->values[CHANNEL_COLOR], count, colors);
    }
    apply_alpha(binding, block, count, colors);
}

typedef struct {
    const Mapper *mapper;
    Block *block;
    Disc *discs;
    Color *colors;
} Work;

SHARED_INLINE void map_block(const Work *work) {
    const size_t count = block_rows(work->block);
    map_radii(work->mapper, work->block->values[CHANNEL_RADIUS], count);
    place_discs(work->mapper->look, work->block, count, work->discs);
    paint(work->mapper, work->block, count, work->colors);
}
VECTOR_VARIANTS(MAP_BLOCK, map_block);

void mapper_read(const void *source, uint64_t first, size_t count, Disc *discs, Color *colors) {
    const Mapper *mapper = source;
    void (*const map)(void *) = MAP_BLOCK[vectors_widest()];
    Block block;
    for (size_t done = 0, rows = 0; done < count; done += rows) {
        rows = MIN_OF(count - done, BLOCK_ROWS);
        rows -= rows > GROUP_ROWS ? rows % GROUP_ROWS : 0;
        binding_read(&mapper->binding, mapper->table, first + done, rows, &block);
        if (rows >= GROUP_ROWS) {
            map(&(Work){mapper, &block, discs + done, colors + done});
            continue;
        }
        Disc last_discs[GROUP_ROWS];
        Color last_colors[GROUP_ROWS];
        map(&(Work){mapper, &block, last_discs, last_colors});
        memcpy(discs + done, last_discs, rows * sizeof *discs);
        memcpy(colors + done, last_colors, rows * sizeof *colors);
    }
}
