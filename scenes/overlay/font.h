// DejaVu Sans, which is compiled into the program, so that text is the same on every machine.
//
// A size is the height of capitals and digits in whole pixels, which keeps their ends sharp.
#pragma once

#include "kernels/core/error.h"

// In the font's own units.
enum { FONT_EM = 2048, FONT_CAPITAL = 1493, FONT_ASCENT = 1901, FONT_DESCENT = 483 };

enum { MISSING_GLYPH = 0 }; // a box
enum { GLYPH_SHIFTS = 4 };  // places of the pen within a pixel

// Any thread may use one.
typedef struct Font Font;

Font *font_open(Error *error) MUST_CHECK;
// Accepts NULL.
void font_close(Font *font);

int32_t font_glyph(const Font *font, int32_t character);
// In the font's units.
int32_t font_advance(const Font *font, int32_t glyph);
int32_t font_kerning(const Font *font, int32_t first, int32_t second);

typedef struct {
    int32_t glyph, size;
    int32_t shift; // to the right, below GLYPH_SHIFTS
    int32_t halo;  // pixels by which the shape is widened all round
} GlyphRequest;

typedef struct {
    int32_t left, top; // from the pen on the baseline, with y downward
    int32_t width, height;
    uint8_t coverage[]; // row after row, from 0 to 255
} GlyphImage;

// Each is rasterised once, and lasts as long as the font.
const GlyphImage *font_image(Font *font, GlyphRequest request, Error *error) MUST_CHECK;
