// Makes a figure of a prepared frame. Both functions leave a picture without one as it is.
#pragma once

#include "scenes/film/prepared_frame.h"

// Turns a frame of the plot alone into one of the whole picture.
void prepared_frame_surround(PreparedFrame *prepared);

// Then makes its overlay. Call it once, on any thread.
bool prepared_frame_annotate(PreparedFrame *prepared, Pool *pool, const Reporter *reporter,
                             Error *error) MUST_CHECK;
