// What a camera adds to a frame: the order from far to near, and what its spheres share.
#pragma once

#include "scenes/film/prepared_frame.h"

// Replaces a layer's order where the camera calls for that. Its colours must be complete.
bool prepared_frame_order_by_depth(PreparedFrame *prepared, size_t layer, Error *error) MUST_CHECK;

// Does nothing where the circles are flat. The canvas and the maps must be the whole picture's.
void prepared_frame_view_spheres(PreparedFrame *prepared);
