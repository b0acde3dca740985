#include "scenes/film/box_edges.h"

#include "kernels/core/memory.h"
#include "kernels/core/occlusion.h"
#include "scenes/overlay/marks.h"

enum { BOX_CORNERS = 8, BOX_EDGES = 12 };

// In pixels.
#define LEAST_EDGE_RADIUS 0.6
#define EDGE_RADIUS_PER_SIDE (1.0 / 800)
#define CHAIN_STEP_RADII 0.6

// A place on the canvas, multiplied by its shrinkage so that it changes evenly along an edge.
typedef struct {
    double x, y, shrinkage, depth;
} EdgePoint;

typedef struct {
    const Frame *frame;
    double radius; // in canvas units
    Disc *discs;   // NULL while they are only counted
    size_t count;
} EdgeChains;

static EdgePoint point_between(EdgePoint a, EdgePoint b, double share) {
    return (EdgePoint){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y),
                       a.shrinkage + share * (b.shrinkage - a.shrinkage),
                       a.depth + share * (b.depth - a.depth)};
}

// False where a drawn column is not along an axis of the box, on a linear scale.
static bool place_corners(const Layer *layer, const Schema *schema,
                          EdgePoint corners[BOX_CORNERS]) {
    const CircleMap *map = &layer->map;
    const Table *table = layer->table;
    for (int corner = 0; corner < BOX_CORNERS; corner++) {
        double place[3] = {0};
        for (int i = 0; i < 2 + channels_have(&map->channels, CHANNEL_Z); i++) {
            const int axis =
                column_box_axis(&schema->columns[map->channels.columns[CHANNEL_X + i]]);
            if (axis == NO_AXIS || (i < 2 && map->channels.scales[i] != AXIS_LINEAR))
                return false;
            place[i] = table->box_origin[axis];
            for (int edge = 0; edge < 3; edge++)
                place[i] += (corner >> edge & 1) * table->box_edges[edge][axis];
        }
        if (map->camera.kind != CAMERA_NONE)
            camera_turn(&map->camera, &place[0], &place[1], &place[2], 1);
        const double shrinkage = camera_shrinkage(&map->camera, place[2]);
        corners[corner] =
            (EdgePoint){map_axis(map, 0, place[0]) + (shrinkage - 1) * map_axis(map, 0, 0),
                        map_axis(map, 1, place[1]) + (shrinkage - 1) * map_axis(map, 1, 0),
                        shrinkage, place[2] * fabs(map->scale[0])};
    }
    return true;
}

// Keeps the part of an edge that is beyond the near plane and near the canvas. False for none.
static bool clip_edge(const EdgeChains *chains, EdgePoint ends[2]) {
    const Canvas *canvas = &chains->frame->canvas;
    const double pixel = canvas_units_per_pixel(canvas), margin = MOST_OCCLUSION_REACH * pixel;
    const double right = canvas->width * pixel + margin, top = canvas->height * pixel + margin;
    // A point is inside where x, y, its shrinkage and 1, times these, sum to 0 or more.
    const double sides[][4] = {{0, 0, 1, -CAMERA_NEAREST},
                               {1, 0, margin, 0},
                               {0, 1, margin, 0},
                               {-1, 0, right, 0},
                               {0, -1, top, 0}};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        double inside[2];
        for (int end = 0; end < 2; end++)
            inside[end] = length_along(sides[side], ends[end].x, ends[end].y, ends[end].shrinkage) +
                          sides[side][3];
        if (!isfinite(inside[0] - inside[1]) || (inside[0] < 0 && inside[1] < 0))
            return false;
        if (inside[0] < 0 || inside[1] < 0)
            ends[inside[1] < 0] =
                point_between(ends[0], ends[1], inside[0] / (inside[0] - inside[1]));
    }
    return true;
}

// The circles are evenly spaced in the picture, and equally large there.
static void add_chain(EdgeChains *chains, EdgePoint from, EdgePoint to) {
    const Canvas *canvas = &chains->frame->canvas;
    EdgePoint ends[] = {from, to};
    if (!clip_edge(chains, ends))
        return;
    const double near = ends[0].shrinkage, far = ends[1].shrinkage;
    const double length =
        portable_hypot(ends[1].x / far - ends[0].x / near, ends[1].y / far - ends[0].y / near);
    const double longest = 4.0 * (canvas->width + canvas->height +
                                  4 * MOST_OCCLUSION_REACH); // unless rounding has failed
    const size_t steps = (size_t)fmin(length / (CHAIN_STEP_RADII * chains->radius), longest) + 1;
    for (size_t step = 0; chains->discs && step <= steps; step++) {
        const double seen = (double)step / (double)steps;
        const EdgePoint point =
            point_between(ends[0], ends[1], seen * near / (seen * near + (1 - seen) * far));
        const double rest = 1 - point.shrinkage;
        chains->discs[chains->count + step] =
            chains->frame->spheres ? disc_of_sphere(point.x + rest * canvas->width / 2,
                                                    point.y + rest * canvas->height / 2,
                                                    chains->radius * point.shrinkage, point.depth)
                                   : disc_place(canvas, point.x / point.shrinkage,
                                                point.y / point.shrinkage, chains->radius);
    }
    chains->count += steps + 1;
}

// Spheres hide the edges by depth. Flat circles hide all but those at the nearest corner, and
// without a camera none.
static void add_chains(EdgeChains *chains, const EdgePoint corners[BOX_CORNERS],
                       bool are_in_front) {
    int nearest = 0;
    for (int corner = 1; corner < BOX_CORNERS; corner++)
        nearest = corners[corner].depth < corners[nearest].depth ? corner : nearest;
    for (int corner = 0; corner < BOX_CORNERS; corner++)
        for (int edge = 1; edge < BOX_CORNERS; edge *= 2) {
            const double depth = fmin(corners[corner].depth, corners[corner | edge].depth);
            if (!(corner & edge) && (depth == corners[nearest].depth) == are_in_front)
                add_chain(chains, corners[corner], corners[corner | edge]);
        }
}

bool prepared_frame_add_box(PreparedFrame *prepared, Error *error) {
    Frame *frame = &prepared->frame;
    if (!prepared->picture->settings.box)
        return true;
    if (frame->canvas.blend != BLEND_OVER)
        return error_usage(error,
                           "--box would be summed as ink; give --blend over, or leave it out");
    EdgePoint corners[BOX_CORNERS];
    size_t index = 0;
    while (index < frame->layer_count &&
           !(frame->layers[index].table && frame->layers[index].table->has_box &&
             place_corners(&frame->layers[index], &prepared->document->layers[index].series->schema,
                           corners)))
        index++;
    if (index == frame->layer_count)
        return error_set(error, "%s has no simulation box along the columns drawn; leave out --box",
                         prepared->document->document->name);

    const double pixels =
        fmax(EDGE_RADIUS_PER_SIDE * MIN_OF(frame->canvas.width, frame->canvas.height),
             LEAST_EDGE_RADIUS);
    EdgeChains chains = {frame, .radius = pixels * canvas_units_per_pixel(&frame->canvas)};
    add_chains(&chains, corners, false);
    const size_t behind = chains.count, count = frame->layer_count + 2;
    add_chains(&chains, corners, true);
    const size_t total = chains.count;
    Layer *layers = prepared->boxed_layers =
        memory_zeroed(1, count * sizeof(Layer) + total * (sizeof(Disc) + sizeof(Color)), error);
    if (!layers)
        return false;
    chains.discs = (Disc *)(layers + count);
    chains.count = 0;
    add_chains(&chains, corners, false);
    add_chains(&chains, corners, true);
    Color *colors = (Color *)(chains.discs + total);
    for (size_t i = 0; i < total; i++)
        colors[i] = foreground_at(&frame->canvas, (int32_t)frame->canvas.height / 2);

    layers[0] = (Layer){0, behind, .discs = chains.discs, .colors = colors};
    memcpy(layers + 1, frame->layers, frame->layer_count * sizeof *layers);
    layers[count - 1] =
        (Layer){0, total - behind, .discs = chains.discs + behind, .colors = colors};
    for (size_t i = 1; i < count; i++)
        layers[i].first = layers[i - 1].first + layers[i - 1].count;
    frame->layers = layers;
    frame->layer_count = count;
    return true;
}
