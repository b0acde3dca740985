// Builds a chunk: pairs circles with the open tiles under them, and sorts the pairs by tile.
#include <string.h>

#include "kernels/cpu/stages.h"

// The part of blocks [first, last] that lies in a line of tiles.
static inline uint32_t span_in_tile(uint32_t first, uint32_t last, uint32_t line) {
    const uint32_t start = line * TILE_BLOCKS_ACROSS;
    return span_make(MAX_OF(first, start) - start, MIN_OF(last - start, TILE_BLOCKS_ACROSS - 1));
}

// Always writes the pair, and keeps it if it is `wanted` and the tile is open.
static inline BinPair *pair_with_tile(const TileGrid *grid, uint32_t tile, ListEntry entry,
                                      uint32_t wanted, BinPair *pair) {
    const uint32_t bin = grid->bins_before[tile];
    *pair = (BinPair){bin, entry};
    return pair + ((grid->bins_before[tile + 1] - bin) & wanted);
}

// For a circle across the border of two or four tiles, with no branch to mispredict.
static inline BinPair *pair_with_neighbours(const TileGrid *grid, const GroupBoxes *found, size_t i,
                                            uint32_t circle, BinPair *pair) {
    const uint32_t left = found->left[i], top = found->top[i];
    const uint32_t wide = found->right[i] / TILE_BLOCKS_ACROSS - left / TILE_BLOCKS_ACROSS;
    const uint32_t tall = found->bottom[i] / TILE_BLOCKS_ACROSS - top / TILE_BLOCKS_ACROSS;
    const uint32_t tile = top / TILE_BLOCKS_ACROSS * grid->columns + left / TILE_BLOCKS_ACROSS;
    const uint32_t below = tile + tall * grid->columns;

    // A span that goes on in the next tile ends at the last block, and there starts at the first.
    const uint32_t last = span_make(0, TILE_BLOCKS_ACROSS - 1), first = span_make(last, 0);
    const ListEntry whole = entry_make(circle, 0, 0) | found->entry[i];
    const ListEntry upper = whole | entry_make(0, tall * last, 0),
                    lower = whole & ~entry_make(0, first, 0);
    pair = pair_with_tile(grid, tile, upper | wide * last, 1, pair);
    pair = pair_with_tile(grid, tile + wide, upper & ~first, wide, pair);
    pair = pair_with_tile(grid, below, lower | wide * last, tall, pair);
    return pair_with_tile(grid, below + wide, lower & ~first, wide & tall, pair);
}

// The open tiles of one row are consecutive bins, so closed ones are never visited.
static inline BinPair *pair_with_tiles(const TileGrid *grid, const GroupBoxes *found, size_t i,
                                       uint32_t circle, BinPair *pair) {
    const uint32_t left = found->left[i], right = found->right[i];
    const uint32_t top = found->top[i], bottom = found->bottom[i];
    for (uint32_t row = top / TILE_BLOCKS_ACROSS; row <= bottom / TILE_BLOCKS_ACROSS; row++) {
        const uint32_t row_start = row * grid->columns, rows = span_in_tile(top, bottom, row);
        const uint32_t end = grid->bins_before[row_start + right / TILE_BLOCKS_ACROSS + 1];
        for (uint32_t bin = grid->bins_before[row_start + left / TILE_BLOCKS_ACROSS]; bin < end;
             bin++) {
            const uint32_t column = grid->tile_of_bin[bin] - row_start;
            *pair++ = (BinPair){bin, entry_make(circle, rows, span_in_tile(left, right, column))};
        }
    }
    return pair;
}

// Every circle inside is written to the chunk, but only one that found an open tile is kept, so the
// common case has no branch that depends on the data.
static size_t pair_group(const WindowJob *job, const GroupBoxes *found, const Disc *discs,
                         const Color *colors, size_t count, ChunkBuilder *builder) {
    const TileGrid grid = job->grid;
    const BinPair *const enough = builder->pairs + job->plan.chunk_pairs;
    BinnedCircle *const circles = builder->circles;
    BinPair *pair = builder->pairs + builder->pair_count;
    const size_t most_kept = builder->most_circles;
    uint32_t kept = (uint32_t)builder->circle_count;
    uint64_t left = found->inside & (~UINT64_C(0) << (CIRCLES_PER_GROUP - count));
    for (; left != 0 && pair < enough && kept < most_kept; left &= left - 1) {
        const size_t i = count = CIRCLES_PER_GROUP - 1 - (size_t)__builtin_ctzll(left);
        circles[kept] = (BinnedCircle){discs[i], colors[i]};
        circles[kept].disc.radius_rest = found->extra[i];
        const uint32_t tile = found->tile[i];
        const BinPair *before = pair;
        if (tile < NEIGHBOURING_TILES)
            pair = pair_with_tile(&grid, tile, entry_make(kept, 0, 0) | found->entry[i], 1, pair);
        else if (tile == NEIGHBOURING_TILES)
            pair = pair_with_neighbours(&grid, found, i, kept, pair);
        else
            pair = pair_with_tiles(&grid, found, i, kept, pair);
        kept += pair != before;
    }
    builder->pair_count = (size_t)(pair - builder->pairs);
    builder->circle_count = kept;
    return left != 0 ? count : 0;
}

size_t chunk_add_circles(const WindowJob *job, Shading shading, const BinScratch *scratch,
                         size_t count, ChunkBuilder *builder) {
    GroupBoxes found;
    while (count > 0 && builder->pair_count < job->plan.chunk_pairs &&
           builder->circle_count < builder->most_circles) {
        const size_t first = (count - 1) / CIRCLES_PER_GROUP * CIRCLES_PER_GROUP;
        const Disc *discs = scratch->discs + first;
        job->set->locate(&job->frame->canvas, shading, &job->grid, discs, &found);
        count =
            first + pair_group(job, &found, discs, scratch->colors + first, count - first, builder);
    }
    return count;
}

// One thread scatters a whole chunk, front first, so each bin's list keeps the circles' order.
CircleChunk chunk_finish(const ChunkBuilder *builder, size_t bin_count, uint32_t *words) {
    const BinPair *const end = builder->pairs + builder->pair_count;
    // Scattering moves each bin's cursor on to where the next bin starts.
    uint32_t *starts = words, *cursors = starts + 1;
    ListEntry *entries = cursors + bin_count;
    memset(starts, 0, (bin_count + 1) * sizeof *starts);
    for (const BinPair *pair = builder->pairs; pair < end; pair++)
        cursors[pair->bin]++;
    uint32_t total = 0;
    for (size_t bin = 0; bin < bin_count; bin++) {
        const uint32_t count = cursors[bin];
        cursors[bin] = total;
        total += count;
    }
    for (const BinPair *pair = builder->pairs; pair < end; pair++)
        entries[cursors[pair->bin]++] = pair->entry;
    return (CircleChunk){builder->circles, entries, starts, total};
}
