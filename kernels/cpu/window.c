#include "kernels/cpu/stages.h"
#include "kernels/cpu/survey.h"

// Numbers the open tiles, and bounds them.
static void list_open_tiles(Grid *grid, const TileState *states) {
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

static void open_all_tiles(Drawing *drawing, PixelBox window) {
    const uint32_t columns = (uint32_t)DIVIDE_UP(window.right - window.left, TILE_SIDE);
    const uint32_t tiles = columns * (uint32_t)DIVIDE_UP(window.bottom - window.top, TILE_SIDE);
    uint32_t *arrays = drawing->buffers[BUFFER_GRID];
    drawing->grid = (Grid){.window = window,
                           .columns = columns,
                           .tile_count = tiles,
                           .tile_of_bin = arrays,
                           .bins_before = arrays + tiles};
    TileState *states = drawing->buffers[BUFFER_TILES];
    for (uint32_t tile = 0; tile < tiles; tile++)
        states[tile] = (TileState){NULL, ~(BlockSet)0};
    list_open_tiles(&drawing->grid, states);
}

static bool tiles_can_close(const Drawing *drawing) {
    return drawing->frame->canvas.blend == BLEND_OVER && !drawing->exact;
}

typedef struct {
    double circles, pairs_per_circle;
    double share_in_window; // at most; the others take no memory
} Forecast;

// Caps a slab to the memory, leaving a margin in the lists for circles larger than those so far.
static size_t slab_that_fits(const Plan *plan, Forecast wanted) {
    const double pairs = fmax(wanted.pairs_per_circle, wanted.share_in_window);
    const double listable = (double)plan->list_words / 2 / pairs;
    const double keepable = (double)plan->slab_circles / wanted.share_in_window;
    return (size_t)fmax(fmin(fmin(wanted.circles, listable), keepable), 1);
}

static double share_with_margin(double share) {
    return fmin(fmax(share * SHARE_MARGIN, LEAST_SHARE_IN_WINDOW), 1);
}

// Just enough circles to close most tiles, if that many look likely to.
static Forecast first_slab(const Drawing *drawing) {
    const Survey front = survey_front(drawing->frame, drawing->grid.window,
                                      tiles_can_close(drawing) ? FIRST_SLAB_DEPTH : HUGE_VAL,
                                      (double)drawing->grid.tile_count * FIRST_SLAB_PAIRS_PER_TILE);
    const double pairs_per_circle = front.pairs / front.circles;
    return (Forecast){front.circles, pairs_per_circle, share_with_margin(pairs_per_circle)};
}

// Grows with the circles drawn so far, to bound those read in vain; slower once the end looks near.
static Forecast next_slab(const Drawing *drawing, const Binned *last, double share) {
    const uint64_t drawn = frame_circle_count(drawing->frame) - last->slab.first;
    double wanted = fmax((double)drawing->grid.bin_count * SLAB_CIRCLES_PER_TILE / share,
                         (double)drawing->plan.desks * SLAB_CIRCLES_PER_THREAD);
    const double growth = drawing->grid.bin_count > drawing->grid.tile_count / 2 ? 1 : 0.5;
    if (tiles_can_close(drawing))
        wanted = fmin(wanted, fmax((double)drawn * growth, SLAB_LEAST_CIRCLES));
    return (Forecast){wanted, (double)last->pair_count / (double)last->slab.count, share};
}

// Judged by the open tiles, since the circles on the others are not counted.
static double share_in_window(const Grid *grid, Slab slab, const Binned *binned) {
    if (binned->slab.count < slab.count)
        return 1; // the forecast was wrong, and may be again
    const double open_share = (double)grid->bin_count / grid->tile_count;
    return share_with_margin((double)binned->kept_count / (double)slab.count / open_share);
}

void window_draw(Drawing *drawing, PixelBox window) {
    open_all_tiles(drawing, window);
    Shelves shelves = {0};
    uint64_t end = frame_circle_count(drawing->frame);
    if (end == 0) {
        shade_slab(drawing, &(Binned){.chunks = drawing->buffers[BUFFER_CHUNKS]}, &shelves, true);
        return;
    }
    for (Forecast forecast = first_slab(drawing); drawing->grid.bin_count > 0;) {
        const Slab slab =
            frame_slab_before(drawing->frame, end, slab_that_fits(&drawing->plan, forecast));
        const Binned binned = bin_slab(drawing, slab, forecast.pairs_per_circle);
        const double share = share_in_window(&drawing->grid, slab, &binned);
        end = binned.slab.first;
        shade_slab(drawing, &binned, &shelves, end == 0);
        list_open_tiles(&drawing->grid, drawing->buffers[BUFFER_TILES]);
        forecast = next_slab(drawing, &binned, share);
    }
}
