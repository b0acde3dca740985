// A share f of the circles, drawn on a grid with f as many pixels, gives each pixel as many circles
// as the whole picture would, and so the same spread of ink. Small circles keep their size in
// pixels for that; large ones shrink with the grid and are weighted to keep their ink.
#include "scenes/mapping/density.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/scramble.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

// Samples are read in runs: short ones, since neighbours in a file are often neighbours in space,
// which grow only where most circles lie outside the view.
enum { SHORTEST_RUN = 16, LONGEST_RUN = 512, MOST_RUNS = 1 << 15, PILOT_CIRCLES = 2048 };
enum { KEPT_INKS = 1 << 15 };

#define MOST_CIRCLES ((double)MOST_RUNS * SHORTEST_RUN) // in view
#define MOST_CELLS 0x1p20
#define FEWEST_CELLS 0x1p16   // a coarser grid would blur the peaks away
#define MOST_FRAGMENTS 0x1p24 // pixels visited
#define SMALL_RADIUS 2.0      // in pixels

_Static_assert((int)DENSITY_LEVELS == (int)COLORMAP_LEVELS, "a level for each colour of a map");

typedef struct {
    const Frame *frame;
    double area;     // the mean of a circle's, in pixels, as far as it can show
    double lone_ink; // the mean ink of a lone circle's deepest pixel
    double in_view;  // circles, and then their share
    double inked;    // circles in that mean
    Canvas grid;
    double shrink[2]; // from the picture's pixels to the grid's
    double *cells;
} Splat;

typedef void Visit(Splat *splat, Disc disc, float alpha, Shading shading);

// Visits about `wanted` circles from all over the frame, and returns how many it was.
static double visit_sample(Splat *splat, double wanted, Visit *visit) {
    const uint64_t total = frame_circle_count(splat->frame);
    uint64_t length = (uint64_t)fmin(fmax(wanted / MOST_RUNS, SHORTEST_RUN), LONGEST_RUN);
    const uint64_t runs = (uint64_t)ceil(wanted / (double)length);
    const bool takes_all = runs * length >= total;
    length = takes_all ? LONGEST_RUN : length;
    for (uint64_t run = 0; run < runs && run * length < total; run++) {
        const uint64_t first = takes_all ? run * length : sample_place(total, runs, run, length);
        const size_t count = (size_t)MIN_OF(total - first, length);
        Disc discs[LONGEST_RUN];
        Color colors[LONGEST_RUN];
        frame_read(splat->frame, first, count, discs, colors);
        for (size_t i = 0; i < count; i++)
            visit(splat, discs[i], colors[i].alpha,
                  frame_slab_before(splat->frame, first + i + 1, 1).shading);
    }
    return (double)MIN_OF(runs * length, total);
}

static PixelBox whole_of(const Canvas *canvas) {
    return (PixelBox){0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
}

static void measure_circle(Splat *splat, Disc disc, float alpha, Shading shading) {
    (void)shading;
    const Canvas *canvas = &splat->frame->canvas;
    const double radius = (double)(disc.radius * canvas->pixel_count),
                 area = M_PI * radius * radius;
    if (!box_is_empty(disc_box(canvas, disc, whole_of(canvas)))) {
        splat->area += fmin(area, (double)canvas->width * canvas->height);
        splat->in_view++;
    }
    if (radius > 0 && alpha > 0) {
        splat->lone_ink += (double)alpha * (canvas->edges == EDGES_HARD ? 1 : fmin(area, 1));
        splat->inked++;
    }
}

// The radius of a circle on the grid.
static double drawn_radius(const Splat *splat, double radius) {
    return fmax(fmin(radius, SMALL_RADIUS), radius * splat->shrink[0]);
}

// How many times its own area a circle on the grid stands for.
static double weight_of(const Splat *splat, double radius) {
    const double drawn = drawn_radius(splat, radius);
    return drawn < radius ? (radius / drawn) * (radius / drawn) : 1;
}

static void draw_circle(Splat *splat, Disc disc, float alpha, Shading shading) {
    const Canvas *grid = &splat->grid;
    const double to_pixels = splat->frame->canvas.pixel_count;
    const double radius = (double)disc.radius * to_pixels;
    const double drawn = drawn_radius(splat, radius), weight = weight_of(splat, radius);
    const Disc placed = disc_place(grid, (double)disc.x * to_pixels * splat->shrink[0],
                                   (double)disc.y * to_pixels * splat->shrink[1], drawn);
    const DrawMode mode = {grid->edges, shading, grid->giant_radius};
    const PreparedDisc prepared = disc_prepare(placed, mode);
    const PixelBox box = disc_box(grid, placed, whole_of(grid));
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            const Fragment fragment =
                disc_fragment(prepared, (Color){.alpha = alpha}, canvas_column_x(grid, column),
                              canvas_row_y(grid, row), mode);
            if (fragment.reached)
                splat->cells[(size_t)row * grid->width + (size_t)column] +=
                    (double)fragment.alpha * weight;
        }
}

// Sizes the grid, and returns how many circles to draw on it.
static double size_splat(Splat *splat, double total) {
    const Canvas *canvas = &splat->frame->canvas;
    const double pixels = (double)canvas->width * canvas->height;
    const double affordable = sqrt(MOST_FRAGMENTS / fmax(total * splat->area, 1));
    const double most = MOST_CIRCLES / fmax(splat->in_view, (double)SHORTEST_RUN / LONGEST_RUN);
    const double share = fmin(fmin(most / total, MOST_CELLS / pixels), affordable);
    const double side = sqrt(fmin(fmax(share, FEWEST_CELLS / pixels), 1));
    splat->grid = canvas_make((uint32_t)ceil(canvas->width * side),
                              (uint32_t)ceil(canvas->height * side), canvas->edges, false);
    splat->shrink[0] = (double)splat->grid.width / canvas->width;
    splat->shrink[1] = (double)splat->grid.height / canvas->height;
    const double cells = splat->shrink[0] * splat->shrink[1];
    const double weight = weight_of(splat, sqrt(splat->area / fmax(splat->in_view, 1e-9) / M_PI));
    // A few circles are all drawn, even on a smaller grid.
    const double wanted = fmax(total * cells * weight, fmin(total, 4096));
    return fmin(fmin(wanted, most), MOST_FRAGMENTS / fmax(splat->area / weight, 1));
}

// `weight` makes up for a share of the circles that is not the share of the pixels.
static bool keep_inks(InkSample *sample, const Splat *splat, double weight, Error *error) {
    const size_t cells = (size_t)splat->grid.width * splat->grid.height;
    const double lone = splat->lone_ink / splat->inked;
    Interval whole = {INFINITY, lone};
    size_t count = 0;
    for (size_t i = 0; i < cells; i++) {
        const double ink = splat->cells[i] * weight;
        whole.low = MIN_OF(whole.low, ink);
        whole.high = MAX_OF(whole.high, ink);
        splat->cells[count] = ink;
        count += ink >= lone;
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
    const double piloted = visit_sample(&splat, PILOT_CIRCLES, measure_circle);
    if (splat.inked == 0)
        return true;
    splat.area /= piloted;
    splat.in_view /= piloted;
    const double wanted = size_splat(&splat, total);
    splat.cells =
        memory_zeroed((size_t)splat.grid.width * splat.grid.height, sizeof(double), error);
    if (!splat.cells)
        return false;
    const double drawn = visit_sample(&splat, wanted, draw_circle);
    const bool kept =
        keep_inks(sample, &splat, splat.shrink[0] * splat.shrink[1] * total / drawn, error);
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
