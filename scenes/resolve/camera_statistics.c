#include "scenes/resolve/camera_statistics.h"

#include "kernels/core/sort.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/view.h"

// Circles that reach out of their box by under this share of its size are not worth a pass.
#define SLIGHT_OVERHANG 0.04

static bool has_radius_column(const ColumnChoice *choice) {
    return columns_have(choice, CHANNEL_RADIUS) && !choice->channels.sizes_by_area;
}

bool camera_lacks(const OpenDocument *open, SettingId id) {
    const Settings *settings = &open->settings;
    if (!settings_have_camera(settings))
        return false;
    bool has_z = false, has_radii = false;
    for (size_t i = 0; i < open->layer_count; i++) {
        has_z |= columns_have(&open->layers[i].choice, CHANNEL_Z);
        has_radii |= has_radius_column(&open->layers[i].choice);
    }
    const bool is_given = settings_has(settings, id);
    switch (id) {
    case SETTING_VIEW:
        return !is_given;
    case SETTING_CAMERA:
        return has_z && !settings_give_pose(settings, POSE_AZIMUTH);
    case SETTING_CENTER:
        return !settings_give_pose(settings, has_z ? POSE_Z : POSE_X);
    case SETTING_OCCLUSION_RADIUS:
        return !is_given && settings->spheres && has_radii &&
               (settings->occlusion > 0 || !settings_has(settings, SETTING_OCCLUSION));
    case SETTING_FOG_RANGE:
        return !is_given && settings->spheres && settings->fog > 0;
    default:
        return false;
    }
}

static bool needs_hull(const OpenDocument *open) {
    return settings_have_camera(&open->settings) && document_lacks(open, SETTING_VIEW);
}

bool camera_needs_bounds(const OpenDocument *open) {
    return needs_hull(open) || camera_lacks(open, SETTING_FOG_RANGE) ||
           camera_lacks(open, SETTING_CAMERA) || camera_lacks(open, SETTING_CENTER) ||
           camera_lacks(open, SETTING_OCCLUSION_RADIUS);
}

// Of a sample, in data units; 0 where none is positive.
static double median_radius(const Table *table, const Channels *channels) {
    enum { SAMPLE = 255, SAMPLE_OF_GENERATED = 31 }; // a generator jumps slowly
    const uint64_t parts = MIN_OF(table->rows, table->program ? SAMPLE_OF_GENERATED : SAMPLE);
    double radii[SAMPLE];
    size_t count = 0;
    for (uint64_t part = 0; part < parts; part++) {
        table->read(table, sample_place(table->rows, parts, part, 1), 1,
                    &channels->columns[CHANNEL_RADIUS], 1, (double *const[]){&radii[count]});
        count += radii[count] > 0 && isfinite(radii[count]);
    }
    numbers_sort(radii, count);
    return count > 0 ? fmin(radii[count / 2] * channels->radius_factor, DBL_MAX) : 0;
}

// The simulation's box along the columns drawn. False where there is none.
static bool find_box(const FilmStatistics *all, Interval box[3]) {
    memcpy(box, all->box, sizeof all->box);
    if (interval_is_empty(box[2]))
        box[2] = all->centres[2];
    return !interval_is_empty(box[0]) && !interval_is_empty(box[1]) && !interval_is_empty(box[2]);
}

// How far circles of this radius may reach out of a box, as a share of its longest side.
static double overhang(const Interval box[3], const Interval centres[3], double radius,
                       double *length) {
    double side = 0;
    *length = 0;
    for (int axis = 0; axis < 3; axis++) {
        side = fmax(side, box[axis].high - box[axis].low);
        *length = fmax(
            *length,
            fmax(box[axis].low - centres[axis].low, centres[axis].high - box[axis].high) + radius);
    }
    return *length / side;
}

static void start_hull(Hull *hull, const Settings *settings) {
    if (hull->is_started)
        return;
    const Pose angles = settings_has(settings, SETTING_CAMERA)
                            ? settings->camera.first
                            : camera_default_angles(settings, false);
    const Camera camera = camera_of_angles(settings, &angles);
    *hull = hull_start(&camera);
}

// Whether the box is tilted, and x, y and z are drawn along its own axes.
static bool shows_tilted_box(const OpenLayer *layer) {
    const ColumnChoice *choice = &layer->choice;
    const Table *table = layer->loaded->table;
    bool is_tilted = false;
    for (int axis = 0; axis < 3; axis++) {
        const size_t column = choice->channels.columns[CHANNEL_X + axis];
        if (!table->has_box || column == NO_COLUMN ||
            column_box_axis(&choice->series->schema.columns[column]) != axis)
            return false;
        for (int edge = 0; edge < 3; edge++)
            is_tilted |= edge != axis && table->box_edges[edge][axis] != 0;
    }
    return is_tilted;
}

static void add_bounds(Hull *hull, const Interval box[3], double radius) {
    const double edges[3][3] = {{box[0].high - box[0].low, 0, 0},
                                {0, box[1].high - box[1].low, 0},
                                {0, 0, box[2].high - box[2].low}};
    hull_add_cell(hull, (const double[]){box[0].low, box[1].low, box[2].low}, edges, radius);
}

static bool extend_hull(FilmStatistics *all, const OpenDocument *open, const OpenLayer *layer,
                        double radius, Pool *pool, Error *error) {
    const Table *table = layer->loaded->table;
    start_hull(&all->hull, &open->settings);
    Interval box[3];
    if (!view_ignores_box(open) && find_box(all, box)) {
        double length = 0;
        const bool is_tilted = shows_tilted_box(layer);
        const bool holds_all = !is_tilted && overhang(box, all->centres, all->largest_radius,
                                                      &length) < SLIGHT_OVERHANG;
        if (is_tilted)
            hull_add_cell(&all->hull, table->box_origin, table->box_edges, 0);
        else
            add_bounds(&all->hull, box, holds_all ? length : 0);
        if (holds_all || open->settings.view.kind == VIEW_BOX)
            return true;
    }
    return hull_add_rows(&all->hull, table, &layer->choice.channels, radius, pool, error);
}

bool camera_statistics_add(FilmStatistics *all, const OpenDocument *open, size_t layer,
                           const RowStatistics *rows, double radius, Pool *pool, Error *error) {
    const OpenLayer *added = &open->layers[layer];
    const Table *table = added->loaded->table;
    const uint64_t drawn = table->rows - rows->skipped;
    if (camera_lacks(open, SETTING_OCCLUSION_RADIUS) && has_radius_column(&added->choice) &&
        (all->median_radius == 0 || drawn > 2 * all->median_radius_rows)) {
        all->median_radius = median_radius(table, &added->choice.channels);
        all->median_radius_rows = drawn;
    }
    if (camera_lacks(open, SETTING_FOG_RANGE)) {
        start_hull(&all->fog_hull, &open->settings);
        if (!hull_add_rows(&all->fog_hull, table, &added->choice.channels, radius, pool, error))
            return false;
    }
    return !needs_hull(open) || extend_hull(all, open, added, radius, pool, error);
}
