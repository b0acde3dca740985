// What a picture's axes and colours stand for, as whoever labels them needs to know it.
#pragma once

#include "kernels/core/axis_scale.h"
#include "scenes/resolve/picture.h"

typedef struct {
    AxisScale scale;
    // The column's name or the formula, borrowed from the document. "" where there is neither.
    const char *label;
    bool holds_dates; // `from` and `to` are then seconds from the start of 1970 in UTC
    // In data units: at the left and the right, the bottom and the top, or the first and the last
    // colour of the map. A flipped axis has `from` above `to`.
    double from, to;
} AxisMeaning;

// Axis 0 runs across, and 1 upward. The label is the first layer's.
AxisMeaning axis_meaning(const ResolvedPicture *picture, const OpenDocument *open, int axis);

// Of a layer that is coloured by MEANS_VALUES. An equalised scale counts as linear.
AxisMeaning color_axis_meaning(const ResolvedPicture *picture, const OpenDocument *open,
                               size_t layer);
