#include "scenes/resolve/advice/circle_sample.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

// Neighbours in a file are often alike, so runs are short. A generator jumps slowly.
enum { LONGEST_RUN = 256, MOST_RUNS = 4096, GENERATED_RUN = 16, MOST_GENERATED_RUNS = 256 };

typedef struct {
    CircleSample *sample;
    const ResolvedPicture *picture;
    const OpenDocument *open;
    Frame frame;
} CircleSampler;

static const char *const *labels_of(const Layer *layer, size_t *count) {
    const size_t column = layer->map.channels.columns[CHANNEL_COLOR];
    return column == NO_COLUMN || !layer->table ? NULL
                                                : layer->table->labels(layer->table, column, count);
}

static void read_cells(const Layer *layer, Channel channel, uint64_t first, size_t count,
                       double *cells) {
    const size_t column = layer->map.channels.columns[channel];
    if (column != NO_COLUMN)
        layer->table->read(layer->table, first, count, &column, 1, &cells);
    for (size_t i = 0; column == NO_COLUMN && i < count; i++)
        cells[i] = NAN;
}

static bool is_in_view(const Canvas *canvas, const SampledCircle *circle) {
    const double beside = fmax(fmax(-circle->x, circle->x - canvas->width), 0);
    const double beyond = fmax(fmax(-circle->y, circle->y - canvas->height), 0);
    return beside * beside + beyond * beyond <= circle->radius * circle->radius;
}

static bool is_usable_radius(const Channels *channels, double cell) {
    if (isnan(cell))
        return !channels_have(channels, CHANNEL_RADIUS) || channels->has_optional_cells;
    return isfinite(cell) && (cell >= 0 || channels->sizes_by_area);
}

static void take_run(const CircleSampler *sampler, size_t index, uint64_t first, size_t count) {
    static const Channel READ[] = {CHANNEL_X, CHANNEL_Y, CHANNEL_COLOR, CHANNEL_DEPTH,
                                   CHANNEL_RADIUS};
    const Layer *layer = &sampler->frame.layers[index];
    const Canvas *canvas = &sampler->frame.canvas;
    Disc discs[LONGEST_RUN];
    Color colors[LONGEST_RUN];
    double cells[COUNT_OF(READ)][LONGEST_RUN];
    frame_read(&sampler->frame, layer->first + first, count, discs, colors);
    for (size_t i = 0; i < COUNT_OF(READ); i++)
        read_cells(layer, READ[i], first, count, cells[i]);
    size_t label_count = 0;
    const char *const *labels = labels_of(layer, &label_count);
    const ResolvedLayer *resolved = &sampler->picture->layers[index];
    const double pixels = canvas->pixel_count;
    for (size_t i = 0; i < count; i++) {
        SampledCircle circle = {index,
                                {cells[0][i], cells[1][i]},
                                cells[2][i],
                                cells[3][i],
                                (double)discs[i].x * pixels,
                                (double)discs[i].y * pixels,
                                (double)discs[i].radius * pixels,
                                colors[i],
                                false};
        if (!isfinite(circle.place[0]) || !isfinite(circle.place[1]) ||
            !is_usable_radius(&layer->map.channels, cells[4][i]))
            continue;
        if (labels) {
            circle.color =
                isnan(circle.value)
                    ? resolved->map.color
                    : color_of_label(resolved, sampler->open->layers[index].choice.color_meaning,
                                     labels[(size_t)circle.value]);
            circle.color.alpha *= colors[i].alpha;
        }
        circle.is_in_view = is_in_view(canvas, &circle);
        sampler->sample->in_view += circle.is_in_view;
        sampler->sample->circles[sampler->sample->count++] = circle;
    }
}

// Returns how many rows it took, which is at most `wanted`.
static uint64_t take_layer(const CircleSampler *sampler, size_t index, uint64_t wanted) {
    const Layer *layer = &sampler->frame.layers[index];
    if (wanted >= layer->count) {
        for (uint64_t first = 0; first < layer->count; first += LONGEST_RUN)
            take_run(sampler, index, first, (size_t)MIN_OF(layer->count - first, LONGEST_RUN));
        return layer->count;
    }
    const uint64_t suited = layer->table->program
                                ? MAX_OF(DIVIDE_UP(wanted, MOST_GENERATED_RUNS), GENERATED_RUN)
                                : DIVIDE_UP(wanted, MOST_RUNS);
    const uint64_t length = MIN_OF(MIN_OF(suited, wanted), LONGEST_RUN), runs = wanted / length;
    for (uint64_t run = 0; run < runs; run++)
        take_run(sampler, index,
                 run + 1 < runs ? sample_place(layer->count, runs, run, length)
                                : layer->count - length,
                 (size_t)length);
    return runs * length;
}

bool circle_sample_take(CircleSample *sample, const ResolvedPicture *picture,
                        const OpenDocument *open, size_t wanted, Error *error) {
    const uint64_t total = open_document_rows(open);
    wanted = (size_t)MIN_OF(wanted, total);
    free(sample->circles);
    *sample = (CircleSample){
        .circles = memory_zeroed(wanted + open->layer_count, sizeof(SampledCircle), error)};
    Layer *layers = sample->circles ? memory_zeroed(open->layer_count, sizeof(Layer), error) : NULL;
    if (!layers)
        return false;
    const CircleSampler sampler = {sample, picture, open, picture_frame(picture, open, layers)};
    uint64_t taken = 0;
    for (size_t i = 0; i < open->layer_count; i++) {
        size_t count = 0;
        if (labels_of(&layers[i], &count)) { // only the sampled labels' colours are looked up
            layers[i].map.color_rule = COLOR_CONSTANT;
            layers[i].map.color = (Color){1, 1, 1, 1};
        }
        map_flatten_spheres(&layers[i].map);
        if (layers[i].count > 0)
            taken += take_layer(&sampler, i, DIVIDE_UP(layers[i].count * wanted, total));
    }
    sample->weight = (double)total / (double)MAX_OF(taken, 1);
    free(layers);
    return true;
}
