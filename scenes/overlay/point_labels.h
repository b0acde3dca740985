// The names of a column's categories, each among its circles.
#pragma once

#include "formats/read/columns/labels.h"
#include "kernels/core/frame.h"
#include "scenes/overlay/text.h"

typedef struct {
    const char *name;
    uint64_t count;  // of its circles whose centres are in the plot
    double x, y;     // their median, in pixels from the picture's top-left corner
    PixelBox extent; // of those circles
} PointLabel;

// Zeroed, it is empty.
typedef struct {
    PointLabel *labels;
    size_t count, capacity;
    Labels numbers; // the names of categories that are numbers
} PointLabels;

// Adds the categories that a prepared frame's layer has in the plot. Names of text are borrowed
// from its table.
bool point_labels_add(PointLabels *labels, const Frame *frame, const Layer *layer, size_t column,
                      PixelBox plot, Pool *pool, Error *error) MUST_CHECK;
void point_labels_free(PointLabels *labels);

// Draws each as near its median as those of larger categories allow, but not over a category that
// is small enough to vanish under it. Uses up the labels. Returns how many had no room.
size_t point_labels_draw(MarkList *list, PointLabels *labels, PixelBox plot, int32_t size);
