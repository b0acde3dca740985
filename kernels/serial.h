// The serial painter as a plain function, so that a check can share a picture's rows among threads.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

// Fills `band`, which is as wide as the frame, with the rows from `first_row` down. The frame
// has been through frame_prepare().
bool serial_paint_rows(const Frame *frame, uint32_t first_row, const Image *band,
                       Error *error) MUST_CHECK;

// The same for a frame of spheres, without its overlay.
bool serial_paint_spheres(const Frame *frame, uint32_t first_row, const Image *band,
                          Error *error) MUST_CHECK;

END_C_API
