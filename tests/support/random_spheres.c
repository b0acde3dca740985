#include "tests/support/random_spheres.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tests/support/testing.h"

SphereFrame *sphere_frame_make(uint32_t width, uint32_t height, size_t capacity) {
    SphereFrame *spheres = test_keep(calloc(1, sizeof *spheres));
    spheres->discs = test_keep(calloc(capacity + 1, sizeof(Disc)));
    spheres->colors = test_keep(calloc(capacity + 1, sizeof(Color)));
    spheres->view = (SphereView){.near = -INFINITY, .occlusion = 1, .typical_radius = 10};
    spheres->layers[0] = (Layer){.discs = spheres->discs, .colors = spheres->colors};
    spheres->frame = (Frame){canvas_make(width, height, EDGES_SMOOTH, false), spheres->layers, 1,
                             .spheres = &spheres->view};
    spheres->description = "some spheres";
    return spheres;
}

void sphere_frame_add(SphereFrame *spheres, double x, double y, double depth, double radius,
                      Color color) {
    const Canvas *canvas = &spheres->frame.canvas;
    const uint64_t index = spheres->layers[0].count++;
    spheres->discs[index] =
        disc_of_sphere(x + canvas->width / 2.0, y + canvas->height / 2.0, radius, depth);
    spheres->colors[index] = color;
}

static float random_unit(Random *random) {
    return (float)random_between(random, 0, 1);
}

static Color random_sphere_color(Random *random, bool may_be_translucent) {
    Color color = {0, 0, 0, 1};
    color.red = 1.2F * random_unit(random);
    color.green = random_unit(random);
    color.blue = random_unit(random);
    if (may_be_translucent && random_below(random, 3) > 0)
        color.alpha = random_below(random, 9) ? random_unit(random) : 0;
    return color;
}

static void choose_view(SphereFrame *spheres, Random *random, uint64_t seed, double side) {
    SphereView *view = &spheres->view;
    Canvas *canvas = &spheres->frame.canvas;
    if (seed % 2) { // from far off to deep inside the spheres
        const double distance = side * random_scale(random, 0.3, 30);
        view->spread = (float)(1 / distance);
        view->near = (float)(-0.95 * distance);
        view->lean_x = random_below(random, 2) ? random_unit(random) - 0.5F : 0;
        view->lean_y = random_below(random, 2) ? random_unit(random) - 0.5F : 0;
    }
    view->occlusion =
        random_below(random, 4) ? 1 : (float)random_below(random, 2) * random_unit(random);
    view->fog = random_below(random, 3) ? 0 : random_unit(random);
    view->fog_start = (float)(-side / 2);
    view->fog_span = (float)side;
    view->has_translucent = seed / 2 % 3 == 2;
    canvas->edges = random_below(random, 6) ? EDGES_SMOOTH : EDGES_HARD;
    canvas->background_top = random_sphere_color(random, random_below(random, 2));
    canvas->background_bottom =
        random_below(random, 2) ? canvas->background_top : random_sphere_color(random, false);
}

SphereFrame *random_spheres_make(uint64_t seed, unsigned scale) {
    Random random = {seed};
    const uint32_t width = scale * (uint32_t)(1 + random_below(&random, 150));
    const uint32_t height = scale * (uint32_t)(1 + random_below(&random, 110));
    const double side = MAX_OF(width, height), radius = random_scale(&random, 0.3, 25);
    const double cover = random_scale(&random, 0.3, 20);
    const size_t count =
        (size_t)fmin(cover * width * height / (radius * radius + 1) / 2, 9000.0 * scale * scale);
    SphereFrame *spheres = sphere_frame_make(width, height, count);
    spheres->view.typical_radius = (float)radius;
    choose_view(spheres, &random, seed, side);
    // On a lattice, surfaces meet exactly at samples, and rows coincide.
    const double step = random_below(&random, 4) ? 0 : 0.25 * ceil(3 * radius);
    for (size_t i = 0; i < count; i++) {
        double place[] = {0.7 * width, 0.7 * height, seed % 5 ? 0.6 * side : radius};
        for (int axis = 0; axis < 3; axis++) {
            place[axis] *= random_between(&random, -1, 1);
            place[axis] = step > 0 ? step * round(place[axis] / step) : place[axis];
        }
        double size = step > 0 ? radius : radius * random_scale(&random, 0.5, 1.5);
        if (random_below(&random, count) < 2) // a backdrop, or no sphere at all
            place[2] += size =
                random_below(&random, 3) ? side * random_scale(&random, 0.2, 30) : NAN;
        sphere_frame_add(spheres, place[0], place[1], place[2], size,
                         random_sphere_color(&random, spheres->view.has_translucent));
    }
    const uint64_t first = random_below(&random, 2) ? count : count / 3;
    spheres->layers[0].count = first;
    spheres->layers[1] = (Layer){first, count - first, .discs = spheres->discs + first,
                                 .colors = spheres->colors + first};
    spheres->layers[1].stroke.width = (float)random_scale(&random, 0.2, 4);
    spheres->layers[1].stroke.color = random_sphere_color(&random, true);
    spheres->frame.layer_count = first < count ? 2 : 1;
    spheres->description =
        test_text("sphere seed %" PRIu64 " at scale %u: %zu of radius %.3g in %u x %u", seed, scale,
                  count, radius, width, height);
    return spheres;
}
