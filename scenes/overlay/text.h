// Measuring, wrapping and drawing UTF-8 text. Sizes are as in font.h, and lengths are in pixels.
#pragma once

#include "formats/io/bytes.h"
#include "scenes/overlay/marks.h"

#define ELLIPSIS "…"

enum { MOST_TEXT_LINES = 4, LEAST_TEXT_SIZE = 4 };
enum { NOT_A_CHARACTER = 0xffff }; // stands for a byte that is no UTF-8; no font has it

// A share of the font's height, which is the measure of all spacing, and at least one pixel.
int32_t text_ems(int32_t size, double ems);
// A line reaches so far above its baseline, and is so high in all.
int32_t text_ascent(int32_t size);
int32_t text_line_height(int32_t size);

// How far a size may fall to make room.
int32_t text_crowded_size(int32_t size);

int32_t text_width(const Font *font, const char *text, int32_t size);

// Its lines point into the text that it was made of.
typedef struct {
    int32_t size, width, line_count;
    Bytes lines[MOST_TEXT_LINES];
    bool is_cut; // an ellipsis stands for the rest
} TextBlock;

// Breaks a text into lines, at line ends and where possible at spaces. Where they do not hold it,
// the size falls as far as `least_size`, and only then is the text cut.
TextBlock text_fit(const Font *font, const char *text, int32_t size, int32_t least_size,
                   int32_t width, int32_t most_lines);

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } TextAlignment;

typedef struct {
    int32_t x, y; // on the first baseline
    TextAlignment alignment;
    bool reads_upward;
    int32_t halo; // so much is cleared around the letters
} TextPlace;

void text_draw_block(MarkList *list, const TextBlock *block, TextPlace place);
// As one line.
void text_draw(MarkList *list, const char *text, int32_t size, TextPlace place);
