#include "bench/first_frame.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

bool first_frame_open(FirstFrame *first, const BenchOptions *options, const char *input,
                      bool smooth, Error *error) {
    *first = (FirstFrame){.input = input};
    first->request = (FilmRequest){.inputs = &first->input,
                                   .input_count = 1,
                                   .overrides = &first->settings,
                                   .read.pool = options->pool};
    first->settings.size = (Size){options->width, options->height};
    first->settings.style.given[SETTING_SIZE] = options->width ? "" : NULL;
    if (smooth && !settings_parse(&first->settings, SETTING_EDGES, "smooth", error))
        return false;
    first->film = film_open(&first->request, error);
    return first->film && film_take(first->film, 0, &first->prepared, error) &&
           (first->prepared || error_set(error, "%s has no frame to draw", input));
}

void first_frame_close(FirstFrame *first) {
    prepared_frame_close(first->prepared);
    film_close(first->film);
    *first = (FirstFrame){0};
}

static bool copy_frame(StoredFrame *stored, const Frame *frame, Pool *pool, Error *error) {
    const size_t count = frame_circle_count(frame);
    stored->layers = memory_zeroed(frame->layer_count, sizeof *stored->layers, error);
    stored->discs = memory_bulk(count, sizeof *stored->discs, error);
    stored->colors = memory_bulk(count, sizeof *stored->colors, error);
    if (!stored->layers || !stored->discs || !stored->colors)
        return false;

    stored->frame = *frame;
    frame_read_parallel(frame, pool, 0, count, stored->discs, stored->colors);
    for (size_t i = 0; i < frame->layer_count; i++) {
        const Layer *layer = &frame->layers[i];
        stored->layers[i] = (Layer){layer->first,
                                    layer->count,
                                    layer->shading,
                                    .discs = stored->discs + layer->first,
                                    .colors = stored->colors + layer->first,
                                    .stroke = layer->stroke};
    }
    stored->frame.layers = stored->layers;
    stored->frame.overlay = NULL; // only the circles are timed
    if (frame->spheres) {
        stored->spheres = *frame->spheres;
        stored->frame.spheres = &stored->spheres;
    }
    if (frame->density) {
        stored->density = *frame->density;
        stored->frame.density = &stored->density;
    }
    return true;
}

StoredFrame *stored_frame_load(const BenchOptions *options, const char *input, bool smooth,
                               Error *error) {
    StoredFrame *stored = memory_zeroed(1, sizeof *stored, error);
    if (!stored)
        return NULL;
    FirstFrame first;
    const bool loaded = first_frame_open(&first, options, input, smooth, error) &&
                        copy_frame(stored, &first.prepared->frame, options->pool, error);
    first_frame_close(&first);
    if (loaded)
        return stored;
    stored_frame_free(stored);
    return NULL;
}

void stored_frame_free(StoredFrame *stored) {
    if (!stored)
        return;
    free(stored->layers);
    free(stored->discs);
    free(stored->colors);
    free(stored);
}
