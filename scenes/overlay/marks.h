// The shapes of an overlay in painting order, and their flattening into runs of pixels.
#pragma once

#include "kernels/core/canvas.h"
#include "kernels/core/overlay.h"
#include "scenes/overlay/font.h"

// A halo takes the pixels under it back to the background, wherever it stands in the order. A
// leader is a line that lies on the circles, and gives way to the marks before it.
typedef enum { MARK_BOX, MARK_ROUND, MARK_GLYPH, MARK_HALO, MARK_LEADER } MarkKind;

typedef struct {
    MarkKind kind;
    PixelBox box;
    Color color;
    // A round mark or a leader covers all within `radius` of the line from (x, y) along (dx, dy).
    float x, y, radius, dx, dy;
    // For glyphs and halos: the box's first pixel, and the steps to the next column and row.
    const uint8_t *coverage;
    int32_t column_step, row_step;
} Mark;

// Set the first three members, and free `marks`. Once an addition has failed, the others do nothing
// and marks_flatten() fails. With `error` NULL nothing is kept, which serves for measuring.
typedef struct {
    Font *font;
    const Canvas *canvas;
    Error *error;
    bool has_failed;
    Mark *marks;
    size_t count, capacity;

    int32_t missing_character; // the first that was drawn as a box, or 0
    bool has_cut_text;         // some text ends in an ellipsis
} MarkList;

static inline bool marks_are_kept(const MarkList *list) {
    return list->error && !list->has_failed;
}

static inline void box_include(PixelBox *bounds, PixelBox box) {
    *bounds = (PixelBox){MIN_OF(bounds->left, box.left), MIN_OF(bounds->top, box.top),
                         MAX_OF(bounds->right, box.right), MAX_OF(bounds->bottom, box.bottom)};
}

// The colour of text and lines that stands out from the background at a row.
Color foreground_at(const Canvas *canvas, int32_t row);

void marks_add(MarkList *list, Mark mark);
void marks_add_box(MarkList *list, PixelBox box, Color color);
// A line of the foreground colour around `inside`.
void marks_add_outline(MarkList *list, PixelBox inside, int32_t thickness);
void marks_add_disc(MarkList *list, float x, float y, float radius, Color color);
void marks_add_leader(MarkList *list, float x, float y, float dx, float dy, float thickness);
// With round ends, and as wide as a disc of that radius.
void marks_add_line(MarkList *list, float x, float y, float dx, float dy, float radius,
                    Color color);

// Other marks lie on the background, whatever the circles drew there. Unless `plot` is NULL, all
// that is outside it becomes background too. The caller frees the part's `row_starts`, even on
// failure.
bool marks_flatten(const MarkList *list, const PixelBox *plot, OverlayPart *part) MUST_CHECK;
