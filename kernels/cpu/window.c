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
    double most_circles;    // more would probably be hidden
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
    return (SlabForecast){front.circles, pairs_per_circle, front.circles,
                          share_with_margin(pairs_per_circle)};
}

// Grows with the circles drawn so far, to bound those read in vain; slower once the end looks near.
static SlabForecast next_slab(const WindowJob *job, const BinnedSlab *last, double share) {
    const uint64_t drawn = frame_circle_count(job->frame) - last->slab.first;
    const double wanted = fmax((double)job->grid.bin_count * SLAB_CIRCLES_PER_TILE / share,
                               (double)job->plan.scratch_count * SLAB_CIRCLES_PER_THREAD);
    const double growth = job->grid.bin_count > job->grid.tile_count / 2 ? 1 : 0.5;
    const double most =
        tiles_can_close(job) ? fmax((double)drawn * growth, SLAB_LEAST_CIRCLES) : HUGE_VAL;
    return (SlabForecast){fmin(wanted, most), (double)last->pair_count / (double)last->slab.count,
                          most, share};
}

// Judged by the open tiles, since the circles on the others are not counted.
static double share_in_window(const TileGrid *grid, Slab slab, const BinnedSlab *binned) {
    if (binned->slab.count < slab.count)
        return 1; // the forecast was wrong, and may be again
    const double open_share = (double)grid->bin_count / grid->tile_count;
    return share_with_margin((double)binned->kept_count / (double)slab.count / open_share);
}

// The slab before circle `end` to bin as points. It is empty where its pages would be mostly empty.
static Slab slab_of_points(const WindowJob *job, uint64_t end, SlabForecast forecast) {
    const BandPlan *plan = &job->plan;
    const double bins = job->grid.bin_count, tasks = (double)plan->page_tasks;
    const double pairs = fmax(forecast.pairs_per_circle * SHARE_MARGIN, forecast.share_in_window);
    const double fillable = ((double)plan->task_pages - SPARE_PAGES - bins) * tasks * PAGE_POINTS;
    const double wanted =
        fmax(bins * (double)slab_points_per_tile(plan->page_tasks) / forecast.share_in_window,
             tasks * SLAB_CIRCLES_PER_THREAD);
    const double limit = fmin(fmin(wanted, forecast.most_circles), fillable / pairs);
    const Slab slab = frame_slab_before(job->frame, end, (size_t)fmax(limit, 1));
    const double least_pairs = tasks * fmax(bins * LEAST_POINTS_PER_PAGE, TASK_LEAST_PAIRS);
    const bool pays = (double)slab.count * forecast.share_in_window >= least_pairs;
    return pays && slab_seems_points(job->frame, slab) ? slab : (Slab){0};
}

// Points outside the window cost a plane as much as those inside.
static bool planes_pay(const WindowJob *job, SlabForecast first) {
    const uint64_t count = frame_circle_count(job->frame);
    const Slab all = frame_slab_before(job->frame, count, count);
    return job->plan.planes > 0 && first.pairs_per_circle >= PLANE_LEAST_SHARE &&
           all.count == count && slab_seems_points(job->frame, all);
}

void window_draw(WindowJob *job, PixelBox window) {
    open_all_tiles(job, window);
    SumsAllocator allocator = {0};
    uint64_t end = frame_circle_count(job->frame);
    if (end == 0) {
        shade_slab(job, &(BinnedSlab){.chunks = job->buffers[BUFFER_CHUNKS]}, &allocator, true);
        return;
    }
    SlabForecast forecast = first_slab(job);
    if (planes_pay(job, forecast) && planes_draw(job))
        return;
    for (unsigned point_failures = 0; job->grid.bin_count > 0;) {
        Slab slab =
            point_failures < MOST_POINT_FAILURES ? slab_of_points(job, end, forecast) : (Slab){0};
        BinnedSlab binned = slab.count > 0 ? bin_points(job, slab) : (BinnedSlab){0};
        point_failures += binned.slab.count < slab.count / 2;
        if (binned.slab.count == 0) {
            slab = frame_slab_before(job->frame, end, slab_that_fits(&job->plan, forecast));
            binned = bin_slab(job, slab, forecast.pairs_per_circle);
        }
        const double share = share_in_window(&job->grid, slab, &binned);
        end = binned.slab.first;
        shade_slab(job, &binned, &allocator, end == 0);
        list_open_tiles(&job->grid, job->buffers[BUFFER_TILES]);
        forecast = next_slab(job, &binned, share);
    }
}

bool window_draw_in_one_slab(WindowJob *job, PixelBox window, size_t *circles_kept) {
    open_all_tiles(job, window);
    const uint64_t count = frame_circle_count(job->frame);
    const BinnedSlab binned = bin_slab(job, frame_slab_before(job->frame, count, count), 1);
    if (binned.slab.count < count)
        return false;
    shade_slab(job, &binned, &(SumsAllocator){0}, true);
    *circles_kept = binned.kept_count;
    return true;
}
