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
} TileCoordinates;

// Pass this by value with constant `blend` and `mode`, and the branches on them vanish.
typedef struct {
    Blend blend;
    DrawMode mode;
    float closed_below;
    const TileCoordinates *coordinates;
    void *sums;
    int32_t *open_pixels; // for each block, 0 once it has none
} TileTarget;

// The tile's next circles, from any chunks, which have been prefetched.
typedef struct {
    const BinnedCircle *circles[BATCH_CIRCLES];
    BlockSet blocks[BATCH_CIRCLES];
} PrefetchedCircles;

// How far the tile's lists have been read.
typedef struct {
    const CircleChunk *chunk;
    uint32_t taken;
} ListPosition;

// Fragments of small circles, waiting to be painted in order.
typedef struct {
    const BinnedCircle *circles[QUEUE_FRAGMENTS + QUEUE_MOST_BLOCKS];
    uint8_t blocks[QUEUE_FRAGMENTS + QUEUE_MOST_BLOCKS];
} BlockQueue;

static void find_coordinates(Canvas canvas, PixelBox box, TileCoordinates *restrict coordinates) {
    for (int line = 0; line < TILE_BLOCKS_ACROSS; line++)
        for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
            const int32_t offset = line * BLOCK_SIDE;
            coordinates->x[line][pixel] =
                canvas_column_x(&canvas, box.left + offset + pixel % BLOCK_SIDE);
            coordinates->y[line][pixel] =
                canvas_row_y(&canvas, box.top + offset + pixel / BLOCK_SIDE);
        }
    for (int block = 0; block < TILE_BLOCKS; block++) {
        const int32_t column = box.left + block % TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        const int32_t row = box.top + block / TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        coordinates->least_x[block] = canvas_column_x(&canvas, column);
        coordinates->most_x[block] = canvas_column_x(&canvas, column + BLOCK_SIDE - 1);
        coordinates->least_y[block] = canvas_row_y(&canvas, row + BLOCK_SIDE - 1);
        coordinates->most_y[block] = canvas_row_y(&canvas, row);
    }
}

LANES_INLINE PreparedDisc prepared_disc_of(const BinnedCircle *circle) {
    return (PreparedDisc){circle->disc.x, circle->disc.y, circle->disc.radius,
                          circle->disc.radius_rest};
}

// Returns a bit for each of the vector's pixels that is open still.
LANES_INLINE unsigned blend_fragment(TileTarget target, size_t block, int at, Fragment fragment) {
    if (target.blend == BLEND_OVER) {
        OverBlock *sums = (OverBlock *)target.sums + block;
        const Pixels before = pixels_load(sums, at);
        const Pixels after =
            pixels_paint_behind(before, pixels_open(before, target.closed_below), fragment);
        pixels_store(sums, at, after);
        return lane_mask_bits(pixels_open(after, target.closed_below));
    }
    const Ink ink = ink_of_fragment(fragment);
    if (target.blend == BLEND_ADD) {
        AddBlock *sums = (AddBlock *)target.sums + block;
        lanes_add_to_sums(sums->red + at, ink.red);
        lanes_add_to_sums(sums->green + at, ink.green);
        lanes_add_to_sums(sums->blue + at, ink.blue);
        lanes_add_to_sums(sums->alpha + at, ink.alpha);
    } else {
        lanes_add_to_sums(((DensityBlock *)target.sums)[block].ink + at, ink.alpha);
    }
    return 1;
}

LANES_INLINE void paint_block(TileTarget target, PreparedDisc disc, Color color, size_t block) {
    const float *x = target.coordinates->x[block % TILE_BLOCKS_ACROSS];
    const float *y = target.coordinates->y[block / TILE_BLOCKS_ACROSS];
    unsigned open = 0;
    UNROLLED
    for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT) {
        const Fragment fragment =
            disc_fragment(disc, color, lanes_load(x), lanes_load(y + at), target.mode);
        open |= blend_fragment(target, block, at, fragment);
    }
    if (target.blend == BLEND_OVER)
        target.open_pixels[block] = (int32_t)open;
}

// Called only now and then, so that choosing the next blocks does not wait for the last stores.
LANES_INLINE BlockSet blocks_closed(TileTarget target) {
    BlockSet closed = 0;
    UNROLLED
    for (int at = 0; at < TILE_BLOCKS; at += LANE_COUNT) {
        const Lanes open = __builtin_convertvector(*(LaneInts *)(target.open_pixels + at), Lanes);
        closed |= (BlockSet)lane_mask_bits(lanes_at_most(open, lanes_all(0))) << at;
    }
    return closed;
}

// The blocks that a circle inks, found by trying the point of each that is nearest its centre.
// That misses none, because coverage never grows with distance, rounded or not.
LANES_INLINE BlockSet blocks_inked(TileTarget target, PreparedDisc disc) {
    const TileCoordinates *coordinates = target.coordinates;
    BlockSet missed = 0;
    UNROLLED
    for (int at = 0; at < TILE_BLOCKS; at += LANE_COUNT) {
        const Lanes x =
            lanes_min(lanes_max(lanes_all(disc.x), lanes_load(coordinates->least_x + at)),
                      lanes_load(coordinates->most_x + at));
        const Lanes y =
            lanes_min(lanes_max(lanes_all(disc.y), lanes_load(coordinates->least_y + at)),
                      lanes_load(coordinates->most_y + at));
        const LaneMask bare = lanes_at_most(disc_coverage(disc, x, y, target.mode), lanes_all(0));
        missed |= (BlockSet)lane_mask_bits(bare) << at;
    }
    return ~missed;
}

// Giants are rare and their arithmetic is long, so one copy serves every mode.
static __attribute__((noinline)) void paint_giant(TileTarget target, const BinnedCircle *circle,
                                                  BlockSet blocks) {
    for (blocks &= blocks_inked(target, prepared_disc_of(circle)); blocks != 0;
         blocks &= blocks - 1)
        paint_block(target, prepared_disc_of(circle), circle->color, first_block(blocks));
}

LANES_INLINE void paint_large(TileTarget target, const BinnedCircle *circle, BlockSet blocks) {
    const PreparedDisc disc = prepared_disc_of(circle);
    const Color color = circle->color;
    if (disc.radius > target.mode.giant_radius) {
        paint_giant(target, circle, blocks);
        return;
    }
    // A tiny circle never has this many blocks. Saying so lets the compiler drop that case.
    if (target.mode.edges == EDGES_SMOOTH && disc.radius < TINY_RADIUS)
        __builtin_unreachable();
    for (blocks &= blocks_inked(target, disc); blocks != 0; blocks &= blocks - 1)
        paint_block(target, disc, color, first_block(blocks));
}

LANES_INLINE void paint_queue(TileTarget target, const BlockQueue *queue, size_t length) {
    for (size_t i = 0; i < length; i++) {
        const BinnedCircle *circle = queue->circles[i];
        const PreparedDisc disc = prepared_disc_of(circle);
        if (__builtin_expect(disc.radius > target.mode.giant_radius, 0))
            paint_giant(target, circle, (BlockSet)1 << queue->blocks[i]);
        else
            paint_block(target, disc, circle->color, queue->blocks[i]);
    }
}

// Writes four fragments whatever the number of blocks, which avoids a mispredicted loop. Returns
// the blocks that are left.
LANES_INLINE BlockSet queue_four(BlockQueue *queue, size_t at, const BinnedCircle *circle,
                                 BlockSet blocks) {
    UNROLLED
    for (size_t i = 0; i < 4; i++, blocks &= blocks - 1) {
        queue->circles[at + i] = circle;
        queue->blocks[at + i] = (uint8_t)first_block(blocks);
    }
    return blocks;
}

// Returns how many circles it took, which is 0 only at the end. Hidden ones are left out.
static size_t take_batch(const TileJob *job, ListPosition *position, BlockSet open,
                         PrefetchedCircles *restrict batch) {
    size_t count = 0;
    for (; position->chunk < job->chunks + job->chunk_count;
         position->chunk++, position->taken = 0) {
        const CircleChunk chunk = *position->chunk;
        const uint32_t start = chunk.starts[job->bin], end = chunk.starts[job->bin + 1];
        for (uint32_t i = start + position->taken; i < end; i++) {
            const BinnedCircle *circle = chunk.circles + (chunk.entries[i] >> ENTRY_BOX_BITS);
            const BlockSet blocks = entry_blocks(chunk.entries[i]) & open;
            __builtin_prefetch(circle);
            batch->circles[count] = circle;
            batch->blocks[count] = blocks;
            count += blocks != 0;
            if (count == BATCH_CIRCLES) {
                position->taken = i + 1 - start;
                return count;
            }
        }
    }
    return count;
}

LANES_INLINE BlockSet paint_batch(TileTarget target, const PrefetchedCircles *batch, size_t count,
                                  bool may_close, BlockSet open) {
    BlockQueue queue;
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
        paint_queue(target, &queue, queued);
        unchecked += queued;
        queued = 0;
        if (fragments > QUEUE_MOST_BLOCKS) {
            paint_large(target, batch->circles[i], blocks);
            unchecked += fragments;
        }
        if (may_close && (unchecked >= FRAGMENTS_PER_CHECK || i + 1 == count)) {
            open &= ~blocks_closed(target);
            unchecked = 0;
        }
    }
    return open;
}

SPECIALISED BlockSet paint_as(const TileJob *job, TileTarget target, BlockSet open) {
    const bool may_close = target.blend == BLEND_OVER && !job->exact;
    ListPosition position = {job->chunks, 0};
    PrefetchedCircles batch;
    for (size_t count; open != 0 && (count = take_batch(job, &position, open, &batch)) > 0;)
        open = paint_batch(target, &batch, count, may_close, open);
    return open;
}

// Only `over` has a copy of the loops for each shading. The other blends are seldom shaded.
LANES_INLINE BlockSet paint_by_shading(const TileJob *job, TileTarget target, BlockSet open) {
    target.mode.shading = job->shading;
    if (target.blend != BLEND_OVER)
        return paint_as(job, target, open);
#define PAINT_IF_CHOSEN(id, ...)                                                                   \
    target.mode.shading = id;                                                                      \
    if (job->shading == (id))                                                                      \
        return paint_as(job, target, open);
    SHADINGS(PAINT_IF_CHOSEN)
    return open;
}

LANES_INLINE BlockSet paint_by_edges(const TileJob *job, TileTarget target, BlockSet open) {
    target.mode.edges = EDGES_SMOOTH;
    if (job->frame->canvas.edges == EDGES_SMOOTH)
        return paint_by_shading(job, target, open);
    target.mode.edges = EDGES_HARD;
    return paint_by_shading(job, target, open);
}

// A stroke costs so much more than the branches on the mode that one copy serves them all.
static __attribute__((noinline)) BlockSet paint_stroked(const TileJob *job, TileTarget target,
                                                        BlockSet open) {
    const Canvas *canvas = &job->frame->canvas;
    target.blend = blend_sums_colors(canvas->blend) ? BLEND_ADD : canvas->blend;
    target.mode = draw_mode(canvas, job->shading, job->stroke);
    return paint_as(job, target, open);
}

static BlockSet paint(const TileJob *job, BlockSet open) {
    const Canvas *canvas = &job->frame->canvas;
    TileCoordinates coordinates;
    find_coordinates(*canvas, job->box, &coordinates);
    _Alignas(VECTOR_ALIGNMENT) int32_t open_pixels[TILE_BLOCKS];
    for (int block = 0; block < TILE_BLOCKS; block++)
        open_pixels[block] = 1;
    TileTarget target = {.blend = BLEND_OVER,
                         .mode.giant_radius = canvas->giant_radius,
                         .closed_below = job->exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW,
                         .coordinates = &coordinates,
                         .sums = job->sums,
                         .open_pixels = open_pixels};
    if (job->stroke)
        return paint_stroked(job, target, open);
    if (canvas->blend == BLEND_OVER)
        return paint_by_edges(job, target, open);
    target.blend = BLEND_ADD;
    if (blend_sums_colors(canvas->blend))
        return paint_by_edges(job, target, open);
    target.blend = BLEND_DENSITY;
    return paint_by_edges(job, target, open);
}
