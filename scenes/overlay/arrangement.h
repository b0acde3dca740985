// Where the plot lies in a picture, with its axes, legend and captions around it.
#pragma once

#include "scenes/overlay/legend.h"

typedef enum { CAPTION_TITLE, CAPTION_X, CAPTION_Y, CAPTION_COUNT } CaptionId;

// All that a figure shows, but for its circles and their labels. Of each caption, give the text and
// `is_template`. What it points to is borrowed.
typedef struct {
    const Canvas *canvas;
    double font_size; // 0 suits it to the picture
    bool has_axes, has_tripod;
    size_t views; // to leave room for; with more than 1, each frame draws its own ticks
    double shape; // the width over the height that the plot should have, or 0 for any
    // What a plot of this size would show, at a share of the film from 0 to 1. A view may be
    // widened to its plot's shape.
    void (*describe_axes)(void *context, PixelBox plot, double share, TickAxis axes[2]);
    void *context;
    Caption captions[CAPTION_COUNT];
    LegendPart legend[MOST_LEGEND_PARTS];
    size_t legend_parts;

    // Set by arrangement_settle().
    FigureSizes sizes;
    PixelBox plot;
    bool has_tall_legend; // it reaches above and below the plot
} Arrangement;

// Finds the largest plot that leaves room for the rest. Fails where the picture is too small.
bool arrangement_settle(Arrangement *arrangement, Font *font, Error *error) MUST_CHECK;

// Draws the axes and the legend, and places all the captions, which the caller draws.
void arrangement_draw(Arrangement *arrangement, MarkList *list);

// Draws a plot's ticks, and returns a box that holds them and the plot.
PixelBox ticks_draw(MarkList *list, const TickAxis axes[2], PixelBox plot, int32_t size);
