// Paints a binned slab on the open tiles, in parallel, and finishes those that close.
#include <string.h>

#include "kernels/cpu/stages.h"

typedef struct {
    const WindowJob *window_job;
    const BinnedSlab *binned;
    SumsAllocator *allocator;
    bool is_last;
    size_t parts; // of the grid, that are worked on side by side
    size_t tasks_per_part, bins_per_task;
} TileShadeJob;

static size_t entries_in_bin(const BinnedSlab *binned, uint32_t bin) {
    size_t entries = 0;
    for (const CircleChunk *chunk = binned->chunks; chunk < binned->chunks + binned->chunk_count;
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

static void *save_sums(const TileShadeJob *shade_job, uint32_t tile, const void *sums) {
    const WindowJob *window_job = shade_job->window_job;
    const size_t size = tile_sums_size(window_job->frame->canvas.blend);
    const size_t part_tiles = DIVIDE_UP(window_job->grid.tile_count, shade_job->parts);
    const size_t part = tile / part_tiles;
    const size_t place = part * part_tiles + atomic_fetch_add(&shade_job->allocator->used[part], 1);
    return memcpy((char *)window_job->buffers[BUFFER_SUMS] + place * size, sums, size);
}

void shade_finish_tile(const WindowJob *window_job, const TileJob *job) {
    const Image *band = &window_job->band;
    uint8_t *row = image_row(band, (uint32_t)(job->box.top - window_job->grid.window.top));
    window_job->set->finish(job, row + (size_t)job->box.left * band->channels, band->stride);
}

// A tile is painted on the stack at first, and takes memory only if it outlasts that slab.
static void shade_bin(const TileShadeJob *shade_job, uint32_t bin) {
    const WindowJob *window_job = shade_job->window_job;
    const BinnedSlab *binned = shade_job->binned;
    const size_t entries = entries_in_bin(binned, bin);
    if (entries == 0 && !shade_job->is_last)
        return;

    _Alignas(VECTOR_ALIGNMENT) union {
        OverBlock over[TILE_BLOCKS];
        AddBlock add[TILE_BLOCKS];
        DensityBlock density[TILE_BLOCKS];
    } fresh;
    const uint32_t tile = window_job->grid.tile_of_bin[bin];
    TileProgress *state = (TileProgress *)window_job->buffers[BUFFER_TILES] + tile;
    const TileJob job = {.frame = window_job->frame,
                         .box = grid_tile_box(&window_job->grid, tile),
                         .sums = state->saved_sums ? state->saved_sums : &fresh,
                         .shading = binned->slab.shading,
                         .stroke = stroke_if_any(&binned->slab.stroke),
                         .exact = window_job->exact,
                         .chunks = binned->chunks,
                         .chunk_count = binned->chunk_count,
                         .bin = bin};
    BlockSet open = state->saved_sums ? state->open : window_job->set->blank(&job);
    if (state->saved_sums &&
        entries * (binned->is_points ? PAGE_POINTS : 1) >= PREFETCH_LEAST_ENTRIES)
        prefetch_sums(&job);
    if (entries > 0)
        open =
            (binned->is_points ? window_job->set->paint_pages : window_job->set->paint)(&job, open);

    state->open = shade_job->is_last ? 0 : open;
    if (state->open == 0) {
        shade_finish_tile(window_job, &job);
    } else if (!state->saved_sums) {
        state->saved_sums = save_sums(shade_job, tile, &fresh);
    }
}

// Consecutive tasks lie far apart, so that threads share no cache lines and fault in different
// pages.
static void shade_bins(void *context, size_t task, unsigned worker) {
    (void)worker;
    const TileShadeJob *shade_job = context;
    const size_t place =
        task % shade_job->parts * shade_job->tasks_per_part + task / shade_job->parts;
    const size_t end =
        MIN_OF((place + 1) * shade_job->bins_per_task, shade_job->window_job->grid.bin_count);
    for (size_t bin = place * shade_job->bins_per_task; bin < end; bin++)
        shade_bin(shade_job, (uint32_t)bin);
}

void shade_slab(const WindowJob *window_job, const BinnedSlab *binned, SumsAllocator *allocator,
                bool is_last) {
    const size_t threads = pool_size(window_job->pool), bins = window_job->grid.bin_count;
    TileShadeJob shade_job = {
        window_job, binned, allocator, is_last, MIN_OF(threads, MOST_SUMS_PARTS), 0, 1};
    if (bins >= threads * TASKS_PER_THREAD * TILES_PER_TASK * TILES_PER_TASK)
        shade_job.bins_per_task = TILES_PER_TASK;
    shade_job.tasks_per_part = DIVIDE_UP(bins, shade_job.bins_per_task * shade_job.parts);
    // One bin is one task, which the pool runs without waking a thread.
    pool_run(window_job->pool, bins > 1 ? shade_job.tasks_per_part * shade_job.parts : 1,
             shade_bins, &shade_job);
}
