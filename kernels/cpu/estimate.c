#include "kernels/cpu/estimate.h"

#include "kernels/cpu/tiles.h"

enum { SAMPLE_CIRCLES = 64, FIRST_RANGE = 256, RANGE_GROWTH = 4 };

// One opaque circle closes its pixels, but it takes several layers of them to leave no gap.
#define MOST_OPACITY 0.8

static double cells_touched(PixelBox box, int32_t side) {
    const int32_t columns = (box.right - 1) / side - box.left / side + 1;
    const int32_t rows = (box.bottom - 1) / side - box.top / side + 1;
    return (double)columns * rows;
}

static double box_area(PixelBox box) {
    return (double)(box.right - box.left) * (box.bottom - box.top);
}

// The means for one circle, among those just before circle `end`.
static WorkEstimate sample_before(const Frame *frame, PixelBox window, uint64_t end) {
    Disc discs[SAMPLE_CIRCLES];
    Color colors[SAMPLE_CIRCLES];
    const Slab slab = frame_slab_before(frame, end, SAMPLE_CIRCLES);
    frame_read(frame, slab.first, slab.count, discs, colors);
    WorkEstimate sum = {0};
    for (size_t i = 0; i < slab.count; i++) {
        const PixelBox box = disc_box(&frame->canvas, discs[i], window);
        if (box_is_empty(box))
            continue;
        const double radius = (double)discs[i].radius * (double)frame->canvas.pixel_count;
        const double area = M_PI * fmin(radius * radius, box_area(box) / 4);
        const double opacity = (double)colors[i].alpha * shading_mean_opacity(slab.shading);
        sum.pairs += cells_touched(box, TILE_SIDE);
        sum.blocks += cells_touched(box, BLOCK_SIDE);
        sum.depth -= area * log1p(-fmin(opacity, MOST_OPACITY));
    }
    const double count = (double)slab.count;
    return (WorkEstimate){1, sum.pairs / count, sum.blocks / count,
                          sum.depth / count / box_area(window)};
}

// How many circles it takes to raise a total to its goal.
static double circles_to_reach(double goal, double total, double each) {
    if (total >= goal)
        return 0;
    return each > 0 ? ceil((goal - total) / each) : HUGE_VAL;
}

WorkEstimate estimate_front(const Frame *frame, PixelBox window, double depth, double pairs) {
    WorkEstimate total = {0};
    uint64_t range = FIRST_RANGE;
    for (uint64_t end = frame_circle_count(frame); end > 0; range *= RANGE_GROWTH) {
        const uint64_t count = MIN_OF(range, end);
        const WorkEstimate each = sample_before(frame, window, end - count / 2);
        const double needed = fmax(circles_to_reach(depth, total.depth, each.depth),
                                   circles_to_reach(pairs, total.pairs, each.pairs));
        const double taken = fmin(needed, (double)count);
        total.circles += taken;
        total.pairs += taken * each.pairs;
        total.blocks += taken * each.blocks;
        total.depth += taken * each.depth;
        end = needed <= (double)count ? 0 : end - count;
    }
    return total;
}

bool slab_seems_points(const Frame *frame, Slab slab) {
    if (slab.shading != SHADING_FLAT || stroke_if_any(&slab.stroke))
        return false;
    const float limit = point_radius_limit(&frame->canvas, POINT_MOST_SIDE);
    const size_t count = MIN_OF(slab.count, SAMPLE_CIRCLES);
    for (size_t halves = 0; halves <= 2; halves++) {
        Disc discs[SAMPLE_CIRCLES];
        Color colors[SAMPLE_CIRCLES];
        frame_read(frame, slab.first + (slab.count - count) * halves / 2, count, discs, colors);
        for (size_t i = 0; i < count; i++)
            if (discs[i].radius >= limit)
                return false;
    }
    return true;
}
