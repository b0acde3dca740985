// A title or an axis label: text with room of its own, which may show values of the frame.
#pragma once

#include "scenes/overlay/text.h"

enum { FIELD_SIZE = 96 }; // of the text that fills one

// What {frame}, {step} and {time} stand for.
typedef struct {
    uint64_t frame, step;
    double time;
    int time_decimals;          // or -1 for as many as it has
    char time_text[FIELD_SIZE]; // a date or a name, which stands in place of the time; or ""
} FrameStamp;

typedef struct {
    const char *text;               // "" takes no room
    bool is_template;               // the user wrote it, so its braces may hold fields
    int32_t size, room, line_count; // `room` is the longest that a line may be
    int32_t width;
    TextPlace place;
} Caption;

bool caption_changes(const Caption *caption);

// Settles the size, the lines and the width. These hold for every frame: a field is taken to be a
// long number, and a frame whose text is longer still gets smaller letters.
void caption_fit(Caption *caption, const Font *font, int32_t size, int32_t room,
                 int32_t most_lines);

static inline int32_t caption_height(const Caption *caption) {
    return caption->line_count * text_line_height(caption->size);
}

// `stamp` is NULL for one that does not change.
void caption_draw(MarkList *list, const Caption *caption, const FrameStamp *stamp);

typedef struct {
    int32_t title, label, small; // the last is for ticks and the legend's entries
} FigureSizes;
