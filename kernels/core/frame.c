#include "kernels/core/frame.h"

#include "kernels/core/vectors.h"

Canvas canvas_make(uint32_t width, uint32_t height, Edges edges, bool shows_unit_square) {
    const bool classic = edges == EDGES_HARD && shows_unit_square && width == height;
    const float pixel_count = classic ? (float)width : 1.0F;
    const Color white = {1, 1, 1, 1};
    return (Canvas){
        .width = width,
        .height = height,
        .pixel_size = 1.0F / pixel_count,
        .pixel_count = pixel_count,
        .giant_radius = GIANT_RADIUS_PIXELS / pixel_count,
        .edges = edges,
        .blend = BLEND_OVER,
        .background_top = white,
        .background_bottom = white,
    };
}

uint64_t frame_circle_count(const Frame *frame) {
    if (frame->layer_count == 0)
        return 0;
    const Layer *last = &frame->layers[frame->layer_count - 1];
    return last->first + last->count;
}

const Layer *frame_layer_of(const Frame *frame, uint64_t circle) {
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
    const Layer *layer = frame_layer_of(frame, end - 1);
    const Shading shading = layer->shading;
    while (layer > frame->layers && end - layer->first < limit && layer[-1].shading == shading &&
           strokes_equal(layer[-1].stroke, layer->stroke))
        layer--;
    const size_t count = (size_t)MIN_OF(end - layer->first, limit);
    return (Slab){end - count, count, shading, layer->stroke};
}

bool layer_prepare(const Layer *layer, Pool *pool, Error *error) {
    const Table *table = layer->table;
    return (!table || !table->prepare || table->prepare(table, layer->order, pool, error)) &&
           (!layer->order || row_order_sort(layer->order, table, pool, error));
}

bool frame_prepare(const Frame *frame, Pool *pool, Error *error) {
    for (size_t i = 0; i < frame->layer_count; i++)
        if (!layer_prepare(&frame->layers[i], pool, error))
            return false;
    return true;
}

void block_read(RowBlock *block, const Channels *channels, const Table *table,
                const uint32_t *listed, uint64_t first, size_t count) {
    size_t columns[CHANNEL_COUNT], used = 0;
    double *values[CHANNEL_COUNT];
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        columns[used] = channels->columns[channel];
        values[used] = block->values[channel];
        used += channels_have(channels, channel);
    }
    if (listed)
        table->gather(table, listed + first, count, columns, used, values);
    else
        table->read(table, first, count, columns, used, values);
    block->groups = DIVIDE_UP(count, GROUP_ROWS);
    for (size_t i = 0; i < used; i++)
        for (size_t row = count; row < block_rows(block); row++)
            values[i][row] = values[i][count - 1];
}

typedef struct {
    const Frame *frame;
    uint64_t first;
    size_t count;
    Disc *discs;
    Color *colors;
} ReadJob;

// The job's circles are all in one layer, which has a table.
SHARED_INLINE void map_rows(const ReadJob *job) {
    const Layer *layer = frame_layer_of(job->frame, job->first);
    const uint32_t *listed = layer->order && !job->frame->is_sample ? layer->order->rows : NULL;
    _Alignas(64) RowBlock block;
    Disc last_discs[GROUP_ROWS];
    Color last_colors[GROUP_ROWS];
    for (size_t done = 0, rows = 0; done < job->count; done += rows) {
        rows = MIN_OF(job->count - done, BLOCK_ROWS);
        rows -= rows > GROUP_ROWS ? rows % GROUP_ROWS : 0;
        const bool is_short = rows < GROUP_ROWS; // so a whole group would overrun the arrays
        block_read(&block, &layer->map.channels, layer->table, listed,
                   job->first - layer->first + done, rows);
        map_block(&layer->map, &job->frame->canvas, &block,
                  is_short ? last_discs : job->discs + done,
                  is_short ? last_colors : job->colors + done);
        if (is_short) {
            memcpy(job->discs + done, last_discs, rows * sizeof(Disc));
            memcpy(job->colors + done, last_colors, rows * sizeof(Color));
        }
    }
}
VECTOR_VARIANTS(MAP_ROWS, map_rows);

void frame_read(const Frame *frame, uint64_t first, size_t count, Disc *discs, Color *colors) {
    for (size_t done = 0; done < count;) {
        const Layer *layer = frame_layer_of(frame, first + done);
        const uint64_t offset = first + done - layer->first;
        const size_t part = (size_t)MIN_OF(layer->count - offset, count - done);
        if (layer->table) {
            MAP_ROWS[vectors_widest()](
                &(ReadJob){frame, first + done, part, discs + done, colors + done});
        } else {
            memcpy(discs + done, layer->discs + offset, part * sizeof *discs);
            memcpy(colors + done, layer->colors + offset, part * sizeof *colors);
        }
        done += part;
    }
}

enum { CIRCLES_PER_TASK = 4096 };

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
