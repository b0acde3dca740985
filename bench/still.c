#include "bench/still.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

bool opening_take(Opening *opening, const BenchOptions *options, const char *input, bool smooth,
                  Error *error) {
    *opening = (Opening){.input = input};
    opening->request = (FilmRequest){.inputs = &opening->input,
                                     .input_count = 1,
                                     .overrides = &opening->settings,
                                     .read.pool = options->pool};
    opening->settings.size = (Size){options->width, options->height};
    opening->settings.style.given[SETTING_SIZE] = options->width ? "" : NULL;
    if (smooth && !settings_parse(&opening->settings, SETTING_EDGES, "smooth", error))
        return false;
    opening->film = film_open(&opening->request, error);
    return opening->film && film_take(opening->film, 0, &opening->prepared, error) &&
           (opening->prepared || error_set(error, "%s has no frame to draw", input));
}

void opening_close(Opening *opening) {
    prepared_frame_close(opening->prepared);
    film_close(opening->film);
    *opening = (Opening){0};
}

static bool copy_frame(Still *still, const Frame *frame, Pool *pool, Error *error) {
    const size_t count = frame_circle_count(frame);
    still->layers = memory_zeroed(frame->layer_count, sizeof *still->layers, error);
    still->discs = memory_bulk(count, sizeof *still->discs, error);
    still->colors = memory_bulk(count, sizeof *still->colors, error);
    if (!still->layers || !still->discs || !still->colors)
        return false;

    still->frame = *frame;
    frame_read_parallel(frame, pool, 0, count, still->discs, still->colors);
    for (size_t i = 0; i < frame->layer_count; i++) {
        const Layer *layer = &frame->layers[i];
        still->layers[i] =
            (Layer){layer->first, layer->count, layer->shading,
                    .discs = still->discs + layer->first, .colors = still->colors + layer->first};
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
                        copy_frame(still, &opening.prepared->frame, options->pool, error);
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
    free(still->discs);
    free(still->colors);
    free(still);
}
