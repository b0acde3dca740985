#include "scenes/mapping/mapper.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/color.h"

bool legend_open(Legend *legend, const Style *style, const Categories *found, Error *error) {
    *legend = (Legend){.categories = found};
    if (style_has(style, SETTING_CATEGORIES)) {
        legend->categories = &legend->listed;
        if (!categories_parse(&legend->listed, style->categories, error))
            return false;
    }
    const size_t count = legend->categories->count;
    legend->names = memory_zeroed(count, sizeof *legend->names, error);
    legend->colors = legend->names ? memory_zeroed(count, sizeof(Color), error) : NULL;
    if (!legend->colors)
        return false;
    for (size_t i = 0; i < count; i++)
        legend->names[legend->categories->items[i].place] = legend->categories->items[i].name;
    colormap_categories(style_has(style, SETTING_COLORMAP) ? &style->colormap : NULL,
                        legend->colors, count);
    return true;
}

void legend_close(Legend *legend) {
    categories_free(&legend->listed);
    free(legend->names);
    free(legend->colors);
}

// With no legend, the labels are themselves colours.
static bool paint_labels(Mapper *mapper, const Legend *legend, Error *error) {
    const char *const *labels = mapper->table->labels(
        mapper->table, mapper->binding.columns[CHANNEL_COLOR], &mapper->palette_size);
    mapper->palette = memory_zeroed(mapper->palette_size, sizeof(Color), error);
    for (size_t i = 0; mapper->palette && i < mapper->palette_size; i++) {
        Color *color = &mapper->palette[i];
        if (legend) {
            const Category *category = categories_find(legend->categories, labels[i]);
            *color = category ? legend->colors[category->place] : MISSING_COLOR;
        } else if (!color_parse(labels[i], strlen(labels[i]), color, NULL)) {
            *color = mapper->binding.style.color;
        }
    }
    return mapper->palette != NULL;
}

static bool paint_numbers(Mapper *mapper, const Legend *legend, Error *error) {
    const Categories *categories = legend->categories;
    mapper->numbers = memory_zeroed(categories->count + 1, sizeof(double), error);
    mapper->palette =
        mapper->numbers ? memory_zeroed(categories->count, sizeof(Color), error) : NULL;
    for (size_t i = 0; mapper->palette && i < categories->count; i++) {
        if (isnan(categories->items[i].value))
            break;
        mapper->numbers[i] = categories->items[i].value;
        mapper->palette[mapper->palette_size++] = legend->colors[categories->items[i].place];
    }
    return mapper->palette != NULL;
}

bool mapper_open(Mapper *mapper, const Look *look, const Binding *binding, const Table *table,
                 const Categories *found, Error *error) {
    *mapper = (Mapper){.look = look, .binding = *binding, .table = table};
    if (binding->paint == PAINT_SCALE) {
        mapper->scale = memory_zeroed(1, sizeof(Scale), error);
        return mapper->scale && scale_make(mapper->scale, &binding->style, error);
    }
    if (binding->paint != PAINT_CATEGORY)
        return binding->paint != PAINT_NAMED || paint_labels(mapper, NULL, error);
    const bool is_text =
        binding->series->schema.columns[binding->columns[CHANNEL_COLOR]].type == COLUMN_TEXT;
    Legend legend;
    const bool painted = legend_open(&legend, &binding->style, found, error) &&
                         (is_text ? paint_labels : paint_numbers)(mapper, &legend, error);
    legend_close(&legend);
    return painted;
}

void mapper_close(Mapper *mapper) {
    free(mapper->scale);
    free(mapper->palette);
    free(mapper->numbers);
}

// From here on, each loop does one simple thing to a whole block, so that it becomes vector code.

// The area grows in step with the value.
static void map_by_area(const Style *style, double unit, double *values, size_t count) {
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
static void map_radii(const Mapper *mapper, double *radii, size_t count) {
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
        const double radius = isnan(radii[i]) ? missing : radii[i] * factor;
        radii[i] = radius >= 0 && radius < least ? least : radius;
    }
}

static void place_discs(const Look *look, const Block *block, size_t count, Disc *restrict discs) {
    const Viewport port = look->viewport;
    const double *xs = block->values[CHANNEL_X], *ys = block->values[CHANNEL_Y];
    const double *radii = block->values[CHANNEL_RADIUS];
    for (size_t i = 0; i < count; i++)
        discs[i] =
            disc_place(&look->canvas, (xs[i] - port.origin[0]) * port.scale[0] + port.offset[0],
                       (ys[i] - port.origin[1]) * port.scale[1] + port.offset[1], radii[i]);
}

static inline float part_of(double value, double unit, float missing, float most) {
    const float part = (float)(value * unit);
    return float_clamp(isnan(part) ? missing : part, 0, most);
}

static void paint_rgb(const Binding *binding, const Block *block, size_t count,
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
}

// Finds for each value the last of some ascending bounds that it reaches, or else the first. All
// take each step together, so none waits for a load.
static void search_bounds(const double *bounds, size_t bound_count, const double *values,
                          size_t count, uint32_t *places) {
    memset(places, 0, count * sizeof *places);
    for (uint32_t left = (uint32_t)bound_count; left > 1; left -= left / 2)
        for (size_t i = 0; i < count; i++)
            places[i] += (left / 2) * (uint32_t)(bounds[places[i] + left / 2] <= values[i]);
}

static void paint_scale(const Mapper *mapper, const double *values, size_t count, Color *colors) {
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

static void paint_palette(const Mapper *mapper, const double *values, size_t count, Color *colors) {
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

static void apply_alpha(const Binding *binding, const Block *block, size_t count,
                        Color *restrict colors) {
    const Style *style = &binding->style;
    float all = (float)style->alpha;
    if (binding_has(binding, CHANNEL_ALPHA)) {
        // A file's own alpha stands in place of the style's, and --alpha-by is scaled by it.
        const bool was_asked = style_has(style, SETTING_ALPHA_BY);
        const float missing = was_asked ? 1 : all;
        const double unit = 1 / style->alpha_max;
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= part_of(block->values[CHANNEL_ALPHA][i], unit, missing, 1);
        all = was_asked ? all : 1;
    }
    if (binding_has(binding, CHANNEL_DEPTH)) {
        for (size_t i = 0; i < count; i++) {
            const float depth = (float)block->values[CHANNEL_DEPTH][i];
            colors[i].alpha *=
                all * float_clamp(0.6F + 0.4F * (1 - (isnan(depth) ? 0 : depth)), 0, 1);
        }
    } else if (all != 1) {
        for (size_t i = 0; i < count; i++)
            colors[i].alpha *= all;
    }
}

static void paint(const Mapper *mapper, const Block *block, size_t count, Color *colors) {
    const Binding *binding = &mapper->binding;
    if (binding->paint == PAINT_SOLID) {
        const Color color = binding->style.color;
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

void mapper_read(const void *source, uint64_t first, size_t count, Disc *discs, Color *colors) {
    const Mapper *mapper = source;
    Block block;
    for (size_t done = 0; done < count; done += BLOCK_ROWS) {
        const size_t rows = MIN_OF(count - done, BLOCK_ROWS);
        binding_read(&mapper->binding, mapper->table, first + done, rows, &block);
        map_radii(mapper, block.values[CHANNEL_RADIUS], rows);
        place_discs(mapper->look, &block, rows, discs + done);
        paint(mapper, &block, rows, colors + done);
    }
}
