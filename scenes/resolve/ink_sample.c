// A share f of the circles, drawn on a grid with f as many pixels, gives each pixel as many circles
// as the whole picture would, and so the same spread of ink. Small circles keep their size in
// pixels for that; large ones shrink with the grid and are weighted to keep their ink.
#include "scenes/resolve/ink_sample.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"
#include "kernels/core/sort.h"

// Samples are read in runs: short ones, since neighbours in a file are often neighbours in space,
// which grow only where most circles lie outside the view.
enum { SHORTEST_RUN = 16, LONGEST_RUN = 512, MOST_RUNS = 1 << 15, PILOT_CIRCLES = 2048 };
enum { KEPT_INKS = 1 << 15 };
// Each thread draws a band of the grid, so that a cell's sum has one order. Each also reads the
// whole sample, so more would gain little.
enum { MOST_BANDS = 8, LEAST_CIRCLES_PER_BAND = 1 << 13 };

#define MOST_CIRCLES ((double)MOST_RUNS * SHORTEST_RUN) // in view
#define MOST_CELLS 0x1p20
#define FEWEST_CELLS 0x1p16   // a coarser grid would blur the peaks away
#define MOST_FRAGMENTS 0x1p24 // pixels visited
#define SMALL_RADIUS 2.0      // in pixels

typedef struct {
    const Frame *frame;
    double area;     // the mean of a circle's, in pixels, as far as it can show
    double lone_ink; // the mean ink of a lone circle's deepest pixel
    double in_view;  // circles, and then their share
    double inked;    // circles in that mean, or with weights their area
    Canvas grid;
    double shrink[2]; // from the picture's pixels to the grid's
    double *cells;
} InkGrid;

// Runs of circles from all over a frame.
typedef struct {
    uint64_t total, count, length;
    bool takes_all;
} SampleRuns;

typedef struct {
    uint64_t first;
    size_t count;
    Disc discs[LONGEST_RUN];
    Color colors[LONGEST_RUN];
} SampleRun;

static SampleRuns runs_for(const Frame *frame, double wanted) {
    const uint64_t total = frame_circle_count(frame);
    const uint64_t length = (uint64_t)fmin(fmax(wanted / MOST_RUNS, SHORTEST_RUN), LONGEST_RUN);
    const uint64_t count = (uint64_t)ceil(wanted / (double)length);
    if (count * length >= total)
        return (SampleRuns){total, DIVIDE_UP(total, LONGEST_RUN), LONGEST_RUN, true};
    return (SampleRuns){total, count, length, false};
}

static double circles_in(SampleRuns runs) {
    return (double)MIN_OF(runs.count * runs.length, runs.total);
}

static void read_run(const Frame *frame, SampleRuns runs, uint64_t index, SampleRun *run) {
    run->first = runs.takes_all ? index * runs.length
                                : sample_place(runs.total, runs.count, index, runs.length);
    run->count = (size_t)MIN_OF(runs.total - run->first, runs.length);
    frame_read(frame, run->first, run->count, run->discs, run->colors);
}

static PixelBox whole_of(const Canvas *canvas) {
    return (PixelBox){0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
}

static bool has_weights(const Frame *frame) {
    return frame->layers[0].map.full_weight_radius > 0;
}

// Weights differ by orders of magnitude, so their mean is geometric, and goes by the area inked.
static void add_lone_ink(InkGrid *inks, double area, double alpha, Shading shading) {
    const double spread = shading == SHADING_SOFT ? area * shading_mean_opacity(shading) : area;
    const double ink = alpha * (inks->frame->canvas.edges == EDGES_HARD ? 1 : fmin(spread, 1));
    inks->lone_ink += has_weights(inks->frame) ? area * log(ink) : ink;
    inks->inked += has_weights(inks->frame) ? area : 1;
}

static void measure_circle(InkGrid *inks, Disc disc, Color color, const Layer *layer) {
    const Canvas *canvas = &inks->frame->canvas;
    const double radius = (double)(disc.radius * canvas->pixel_count),
                 area = M_PI * radius * radius;
    if (!box_is_empty(disc_box(canvas, disc, whole_of(canvas)))) {
        inks->area += fmin(area, (double)canvas->width * canvas->height);
        inks->in_view++;
    }
    if (radius > 0 && color.alpha > 0)
        add_lone_ink(inks, area, color.alpha, layer->shading);
}

static void measure_sample(InkGrid *inks, SampleRuns runs) {
    SampleRun run;
    for (uint64_t index = 0; index < runs.count; index++) {
        read_run(inks->frame, runs, index, &run);
        for (size_t i = 0; i < run.count; i++)
            measure_circle(inks, run.discs[i], run.colors[i],
                           frame_layer_of(inks->frame, run.first + i));
    }
    inks->area /= circles_in(runs);
    inks->in_view /= circles_in(runs);
}

// The radius of a circle on the grid.
SHARED_INLINE double drawn_radius(const InkGrid *inks, double radius) {
    return MAX_OF(MIN_OF(radius, SMALL_RADIUS), radius * inks->shrink[0]);
}

// How many times its own area a circle on the grid stands for.
SHARED_INLINE double weight_of(const InkGrid *inks, double radius) {
    const double drawn = drawn_radius(inks, radius);
    return drawn < radius ? (radius / drawn) * (radius / drawn) : 1;
}

SHARED_INLINE Disc place_on_grid(const InkGrid *inks, Disc disc) {
    const double to_pixels = inks->frame->canvas.pixel_count;
    return disc_place(&inks->grid, (double)disc.x * to_pixels * inks->shrink[0],
                      (double)disc.y * to_pixels * inks->shrink[1],
                      drawn_radius(inks, (double)disc.radius * to_pixels));
}

SHARED_INLINE void draw_circle(const InkGrid *inks, const SampleRun *run, size_t index, Disc placed,
                               PixelBox box) {
    const Canvas *grid = &inks->grid;
    const double weight =
        weight_of(inks, (double)run->discs[index].radius * (double)inks->frame->canvas.pixel_count);
    const Layer *layer = frame_layer_of(inks->frame, run->first + index);
    Stroke stroke = layer->stroke;
    if (stroke_if_any(&stroke))
        stroke.width *= inks->frame->canvas.pixel_count / (float)sqrt(weight);
    const DrawMode mode = draw_mode(grid, layer->shading, &stroke);
    const PreparedDisc prepared = disc_prepare(placed, mode);
    const Color color = run->colors[index];
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            const Fragment fragment = disc_fragment(prepared, color, canvas_column_x(grid, column),
                                                    canvas_row_y(grid, row), mode);
            if (fragment.reached)
                inks->cells[(size_t)row * grid->width + (size_t)column] +=
                    (double)fragment.alpha * weight;
        }
}

typedef struct {
    const InkGrid *inks;
    SampleRuns runs;
    size_t band_count;
    PixelBox band;
} DrawJob;

// The circles that reach the band are listed first, since a branch on that is hard to predict.
SHARED_INLINE void draw_band(const DrawJob *job) {
    const InkGrid inks = *job->inks;
    SampleRun run;
    struct {
        size_t index;
        Disc placed;
        PixelBox box;
    } reaching[LONGEST_RUN] = {0};
    for (uint64_t index = 0; index < job->runs.count; index++) {
        read_run(inks.frame, job->runs, index, &run);
        size_t count = 0;
        for (size_t i = 0; i < run.count; i++) {
            reaching[count].index = i;
            reaching[count].placed = place_on_grid(&inks, run.discs[i]);
            reaching[count].box = disc_box(&inks.grid, reaching[count].placed, job->band);
            count += reaching[count].box.top < reaching[count].box.bottom;
        }
        for (size_t i = 0; i < count; i++)
            draw_circle(&inks, &run, reaching[i].index, reaching[i].placed, reaching[i].box);
    }
}

VECTOR_VARIANTS(DRAW_BAND, draw_band);

static void draw_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    DrawJob job = *(const DrawJob *)context;
    const size_t rows = job.inks->grid.height;
    job.band.top = (int32_t)(rows * task / job.band_count);
    job.band.bottom = (int32_t)(rows * (task + 1) / job.band_count);
    DRAW_BAND[vectors_widest()](&job);
}

static void draw_sample(const InkGrid *inks, SampleRuns runs, Pool *pool) {
    const size_t worthwhile = 1 + (size_t)circles_in(runs) / LEAST_CIRCLES_PER_BAND;
    DrawJob job = {inks, runs, MIN_OF(MIN_OF(pool_size(pool), MOST_BANDS), worthwhile),
                   whole_of(&inks->grid)};
    pool_run(pool, job.band_count, draw_task, &job);
}

// Sizes the grid, and returns how many circles to draw on it.
static double size_grid(InkGrid *inks, double total) {
    const Canvas *canvas = &inks->frame->canvas;
    const double pixels = (double)canvas->width * canvas->height;
    const double affordable = sqrt(MOST_FRAGMENTS / fmax(total * inks->area, 1));
    const double most = MOST_CIRCLES / fmax(inks->in_view, (double)SHORTEST_RUN / LONGEST_RUN);
    const double share = fmin(fmin(most / total, MOST_CELLS / pixels), affordable);
    const double side = sqrt(fmin(fmax(share, FEWEST_CELLS / pixels), 1));
    inks->grid = canvas_make((uint32_t)ceil(canvas->width * side),
                             (uint32_t)ceil(canvas->height * side), canvas->edges, false);
    inks->shrink[0] = (double)inks->grid.width / canvas->width;
    inks->shrink[1] = (double)inks->grid.height / canvas->height;
    const double cells = inks->shrink[0] * inks->shrink[1];
    const double weight = weight_of(inks, sqrt(inks->area / fmax(inks->in_view, 1e-9) / M_PI));
    // A few circles are all drawn, even on a smaller grid.
    const double wanted = fmax(total * cells * weight, fmin(total, 4096));
    return fmin(fmin(wanted, most), MOST_FRAGMENTS / fmax(inks->area / weight, 1));
}

// `weight` makes up for a share of the circles that is not the share of the pixels.
static bool keep_inks(InkSample *sample, const InkGrid *inks, double weight, double unit,
                      Error *error) {
    const size_t cells = (size_t)inks->grid.width * inks->grid.height;
    const double mean = inks->lone_ink / inks->inked;
    const double lone = (has_weights(inks->frame) ? exp(mean) : mean) * unit;
    Interval whole = {INFINITY, lone};
    size_t count = 0;
    for (size_t i = 0; i < cells; i++) {
        const double ink = inks->cells[i] * weight * unit;
        whole.low = MIN_OF(whole.low, ink);
        whole.high = MAX_OF(whole.high, ink);
        inks->cells[count] = ink;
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
        sample->inks[sample->count++] = inks->cells[sample_place(count, kept, i, 1)];
    return true;
}

bool ink_sample_add(InkSample *sample, const Frame *frame, double unit, Pool *pool, Error *error) {
    InkGrid inks = {.frame = frame};
    sample->is_for_mean = frame->canvas.blend == BLEND_MEAN;
    const double total = (double)frame_circle_count(frame);
    measure_sample(&inks, runs_for(frame, PILOT_CIRCLES));
    if (inks.inked == 0)
        return true;
    const SampleRuns runs = runs_for(frame, size_grid(&inks, total));
    inks.cells = memory_zeroed((size_t)inks.grid.width * inks.grid.height, sizeof(double), error);
    if (!inks.cells)
        return false;
    draw_sample(&inks, runs, pool);
    const bool kept = keep_inks(
        sample, &inks, inks.shrink[0] * inks.shrink[1] * total / circles_in(runs), unit, error);
    free(inks.cells);
    return kept;
}

ColorRange ink_sample_finish(InkSample *sample, const Style *style) {
    const ColorScale scale = style->color_scale;
    Interval whole = sample->whole.high > 0 ? sample->whole : (Interval){1, 1};
    // A few pixels, such as a default position that many rows share, must not use up the map.
    numbers_sort(sample->inks, sample->count);
    if (scale != SCALE_EQUALIZE && sample->count > 0)
        whole.high = fmin(
            whole.high, fmax(sample->inks[sample->count - 1 - sample->count / 500], 4 * whole.low));
    // Nor must rounding errors, where circles hardly overlap.
    const bool is_flat = whole.high < whole.low * 1.01;
    if (is_flat) // such circles are opaque under `mean`, and take the first colour under `density`
        whole = sample->is_for_mean ? (Interval){whole.low / 2, whole.low}
                                    : (Interval){whole.low, whole.low * 2};
    const ColorRange range =
        range_has_percentiles(&style->color_range) && !is_flat
            ? range_of_percentiles(style, sample->inks, sample->count, sample->whole)
        : scale == SCALE_EQUALIZE && !is_flat
            ? range_of_quantiles(sample->inks, sample->count, whole)
            : range_of_interval(whole, scale);
    free(sample->inks);
    *sample = (InkSample){0};
    return range;
}
