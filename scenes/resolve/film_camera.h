// The camera of a whole film, with every gap filled. A flat picture's only moves and zooms.
#pragma once

#include "scenes/resolve/statistics.h"

typedef struct {
    CameraPath path;
    Pose defaults; // for the parts that the path leaves out; a flat picture's centre stays NaN
} FilmCamera;

// Release it with camera_path_free(), whether or not this succeeds.
bool film_camera_make(FilmCamera *film, const OpenDocument *open, const FilmStatistics *statistics,
                      Error *error) MUST_CHECK;

// With the spin.
Pose film_camera_pose(const FilmCamera *film, const Settings *settings, uint64_t frame);

// The camera at a pose, without its perspective.
Camera camera_of_pose(const Settings *settings, const Pose *pose);

// The settings' view, moved to a pose's centre and zoomed.
View view_of_pose(const Settings *settings, const Pose *pose);

// 1 / the distance of an eye that sees this view under the settings' perspective.
double spread_of_view(const Settings *settings, View shown);

// As view_fit(), so that at a zoom of 1 it shows all the circles in every frame.
View film_camera_fit(const FilmCamera *film, const Settings *settings,
                     const FilmStatistics *statistics, Size size, double largest_pixels);

// The depths behind the centre that the circles have in any frame.
Interval film_camera_depths(const FilmCamera *film, const Settings *settings,
                            const FilmStatistics *statistics);
