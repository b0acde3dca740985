// Locates and paints points: flat circles that ink at most POINT_MOST_SIDE pixels each way.
//
// A point would leave most of a block's lanes idle, so here each lane holds another point. Coverage
// is found for a vector of them at once, and then blended into the sums pixel by pixel.
#pragma once

#include "kernels/core/ink.h"
#include "kernels/cpu/isa/blocks.h"

enum { PATCH_PIXELS = POINT_MOST_SIDE * POINT_MOST_SIDE };

// A Point in each lane.
typedef struct {
    Lanes x, y, radius, alpha;
} LanePoints;

// A PixelBox in each lane.
typedef struct {
    LaneWords left, top, right, bottom;
} LaneBoxes;

// Sums to paint points on. Pass this by value with constant `blend`, `is_plane` and edges, and the
// branches on them vanish.
typedef struct {
    Blend blend;
    bool is_plane; // the sums of all of a window's tiles, in their order; otherwise of one
    Canvas canvas;
    PixelBox box; // whole tiles
    float closed_below;
    void *sums;
} PointTarget;

// The square of pixels under each point of a vector.
typedef struct {
    LaneWords index[PATCH_PIXELS]; // into the sums, as an array of floats or of integers
    Lanes alpha[PATCH_PIXELS];
} PointPatches;

// Loads a vector's worth of Points, or of any other records of four floats.
LANES_INLINE LanePoints points_load(const void *records) {
    const float *floats = records;
    const Lanes a = lanes_load(floats), b = lanes_load(floats + LANE_COUNT);
    const Lanes c = lanes_load(floats + (size_t)2 * LANE_COUNT),
                d = lanes_load(floats + (size_t)3 * LANE_COUNT);
    const Lanes even[] = {lanes_even(a, b), lanes_even(c, d)},
                odd[] = {lanes_odd(a, b), lanes_odd(c, d)};
    return (LanePoints){lanes_even(even[0], even[1]), lanes_even(odd[0], odd[1]),
                        lanes_odd(even[0], even[1]), lanes_odd(odd[0], odd[1])};
}

LANES_INLINE Lanes lanes_of_words(LaneWords words) {
    return __builtin_convertvector((LaneInts)words, Lanes);
}

LANES_INLINE unsigned bits_at_least(Lanes values, float least) {
    return lane_mask_bits(lanes_at_most(lanes_all(least), values));
}

// Rounds down into [low, high], where 0 <= low. A NaN gives `low`.
LANES_INLINE LaneWords floor_within(Lanes value, int32_t low, int32_t high) {
    return lanes_truncate(
        lanes_min(lanes_max(value, lanes_all((float)low)), lanes_all((float)high)));
}

// The pixels of `clip` that each point may ink.
LANES_INLINE LaneBoxes point_boxes(const Canvas *canvas, LanePoints points, PixelBox clip) {
    const PointReach rule = point_reach(canvas);
    const Lanes reach =
        lanes_fma(points.radius, lanes_all(rule.per_radius), lanes_all(rule.fringe));
    // One more than the centre's, so that rounding down finds the next pixel.
    const Lanes column = lanes_fma(points.x, lanes_all(canvas->pixel_count), lanes_all(0.5F));
    const Lanes row = lanes_fma(points.y, lanes_all(-canvas->pixel_count),
                                lanes_all((float)canvas->height + 0.5F));
    return (LaneBoxes){floor_within(column - reach, clip.left, clip.right),
                       floor_within(row - reach, clip.top, clip.bottom),
                       floor_within(column + reach, clip.left, clip.right),
                       floor_within(row + reach, clip.top, clip.bottom)};
}

static bool locate_points(const Canvas *shared_canvas, const TileGrid *shared_grid,
                          const Disc *discs, PointTiles *restrict found) {
    const Canvas canvas = *shared_canvas;
    const TileGrid grid = *shared_grid;
    const uint32_t window_left = (uint32_t)grid.window.left, window_top = (uint32_t)grid.window.top;
    unsigned too_large = 0;
    found->inside = 0;
    for (int at = 0; at < CIRCLES_PER_GROUP; at += LANE_COUNT) {
        const LanePoints points = points_load(discs + at);
        too_large |= bits_at_least(points.radius, point_radius_limit(&canvas, POINT_MOST_SIDE));
        const LaneBoxes box = point_boxes(&canvas, points, grid.open_box);
        const Lanes side =
            lanes_min(lanes_of_words(box.right - box.left), lanes_of_words(box.bottom - box.top));
        found->inside |= (uint64_t)bits_at_least(side, 1) << at;
        const LaneWords left = (box.left - window_left) / TILE_SIDE,
                        top = (box.top - window_top) / TILE_SIDE;
        const LaneWords right = (box.right - (window_left + 1)) / TILE_SIDE;
        const LaneWords bottom = (box.bottom - (window_top + 1)) / TILE_SIDE;
        const LaneWords tile = (top * grid.columns + left) | (right - left) * ALSO_TILE_RIGHT |
                               (bottom - top) * ALSO_TILE_BELOW;
        memcpy(found->tile + at, &tile, sizeof tile);
    }
    return too_large == 0;
}

// A pixel's index is the sum of a part for its column and a part for its row.
LANES_INLINE LaneWords sums_index(PointTarget target, LaneWords line, bool is_row) {
    const uint32_t columns = (uint32_t)(target.box.right - target.box.left) / TILE_SIDE;
    const LaneWords tile =
        target.is_plane ? line / TILE_SIDE * (is_row ? columns : 1) : (LaneWords){0};
    const LaneWords block = line % TILE_SIDE / BLOCK_SIDE * (is_row ? TILE_BLOCKS_ACROSS : 1);
    const LaneWords pixel = line % BLOCK_SIDE * (is_row ? BLOCK_SIDE : 1),
                    lane = pixel % LANE_COUNT;
    const uint32_t channels = target.blend == BLEND_DENSITY ? 1 : 4;
    return (tile * TILE_BLOCKS | block) * (channels * BLOCK_PIXELS) |
           (target.blend == BLEND_OVER ? pixel : (pixel - lane) | SUM_INDEX_OF_LANE(lane));
}

// A square that would leave the target is moved back in, where it gains only uncovered pixels.
LANES_INLINE void cover_points(PointTarget target, LanePoints points, int side,
                               PointPatches *restrict patches) {
    const PixelBox box = target.box;
    const LaneBoxes start = point_boxes(
        &target.canvas, points, (PixelBox){box.left, box.top, box.right - side, box.bottom - side});
    // As canvas_column_x() and canvas_row_y() have them: only the product is rounded.
    const Lanes size = lanes_all(target.canvas.pixel_size);
    const Lanes left = lanes_of_words(start.left) + lanes_all(0.5F);
    const Lanes top = lanes_all((float)target.canvas.height - 0.5F) - lanes_of_words(start.top);
    UNROLLED
    for (int pixel = 0; pixel < side * side; pixel++) {
        const int column = pixel % side, row = pixel / side;
        const Lanes dx = points.x - size * (left + lanes_all((float)column));
        const Lanes dy = points.y - size * (top - lanes_all((float)row));
        patches->alpha[pixel] = target.canvas.edges == EDGES_HARD
                                    ? lanes_keep(hard_covers(dx, dy, points.radius), points.alpha)
                                    : points.alpha * tiny_coverage(dx, dy, points.radius);
        patches->index[pixel] =
            sums_index(target, start.left + (uint32_t)(column - box.left), false) +
            sums_index(target, start.top + (uint32_t)(row - box.top), true);
    }
}

LANES_INLINE Fragment fragment_everywhere(Lanes red, Lanes green, Lanes blue, Lanes alpha) {
    return (Fragment){red, green, blue, alpha, lanes_at_most(lanes_all(0), lanes_all(0))};
}

// One pixel at a time, to keep the points' order: every lane does the same, and the first is
// stored.
LANES_INLINE void blend_patches_over(PointTarget target, const PointPatches *restrict patches,
                                     const Color *colors, int count, int pixels) {
    enum { GREEN = BLOCK_PIXELS, BLUE = 2 * BLOCK_PIXELS, CLEAR = 3 * BLOCK_PIXELS };
    for (int i = 0; i < count; i++) {
        const Color color = colors[i];
        UNROLLED
        for (int pixel = 0; pixel < pixels; pixel++) {
            float *sum = (float *)target.sums + patches->index[pixel][i];
            const Pixels before = {lanes_all(sum[0]), lanes_all(sum[GREEN]), lanes_all(sum[BLUE]),
                                   lanes_all(sum[CLEAR])};
            const Fragment fragment =
                fragment_everywhere(lanes_all(color.red), lanes_all(color.green),
                                    lanes_all(color.blue), lanes_all(patches->alpha[pixel][i]));
            const Pixels after =
                pixels_paint_behind(before, pixels_open(before, target.closed_below), fragment);
            sum[0] = after.red[0];
            sum[GREEN] = after.green[0];
            sum[BLUE] = after.blue[0];
            sum[CLEAR] = after.clear[0];
        }
    }
}

LANES_INLINE void add_patches_ink(PointTarget target, const PointPatches *restrict patches,
                                  const Color *colors, int count, int pixels) {
    const bool has_colors = target.blend == BLEND_ADD;
    const size_t channels = has_colors ? 4 : 1;
    const LanePoints rgb = has_colors ? points_load(colors) : (LanePoints){0};
    LaneWords inks[PATCH_PIXELS][4];
    UNROLLED
    for (int pixel = 0; pixel < pixels; pixel++) {
        const Ink ink =
            ink_of_fragment(fragment_everywhere(rgb.x, rgb.y, rgb.radius, patches->alpha[pixel]));
        if (has_colors) {
            inks[pixel][0] = lanes_truncate(ink.red);
            inks[pixel][1] = lanes_truncate(ink.green);
            inks[pixel][2] = lanes_truncate(ink.blue);
        }
        inks[pixel][channels - 1] = lanes_truncate(ink.alpha);
    }
    for (int i = 0; i < count; i++) {
        UNROLLED
        for (int pixel = 0; pixel < pixels; pixel++) {
            uint64_t *sum = (uint64_t *)target.sums + patches->index[pixel][i];
            UNROLLED
            for (size_t channel = 0; channel < channels; channel++)
                sum[channel * BLOCK_PIXELS] += inks[pixel][channel][i];
        }
    }
}

// The side of the smallest square that holds each of the `used` points, or 0 where one is too
// large.
LANES_INLINE int patch_side(PointTarget target, LanePoints points, unsigned used) {
    if ((bits_at_least(points.radius, point_radius_limit(&target.canvas, 2)) & used) == 0)
        return 2;
    if (bits_at_least(points.radius, point_radius_limit(&target.canvas, POINT_MOST_SIDE)) & used)
        return 0;
    // By their boxes, since a hard radius of 1.5 pixels needs the larger square only at a rare tie.
    const LaneBoxes box = point_boxes(&target.canvas, points, target.box);
    const Lanes sides =
        lanes_max(lanes_of_words(box.right - box.left), lanes_of_words(box.bottom - box.top));
    return bits_at_least(sides, 4) & used ? 4 : 3;
}

LANES_INLINE void paint_patches(PointTarget target, LanePoints points, const Color *colors,
                                int count, int side) {
    PointPatches patches;
    cover_points(target, points, side, &patches);
    if (target.blend == BLEND_OVER)
        blend_patches_over(target, &patches, colors, count, side * side);
    else
        add_patches_ink(target, &patches, colors, count, side * side);
}

// Lanes from `count` on may hold anything.
LANES_INLINE void paint_point_vector(PointTarget target, LanePoints points, const Color *colors,
                                     int count) {
    const int side = patch_side(target, points, (1U << count) - 1);
    if (side == 2)
        paint_patches(target, points, colors, count, 2);
    else if (side == 3)
        paint_patches(target, points, colors, count, 3);
    else
        paint_patches(target, points, colors, count, 4);
}

LANES_INLINE const Point *entry_page(const CircleChunk *chunk, ListEntry entry) {
    return (const Point *)chunk->circles + (entry - entry % PAGE_POINTS);
}

SPECIALISED void paint_pages_as(const TileJob *job, PointTarget target) {
    for (const CircleChunk *chunk = job->chunks; chunk < job->chunks + job->chunk_count; chunk++)
        for (uint32_t i = chunk->starts[job->bin]; i < chunk->starts[job->bin + 1]; i++) {
            const Point *ahead =
                entry_page(chunk, chunk->entries[MIN_OF(i + PAGES_AHEAD, chunk->entry_count - 1)]);
            UNROLLED
            for (size_t at = 0; at < page_size(target.blend); at += VECTOR_ALIGNMENT)
                __builtin_prefetch((const char *)ahead + at);

            const Point *points = entry_page(chunk, chunk->entries[i]);
            const Color *colors = (const Color *)(points + PAGE_POINTS);
            const int count = (int)(chunk->entries[i] % PAGE_POINTS) + 1;
            for (int at = 0; at < count; at += LANE_COUNT)
                paint_point_vector(target, points_load(points + at), colors + at,
                                   MIN_OF(count - at, LANE_COUNT));
        }
}

LANES_INLINE void paint_pages_by_edges(const TileJob *job, Blend blend) {
    const PixelBox box = {job->box.left, job->box.top, job->box.left + TILE_SIDE,
                          job->box.top + TILE_SIDE};
    PointTarget target = {
        blend,    false, job->frame->canvas, box, job->exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW,
        job->sums};
    if (target.canvas.edges == EDGES_SMOOTH) {
        paint_pages_as(job, target);
        return;
    }
    target.canvas.edges = EDGES_HARD;
    paint_pages_as(job, target);
}

static BlockSet paint_pages(const TileJob *job, BlockSet open) {
    const Blend blend = job->frame->canvas.blend;
    if (blend == BLEND_OVER)
        paint_pages_by_edges(job, BLEND_OVER);
    else if (blend_sums_colors(blend))
        paint_pages_by_edges(job, BLEND_ADD);
    else
        paint_pages_by_edges(job, BLEND_DENSITY);
    if (blend != BLEND_OVER || job->exact)
        return open;
    const OverBlock *sums = job->sums;
    BlockSet still_open = 0;
    for (int block = 0; block < TILE_BLOCKS; block++)
        for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT)
            still_open |=
                (BlockSet)(bits_at_least(lanes_load(sums[block].clear + at), CLOSED_BELOW) != 0)
                << block;
    return open & still_open;
}

// Ink on its way to a plane. A plane is larger than the caches, so each sum is prefetched well
// before it is needed.
typedef struct {
    size_t length;
    uint32_t index[INK_QUEUE_LENGTH + PATCH_PIXELS * LANE_COUNT + INKS_AHEAD];
    uint32_t ink[INK_QUEUE_LENGTH + PATCH_PIXELS * LANE_COUNT + INKS_AHEAD];
} InkQueue;

LANES_INLINE void queue_ink(PointTarget target, LanePoints points, int side,
                            InkQueue *restrict queue) {
    PointPatches patches;
    cover_points(target, points, side, &patches);
    UNROLLED
    for (int pixel = 0; pixel < side * side; pixel++, queue->length += LANE_COUNT) {
        const Lanes none = lanes_all(0);
        const LaneWords ink = lanes_truncate(
            ink_of_fragment(fragment_everywhere(none, none, none, patches.alpha[pixel])).alpha);
        memcpy(queue->index + queue->length, &patches.index[pixel], sizeof ink);
        memcpy(queue->ink + queue->length, &ink, sizeof ink);
    }
}

// Leaves the last INKS_AHEAD in the queue, prefetched.
LANES_INLINE void add_queued_ink(uint64_t *restrict sums, InkQueue *restrict queue) {
    const size_t count = queue->length - INKS_AHEAD;
    for (size_t at = 0; at < count; at += LANE_COUNT) {
        UNROLLED
        for (size_t i = 0; i < LANE_COUNT; i++) {
            __builtin_prefetch(sums + queue->index[at + i + INKS_AHEAD], 1);
            sums[queue->index[at + i]] += queue->ink[at + i];
        }
    }
    memmove(queue->index, queue->index + count, INKS_AHEAD * sizeof(uint32_t));
    memmove(queue->ink, queue->ink + count, INKS_AHEAD * sizeof(uint32_t));
    queue->length = INKS_AHEAD;
}

SPECIALISED bool paint_plane_as(PointTarget target, const Disc *discs, const Color *colors,
                                size_t count) {
    InkQueue queue;
    queue.length = 0;
    for (size_t at = 0; at < count; at += LANE_COUNT) {
        LanePoints points = points_load(discs + at);
        points.alpha = points_load(colors + at).alpha;
        const int side = patch_side(target, points, ~0U);
        if (side == 2)
            queue_ink(target, points, 2, &queue);
        else if (side == 3)
            queue_ink(target, points, 3, &queue);
        else if (side == 4)
            queue_ink(target, points, 4, &queue);
        else
            return false;
        if (queue.length >= INK_QUEUE_LENGTH + INKS_AHEAD)
            add_queued_ink(target.sums, &queue);
    }
    for (size_t i = 0; i < queue.length; i++)
        ((uint64_t *)target.sums)[queue.index[i]] += queue.ink[i];
    return true;
}

static bool paint_plane(const Canvas *canvas, PixelBox box, void *sums, const Disc *discs,
                        const Color *colors, size_t count) {
    PointTarget target = {BLEND_DENSITY, true, *canvas, box, 0, sums};
    if (target.canvas.edges == EDGES_SMOOTH)
        return paint_plane_as(target, discs, colors, count);
    target.canvas.edges = EDGES_HARD;
    return paint_plane_as(target, discs, colors, count);
}
