#include "scenes/resolve/camera_settings.h"

#include "kernels/core/axis_scale.h"

#define STILL_SECONDS 4
#define USUAL_AZIMUTH 30
#define USUAL_ELEVATION 20

static bool check_spheres(const Settings *settings, const Settings *options, Error *error) {
    if (settings->blend != BLEND_OVER)
        return error_usage(error,
                           "spheres hide each other, so --spheres cannot be combined with --blend "
                           "%s; give --blend over, or --camera 30,20 in place of --spheres",
                           setting_choice(SETTING_BLEND, settings->blend).text);
    if (settings->aspect == ASPECT_STRETCH)
        return error_usage(error, "--spheres needs one unit along all axes; give --aspect equal, "
                                  "and scale a column with a formula such as -z '10 * z'");
    return options->style.shading == SHADING_FLAT ||
           error_usage(error, "spheres are lit, so --spheres cannot be combined with --shading %s",
                       setting_choice(SETTING_SHADING, options->style.shading).text);
}

bool camera_settings_apply(Settings *settings, const Settings *scene, const Settings *options,
                           Error *error) {
    if (!settings_have_camera(settings))
        return true;
    for (int axis = 0; axis < 2; axis++)
        if (settings->scales[axis] != AXIS_LINEAR || settings->flips[axis])
            return error_usage(error,
                               "a camera turns all three axes, so none can be flipped or have a "
                               "scale; give a formula instead, such as -%c '%s'",
                               axis ? 'y' : 'x', settings->flips[axis] ? "-COL" : "log10(COL)");
    // The view of a flat scene is in x and y, and means nothing in a camera's plane.
    if (!settings_have_camera(scene) && !settings_has(options, SETTING_VIEW))
        settings->style.given[SETTING_VIEW] = NULL;
    if (!settings_has(settings, SETTING_VIEW))
        settings->view = (View){0};
    return !settings->spheres || check_spheres(settings, options, error);
}

bool settings_give_pose(const Settings *settings, PosePart part) {
    const SettingId id = part < POSE_X      ? SETTING_CAMERA
                         : part < POSE_ZOOM ? SETTING_CENTER
                                            : SETTING_ZOOM;
    return settings->camera_path.gives[part] ||
           (settings_has(settings, id) &&
            (part != POSE_Z || !isnan(settings->center.first.parts[POSE_Z])));
}

bool settings_alter_view(const Settings *settings) {
    return settings_have_camera(settings) || settings_give_pose(settings, POSE_X) ||
           settings_give_pose(settings, POSE_ZOOM);
}

bool camera_turns(const Settings *settings) {
    return settings->spin != 0 || settings->camera.has_two ||
           (settings->camera_path.count > 1 && settings->camera_path.gives[POSE_AZIMUTH]);
}

bool camera_moves(const Settings *settings) {
    return camera_turns(settings) || settings->center.has_two || settings->zoom.has_two ||
           settings->camera_path.count > 1;
}

uint64_t camera_still_frames(const Settings *settings, double fps) {
    if (settings_has(settings, SETTING_LENGTH))
        return settings->length;
    if (settings->camera_path.count > 1)
        return settings->camera_path.last_frame + 1;
    return camera_moves(settings) ? (uint64_t)fmax(round(STILL_SECONDS * fps), 2) : 1;
}

static UpAxis up_axis(const Settings *settings) {
    return settings_has(settings, SETTING_UP) ? settings->up : UP_Z;
}

// Flat data is seen along z.
Pose camera_default_angles(const Settings *settings, bool is_flat) {
    if (is_flat)
        return (Pose){{0, up_axis(settings) == UP_Z ? 90 : 0}};
    return (Pose){{USUAL_AZIMUTH, USUAL_ELEVATION}};
}

// Exact at right angles, so that rows which lie level have equal depths.
static double sine_of_degrees(double degrees) {
    const double sine = portable_sin(remainder(degrees, 360) * RADIANS_PER_DEGREE);
    return fmod(degrees, 90) == 0 ? round(sine) : sine;
}

Camera camera_of_angles(const Settings *settings, const Pose *pose) {
    // What lies to the right, ahead and above at 0,0. With y up, x is still to the right.
    static const double LEVEL[][3][3] = {[UP_X] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
                                         [UP_Y] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                                         [UP_Z] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const double(*level)[3] = LEVEL[up_axis(settings)];
    const double azimuth = pose->parts[POSE_AZIMUTH], elevation = pose->parts[POSE_ELEVATION];
    const double sine = sine_of_degrees(azimuth), cosine = sine_of_degrees(azimuth + 90);
    const double rise = sine_of_degrees(elevation), run = sine_of_degrees(elevation + 90);
    Camera camera = {.kind = settings->spheres ? CAMERA_OF_SPHERES : CAMERA_OF_DISCS};
    for (int axis = 0; axis < 3; axis++) {
        const double ahead = cosine * level[1][axis] - sine * level[0][axis];
        camera.axes[CAMERA_RIGHT][axis] = cosine * level[0][axis] + sine * level[1][axis];
        camera.axes[CAMERA_UP][axis] = rise * ahead + run * level[2][axis];
        camera.axes[CAMERA_AWAY][axis] = run * ahead - rise * level[2][axis];
    }
    return camera;
}
