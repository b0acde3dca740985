// The edges of the simulation's box, as chains of small circles that any back end can draw.
#pragma once

#include "scenes/film/prepared_frame.h"

// With --box, gives the frame a layer behind its own and one in front. Call it once the canvas, the
// maps and the spheres' view are final. `prepared->layers` keeps only the document's layers.
bool prepared_frame_add_box(PreparedFrame *prepared, Error *error) MUST_CHECK;
