#include "bench/still.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

enum { CIRCLES_PER_TASK = 16384 };

typedef struct Circles {
    const Disc *discs;
    const Color *colors;
} Circles;

bool opening_take(Opening *opening, const BenchOptions *options, const char *input, bool smooth,
                  Error *error) {
    *opening = (Opening){.input = input};
    opening->request = (FilmRequest){.inputs = &opening->input,
                                     .input_count = 1,
                                     .overrides = &opening->settings,
                                     .read.pool = options->pool};
    opening->settings.size = (Size){options->width, options->height};
    opening->settings.given = options->width ? 1U << SETTING_SIZE : 0;
    if (smooth && !settings_parse(&opening->settings, SETTING_EDGES, "smooth", error))
        return false;
    opening->film = film_open(&opening->request, error);
    return opening->film && film_take(opening->film, 0, &opening->shot, error) &&
           (opening->shot || error_set(error, "%s has no frame to draw", input));
}

void opening_close(Opening *opening) {
    if (opening->shot)
        shot_close(opening->shot);
    if (opening->film)
        film_close(opening->film);
    *opening = (Opening){0};
}

static void read_circles(const void *source, uint64_t first, size_t count, Disc *discs,
                         Color *colors) {
    const Circles *circles = source;
    memcpy(discs, circles->discs + first, count * sizeof *discs);
    memcpy(colors, circles->colors + first, count * sizeof *colors);
}

// The still's frame is the original while this runs.
static void copy_circles(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Still *still = context;
    const size_t first = task * CIRCLES_PER_TASK;
    const size_t count = MIN_OF(frame_circle_count(&still->frame) - first, CIRCLES_PER_TASK);
    frame_read(&still->frame, first, count, still->discs + first, still->colors + first);
}

static bool copy_frame(Still *still, const Frame *frame, Pool *pool, Error *error) {
    const size_t count = frame_circle_count(frame);
    still->layers = memory_zeroed(frame->layer_count, sizeof *still->layers, error);
    still->circles = memory_zeroed(frame->layer_count, sizeof *still->circles, error);
    still->discs = memory_bulk(count, sizeof *still->discs, error);
    still->colors = memory_bulk(count, sizeof *still->colors, error);
    if (!still->layers || !still->circles || !still->discs || !still->colors)
        return false;

    still->frame = *frame;
    pool_run(pool, DIVIDE_UP(count, CIRCLES_PER_TASK), copy_circles, still);
    for (size_t i = 0; i < frame->layer_count; i++) {
        const Layer *layer = &frame->layers[i];
        still->circles[i] = (Circles){still->discs + layer->first, still->colors + layer->first};
        still->layers[i] =
            (Layer){layer->first, layer->count, layer->shading, read_circles, &still->circles[i]};
    }
    still->frame.layers = still->layers;
    if (frame->density) {
        still->density = *frame->density;
        still->frame.density = &still->density;
    }
    return true;
}

Still *still_load(const BenchOptions *options, const char *input, bool smooth, Error *error) {
    Still *still = memory_zeroed(1, sizeof *still, error);
    if (!still)
        return NULL;
    Opening opening;
    const bool loaded = opening_take(&opening, options, input, smooth, error) &&
                        copy_frame(still, shot_frame(opening.shot), options->pool, error);
    opening_close(&opening);
    if (loaded)
        return still;
    still_free(still);
    return NULL;
}

void still_free(Still *still) {
    if (!still)
        return;
    free(still->layers);
    free(still->circles);
    free(still->discs);
    free(still->colors);
    free(still);
}
