// Ticks and their labels along one side of a box: the plot's, or a colour bar's.
#pragma once

#include "scenes/overlay/text.h"
#include "scenes/overlay/tick_values.h"

typedef enum { SIDE_LEFT, SIDE_TOP, SIDE_RIGHT, SIDE_BOTTOM, SIDE_COUNT } BoxSide;

// The thickness of a figure's lines, for the size of its tick labels.
int32_t line_thickness(int32_t size);

// Chooses as many ticks as read well and do not touch, and draws them outside the box's outline, on
// any side but the top. Returns a box that holds `box`, the outline and all that was drawn.
PixelBox ruler_draw(MarkList *list, const TickAxis *axis, PixelBox box, BoxSide side, int32_t size);
