// What colour and size mean: lists of categories, colour bars and size keys, one under another.
#pragma once

#include "scenes/overlay/caption.h"
#include "scenes/overlay/tick_values.h"

enum { MOST_LEGEND_PARTS = 6 };

typedef enum { LEGEND_CATEGORIES, LEGEND_COLOR_BAR, LEGEND_SIZES } LegendPartKind;

typedef struct {
    LegendPartKind kind;
    Caption title;
    const Legend *categories; // in a size key, where their numbers give the sizes; else NULL
    TickAxis axis;            // the values of a colour bar or of a size key
    const Colormap *colormap;
    const CircleMap *radii; // of a size key
    const Canvas *canvas;   // whose units they are in
    Color color;            // of its discs
} LegendPart;

// Draws the parts in `room`, from its top-left corner, and places their titles, which the caller
// draws. `sizes` are those of titles and of entries. Returns a box around it all, which leaves
// `room` only where a colour bar's labels do, or where the parts cannot be fitted.
PixelBox legend_draw(MarkList *list, LegendPart *parts, size_t count, PixelBox room,
                     FigureSizes sizes);

// For the kinds of part. Each returns the box that it took.
PixelBox category_list_draw(MarkList *list, const Legend *categories, PixelBox room, int32_t size);
int32_t category_list_height(size_t count, int32_t size);
