// How `density` and `mean` turn summed ink into colours, and how much ink a weight is.
#pragma once

#include "scenes/resolve/picture.h"

// These two are only for where blend_maps_ink(). The first fills in the picture's density_style.
void ink_range_resolve(ResolvedPicture *picture, const OpenDocument *open,
                       const FilmStatistics *statistics);

// Once the layers are placed, fills in its density, and the weights and values of their maps.
void ink_scale_resolve(ResolvedPicture *picture);

// Fails where the blend, the weights and the strokes contradict each other.
bool ink_scale_check(const ResolvedPicture *picture, Error *error) MUST_CHECK;
