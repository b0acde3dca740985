#include "tests/support/random_frame.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LAYERS = 4 };

typedef enum { SPREAD_OVER, SPREAD_BEYOND, SPREAD_CLUMP, SPREAD_GRID, SPREAD_COUNT } Spread;
static const char *const SPREAD_NAMES[] = {"spread", "off screen too", "in one tile", "on a grid"};

typedef struct {
    double low, high;
} Range;

static const Range RADII_IN_PIXELS[] = {{0.01, 1.6}, {0.5, 3},   {1, 1},      {2, 12},
                                        {8, 80},     {50, 3000}, {0.05, 500}, {2e4, 1e13}};
static const Range ALPHAS[] = {{1e-4, 1e-3}, {1e-3, 0.05}, {1e-4, 1}, {0.5, 0.5}, {0.3, 1}, {1, 1}};

typedef struct {
    const Canvas *canvas;
    uint64_t seed;
    Spread spread;
    double clump_x, clump_y;
    Range radius, alpha;
} Distribution;

typedef struct {
    RandomFrame shown;
    Layer layers[MOST_LAYERS];
    Distribution recipes[MOST_LAYERS];
    FunctionTable tables[MOST_LAYERS];
    DensityMap density;
} Storage;

// What one frame may cost the serial painter.
typedef struct {
    double circles, pixel_visits;
} Budget;

uint64_t random_bits(Random *random) { // SplitMix64
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

uint64_t random_below(Random *random, uint64_t limit) {
    return random_bits(random) % limit;
}

double random_between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_scale(Random *random, double low, double high) {
    return low * pow(high / low, random_between(random, 0, 1));
}

static bool one_in(Random *random, uint64_t chances) {
    return random_below(random, chances) == 0;
}

static Color random_color(Random *random, double alpha) {
    const double brightest = one_in(random, 8) ? 2 : 1;
    Color color = {.alpha = (float)alpha};
    color.red = (float)random_between(random, 0, brightest);
    color.green = (float)random_between(random, 0, brightest);
    color.blue = (float)random_between(random, 0, brightest);
    return color;
}

static double random_coordinate(Random *random, Spread spread, double side, double clump) {
    switch (spread) {
    case SPREAD_BEYOND:
        return random_between(random, -side - 8, 2 * side + 8);
    case SPREAD_CLUMP:
        return clump + random_between(random, -3, 3);
    case SPREAD_GRID: // pixel centres and corners, where edge tests tie
        return floor(random_between(random, 0, 2 * side + 1)) / 2;
    default:
        return random_between(random, 0, side);
    }
}

static Disc random_disc(Random *random, const Distribution *distribution) {
    const Canvas *canvas = distribution->canvas;
    double x =
        random_coordinate(random, distribution->spread, canvas->width, distribution->clump_x);
    double y =
        random_coordinate(random, distribution->spread, canvas->height, distribution->clump_y);
    double radius = random_scale(random, distribution->radius.low, distribution->radius.high);
    if (distribution->spread == SPREAD_GRID)
        radius = ceil(2 * radius) / 2;
    if (one_in(random, 64))
        radius = 0;
    if (radius > canvas->width + canvas->height && !one_in(random, 4)) { // show its edge
        const double angle = random_between(random, 0, 2 * M_PI);
        x += radius * cos(angle);
        y += radius * sin(angle);
    }
    const double unit = canvas_units_per_pixel(canvas);
    return disc_place(canvas, x * unit, y * unit, radius * unit);
}

static void read_recipe(const void *source, uint64_t first, size_t count, Disc *discs,
                        Color *colors) {
    const Distribution *distribution = source;
    for (size_t i = 0; i < count; i++) {
        Random random = {distribution->seed + first + i};
        random.state = random_bits(&random);
        discs[i] = random_disc(&random, distribution);
        const double alpha =
            random_scale(&random, distribution->alpha.low, distribution->alpha.high);
        colors[i] = random_color(&random, alpha);
    }
}

// A column's number is that of its channel.
static void read_function(const Table *base, uint64_t first, size_t count, const size_t *columns,
                          size_t column_count, double *const *values) {
    enum { BATCH = 256 };
    const FunctionTable *table = (const FunctionTable *)base;
    for (size_t done = 0; done < count; done += BATCH) {
        Disc discs[BATCH];
        Color colors[BATCH];
        const size_t part = MIN_OF(count - done, BATCH);
        table->make(table->source, first + done, part, discs, colors);
        for (size_t i = 0; i < part; i++) {
            const double cells[CHANNEL_COUNT] = {discs[i].x,
                                                 discs[i].y,
                                                 [CHANNEL_RADIUS] =
                                                     (double)discs[i].radius + discs[i].radius_rest,
                                                 colors[i].red,
                                                 colors[i].green,
                                                 colors[i].blue,
                                                 [CHANNEL_ALPHA] = colors[i].alpha};
            for (size_t column = 0; column < column_count; column++)
                values[column][done + i] = cells[columns[column]];
        }
    }
}

Layer layer_of_function(FunctionTable *table, uint64_t count, CircleFunction *make,
                        const void *source) {
    *table = (FunctionTable){{.rows = count, .read = read_function}, make, source};
    Layer layer = {.count = count,
                   .table = &table->table,
                   .map = {.scale = {1, 1},
                           .radius_unit = 1,
                           .color_rule = COLOR_RGB,
                           .rgb_unit = 1,
                           .alpha_unit = 1,
                           .alpha = 1}};
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        layer.map.channels.columns[channel] =
            (channel <= CHANNEL_BLUE && channel != CHANNEL_Z) || channel == CHANNEL_ALPHA
                ? channel
                : NO_COLUMN;
    return layer;
}

static PRINTF_LIKE(2) void describe(Storage *storage, const char *format, ...) {
    char *text = storage->shown.description;
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, sizeof storage->shown.description - used, format, arguments);
    va_end(arguments);
}

// The mean number of pixels in a circle's bounding box, from a sample.
static double mean_box_area(const Distribution *distribution) {
    enum { SAMPLE = 128 };
    Disc discs[SAMPLE];
    Color colors[SAMPLE];
    read_recipe(distribution, 0, SAMPLE, discs, colors);
    const PixelBox all = {0, 0, (int32_t)distribution->canvas->width,
                          (int32_t)distribution->canvas->height};
    double area = 0;
    for (int i = 0; i < SAMPLE; i++) {
        const PixelBox box = disc_box(distribution->canvas, discs[i], all);
        area += (double)(box.right - box.left) * (box.bottom - box.top);
    }
    return area / SAMPLE;
}

static void add_layer(Storage *storage, Random *random, Budget budget) {
#define SHADING_NAME(id, name, ...) #name,
    static const char *const SHADING_NAMES[] = {SHADINGS(SHADING_NAME)};
    Frame *frame = &storage->shown.frame;
    Distribution *distribution = &storage->recipes[frame->layer_count];
    *distribution = (Distribution){.canvas = &frame->canvas, .seed = random_bits(random)};
    distribution->spread =
        one_in(random, 3) ? SPREAD_OVER : (Spread)random_below(random, SPREAD_COUNT);
    distribution->clump_x = random_between(random, 0, frame->canvas.width);
    distribution->clump_y = random_between(random, 0, frame->canvas.height);
    distribution->radius = RADII_IN_PIXELS[random_below(random, COUNT_OF(RADII_IN_PIXELS))];
    distribution->alpha = ALPHAS[random_below(random, COUNT_OF(ALPHAS))];

    double most = fmin(budget.circles, budget.pixel_visits / (mean_box_area(distribution) + 1) + 1);
    if (distribution->spread == SPREAD_CLUMP || frame->canvas.width * frame->canvas.height < 1000)
        most = fmin(most, 12000); // the contract holds for 50,000 circles in a pixel
    const double least = one_in(random, 3) ? 1 : fmax(most / 4, 1);
    const uint64_t count = one_in(random, 10) ? 0 : (uint64_t)random_scale(random, least, most);
    Layer layer =
        layer_of_function(&storage->tables[frame->layer_count], count, read_recipe, distribution);
    layer.first = frame_circle_count(frame);
    layer.shading =
        one_in(random, 3) ? (one_in(random, 2) ? SHADING_SNOW : SHADING_SOFT) : SHADING_FLAT;
    layer.map.is_stroked = one_in(random, 6);
    if (layer.map.is_stroked) {
        const double width = random_scale(random, 0.1, 1 + distribution->radius.high);
        layer.stroke = (Stroke){(float)(width * canvas_units_per_pixel(&frame->canvas)),
                                random_color(random, one_in(random, 2) ? 1 : 0.4)};
    }
    storage->layers[frame->layer_count++] = layer;
    describe(storage, "; %llu %s%s, %s, radius %g-%g, alpha %g-%g", (unsigned long long)layer.count,
             SHADING_NAMES[layer.shading], layer.map.is_stroked ? " stroked" : "",
             SPREAD_NAMES[distribution->spread], distribution->radius.low,
             distribution->radius.high, distribution->alpha.low, distribution->alpha.high);
}

static void choose_background(Storage *storage, Random *random) {
    static const char *const NAMES[] = {"solid", "gradient", "transparent", "translucent gradient"};
    Canvas *canvas = &storage->shown.frame.canvas;
    const uint64_t kind = random_below(random, COUNT_OF(NAMES));
    const double alphas[] = {1, 1, 0, random_between(random, 0, 1)};
    canvas->background_top = random_color(random, alphas[kind]);
    canvas->background_bottom =
        kind % 2 ? random_color(random, sqrt(alphas[kind])) : canvas->background_top;
    describe(storage, ", %s", NAMES[kind]);
}

static void choose_blend(Storage *storage, Random *random) {
    static const char *const NAMES[] = {"over", "add", "density", "mean"};
    Frame *frame = &storage->shown.frame;
    frame->canvas.blend =
        one_in(random, 2) ? BLEND_OVER : (Blend)random_below(random, COUNT_OF(NAMES));
    describe(storage, ", %s", NAMES[frame->canvas.blend]);
    if (!blend_maps_ink(frame->canvas.blend))
        return;
    // Unrelated colours, so that the least error in the ink shows.
    DensityMap *map = &storage->density;
    for (int level = 0; level < DENSITY_LEVELS; level++) {
        map->least_ink[level] = level ? (uint64_t)exp2(12 + level / 8.0) : 0;
        map->colors[level] = random_color(random, one_in(random, 4) ? 0.5 : 1);
        map->values.least[level] = level / 256.0;
        map->values.colors[level] = random_color(random, 1);
    }
    map->has_values = one_in(random, 2);
    memcpy(map->values.units, (double[]){1, 0.25, -0.25}, sizeof map->values.units);
    map->opaque_ink = (uint64_t)random_scale(random, 1, INK_UNIT);
    frame->density = map;
}

static RandomFrame *make_frame(uint64_t seed, Random *random, uint32_t width, uint32_t height,
                               Budget budget) {
    Storage *storage = calloc(1, sizeof *storage);
    if (!storage)
        abort();
    Frame *frame = &storage->shown.frame;
    const Edges edges = one_in(random, 2) ? EDGES_HARD : EDGES_SMOOTH;
    const bool classic = edges == EDGES_HARD && one_in(random, 2);
    if (classic)
        width = height = (uint32_t)sqrt((double)width * height);
    frame->canvas = canvas_make(width, height, edges, classic);
    frame->layers = storage->layers;
    const char *edge_name = edges == EDGES_HARD ? "hard" : "smooth";
    describe(storage, "seed %llu: %u x %u, %s", (unsigned long long)seed, width, height,
             classic ? "classic" : edge_name);
    choose_background(storage, random);
    choose_blend(storage, random);

    const uint64_t layers = one_in(random, 30) ? 0 : 1 + random_below(random, MOST_LAYERS);
    for (uint64_t i = 0; i < layers; i++)
        add_layer(storage, random,
                  (Budget){budget.circles / (double)layers, budget.pixel_visits / (double)layers});
    return &storage->shown;
}

static uint32_t random_side(Random *random) {
    static const uint32_t AWKWARD[] = {1, 1, 2, 3, 15, 16, 17, 31, 33, 63, 64, 65, 127, 129, 257};
    return one_in(random, 3) ? AWKWARD[random_below(random, COUNT_OF(AWKWARD))]
                             : (uint32_t)random_between(random, 20, 500);
}

RandomFrame *random_frame_make(uint64_t seed) {
    Random random = {seed};
    const uint32_t width = random_side(&random);
    const uint32_t height = random_side(&random);
    return make_frame(seed, &random, width, height, (Budget){5e4, 1.5e6});
}

RandomFrame *random_frame_make_large(uint64_t seed) {
    static const uint32_t SIZES[][2] = {
        {1024, 1024}, {IMAGE_MAX_SIDE, 70}, {2501, 1703}, {37, IMAGE_MAX_SIDE}};
    Random random = {~seed};
    const uint32_t *size = SIZES[seed % COUNT_OF(SIZES)];
    return make_frame(seed, &random, size[0], size[1], (Budget){1e6, 2e7});
}

void random_frame_free(RandomFrame *frame) {
    free(frame); // the first member of its Storage
}
