#include "scenes/film/depth.h"

#include "kernels/core/memory.h"
#include "scenes/resolve/camera_settings.h"

#define LEAST_TYPICAL_RADIUS 0.25 // in pixels

static bool may_be_translucent(const Layer *layer) {
    const CircleMap *map = &layer->map;
    const bool has_palette = map->color_rule != COLOR_CONSTANT && map->color_rule != COLOR_RGB;
    bool may_be = map->alpha < 1 || map->color.alpha < 1 ||
                  channels_have(&map->channels, CHANNEL_ALPHA) ||
                  channels_have(&map->channels, CHANNEL_COLOR_ALPHA);
    for (uint32_t i = 0; has_palette && !may_be && i < map->color_count; i++)
        may_be = map->colors[i].alpha < 1;
    return may_be && layer->count > 0;
}

// A layer without z that is seen along z has one depth, and keeps the order of a flat picture.
static bool has_one_depth(const CircleMap *map) {
    const double *away = map->camera.axes[CAMERA_AWAY];
    return !channels_have(&map->channels, CHANNEL_Z) && away[0] == 0 && away[1] == 0;
}

bool prepared_frame_order_by_depth(PreparedFrame *prepared, size_t layer, Error *error) {
    Layer *drawn = &prepared->layers[layer];
    const CircleMap *map = &drawn->map;
    if (map->camera.kind == CAMERA_NONE || prepared->frame.canvas.blend != BLEND_OVER ||
        style_has(&prepared->document->layers[layer].choice.style, SETTING_ORDER) ||
        has_one_depth(map))
        return true;
    drawn->order = NULL;
    if (drawn->count < 2 || (map->camera.kind == CAMERA_OF_SPHERES && !may_be_translucent(drawn)))
        return true;
    RowOrder **order = camera_turns(&prepared->picture->settings)
                           ? &prepared->tables[layer].depth_order
                           : &prepared->tables[layer].loaded->lookups.depth_order;
    if (!*order) {
        if (!(*order = memory_zeroed(1, sizeof **order, error)))
            return false;
        **order = (RowOrder){ORDER_DEPTH, NO_COLUMN, .frame = drawn->frame,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
        memcpy((*order)->coordinates, &map->channels.columns[CHANNEL_X],
               sizeof(*order)->coordinates);
        memcpy((*order)->away, map->camera.axes[CAMERA_AWAY], sizeof(*order)->away);
    }
    drawn->order = *order;
    return true;
}

// In pixels. Without a column of radii, the layers with smaller spheres are taken to have more.
static double typical_radius(const ResolvedPicture *picture, double scale) {
    const Length given = picture->settings.occlusion_radius;
    if (given.value > 0)
        return given.value * (given.in_pixels ? 1 : scale);
    double least = INFINITY;
    for (size_t i = 0; i < picture->layer_count; i++) {
        const CircleMap *map = &picture->layers[i].map;
        const double radius = map->channels.sizes_by_area
                                  ? sqrt((map->least_area + map->most_area) / 2) * map->radius_unit
                                  : map->radius;
        least = fmin(least, fmax(radius, map->least_radius));
    }
    return least;
}

static float sphere_length(double pixels) {
    return (float)fmin(fmax(pixels, -LARGEST_SPHERE_LENGTH), LARGEST_SPHERE_LENGTH);
}

void prepared_frame_view_spheres(PreparedFrame *prepared) {
    const Settings *settings = &prepared->picture->settings;
    Frame *frame = &prepared->frame;
    if (!settings->spheres || frame->layer_count == 0)
        return;
    const CircleMap *map = &frame->layers[0].map;
    const double scale = fabs(map->scale[0]), spread = map->camera.spread / scale;
    const Interval fog = settings->fog_range;
    prepared->spheres = (SphereView){
        .spread = (float)spread,
        .lean_x = (float)((frame->canvas.width / 2.0 - map_axis(map, 0, 0)) * spread),
        .lean_y = (float)((frame->canvas.height / 2.0 - map_axis(map, 1, 0)) * spread),
        .near = spread > 0 ? sphere_length((CAMERA_NEAREST - 1) / spread) : -INFINITY,
        .occlusion = settings_has(settings, SETTING_OCCLUSION) ? (float)settings->occlusion : 1,
        .fog = (float)settings->fog,
        .fog_start = sphere_length(fog.low * scale),
        .fog_span = sphere_length((fog.high - fog.low) * scale),
        .typical_radius =
            sphere_length(fmax(typical_radius(prepared->picture, scale), LEAST_TYPICAL_RADIUS)),
    };
    for (size_t i = 0; i < frame->layer_count; i++)
        prepared->spheres.has_translucent |= may_be_translucent(&frame->layers[i]);
    frame->spheres = &prepared->spheres;
}
