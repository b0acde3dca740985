#include "kernels/core/canvas.h"

// An edge of this radius bends by under 1/100 of a pixel across the largest picture, so it can
// stand for any larger one, and two floats still hold it to 1/1000 of a pixel.
#define LARGEST_RADIUS_PIXELS 0x1p38

Canvas canvas_make(uint32_t width, uint32_t height, Edges edges, bool shows_unit_square) {
    const bool classic = edges == EDGES_HARD && shows_unit_square && width == height;
    const float pixel_count = classic ? (float)width : 1.0F;
    const Color white = {1, 1, 1, 1};
    return (Canvas){
        .width = width,
        .height = height,
        .pixel_size = 1.0F / pixel_count,
        .pixel_count = pixel_count,
        .giant_radius = GIANT_RADIUS_PIXELS / pixel_count,
        .edges = edges,
        .blend = BLEND_OVER,
        .background_top = white,
        .background_bottom = white,
    };
}

// What matters about a giant is the direction of its centre and the gap between the picture's
// middle and its edge. The centre is rounded to floats, and the radius then restores that gap.
Disc disc_place_extreme(const Canvas *canvas, double x, double y, double radius) {
    const Disc nowhere = {-0x1p29F, -0x1p29F, 0, 0};
    const double pixel = canvas_units_per_pixel(canvas);
    const double middle_x = canvas->width * pixel / 2, middle_y = canvas->height * pixel / 2;
    const double beyond_picture = 2 * (middle_x + middle_y + pixel);

    // Halved, so that the distance of any finite centre is finite.
    const double half_distance = hypot((x - middle_x) / 2, (y - middle_y) / 2);
    double gap = 2 * (half_distance - radius / 2);
    if (!(radius >= 0 && isfinite(radius) && gap < beyond_picture))
        return nowhere;

    const double largest = LARGEST_RADIUS_PIXELS * pixel;
    if (radius > largest) {
        if (gap < -beyond_picture)
            gap = fmin((2 * (half_distance / radius) - 1) * largest, -beyond_picture);
        const double shrink = half_distance > 1 ? (largest + gap) / half_distance / 2 : 0;
        x = middle_x + (x - middle_x) * shrink;
        y = middle_y + (y - middle_y) * shrink;
    }
    Disc disc = {(float)x, (float)y, 0, 0};
    radius = hypot((double)disc.x - middle_x, (double)disc.y - middle_y) - gap;
    disc.radius = (float)radius;
    disc.radius_rest = (float)(radius - (double)disc.radius);
    return disc;
}
