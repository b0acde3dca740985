// Bins points in one pass: each is appended to a page of every open tile under it.
#include <string.h>

#include "kernels/cpu/stages.h"

// A tile's cursor is the slot for its next point. At a multiple of PAGE_POINTS it needs a new page.
// Closed tiles all write to one slot of page 0, which is never painted; that spares a branch.
enum { NO_PAGE = 0, DISCARDED = 1 };

typedef struct {
    Point *slots;
    uint32_t *cursors; // for each tile
    BinPair *pairs;    // for each page but the first
    size_t page_slots, page_count;
} PageWriter;

SHARED_INLINE void append_point(PageWriter *writer, uint32_t tile, const Disc *disc,
                                const Color *color, bool has_colors) {
    uint32_t slot = writer->cursors[tile];
    if (__builtin_expect(slot % PAGE_POINTS == 0, 0)) {
        slot = (uint32_t)(writer->page_count * writer->page_slots);
        writer->pairs[writer->page_count++ - 1] = (BinPair){tile, slot + PAGE_POINTS - 1};
        const Point *ahead = writer->slots + slot + PAGES_AHEAD * writer->page_slots;
        for (size_t at = 0; at < writer->page_slots; at += VECTOR_ALIGNMENT / sizeof(Point))
            __builtin_prefetch(ahead + at, 1);
    }
    writer->cursors[tile] = slot + (slot != DISCARDED);
    memcpy(writer->slots + slot, disc, sizeof(Point));
    writer->slots[slot].alpha = color->alpha;
    if (has_colors)
        *(Color *)(writer->slots + slot + PAGE_POINTS) = *color;
}

// Counting trailing zeros is fast on every processor, and counting leading ones is not.
static inline uint64_t reverse_bits(uint64_t bits) {
    static const uint64_t LOW_HALVES[] = {0x5555555555555555, 0x3333333333333333,
                                          0x0F0F0F0F0F0F0F0F};
    for (unsigned i = 0; i < COUNT_OF(LOW_HALVES); i++)
        bits = (bits & LOW_HALVES[i]) << (1U << i) | (bits >> (1U << i) & LOW_HALVES[i]);
    return __builtin_bswap64(bits);
}

SHARED_INLINE void append_group(PageWriter *shared, uint32_t columns, const PointTiles *found,
                                const Disc *discs, const Color *colors, bool has_colors) {
    PageWriter writer = *shared;
    writer.page_slots = has_colors ? 2 * PAGE_POINTS : PAGE_POINTS;
    for (uint64_t left = reverse_bits(found->inside); left != 0; left &= left - 1) {
        const size_t i = CIRCLES_PER_GROUP - 1 - (size_t)__builtin_ctzll(left);
        const uint32_t flags = found->tile[i], tile = flags % ALSO_TILE_RIGHT;
        append_point(&writer, tile, discs + i, colors + i, has_colors);
        if (__builtin_expect(flags == tile, 1))
            continue;
        const bool is_wide = flags & ALSO_TILE_RIGHT;
        append_point(&writer, tile + (is_wide ? 1 : columns), discs + i, colors + i, has_colors);
        if (is_wide && flags & ALSO_TILE_BELOW) {
            append_point(&writer, tile + columns, discs + i, colors + i, has_colors);
            append_point(&writer, tile + columns + 1, discs + i, colors + i, has_colors);
        }
    }
    shared->page_count = writer.page_count;
}

// Adds the first `count` circles of `scratch`, from the last group down. Returns how many are left.
static size_t append_points(const WindowJob *job, PageWriter *writer, const BinScratch *scratch,
                            size_t count) {
    while (count > 0 && writer->page_count + SPARE_PAGES <= job->plan.task_pages) {
        const size_t first = (count - 1) / CIRCLES_PER_GROUP * CIRCLES_PER_GROUP;
        const Disc *discs = scratch->discs + first;
        const Color *colors = scratch->colors + first;
        PointTiles found;
        if (!job->set->locate_points(&job->frame->canvas, &job->grid, discs, &found))
            break;
        found.inside &= ~UINT64_C(0) >> (first + CIRCLES_PER_GROUP - count);
        if (job->frame->canvas.blend == BLEND_DENSITY)
            append_group(writer, job->grid.columns, &found, discs, colors, false);
        else
            append_group(writer, job->grid.columns, &found, discs, colors, true);
        count = first;
    }
    return count;
}

BinResult pages_fill(const WindowJob *job, Slab share, BinScratch *scratch, ChunkBuilder *builder) {
    const TileGrid *grid = &job->grid;
    PageWriter writer = {(Point *)builder->circles,
                         (uint32_t *)(builder->pairs + job->plan.chunk_pairs), builder->pairs,
                         page_size(job->frame->canvas.blend) / sizeof(Point), 1};
    for (uint32_t tile = 0; tile < grid->tile_count; tile++)
        writer.cursors[tile] =
            grid->bins_before[tile + 1] > grid->bins_before[tile] ? NO_PAGE : DISCARDED;

    BinResult done = {0};
    for (size_t left = 0; left == 0 && done.circles < share.count;) {
        const size_t count =
            scratch_read(scratch, job->frame, share.first, share.count - done.circles);
        left = append_points(job, &writer, scratch, count);
        done.circles += count - left;
    }

    // Each page was listed as full, and under its tile's number.
    builder->pair_count = writer.page_count - 1;
    for (BinPair *pair = builder->pairs; pair < builder->pairs + builder->pair_count; pair++) {
        pair->entry = MIN_OF(pair->entry, writer.cursors[pair->bin] - 1);
        pair->bin = grid->bins_before[pair->bin];
        done.kept += pair->entry % PAGE_POINTS + 1;
    }
    done.pairs = done.kept;
    return done;
}
