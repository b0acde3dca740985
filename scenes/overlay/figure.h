// The overlay of a picture: a part that is drawn once, and what each frame adds to it.
#pragma once

#include "scenes/overlay/arrangement.h"
#include "scenes/overlay/point_labels.h"

// Any thread may use one. It borrows nothing.
typedef struct Figure Figure;

// Draws what never changes of a settled arrangement. Takes over the font, even if it fails.
Figure *figure_make(Arrangement *arrangement, Font *font, Error *error) MUST_CHECK;
// Accepts NULL.
void figure_free(Figure *figure);

// A frame's overlay. Its fixed part is the figure's; the caller frees the other's `row_starts`,
// even on failure. Text that is cut short, left out or not in the font is warned of once.
bool figure_overlay(Figure *figure, const FrameStamp *stamp, PointLabels *labels,
                    const Reporter *reporter, Overlay *overlay, Error *error) MUST_CHECK;
