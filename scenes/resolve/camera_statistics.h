// What a camera and its spheres need to learn from the rows.
#pragma once

#include "scenes/resolve/statistics.h"

// As document_lacks(), for the settings of the camera and the spheres.
bool camera_lacks(const OpenDocument *open, SettingId id);

// Whether it needs the bounds of every frame.
bool camera_needs_bounds(const OpenDocument *open);

// Adds a layer that has just been measured. `radius` is that of rows without their own, in data
// units, or 0 where it is in pixels.
bool camera_statistics_add(FilmStatistics *all, const OpenDocument *open, size_t layer,
                           const RowStatistics *rows, double radius, Pool *pool,
                           Error *error) MUST_CHECK;
