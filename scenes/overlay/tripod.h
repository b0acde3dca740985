// Three short arms that show where x, y and z point, in place of a flat picture's ticks.
#pragma once

#include "scenes/overlay/text.h"

typedef struct {
    const char *name;
    double right, up, away; // of a unit along it
} TripodArm;

// In the plot's bottom-left corner, with text of this size.
void tripod_draw(MarkList *list, const TripodArm arms[3], PixelBox plot, int32_t size);
