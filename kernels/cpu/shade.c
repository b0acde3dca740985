#include <string.h>

#include "kernels/cpu/stages.h"

typedef struct {
    const Drawing *drawing;
    const Binned *binned;
    Shelves *shelves;
    bool is_last;
    size_t parts; // of the grid, that are worked on side by side
    size_t tasks_per_part, bins_per_task;
} Pass;

static size_t entries_in_bin(const Binned *binned, uint32_t bin) {
    size_t entries = 0;
    for (const Chunk *chunk = binned->chunks; chunk < binned->chunks + binned->chunk_count;
         chunk++) {
        __builtin_prefetch(chunk->entries + chunk->starts[bin]);
        entries += chunk->starts[bin + 1] - chunk->starts[bin];
    }
    return entries;
}

static void prefetch_sums(const TileJob *job) {
    const size_t size = tile_sums_size(job->frame->canvas.blend);
    for (size_t offset = 0; offset < size; offset += VECTOR_ALIGNMENT)
        __builtin_prefetch((const char *)job->sums + offset, 1);
}

static void *save_sums(const Pass *pass, uint32_t tile, const void *sums) {
    const Drawing *drawing = pass->drawing;
    const size_t size = tile_sums_size(drawing->frame->canvas.blend);
    const size_t shelf_tiles = DIVIDE_UP(drawing->grid.tile_count, pass->parts);
    const size_t shelf = tile / shelf_tiles;
    const size_t place = shelf * shelf_tiles + atomic_fetch_add(&pass->shelves->used[shelf], 1);
    return memcpy((char *)drawing->buffers[BUFFER_SUMS] + place * size, sums, size);
}

// A tile is painted on the stack at first, and takes memory only if it outlasts that slab.
static void shade_bin(const Pass *pass, uint32_t bin) {
    const Drawing *drawing = pass->drawing;
    const Binned *binned = pass->binned;
    const size_t entries = entries_in_bin(binned, bin);
    if (entries == 0 && !pass->is_last)
        return;

    _Alignas(VECTOR_ALIGNMENT) union {
        OverBlock over[TILE_BLOCKS];
        AddBlock add[TILE_BLOCKS];
        DensityBlock density[TILE_BLOCKS];
    } fresh;
    const uint32_t tile = drawing->grid.tile_of_bin[bin];
    TileState *state = (TileState *)drawing->buffers[BUFFER_TILES] + tile;
    const TileJob job = {.frame = drawing->frame,
                         .box = grid_tile_box(&drawing->grid, tile),
                         .sums = state->saved_sums ? state->saved_sums : &fresh,
                         .shading = binned->slab.shading,
                         .exact = drawing->exact,
                         .chunks = binned->chunks,
                         .chunk_count = binned->chunk_count,
                         .bin = bin};
    BlockSet open = state->saved_sums ? state->open : drawing->set->blank(&job);
    if (state->saved_sums && entries >= PREFETCH_LEAST_ENTRIES)
        prefetch_sums(&job);
    if (entries > 0)
        open = drawing->set->paint(&job, open);

    state->open = pass->is_last ? 0 : open;
    if (state->open == 0) {
        const Image *band = &drawing->band;
        uint8_t *row = image_row(band, (uint32_t)(job.box.top - drawing->grid.window.top));
        drawing->set->finish(&job, row + (size_t)job.box.left * band->channels, band->stride);
    } else if (!state->saved_sums) {
        state->saved_sums = save_sums(pass, tile, &fresh);
    }
}

// Consecutive tasks lie far apart, so that threads share no cache lines and fault in different
// pages.
static void shade_bins(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const size_t place = task % pass->parts * pass->tasks_per_part + task / pass->parts;
    const size_t end = MIN_OF((place + 1) * pass->bins_per_task, pass->drawing->grid.bin_count);
    for (size_t bin = place * pass->bins_per_task; bin < end; bin++)
        shade_bin(pass, (uint32_t)bin);
}

void shade_slab(const Drawing *drawing, const Binned *binned, Shelves *shelves, bool is_last) {
    const size_t threads = pool_size(drawing->pool), bins = drawing->grid.bin_count;
    Pass pass = {drawing, binned, shelves, is_last, MIN_OF(threads, MOST_SHELVES), 0, 1};
    if (bins >= threads * TASKS_PER_THREAD * TILES_PER_TASK * TILES_PER_TASK)
        pass.bins_per_task = TILES_PER_TASK;
    pass.tasks_per_part = DIVIDE_UP(bins, pass.bins_per_task * pass.parts);
    // One bin is one task, which the pool runs without waking a thread.
    pool_run(drawing->pool, bins > 1 ? pass.tasks_per_part * pass.parts : 1, shade_bins, &pass);
}
