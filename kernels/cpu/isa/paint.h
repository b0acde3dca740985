// Paints one tile's circles, front to back, a block at a time.
#pragma once

#include "kernels/core/ink.h"
#include "kernels/cpu/isa/blocks.h"

// Canvas coordinates in a tile.
typedef struct {
    // Of the pixels in any block of each column of blocks, and of each row.
    _Alignas(VECTOR_ALIGNMENT) float x[TILE_BLOCKS_ACROSS][BLOCK_PIXELS];
    float y[TILE_BLOCKS_ACROSS][BLOCK_PIXELS];
    // Of the outermost pixels of each block.
    float least_x[TILE_BLOCKS], most_x[TILE_BLOCKS], least_y[TILE_BLOCKS], most_y[TILE_BLOCKS];
} Places;

// Pass this by value with constant `blend` and `mode`, and the branches on them vanish.
typedef struct {
    Blend blend;
    DrawMode mode;
    float closed_below;
    const Places *places;
    void *sums;
    int32_t *open_pixels; // for each block, 0 once it has none
} Easel;

// The next circles of the tile, from whichever chunks, on their way into the cache.
typedef struct {
    const Circle *circles[BATCH_CIRCLES];
    BlockSet blocks[BATCH_CIRCLES];
} Batch;

// How far the tile's lists have been read.
typedef struct {
    const Chunk *chunk;
    uint32_t taken;
} Bookmark;

// Fragments of small circles, waiting to be painted in order.
typedef struct {
    const Circle *circles[QUEUE_FRAGMENTS + QUEUE_MOST_BLOCKS];
    uint8_t blocks[QUEUE_FRAGMENTS + QUEUE_MOST_BLOCKS];
} Queue;

static void find_places(Canvas canvas, PixelBox box, Places *restrict places) {
    for (int line = 0; line < TILE_BLOCKS_ACROSS; line++)
        for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
            const int32_t offset = line * BLOCK_SIDE;
            places->x[line][pixel] =
                canvas_column_x(&canvas, box.left + offset + pixel % BLOCK_SIDE);
            places->y[line][pixel] = canvas_row_y(&canvas, box.top + offset + pixel / BLOCK_SIDE);
        }
    for (int block = 0; block < TILE_BLOCKS; block++) {
        const int32_t column = box.left + block % TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        const int32_t row = box.top + block / TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        places->least_x[block] = canvas_column_x(&canvas, column);
        places->most_x[block] = canvas_column_x(&canvas, column + BLOCK_SIDE - 1);
        places->least_y[block] = canvas_row_y(&canvas, row + BLOCK_SIDE - 1);
        places->most_y[block] = canvas_row_y(&canvas, row);
    }
}

LANES_INLINE PreparedDisc prepared_disc_of(const Circle *circle) {
    return (PreparedDisc){circle->disc.x, circle->disc.y, circle->disc.radius,
                          circle->disc.radius_rest};
}

// Returns a bit for each of the vector's pixels that is open still.
LANES_INLINE unsigned blend_fragment(Easel easel, size_t block, int at, Fragment fragment) {
    if (easel.blend == BLEND_OVER) {
        OverBlock *sums = (OverBlock *)easel.sums + block;
        const Pixels before = pixels_load(sums, at);
        const Pixels after =
            pixels_paint_behind(before, pixels_open(before, easel.closed_below), fragment);
        pixels_store(sums, at, after);
        return lane_mask_bits(pixels_open(after, easel.closed_below));
    }
    const Ink ink = ink_of_fragment(fragment);
    if (easel.blend == BLEND_ADD) {
        AddBlock *sums = (AddBlock *)easel.sums + block;
        lanes_add_to_sums(sums->red + at, ink.red);
        lanes_add_to_sums(sums->green + at, ink.green);
        lanes_add_to_sums(sums->blue + at, ink.blue);
        lanes_add_to_sums(sums->alpha + at, ink.alpha);
    } else {
        lanes_add_to_sums(((DensityBlock *)easel.sums)[block].ink + at, ink.alpha);
    }
    return 1;
}

LANES_INLINE void paint_block(Easel easel, PreparedDisc disc, Color color, size_t block) {
    const float *x = easel.places->x[block % TILE_BLOCKS_ACROSS];
    const float *y = easel.places->y[block / TILE_BLOCKS_ACROSS];
    unsigned open = 0;
    UNROLLED
    for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT) {
        const Fragment fragment =
            disc_fragment(disc, color, lanes_load(x), lanes_load(y + at), easel.mode);
        open |= blend_fragment(easel, block, at, fragment);
    }
    if (easel.blend == BLEND_OVER)
        easel.open_pixels[block] = (int32_t)open;
}

// Asked only now and then, so that choosing the next fragments need not wait for the last ones.
LANES_INLINE BlockSet blocks_closed(Easel easel) {
    BlockSet closed = 0;
    UNROLLED
    for (int at = 0; at < TILE_BLOCKS; at += LANE_COUNT) {
        const Lanes open = __builtin_convertvector(*(LaneInts *)(easel.open_pixels + at), Lanes);
        closed |= (BlockSet)lane_mask_bits(lanes_at_most(open, lanes_all(0))) << at;
    }
    return closed;
}

// The blocks that a circle inks, found by trying the point of each that is nearest its centre.
// That misses none, because coverage never grows with distance, rounded or not.
LANES_INLINE BlockSet blocks_inked(Easel easel, PreparedDisc disc) {
    const Places *places = easel.places;
    const Color opaque = {0, 0, 0, 1};
    easel.mode.shading = SHADING_FLAT;
    BlockSet missed = 0;
    UNROLLED
    for (int at = 0; at < TILE_BLOCKS; at += LANE_COUNT) {
        const Lanes x = lanes_min(lanes_max(lanes_all(disc.x), lanes_load(places->least_x + at)),
                                  lanes_load(places->most_x + at));
        const Lanes y = lanes_min(lanes_max(lanes_all(disc.y), lanes_load(places->least_y + at)),
                                  lanes_load(places->most_y + at));
        const Fragment fragment = disc_fragment(disc, opaque, x, y, easel.mode);
        const LaneMask bare =
            lanes_at_most(lanes_keep(fragment.reached, fragment.alpha), lanes_all(0));
        missed |= (BlockSet)lane_mask_bits(bare) << at;
    }
    return ~missed;
}

// Giants are rare and their arithmetic is long, so one copy serves every mode.
static __attribute__((noinline)) void paint_giant(Easel easel, const Circle *circle,
                                                  BlockSet blocks) {
    for (blocks &= blocks_inked(easel, prepared_disc_of(circle)); blocks != 0; blocks &= blocks - 1)
        paint_block(easel, prepared_disc_of(circle), circle->color, first_block(blocks));
}

LANES_INLINE void paint_large(Easel easel, const Circle *circle, BlockSet blocks) {
    const PreparedDisc disc = prepared_disc_of(circle);
    const Color color = circle->color;
    if (disc.radius > easel.mode.giant_radius) {
        paint_giant(easel, circle, blocks);
        return;
    }
    // A tiny circle never has this many blocks. Saying so lets the compiler drop that case.
    if (easel.mode.edges == EDGES_SMOOTH && disc.radius < TINY_RADIUS)
        __builtin_unreachable();
    for (blocks &= blocks_inked(easel, disc); blocks != 0; blocks &= blocks - 1)
        paint_block(easel, disc, color, first_block(blocks));
}

LANES_INLINE void paint_queue(Easel easel, const Queue *queue, size_t length) {
    for (size_t i = 0; i < length; i++) {
        const Circle *circle = queue->circles[i];
        const PreparedDisc disc = prepared_disc_of(circle);
        if (__builtin_expect(disc.radius > easel.mode.giant_radius, 0))
            paint_giant(easel, circle, (BlockSet)1 << queue->blocks[i]);
        else
            paint_block(easel, disc, circle->color, queue->blocks[i]);
    }
}

// Writes four fragments whatever the number of blocks, which beats guessing that number. Returns
// the blocks that are left.
LANES_INLINE BlockSet queue_four(Queue *queue, size_t at, const Circle *circle, BlockSet blocks) {
    UNROLLED
    for (size_t i = 0; i < 4; i++, blocks &= blocks - 1) {
        queue->circles[at + i] = circle;
        queue->blocks[at + i] = (uint8_t)first_block(blocks);
    }
    return blocks;
}

// Returns how many circles it took, which is 0 only at the end. Hidden ones are left out.
static size_t take_batch(const TileJob *job, Bookmark *bookmark, BlockSet open,
                         Batch *restrict batch) {
    size_t count = 0;
    for (; bookmark->chunk < job->chunks + job->chunk_count;
         bookmark->chunk++, bookmark->taken = 0) {
        const Chunk chunk = *bookmark->chunk;
        const uint32_t start = chunk.starts[job->bin], end = chunk.starts[job->bin + 1];
        for (uint32_t i = start + bookmark->taken; i < end; i++) {
            const Circle *circle = chunk.circles + (chunk.entries[i] >> ENTRY_BOX_BITS);
            const BlockSet blocks = entry_blocks(chunk.entries[i]) & open;
            __builtin_prefetch(circle);
            batch->circles[count] = circle;
            batch->blocks[count] = blocks;
            count += blocks != 0;
            if (count == BATCH_CIRCLES) {
                bookmark->taken = i + 1 - start;
                return count;
            }
        }
    }
    return count;
}

LANES_INLINE BlockSet paint_batch(Easel easel, const Batch *batch, size_t count, bool may_close,
                                  BlockSet open) {
    Queue queue;
    size_t queued = 0, unchecked = 0;
    for (size_t i = 0; i < count && open != 0; i++) {
        const BlockSet blocks = batch->blocks[i] & open;
        const size_t fragments = (size_t)__builtin_popcountll(blocks);
        if (fragments <= QUEUE_MOST_BLOCKS) {
            const BlockSet more = queue_four(&queue, queued, batch->circles[i], blocks);
            if (fragments > 4)
                queue_four(&queue, queued + 4, batch->circles[i], more);
            queued += fragments;
            if (queued < QUEUE_FRAGMENTS && i + 1 < count)
                continue;
        }
        paint_queue(easel, &queue, queued);
        unchecked += queued;
        queued = 0;
        if (fragments > QUEUE_MOST_BLOCKS) {
            paint_large(easel, batch->circles[i], blocks);
            unchecked += fragments;
        }
        if (may_close && (unchecked >= FRAGMENTS_PER_CHECK || i + 1 == count)) {
            open &= ~blocks_closed(easel);
            unchecked = 0;
        }
    }
    return open;
}

SPECIALISED BlockSet paint_as(const TileJob *job, Easel easel, BlockSet open) {
    const bool may_close = easel.blend == BLEND_OVER && !job->exact;
    Bookmark bookmark = {job->chunks, 0};
    Batch batch;
    for (size_t count; open != 0 && (count = take_batch(job, &bookmark, open, &batch)) > 0;)
        open = paint_batch(easel, &batch, count, may_close, open);
    return open;
}

// Only `over` has a copy of the loops for each shading. The other blends are seldom shaded.
LANES_INLINE BlockSet paint_by_shading(const TileJob *job, Easel easel, BlockSet open) {
    easel.mode.shading = job->shading;
    if (easel.blend != BLEND_OVER)
        return paint_as(job, easel, open);
#define PAINT_IF_CHOSEN(id, ...)                                                                   \
    easel.mode.shading = id;                                                                       \
    if (job->shading == (id))                                                                      \
        return paint_as(job, easel, open);
    SHADINGS(PAINT_IF_CHOSEN)
    return open;
}

LANES_INLINE BlockSet paint_by_edges(const TileJob *job, Easel easel, BlockSet open) {
    easel.mode.edges = EDGES_SMOOTH;
    if (job->frame->canvas.edges == EDGES_SMOOTH)
        return paint_by_shading(job, easel, open);
    easel.mode.edges = EDGES_HARD;
    return paint_by_shading(job, easel, open);
}

static BlockSet paint(const TileJob *job, BlockSet open) {
    const Canvas *canvas = &job->frame->canvas;
    Places places;
    find_places(*canvas, job->box, &places);
    _Alignas(VECTOR_ALIGNMENT) int32_t open_pixels[TILE_BLOCKS];
    for (int block = 0; block < TILE_BLOCKS; block++)
        open_pixels[block] = 1;
    Easel easel = {.blend = BLEND_OVER,
                   .mode.giant_radius = canvas->giant_radius,
                   .closed_below = job->exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW,
                   .places = &places,
                   .sums = job->sums,
                   .open_pixels = open_pixels};
    if (canvas->blend == BLEND_OVER)
        return paint_by_edges(job, easel, open);
    easel.blend = BLEND_ADD;
    if (canvas->blend == BLEND_ADD)
        return paint_by_edges(job, easel, open);
    easel.blend = BLEND_DENSITY;
    return paint_by_edges(job, easel, open);
}
