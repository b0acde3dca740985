// The overlay of a picture: a part that is drawn once, and what each frame adds to it.
#pragma once

#include "scenes/overlay/arrangement.h"
#include "scenes/overlay/point_labels.h"
#include "scenes/overlay/tripod.h"

// Any thread may use one. It borrows nothing.
typedef struct Figure Figure;

// Draws what never changes of a settled arrangement. Takes over the font, even if it fails.
Figure *figure_make(Arrangement *arrangement, Font *font, Error *error) MUST_CHECK;
// Accepts NULL.
void figure_free(Figure *figure);

// A frame's own axes. A figure reads the ticks if they move, and the arms if it has a tripod.
typedef struct {
    TickAxis ticks[2];
    TripodArm arms[3];
} FrameAxes;

// A frame's overlay. Its fixed part is the figure's; the caller frees the other's `row_starts`,
// even on failure. Text that is cut short, left out or not in the font is warned of once.
bool figure_overlay(Figure *figure, const FrameStamp *stamp, const FrameAxes *axes,
                    PointLabels *labels, const Reporter *reporter, Overlay *overlay,
                    Error *error) MUST_CHECK;
