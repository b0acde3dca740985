// Draws a `density` frame of points without binning it. Ink needs no order, so each task adds its
// points straight to a plane, its own copy of the window's sums, and the planes are then added up.
#include <string.h>

#include "kernels/cpu/stages.h"

typedef struct {
    const WindowJob *window_job;
    atomic_uint_fast64_t circles_taken;
    atomic_bool met_large_circle;
} PlaneJob;

static uint64_t *plane_sums(const WindowJob *job, size_t plane) {
    return (uint64_t *)job->buffers[BUFFER_CIRCLES] + plane * job->grid.tile_count * TILE_PIXELS;
}

static void fill_plane(void *context, size_t plane, unsigned worker) {
    (void)worker;
    PlaneJob *plane_job = context;
    const WindowJob *job = plane_job->window_job;
    const PixelBox window = job->grid.window;
    const PixelBox box = {window.left, window.top,
                          window.left + ROUND_UP(window.right - window.left, TILE_SIDE),
                          window.top + ROUND_UP(window.bottom - window.top, TILE_SIDE)};
    BinScratch *scratch = scratch_at(job, plane);
    uint64_t *sums =
        memset(plane_sums(job, plane), 0, job->grid.tile_count * tile_sums_size(BLEND_DENSITY));
    const uint64_t total = frame_circle_count(job->frame);
    while (!plane_job->met_large_circle) {
        const uint64_t first = atomic_fetch_add(&plane_job->circles_taken, PLANE_CIRCLES_PER_TURN);
        if (first >= total)
            return;
        const uint64_t end = MIN_OF(first + PLANE_CIRCLES_PER_TURN, total);
        for (uint64_t at = first; at < end; at += CIRCLES_PER_READ) {
            const size_t count =
                scratch_read(scratch, job->frame, at, MIN_OF(end - at, CIRCLES_PER_READ));
            if (!job->set->paint_plane(&job->frame->canvas, box, sums, scratch->discs,
                                       scratch->colors, count))
                plane_job->met_large_circle = true;
        }
    }
}

static void add_sums(uint64_t *restrict total, const uint64_t *restrict part) {
    for (size_t i = 0; i < TILE_PIXELS; i++)
        total[i] += part[i];
}

static void finish_tile_row(void *context, size_t row, unsigned worker) {
    (void)worker;
    const PlaneJob *plane_job = context;
    const WindowJob *job = plane_job->window_job;
    for (size_t tile = row * job->grid.columns; tile < (row + 1) * job->grid.columns; tile++) {
        uint64_t *sums = plane_sums(job, 0) + tile * TILE_PIXELS;
        for (size_t plane = 1; plane < job->plan.planes; plane++)
            add_sums(sums, plane_sums(job, plane) + tile * TILE_PIXELS);
        shade_finish_tile(job, &(TileJob){.frame = job->frame,
                                          .box = grid_tile_box(&job->grid, (uint32_t)tile),
                                          .sums = sums});
    }
}

bool planes_draw(const WindowJob *job) {
    PlaneJob plane_job = {job, 0, false};
    pool_run(job->pool, job->plan.planes, fill_plane, &plane_job);
    if (plane_job.met_large_circle)
        return false;
    pool_run(job->pool, job->grid.tile_count / job->grid.columns, finish_tile_row, &plane_job);
    return true;
}
