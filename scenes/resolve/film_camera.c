#include "scenes/resolve/film_camera.h"

#include "kernels/core/axis_scale.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/scale_settings.h"
#include "scenes/resolve/view.h"
#include "scenes/words.h"

enum { MOST_FITTED_FRAMES = 2048, DISTANCE_STEPS = 24 };

#define NEAREST_FITTED 0.1 // of the eye's distance: a fitted camera keeps all circles that far off

static double middle_of(Interval interval) {
    return interval_is_empty(interval) ? 0 : interval.low / 2 + interval.high / 2;
}

static bool check_centres(const CameraPath *path, const Settings *settings, Error *error) {
    for (int axis = 0; axis < 2; axis++)
        for (size_t i = 0; i < path->counts[POSE_X + axis]; i++) {
            const double centre = path->keys[POSE_X + axis][i].value;
            if (!scale_can_place(settings->scales[axis], centre))
                return error_usage(error, "--center has %c = %s, a value %s; it is in data units",
                                   "xy"[axis], number_text(centre).text,
                                   scale_limit_text(settings->scales[axis]));
        }
    return true;
}

bool film_camera_make(FilmCamera *film, const OpenDocument *open, const FilmStatistics *statistics,
                      Error *error) {
    const Settings *settings = &open->settings;
    const Interval *centres = statistics->centres;
    film->defaults = camera_default_angles(settings, !(centres[2].high > centres[2].low));
    for (int axis = 0; axis < 3; axis++) {
        const bool by_box = !view_ignores_box(open) && !interval_is_empty(statistics->box[axis]);
        film->defaults.parts[POSE_X + axis] =
            settings_have_camera(settings)
                ? middle_of(by_box ? statistics->box[axis] : centres[axis])
                : (double)NAN;
    }
    film->defaults.parts[POSE_ZOOM] = 1;

    const PoseSweep *const all[] = {&settings->camera, &settings->center, &settings->zoom};
    static const SettingId IDS[] = {SETTING_CAMERA, SETTING_CENTER, SETTING_ZOOM};
    const PoseSweep *given[COUNT_OF(all)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (settings_has(settings, IDS[i]))
            given[count++] = all[i];
    return camera_path_make(&film->path, &settings->camera_path, given, count, open->film_frames,
                            error) &&
           check_centres(&film->path, settings, error);
}

Pose film_camera_pose(const FilmCamera *film, const Settings *settings, uint64_t frame) {
    Pose pose = camera_path_pose(&film->path, frame);
    for (PosePart part = 0; part < POSE_PARTS; part++)
        pose.parts[part] = isnan(pose.parts[part]) ? film->defaults.parts[part] : pose.parts[part];
    pose.parts[POSE_AZIMUTH] += settings->spin * (double)frame / (double)film->path.frames;
    return pose;
}

Camera camera_of_pose(const Settings *settings, const Pose *pose) {
    if (!settings_have_camera(settings))
        return (Camera){.kind = CAMERA_NONE};
    Camera camera = camera_of_angles(settings, pose);
    memcpy(camera.center, &pose->parts[POSE_X], sizeof camera.center);
    return camera;
}

// A view's ends along an axis, on its scale. A view that runs backward has `low` above `high`.
static Interval view_ends(const Settings *settings, View view, int axis) {
    const AxisScale scale = settings->scales[axis];
    return (Interval){scale_forward(scale, axis ? view.y0 : view.x0),
                      scale_forward(scale, axis ? view.y1 : view.x1)};
}

// Doubles must hold the ends, and tell them apart.
static void set_view_ends(const Settings *settings, View *view, int axis, double middle,
                          double half) {
    const AxisScale scale = settings->scales[axis];
    middle = view_clamp_place(scale, middle);
    const double least = scale == AXIS_LINEAR ? fmax(fabs(middle) * 0x1p-50, 1e-290) : 1e-9;
    half = copysign(fmax(fabs(half), least), half);
    *(axis ? &view->y0 : &view->x0) = view_value_at(scale, middle - half);
    *(axis ? &view->y1 : &view->x1) = view_value_at(scale, middle + half);
}

View view_of_pose(const Settings *settings, const Pose *pose) {
    View view = settings->view;
    const double zoom = pose->parts[POSE_ZOOM];
    const bool has_camera = settings_have_camera(settings);
    const bool is_moved = !has_camera && !isnan(pose->parts[POSE_X]);
    for (int axis = 0; (is_moved || zoom != 1) && axis < 2; axis++) {
        const Interval ends = view_ends(settings, settings->view, axis);
        const double middle =
            is_moved ? scale_forward(settings->scales[axis], pose->parts[POSE_X + axis])
                     : (ends.low / 2 + ends.high / 2) / (has_camera ? zoom : 1);
        set_view_ends(settings, &view, axis, middle, (ends.high / 2 - ends.low / 2) / zoom);
    }
    return view;
}

double spread_of_view(const Settings *settings, View shown) {
    return portable_tan(settings->perspective / 2 * RADIANS_PER_DEGREE) /
           fabs(shown.y1 / 2 - shown.y0 / 2);
}

// A centre moves between its keys, and never past them.
static View widen_around_centres(const FilmCamera *film, const Settings *settings, View view) {
    for (int axis = 0; axis < 2 && film->path.counts[POSE_X] > 0; axis++) {
        const Interval ends = view_ends(settings, view, axis);
        double half = 0;
        for (size_t i = 0; i < film->path.counts[POSE_X + axis]; i++) {
            const double centre =
                scale_forward(settings->scales[axis], film->path.keys[POSE_X + axis][i].value);
            half = fmax(half, fmax(centre - ends.low, ends.high - centre));
        }
        set_view_ends(settings, &view, axis, middle_of(ends), half);
    }
    return view;
}

typedef struct {
    const FilmCamera *film;
    const Settings *settings;
    HullCorners corners;
    Size size;
    double largest_pixels, largest_radius;
} CameraFit;

// The hull's spans in the picture's plane, and in depth, over the frames. Those of a long film are
// sampled at uneven steps, so that no spin keeps time with them.
static void project_hull(const CameraFit *fit, double spread, Interval spans[CAMERA_AXES]) {
    const uint64_t frames = camera_moves(fit->settings) ? fit->film->path.frames : 1;
    const uint64_t samples = MIN_OF(frames, MOST_FITTED_FRAMES);
    spans[CAMERA_RIGHT] = spans[CAMERA_UP] = spans[CAMERA_AWAY] = interval_empty();
    for (uint64_t sample = 0; sample < samples; sample++) {
        const uint64_t frame = samples < frames ? sample_place(frames, samples, sample, 1) : sample;
        const Pose pose = film_camera_pose(fit->film, fit->settings, frame);
        Camera camera = camera_of_pose(fit->settings, &pose);
        camera.spread = spread;
        for (size_t i = 0; i < fit->corners.count; i++) {
            double point[CAMERA_AXES];
            memcpy(point, fit->corners.points[i], sizeof point);
            camera_turn(&camera, &point[0], &point[1], &point[2], 1);
            const double shrinkage = camera_shrinkage(&camera, point[CAMERA_AWAY]);
            for (CameraAxis axis = 0; axis < CAMERA_AXES; axis++) {
                const double place = axis == CAMERA_AWAY ? point[axis] : point[axis] / shrinkage;
                interval_include(&spans[axis], (Interval){place, place});
            }
        }
    }
}

// Perspective enlarges a near circle, and stretches a sphere that is seen aslant.
static double most_enlargement(const Interval spans[CAMERA_AXES], double spread) {
    if (spread == 0)
        return 1;
    double aside = 0;
    for (int axis = 0; axis < 2; axis++)
        aside = fmax(aside, fmax(-spans[axis].low, spans[axis].high));
    const Camera camera = {.spread = spread};
    return sqrt(1 + aside * spread * aside * spread) /
           camera_shrinkage(&camera, spans[CAMERA_AWAY].low);
}

// A centre that is given stays in the picture's middle.
static View fit_with_spread(const CameraFit *fit, double spread) {
    FilmStatistics projected = statistics_empty();
    project_hull(fit, spread, projected.centres);
    for (int axis = 0; axis < 2; axis++) {
        Interval *span = &projected.centres[axis];
        if (settings_give_pose(fit->settings, POSE_X))
            interval_include(span, (Interval){-span->high, -span->low});
        projected.discs[axis] = *span;
    }
    projected.largest_radius = fit->largest_radius;
    return view_fit(&projected, fit->size, fit->settings->aspect,
                    fit->largest_pixels * most_enlargement(projected.centres, spread));
}

// The view sets the eye's distance, and the distance sets what must be in view. Bisection finds the
// nearest eye whose own view is wide enough.
static View fit_in_perspective(const CameraFit *fit) {
    Interval spans[CAMERA_AXES];
    project_hull(fit, 0, spans);
    const double nearest = fmax(-spans[CAMERA_AWAY].low, 0) / (1 - NEAREST_FITTED);
    const double parallel = 1 / spread_of_view(fit->settings, fit_with_spread(fit, 0));
    Interval distance = {nearest, 2 * (nearest + parallel)};
    for (int step = 0; step < DISTANCE_STEPS; step++) {
        const double middle = middle_of(distance);
        const bool is_wide_enough =
            middle * spread_of_view(fit->settings, fit_with_spread(fit, 1 / middle)) >= 1;
        *(is_wide_enough ? &distance.high : &distance.low) = middle;
    }
    View view = fit_with_spread(fit, 1 / distance.high);
    const double growth = fmax(distance.high * spread_of_view(fit->settings, view), 1);
    for (int axis = 0; axis < 2; axis++) {
        const Interval ends = view_ends(fit->settings, view, axis);
        set_view_ends(fit->settings, &view, axis, middle_of(ends),
                      growth * (ends.high / 2 - ends.low / 2));
    }
    return view;
}

View film_camera_fit(const FilmCamera *film, const Settings *settings,
                     const FilmStatistics *statistics, Size size, double largest_pixels) {
    if (!settings_have_camera(settings))
        return widen_around_centres(film, settings,
                                    view_fit(statistics, size, settings->aspect, largest_pixels));
    CameraFit fit = {film, settings, .size = size, largest_pixels, statistics->largest_radius};
    hull_find_corners(&statistics->hull, &fit.corners);
    return settings->perspective > 0 && fit.corners.count > 0 ? fit_in_perspective(&fit)
                                                              : fit_with_spread(&fit, 0);
}

Interval film_camera_depths(const FilmCamera *film, const Settings *settings,
                            const FilmStatistics *statistics) {
    CameraFit fit = {.film = film, .settings = settings};
    hull_find_corners(&statistics->fog_hull, &fit.corners);
    Interval spans[CAMERA_AXES];
    project_hull(&fit, 0, spans);
    const Interval depths = spans[CAMERA_AWAY];
    return depths.low < depths.high ? depths : (Interval){0, 1};
}
