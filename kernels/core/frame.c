#include "kernels/core/frame.h"

uint64_t frame_circle_count(const Frame *frame) {
    if (frame->layer_count == 0)
        return 0;
    const Layer *last = &frame->layers[frame->layer_count - 1];
    return last->first + last->count;
}

static const Layer *layer_holding(const Frame *frame, uint64_t circle) {
    size_t low = 0, high = frame->layer_count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (frame->layers[middle].first <= circle)
            low = middle;
        else
            high = middle;
    }
    return &frame->layers[low];
}

Slab frame_slab_before(const Frame *frame, uint64_t end, size_t limit) {
    const Layer *layer = layer_holding(frame, end - 1);
    const Shading shading = layer->shading;
    while (layer > frame->layers && end - layer->first < limit && layer[-1].shading == shading)
        layer--;
    const size_t count = (size_t)MIN_OF(end - layer->first, limit);
    return (Slab){end - count, count, shading};
}

void frame_read(const Frame *frame, uint64_t first, size_t count, Disc *discs, Color *colors) {
    for (size_t done = 0; done < count;) {
        const Layer *layer = layer_holding(frame, first + done);
        const uint64_t offset = first + done - layer->first;
        const size_t part = (size_t)MIN_OF(layer->count - offset, count - done);
        layer->read(layer->source, offset, part, discs + done, colors + done);
        done += part;
    }
}

enum { CIRCLES_PER_TASK = 4096 };

typedef struct {
    const Frame *frame;
    uint64_t first;
    size_t count;
    Disc *discs;
    Color *colors;
} ReadJob;

static void read_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const ReadJob *job = context;
    const size_t done = task * CIRCLES_PER_TASK;
    frame_read(job->frame, job->first + done, MIN_OF(job->count - done, CIRCLES_PER_TASK),
               job->discs + done, job->colors + done);
}

void frame_read_parallel(const Frame *frame, Pool *pool, uint64_t first, size_t count, Disc *discs,
                         Color *colors) {
    ReadJob job = {frame, first, count, discs, colors};
    pool_run(pool, DIVIDE_UP(count, CIRCLES_PER_TASK), read_task, &job);
}
