// A share f of the circles, drawn on a grid with f as many pixels, gives each pixel as many circles
// as the whole picture would, and so the same spread of ink. Small circles keep their size in
// pixels for that; large ones shrink with the grid and are weighted to keep their ink.
#include "scenes/mapping/density.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/scramble.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

enum { RUN = 16, PILOT_RUNS = 64, KEPT_INKS = 1 << 15 };

#define MOST_CIRCLES 0x1p19
#define MOST_CELLS 0x1p20
#define FEWEST_CELLS 0x1p16 // a coarser grid would blur the peaks away
#define MOST_STROKES 0x1p24 // pixels visited
#define SMALL_RADIUS 2.0    // in pixels

_Static_assert((int)DENSITY_LEVELS == (int)COLORMAP_LEVELS, "a level for each colour of a map");

typedef struct {
    const Frame *frame;
    double area;     // the mean of a circle's, in pixels, as far as it can show
    double lone_ink; // the mean ink of a lone circle's deepest pixel
    double inked;    // circles in that mean
    Canvas grid;
    double shrink[2]; // from the picture's pixels to the grid's
    double weight;
    double *cells;
} Splat;

typedef void Visit(Splat *splat, Disc disc, float alpha, Shading shading);

// Visits about `wanted` circles from all over the frame, and returns how many it was.
static double visit_sample(Splat *splat, double wanted, Visit *visit) {
    const uint64_t total = frame_circle_count(splat->frame);
    const uint64_t runs = (uint64_t)ceil(wanted / RUN);
    const bool takes_all = runs * RUN >= total;
    for (uint64_t run = 0; run < runs && run * RUN < total; run++) {
        const uint64_t first = takes_all ? run * RUN : sample_place(total, runs, run, RUN);
        const size_t count = (size_t)MIN_OF(total - first, RUN);
        Disc discs[RUN];
        Color colors[RUN];
        frame_read(splat->frame, first, count, discs, colors);
        const Shading shading = frame_slab_before(splat->frame, first + 1, 1).shading;
        for (size_t i = 0; i < count; i++)
            visit(splat, discs[i], colors[i].alpha, shading);
    }
    return (double)MIN_OF(runs * RUN, total);
}

static void measure_circle(Splat *splat, Disc disc, float alpha, Shading shading) {
    (void)shading;
    const Canvas *canvas = &splat->frame->canvas;
    const double radius = (double)(disc.radius * canvas->pixel_count),
                 area = M_PI * radius * radius;
    splat->area += fmin(area, (double)canvas->width * canvas->height);
    if (radius > 0 && alpha > 0) {
        splat->lone_ink += (double)alpha * (canvas->edges == EDGES_HARD ? 1 : fmin(area, 1));
        splat->inked++;
    }
}

static void draw_circle(Splat *splat, Disc disc, float alpha, Shading shading) {
    const Canvas *grid = &splat->grid;
    const double to_pixels = splat->frame->canvas.pixel_count;
    const double radius = (double)disc.radius * to_pixels;
    const double drawn = fmax(fmin(radius, SMALL_RADIUS), radius * splat->shrink[0]);
    const double weight =
        splat->weight * (drawn < radius ? (radius / drawn) * (radius / drawn) : 1);
    const Disc placed = disc_place(grid, (double)disc.x * to_pixels * splat->shrink[0],
                                   (double)disc.y * to_pixels * splat->shrink[1], drawn);
    const Technique technique = {grid->edges, shading, grid->giant_radius};
    const Brush brush = brush_make(placed, technique);
    const PixelBox box =
        disc_box(grid, placed, (PixelBox){0, 0, (int32_t)grid->width, (int32_t)grid->height});
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            const Stroke stroke =
                brush_stroke(brush, (Color){.alpha = alpha}, canvas_column_x(grid, column),
                             canvas_row_y(grid, row), technique);
            if (stroke.reached)
                splat->cells[(size_t)row * grid->width + (size_t)column] +=
                    (double)stroke.alpha * weight;
        }
}

// Sizes the grid, and returns how many circles to draw on it.
static double size_splat(Splat *splat, double total) {
    const Canvas *canvas = &splat->frame->canvas;
    const double pixels = (double)canvas->width * canvas->height;
    const double affordable = sqrt(MOST_STROKES / fmax(total * splat->area, 1));
    const double share = fmin(fmin(MOST_CIRCLES / total, MOST_CELLS / pixels), affordable);
    const double side = sqrt(fmin(fmax(share, FEWEST_CELLS / pixels), 1));
    splat->grid = canvas_make((uint32_t)ceil(canvas->width * side),
                              (uint32_t)ceil(canvas->height * side), canvas->edges, false);
    splat->shrink[0] = (double)splat->grid.width / canvas->width;
    splat->shrink[1] = (double)splat->grid.height / canvas->height;
    const double cells = splat->shrink[0] * splat->shrink[1];
    // A few circles are all drawn, even on a smaller grid: each then stands for itself.
    const double wanted = fmax(total * cells, fmin(total, 4096));
    return fmin(fmin(wanted, MOST_CIRCLES), MOST_STROKES / fmax(splat->area * cells, 1));
}

static bool keep_inks(InkSample *sample, const Splat *splat, Error *error) {
    const size_t cells = (size_t)splat->grid.width * splat->grid.height;
    const double lone = splat->lone_ink / splat->inked;
    Interval whole = {INFINITY, lone};
    size_t count = 0;
    for (size_t i = 0; i < cells; i++) {
        whole.low = MIN_OF(whole.low, splat->cells[i]);
        whole.high = MAX_OF(whole.high, splat->cells[i]);
        splat->cells[count] = splat->cells[i];
        count += splat->cells[i] >= lone;
    }
    whole.low = MAX_OF(whole.low, lone);
    if (sample->whole.high > 0)
        whole =
            (Interval){fmin(whole.low, sample->whole.low), fmax(whole.high, sample->whole.high)};
    sample->whole = whole;
    const size_t kept = MIN_OF(count, KEPT_INKS);
    if (!memory_reserve(&sample->inks, &sample->capacity, sample->count + kept, sizeof(double),
                        error))
        return false;
    for (size_t i = 0; i < kept; i++)
        sample->inks[sample->count++] = splat->cells[sample_place(count, kept, i, 1)];
    return true;
}

bool ink_sample_add(InkSample *sample, const Frame *frame, Error *error) {
    Splat splat = {.frame = frame};
    const double total = (double)frame_circle_count(frame);
    const double piloted = visit_sample(&splat, PILOT_RUNS * RUN, measure_circle);
    if (splat.inked == 0)
        return true;
    splat.area /= piloted;
    const double wanted = fmin(ceil(size_splat(&splat, total) / RUN) * RUN, total);
    splat.weight = splat.shrink[0] * splat.shrink[1] * total / wanted;
    splat.cells =
        memory_zeroed((size_t)splat.grid.width * splat.grid.height, sizeof(double), error);
    if (!splat.cells)
        return false;
    visit_sample(&splat, wanted, draw_circle);
    const bool kept = keep_inks(sample, &splat, error);
    free(splat.cells);
    return kept;
}

ColorRange ink_sample_finish(InkSample *sample, ColorScale scale) {
    Interval whole = sample->whole.high > 0 ? sample->whole : (Interval){1, 1};
    // A few pixels, such as a default position that many rows share, must not use up the map.
    numbers_sort(sample->inks, sample->count);
    if (scale != SCALE_EQUALIZE && sample->count > 0)
        whole.high = fmin(
            whole.high, fmax(sample->inks[sample->count - 1 - sample->count / 500], 4 * whole.low));
    // Nor must rounding errors, where circles hardly overlap.
    const bool is_flat = whole.high < whole.low * 1.01;
    whole.high = is_flat ? whole.low * 2 : whole.high;
    const ColorRange range = scale == SCALE_EQUALIZE && !is_flat
                                 ? range_of_quantiles(sample->inks, sample->count, whole)
                                 : range_of_interval(whole, scale);
    free(sample->inks);
    *sample = (InkSample){0};
    return range;
}

ColorScale density_scale(const Style *style) {
    return style_has(style, SETTING_COLOR_SCALE) ? style->color_scale : SCALE_LOG;
}

static uint64_t ink_units(double ink) {
    return (uint64_t)fmin(fmax(ink * (double)INK_UNIT, 0), 0x1p63);
}

bool density_map_make(DensityMap *map, const Style *style, Error *error) {
    if (style->color_scale == SCALE_CATEGORY)
        return error_usage(error, "--blend density takes --color-scale linear, log or equalize");
    Scale scale;
    if (!scale_make(&scale, style, error))
        return false;
    for (size_t level = 0; level < DENSITY_LEVELS; level++) {
        map->least_ink[level] = level ? ink_units(scale.least[level]) : 0;
        map->colors[level] = scale.colors[level];
    }
    // Edges fade out, as do circles that are too small to fill a pixel.
    const double opaque = scale.least[0] > 0 ? scale.least[0] : scale.least[DENSITY_LEVELS / 16];
    map->opaque_ink = MAX_OF(ink_units(fmin(opaque, 1)), 1);
    return true;
}
