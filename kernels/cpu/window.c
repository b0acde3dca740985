// Draws one window in slabs, from the front, until no tile is open.
#include "kernels/cpu/estimate.h"
#include "kernels/cpu/stages.h"

// Numbers the open tiles, and bounds them.
static void list_open_tiles(TileGrid *grid, const TileProgress *states) {
    const PixelBox window = grid->window;
    PixelBox box = {window.right, window.bottom, window.left, window.top};
    uint32_t bins = 0, tile = 0;
    for (int32_t top = window.top; top < window.bottom; top += TILE_SIDE)
        for (int32_t left = window.left; left < window.right; left += TILE_SIDE, tile++) {
            grid->bins_before[tile] = bins;
            if (states[tile].open == 0)
                continue;
            grid->tile_of_bin[bins++] = tile;
            box = (PixelBox){MIN_OF(box.left, left), MIN_OF(box.top, top),
                             MAX_OF(box.right, left + TILE_SIDE), top + TILE_SIDE};
        }
    grid->bin_count = grid->bins_before[tile] = bins;
    grid->open_box = (PixelBox){box.left, box.top, MIN_OF(box.right, window.right),
                                MIN_OF(box.bottom, window.bottom)};
}

static void open_all_tiles(WindowJob *job, PixelBox window) {
    const uint32_t columns = (uint32_t)DIVIDE_UP(window.right - window.left, TILE_SIDE);
    const uint32_t tiles = columns * (uint32_t)DIVIDE_UP(window.bottom - window.top, TILE_SIDE);
    uint32_t *arrays = job->buffers[BUFFER_GRID];
    job->grid = (TileGrid){.window = window,
                           .columns = columns,
                           .tile_count = tiles,
                           .tile_of_bin = arrays,
                           .bins_before = arrays + tiles};
    TileProgress *states = job->buffers[BUFFER_TILES];
    for (uint32_t tile = 0; tile < tiles; tile++)
        states[tile] = (TileProgress){NULL, ~(BlockSet)0};
    list_open_tiles(&job->grid, states);
}

static bool tiles_can_close(const WindowJob *job) {
    return job->frame->canvas.blend == BLEND_OVER && !job->exact;
}

typedef struct {
    double circles, pairs_per_circle;
    double share_in_window; // at most; the others take no memory
} SlabForecast;

// Caps a slab to the memory, leaving a margin in the lists for circles larger than those so far.
static size_t slab_that_fits(const BandPlan *plan, SlabForecast wanted) {
    const double pairs = fmax(wanted.pairs_per_circle, wanted.share_in_window);
    const double listable = (double)plan->list_words / 2 / pairs;
    const double keepable = (double)plan->slab_circles / wanted.share_in_window;
    return (size_t)fmax(fmin(fmin(wanted.circles, listable), keepable), 1);
}

static double share_with_margin(double share) {
    return fmin(fmax(share * SHARE_MARGIN, LEAST_SHARE_IN_WINDOW), 1);
}

// Just enough circles to close most tiles, if that many look likely to.
static SlabForecast first_slab(const WindowJob *job) {
    const WorkEstimate front = estimate_front(
        job->frame, job->grid.window, tiles_can_close(job) ? FIRST_SLAB_DEPTH : HUGE_VAL,
        (double)job->grid.tile_count * FIRST_SLAB_PAIRS_PER_TILE);
    const double pairs_per_circle = front.pairs / front.circles;
    return (SlabForecast){front.circles, pairs_per_circle, share_with_margin(pairs_per_circle)};
}

// Grows with the circles drawn so far, to bound those read in vain; slower once the end looks near.
static SlabForecast next_slab(const WindowJob *job, const BinnedSlab *last, double share) {
    const uint64_t drawn = frame_circle_count(job->frame) - last->slab.first;
    double wanted = fmax((double)job->grid.bin_count * SLAB_CIRCLES_PER_TILE / share,
                         (double)job->plan.scratch_count * SLAB_CIRCLES_PER_THREAD);
    const double growth = job->grid.bin_count > job->grid.tile_count / 2 ? 1 : 0.5;
    if (tiles_can_close(job))
        wanted = fmin(wanted, fmax((double)drawn * growth, SLAB_LEAST_CIRCLES));
    return (SlabForecast){wanted, (double)last->pair_count / (double)last->slab.count, share};
}

// Judged by the open tiles, since the circles on the others are not counted.
static double share_in_window(const TileGrid *grid, Slab slab, const BinnedSlab *binned) {
    if (binned->slab.count < slab.count)
        return 1; // the forecast was wrong, and may be again
    const double open_share = (double)grid->bin_count / grid->tile_count;
    return share_with_margin((double)binned->kept_count / (double)slab.count / open_share);
}

void window_draw(WindowJob *job, PixelBox window) {
    open_all_tiles(job, window);
    SumsAllocator allocator = {0};
    uint64_t end = frame_circle_count(job->frame);
    if (end == 0) {
        shade_slab(job, &(BinnedSlab){.chunks = job->buffers[BUFFER_CHUNKS]}, &allocator, true);
        return;
    }
    for (SlabForecast forecast = first_slab(job); job->grid.bin_count > 0;) {
        const Slab slab = frame_slab_before(job->frame, end, slab_that_fits(&job->plan, forecast));
        const BinnedSlab binned = bin_slab(job, slab, forecast.pairs_per_circle);
        const double share = share_in_window(&job->grid, slab, &binned);
        end = binned.slab.first;
        shade_slab(job, &binned, &allocator, end == 0);
        list_open_tiles(&job->grid, job->buffers[BUFFER_TILES]);
        forecast = next_slab(job, &binned, share);
    }
}
