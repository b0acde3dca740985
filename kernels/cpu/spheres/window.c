// Cuts a band into windows that fit in memory, and runs the stages over each.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cpu/spheres/spheres.h"
#include "kernels/cpu/spheres/stages.h"

// A longer slab shades fewer samples that a later one takes, but has more pages to fault in.
enum { MOST_SLAB_CHUNKS = 256, SPHERE_ALIGNMENT = 64 };

typedef struct {
    uint32_t band_rows, window_columns;
    size_t stride, rows, chunks;
} SphereWindowPlan;

static size_t bytes_per_pixel(const Frame *frame) {
    const size_t translucent = frame->spheres->has_translucent ? 4 * sizeof(float) : 0;
    const size_t tap_sum = occlusion_blur_reach(frame->spheres) > 0 ? sizeof(float) : 0;
    return PIXEL_SAMPLES * (sizeof(float) + sizeof(PackedSurface) + tap_sum) + translucent + 1;
}

static size_t plan_bytes(const Frame *frame, const SphereWindowPlan *plan) {
    const size_t row_bytes = (size_t)frame->canvas.width * canvas_channels(&frame->canvas);
    return plan->chunks * sizeof(SphereChunk) + plan->stride * plan->rows * bytes_per_pixel(frame) +
           plan->band_rows * row_bytes + 8 * SPHERE_ALIGNMENT;
}

// Every window reads all the spheres and draws its margins again, so they are as few and as square
// as memory allows. The band's own pixels take at most a third of it.
static SphereWindowPlan plan_windows(const Frame *frame, uint32_t first_row, int32_t reach,
                                     size_t limit) {
    const Canvas *canvas = &frame->canvas;
    const uint32_t margins = 2 * (uint32_t)reach, most_side = MOST_SPHERE_WINDOW_SIDE - margins;
    const size_t most_rows =
        MIN_OF(limit / 3 / ((size_t)canvas->width * canvas_channels(canvas)), most_side);
    const size_t most_chunks = MIN_OF(limit / 6 / sizeof(SphereChunk), MOST_SLAB_CHUNKS);
    SphereWindowPlan plan = {
        .chunks = MIN_OF(DIVIDE_UP(frame_circle_count(frame), CHUNK_SPHERES), most_chunks)};
    for (uint32_t across = DIVIDE_UP(canvas->width, most_side),
                  down = (uint32_t)DIVIDE_UP(canvas->height, most_rows);
         ;) {
        plan.window_columns = DIVIDE_UP(canvas->width, across);
        plan.band_rows = DIVIDE_UP(canvas->height, down);
        // Lighting reads whole blocks, and one more for the blur. An odd number of cache lines
        // spreads rows over the cache.
        const size_t lit_columns = ROUND_UP(plan.window_columns, LIGHT_COLUMNS) +
                                   (occlusion_blur_reach(frame->spheres) > 0 ? LIGHT_COLUMNS : 0);
        plan.stride = ROUND_UP(lit_columns + margins, 32) + 16;
        plan.rows = ROUND_UP(plan.band_rows + margins, SPHERE_STRIP_ROWS);
        if (plan_bytes(frame, &plan) <= limit)
            break;
        ++*(plan.window_columns > plan.band_rows ? &across : &down);
    }
    plan.band_rows = MIN_OF(plan.band_rows, canvas->height - first_row);
    return plan;
}

static void *take_bytes(uint8_t **next, size_t bytes) {
    void *taken = *next;
    *next += ROUND_UP(bytes, SPHERE_ALIGNMENT);
    return taken;
}

static void draw_slabs(SphereJob *job, Pool *pool, size_t chunks, bool draws_opaque) {
    const size_t strips =
        DIVIDE_UP((size_t)(job->widened.bottom - job->widened.top), SPHERE_STRIP_ROWS);
    job->draws_opaque = draws_opaque;
    for (uint64_t end = frame_circle_count(job->frame); end > 0; end = job->slab.first) {
        job->slab = frame_slab_before(job->frame, end, chunks * CHUNK_SPHERES);
        pool_run(pool, DIVIDE_UP(job->slab.count, CHUNK_SPHERES), spheres_bin_chunk, job);
        pool_run(pool, strips, draws_opaque ? spheres_draw_strip : spheres_blend_strip, job);
    }
}

void sphere_memory_release(SphereMemory *memory) {
    free(memory->bytes);
    *memory = (SphereMemory){0};
}

bool spheres_draw_band(SphereMemory *memory, size_t limit, Pool *pool, bool exact,
                       const Frame *frame, uint32_t first_row, Band *band, Error *error) {
    const Canvas *canvas = &frame->canvas;
    SphereJob job = {frame, occlusion_taps(canvas, frame->spheres),
                     .closed_below = exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW};
    const SphereWindowPlan plan = plan_windows(frame, first_row, job.taps.reach, limit);
    const size_t bytes = plan_bytes(frame, &plan);
    if (bytes > memory->size) {
        sphere_memory_release(memory);
        if (!(memory->bytes = memory_bulk(bytes, 1, error)))
            return error_prefix(error, "a lower --memory, down to 32M, draws in smaller pieces");
        memory->size = bytes;
    }
    const size_t area = plan.stride * plan.rows, plane_bytes = PIXEL_SAMPLES * area * sizeof(float);
    const uint32_t channels = canvas_channels(canvas);
    uint8_t *next = memory->bytes;
    job.stride = plan.stride;
    job.rows = plan.rows;
    job.depths = take_bytes(&next, plane_bytes);
    job.words = take_bytes(&next, plane_bytes);
    job.lits = take_bytes(&next, plane_bytes);
    job.tap_sums = job.taps.blur_reach > 0 ? take_bytes(&next, plane_bytes) : NULL;
    job.cell_depths =
        take_bytes(&next, area / (DEPTH_CELL_COLUMNS * DEPTH_CELL_ROWS) * sizeof(float));
    job.translucent =
        frame->spheres->has_translucent ? take_bytes(&next, 4 * area * sizeof(float)) : NULL;
    job.chunks = take_bytes(&next, plan.chunks * sizeof(SphereChunk));
    const Image image = {next, (size_t)canvas->width * channels, canvas->width, plan.band_rows,
                         channels};
    *band = band_of_pixels(image, first_row, canvas->height);

    for (uint32_t left = 0; left < canvas->width; left += plan.window_columns) {
        job.window = (PixelBox){(int32_t)left, (int32_t)first_row,
                                (int32_t)MIN_OF(left + plan.window_columns, canvas->width),
                                (int32_t)(first_row + plan.band_rows)};
        job.widened = box_widened(job.window, job.taps.reach);
        job.pixels = image;
        job.pixels.pixels += (size_t)left * channels;
        pool_run(pool, plan.rows / SPHERE_STRIP_ROWS, spheres_clear_strip, &job);
        draw_slabs(&job, pool, plan.chunks, true);
        if (job.translucent)
            draw_slabs(&job, pool, plan.chunks, false);
        if (job.tap_sums)
            pool_run(pool, plan.band_rows + 2 * (size_t)job.taps.blur_reach, spheres_tap_row, &job);
        pool_run(pool, plan.band_rows, spheres_finish_row, &job);
    }
    return true;
}
