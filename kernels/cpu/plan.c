#include "kernels/cpu/plan.h"

#include "kernels/cpu/estimate.h"
#include "kernels/cpu/stages.h"

enum {
    TILE_BOOKKEEPING = sizeof(TileProgress) + 2 * sizeof(uint32_t),
    SLAB_BYTES_PER_CIRCLE = sizeof(BinnedCircle) + SLAB_WORDS_PER_CIRCLE * sizeof(uint32_t),
    // Covers the tasks, the chunks and the grid's last entries.
    SMALL_BUFFERS = 512 << 10,
    MOST_TASKS = 1024,
};

static size_t clamp_size(size_t value, size_t low, size_t high) {
    return MIN_OF(MAX_OF(value, low), high);
}

// Returns the tiles in a window.
static size_t plan_window(BandPlan *plan, const Canvas *canvas, size_t rows, size_t columns) {
    const size_t tiles = rows * columns;
    plan->rows = (uint32_t)MIN_OF(rows * TILE_SIDE, canvas->height);
    plan->window_width = (uint32_t)(columns * TILE_SIDE);
    plan->bytes[BUFFER_PIXELS] = (size_t)plan->rows * canvas->width * canvas_channels(canvas);
    plan->bytes[BUFFER_TILES] = tiles * sizeof(TileProgress);
    plan->bytes[BUFFER_GRID] = (2 * tiles + 1) * sizeof(uint32_t);
    return tiles;
}

// Chooses the band and its windows, and returns the most tiles in a window.
static size_t plan_tiles(BandPlan *plan, const Frame *frame, size_t memory) {
    const Canvas *canvas = &frame->canvas;
    const size_t pixel_bytes = (size_t)TILE_PIXELS * canvas_channels(canvas);
    const size_t sums_bytes = tile_sums_size(canvas->blend);
    const size_t wanted =
        clamp_size(frame_circle_count(frame) / SLAB_CIRCLES_PER_TILE, BAND_TILES, BAND_MOST_TILES);
    const size_t affordable = memory / (pixel_bytes + sums_bytes + TILE_BOOKKEEPING);

    size_t columns = DIVIDE_UP(canvas->width, TILE_SIDE);
    // Bands of one height leave the most memory for slabs, and all use the same buffers.
    const size_t all_rows = DIVIDE_UP(canvas->height, TILE_SIDE);
    const size_t bands = DIVIDE_UP(all_rows, MAX_OF(MIN_OF(wanted, affordable) / columns, 1));
    if (affordable < columns)
        columns = (memory - columns * pixel_bytes) / (sums_bytes + TILE_BOOKKEEPING);

    const size_t tiles = plan_window(plan, canvas, DIVIDE_UP(all_rows, bands), columns);
    plan->bytes[BUFFER_SUMS] = tiles * sums_bytes;
    return tiles;
}

static void plan_scratch(BandPlan *plan, size_t circles, size_t tiles, size_t pairs_per_tile,
                         size_t memory, unsigned threads) {
    const size_t pairs = clamp_size(tiles * pairs_per_tile, CHUNK_LEAST_PAIRS, CHUNK_MOST_PAIRS);
    plan->chunk_pairs = MIN_OF(pairs, circles * tiles);
    // The circle that completes a chunk may add a pair for every tile, and write one more.
    const size_t most_pairs = plan->chunk_pairs + tiles;
    plan->chunk_words = most_pairs + tiles + 1;
    plan->scratch_bytes =
        ROUND_UP(sizeof(BinScratch) + (most_pairs + 1) * sizeof(BinPair), VECTOR_ALIGNMENT);
    const size_t useful =
        MIN_OF(threads, MIN_OF(circles, DIVIDE_UP(circles * tiles, TASK_LEAST_PAIRS)));
    plan->scratch_count =
        clamp_size(memory / 2 / plan->scratch_bytes, 1, MIN_OF(useful, MOST_TASKS));
    plan->bytes[BUFFER_SCRATCH] = plan->scratch_count * plan->scratch_bytes;
}

static void plan_slab(BandPlan *plan, size_t circles, size_t tiles, size_t memory,
                      unsigned threads) {
    const size_t usual =
        MAX_OF(tiles * SLAB_CIRCLES_PER_TILE, plan->scratch_count * SLAB_CIRCLES_PER_THREAD);
    // A frame that fits one slab needs no sums saved, which is worth a slab of twice the size.
    const size_t room = MIN_OF(2 * usual, memory / SLAB_BYTES_PER_CIRCLE);
    plan->slab_circles = circles <= room ? circles : MIN_OF(usual, room);

    const size_t wanted_tasks = threads > 1 && plan->scratch_count == threads
                                    ? MIN_OF((size_t)threads * TASKS_PER_THREAD, MOST_TASKS)
                                    : plan->scratch_count;
    const size_t wanted_words = MIN_OF(room * SLAB_WORDS_PER_CIRCLE, 2 * circles * tiles) +
                                wanted_tasks * plan->chunk_words;
    plan->list_words = MIN_OF(wanted_words, (memory - plan->slab_circles * sizeof(BinnedCircle)) /
                                                sizeof(uint32_t));
    plan->tasks = MIN_OF(wanted_tasks, plan->list_words / plan->chunk_words);

    plan->bytes[BUFFER_TASKS] = plan->tasks * sizeof(BinResult);
    plan->bytes[BUFFER_CHUNKS] =
        (plan->list_words / plan->chunk_pairs + plan->tasks) * sizeof(CircleChunk);
    plan->bytes[BUFFER_CIRCLES] = plan->slab_circles * sizeof(BinnedCircle);
    plan->bytes[BUFFER_LISTS] = plan->list_words * sizeof(uint32_t);
}

// Enlarges BUFFER_CIRCLES by up to `memory`. Frames of larger circles never touch that part.
static void plan_points(BandPlan *plan, Blend blend, size_t circles, size_t tiles, size_t memory) {
    size_t *bytes = &plan->bytes[BUFFER_CIRCLES];
    const size_t most_bytes = *bytes + memory;
    const size_t tasks = plan->page_tasks = MIN_OF(plan->scratch_count, plan->tasks);
    if (circles >= tasks * tiles * LEAST_POINTS_PER_PAGE) {
        const size_t points = MIN_OF(
            circles, MAX_OF(tiles * slab_points_per_tile(tasks), tasks * SLAB_CIRCLES_PER_THREAD));
        // Half as many again, for those on several tiles; and each tile's last page is part empty.
        const size_t wanted = points * 3 / 2 / PAGE_POINTS / tasks + tiles + SPARE_PAGES;
        plan->task_pages =
            MIN_OF(MIN_OF(wanted, plan->chunk_pairs), most_bytes / page_size(blend) / tasks);
        *bytes = MAX_OF(*bytes, tasks * plan->task_pages * page_size(blend));
    }
    const size_t plane_bytes = tiles * tile_sums_size(blend);
    const size_t planes = MIN_OF(MIN_OF(plan->scratch_count, most_bytes / plane_bytes),
                                 circles / (tiles * PLANE_LEAST_POINTS_PER_TILE));
    if (blend == BLEND_DENSITY && tiles <= PLANE_MOST_TILES &&
        4 * planes >= 3 * plan->scratch_count) {
        plan->planes = planes;
        *bytes = MAX_OF(*bytes, planes * plane_bytes);
    }
}

size_t plan_total_bytes(const BandPlan *plan) {
    size_t total = 0;
    for (int name = 0; name < BUFFER_COUNT; name++)
        total += plan->bytes[name];
    return total;
}

BandPlan plan_band(const Frame *frame, uint32_t first_row, size_t memory, unsigned threads) {
    BandPlan plan = {0};
    const size_t circles = MAX_OF(frame_circle_count(frame), 1);
    const size_t usable = memory - SMALL_BUFFERS;
    const size_t tiles = plan_tiles(&plan, frame, usable - MIN_OF(memory / 4, LEAST_SLAB_MEMORY));
    plan_scratch(&plan, circles, tiles, CHUNK_PAIRS_PER_TILE, usable - plan_total_bytes(&plan),
                 threads);
    plan_slab(&plan, circles, tiles, usable - plan_total_bytes(&plan), threads);
    plan_points(&plan, frame->canvas.blend, circles, tiles, usable - plan_total_bytes(&plan));
    plan.rows = MIN_OF(plan.rows, frame->canvas.height - first_row);
    return plan;
}

BandPlan plan_sparse_band(const Frame *frame, size_t memory, unsigned threads) {
    const Canvas *canvas = &frame->canvas;
    const size_t circles = frame_circle_count(frame), usable = memory - SMALL_BUFFERS;
    const size_t columns = DIVIDE_UP(canvas->width, TILE_SIDE),
                 all_rows = DIVIDE_UP(canvas->height, TILE_SIDE);
    if (circles < SPARSE_LEAST_CIRCLES ||
        frame_slab_before(frame, circles, circles).count < circles)
        return (BandPlan){0};
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    const double pairs =
        estimate_front(frame, picture, HUGE_VAL, 0).pairs / (double)(columns * all_rows);
    // Twice the mean, since circles are seldom spread evenly.
    const size_t circle_bytes = (size_t)(2 * pairs * SLAB_BYTES_PER_CIRCLE);
    const size_t pixel_bytes = (size_t)TILE_PIXELS * canvas_channels(canvas) + TILE_BOOKKEEPING;
    const size_t affordable = usable / MAX_OF(pixel_bytes + circle_bytes, 2 * pixel_bytes);
    const size_t rows = MIN_OF(MIN_OF(affordable, BAND_TILES) / columns, all_rows);
    if (rows == 0)
        return (BandPlan){0};

    BandPlan plan = {0};
    const size_t tiles = plan_window(&plan, canvas, rows, columns);
    plan_scratch(&plan, circles, tiles, SPARSE_CHUNK_PAIRS_PER_TILE,
                 usable - plan_total_bytes(&plan), threads);
    plan_slab(&plan, circles, tiles, usable - plan_total_bytes(&plan), threads);
    return plan;
}
