#include "scenes/overlay/text.h"

#include <utf8proc.h>

enum { DOTLESS_I = 0x131 };     // about as wide as a space
enum { LEAST_EASY_SIZE = 7 };   // to read
enum { LARGEST_SHIFTED = 32 };  // above this size, the nearest whole pixel is near enough
enum { WIDEST_TEXT = 1 << 24 }; // far wider than any picture

int32_t text_ems(int32_t size, double ems) {
    return MAX_OF((int32_t)(ems * size * FONT_EM / FONT_CAPITAL + 0.5), 1);
}

int32_t text_ascent(int32_t size) {
    return DIVIDE_UP(size * FONT_ASCENT, FONT_CAPITAL);
}

int32_t text_line_height(int32_t size) {
    return text_ascent(size) + DIVIDE_UP(size * FONT_DESCENT, FONT_CAPITAL);
}

int32_t text_crowded_size(int32_t size) {
    return MAX_OF(size * 3 / 4, MIN_OF(size, LEAST_EASY_SIZE));
}

// Walks along a line. Places are in the font's units.
typedef struct {
    int32_t character, glyph;
    int64_t start, end; // of that glyph
} Pen;

// Moves over the first character of `rest`, and takes it off.
static void pen_advance(Pen *pen, const Font *font, Bytes *rest) {
    const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)rest->data,
                                                     (utf8proc_ssize_t)rest->size, &pen->character);
    if (length < 1)
        pen->character = NOT_A_CHARACTER;
    const size_t taken = length < 1 ? 1 : (size_t)length;
    *rest = (Bytes){rest->data + taken, rest->size - taken};
    const bool is_space = pen->character >= '\t' && pen->character <= '\r';
    const int32_t glyph = font_glyph(font, is_space ? ' ' : pen->character);
    pen->start = pen->end + (pen->end > 0 ? font_kerning(font, pen->glyph, glyph) : 0);
    pen->end = pen->start + font_advance(font, glyph);
    pen->glyph = glyph;
}

static int32_t pixels_of_units(int64_t units, int32_t size) {
    return (int32_t)MIN_OF(DIVIDE_UP(units * size, FONT_CAPITAL), WIDEST_TEXT);
}

static int32_t line_width(const Font *font, Bytes line, int32_t size) {
    Pen pen = {0};
    while (line.size > 0)
        pen_advance(&pen, font, &line);
    return pixels_of_units(pen.end, size);
}

int32_t text_width(const Font *font, const char *text, int32_t size) {
    return line_width(font, bytes_of(text), size);
}

// Takes as much of `rest` as fits. The space or line end at a break belongs to neither line.
static Bytes take_line(const Font *font, Bytes *rest, int32_t size, int32_t width, bool may_break) {
    const Bytes all = *rest;
    const char *space = NULL;
    Pen pen = {0};
    while (rest->size > 0) {
        const char *at = rest->data;
        pen_advance(&pen, font, rest);
        if (may_break && (*at == '\n' || (*at == ' ' && at > all.data)))
            space = at;
        if ((may_break && *at == '\n') || pixels_of_units(pen.end, size) > width) {
            const size_t length = (size_t)((space ? space : at) - all.data);
            const size_t taken = length + (space != NULL);
            *rest = (Bytes){all.data + taken, all.size - taken};
            return (Bytes){all.data, length};
        }
    }
    return all;
}

static int32_t block_line_width(const Font *font, const TextBlock *block, int32_t line) {
    const bool has_ellipsis = block->is_cut && line == block->line_count - 1;
    return line_width(font, block->lines[line], block->size) +
           (has_ellipsis ? text_width(font, ELLIPSIS, block->size) : 0);
}

static TextBlock wrap(const Font *font, Bytes rest, int32_t size, int32_t width,
                      int32_t most_lines) {
    TextBlock block = {.size = size};
    for (int32_t line = 0; line < most_lines && rest.size > 0; line++) {
        const bool is_last = line == most_lines - 1;
        Bytes from = rest;
        block.lines[line] = take_line(font, &rest, size, width, !is_last);
        block.line_count++;
        block.is_cut = is_last && rest.size > 0;
        if (block.is_cut)
            block.lines[line] =
                take_line(font, &from, size, width - text_width(font, ELLIPSIS, size), false);
        block.width = MAX_OF(block.width, block_line_width(font, &block, line));
    }
    return block;
}

TextBlock text_fit(const Font *font, const char *text, int32_t size, int32_t least_size,
                   int32_t width, int32_t most_lines) {
    for (;; size = MAX_OF(size * 15 / 16, least_size)) {
        const TextBlock block = wrap(font, bytes_of(text), size, width, most_lines);
        if (!block.is_cut || size <= least_size)
            return block;
    }
}

// `along` is the pen's distance from the place, in the direction of reading.
static void draw_glyph(MarkList *list, GlyphRequest request, TextPlace place, int32_t along) {
    if (!marks_are_kept(list))
        return;
    const GlyphImage *image = font_image(list->font, request, list->error);
    list->has_failed = !image;
    if (!image)
        return;
    Mark mark = {request.halo ? MARK_HALO : MARK_GLYPH,
                 .color = foreground_at(list->canvas, place.y), .coverage = image->coverage,
                 .column_step = 1, .row_step = image->width};
    if (place.reads_upward) {
        const int32_t left = place.x + image->top, bottom = place.y - along - image->left;
        mark.box = (PixelBox){left, bottom - image->width, left + image->height, bottom};
        mark.coverage += MAX_OF(image->width - 1, 0);
        mark.column_step = image->width;
        mark.row_step = -1;
    } else {
        const int32_t left = place.x + along + image->left, top = place.y + image->top;
        mark.box = (PixelBox){left, top, left + image->width, top + image->height};
    }
    marks_add(list, mark);
}

static void draw_line(MarkList *list, Bytes line, int32_t size, TextPlace place, int32_t along) {
    const int64_t shifts = size > LARGEST_SHIFTED ? 1 : GLYPH_SHIFTS;
    for (Pen pen = {0}; line.size > 0;) {
        pen_advance(&pen, list->font, &line);
        if (pen.glyph == MISSING_GLYPH && list->missing_character == 0)
            list->missing_character = pen.character;
        const int64_t start =
            (MAX_OF(pen.start, 0) * size * shifts + FONT_CAPITAL / 2) / FONT_CAPITAL;
        GlyphRequest request = {pen.glyph, size, (int32_t)(start % shifts), 0};
        draw_glyph(list, request, place, along + (int32_t)(start / shifts));
        request.halo = place.halo;
        if (pen.character == ' ') // so that no circle shows between two words
            request.glyph = font_glyph(list->font, DOTLESS_I);
        if (place.halo > 0)
            draw_glyph(list, request, place, along + (int32_t)(start / shifts));
    }
}

void text_draw_block(MarkList *list, const TextBlock *block, TextPlace place) {
    for (int32_t line = 0; marks_are_kept(list) && line < block->line_count; line++) {
        const int32_t width = block_line_width(list->font, block, line);
        const int32_t along = -width * (int32_t)place.alignment / ALIGN_END;
        draw_line(list, block->lines[line], block->size, place, along);
        if (block->is_cut && line == block->line_count - 1) {
            draw_line(list, bytes_of(ELLIPSIS), block->size, place,
                      along + line_width(list->font, block->lines[line], block->size));
            list->has_cut_text = true;
        }
        *(place.reads_upward ? &place.x : &place.y) += text_line_height(block->size);
    }
}

void text_draw(MarkList *list, const char *text, int32_t size, TextPlace place) {
    text_draw_block(list, &(TextBlock){size, .line_count = 1, .lines = {bytes_of(text)}}, place);
}
