// Splitting records into cells. A record is a line, or several where quotes hold line breaks.
#pragma once

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "formats/read/text/words.h"
#include "kernels/core/api.h"

enum { SEPARATOR_BLANKS = ' ' }; // any run of spaces and tabs

typedef enum { QUOTES_FINE, QUOTES_UNCLOSED, QUOTES_STRAY } QuoteFault;

typedef struct {
    const char *at, *end;
    char separator;
    bool is_free_form; // a table, with quotes and comments; otherwise a program's strict output
    bool in_record;    // another cell follows
    QuoteFault fault;
    uint64_t lines; // line feeds passed
} Cursor;

typedef struct {
    Bytes text;     // without padding or its outer quotes
    bool is_quoted; // so quotes inside are still escaped
} Cell;

static inline Cursor table_cursor(Bytes text, char separator) {
    return (Cursor){text.data, bytes_end(text), separator, true, false, QUOTES_FINE, 0};
}

// The slow parts of cursor_take(). They pass cursors by value so that a caller's stays in
// registers.
Cursor cursor_pass_quoted(Cursor cursor, Cell *cell);
Cursor cursor_pass_line(Cursor cursor);

// Whether the line at the cursor holds only padding and separators.
bool cursor_at_empty_line(Cursor cursor);

// The length of the mark that makes the line at the cursor a comment; 0 for any other line.
size_t cursor_comment_mark(Cursor cursor);

// Writes the cell's text without escapes, which takes at most its size, and returns it.
Bytes cell_unescape(Cell cell, char *buffer);

SHARED_INLINE bool cursor_is_padding(const Cursor *cursor, char c) {
    return c <= ' ' && is_blank(c) && (c != '\t' || cursor->separator != '\t');
}

SHARED_INLINE void cursor_pass_padding(Cursor *cursor) {
    while (cursor->at < cursor->end && cursor_is_padding(cursor, *cursor->at))
        cursor->at++;
}

// Moves past the separator or line end that follows a cell. False where something else does.
SHARED_INLINE bool cursor_end_cell(Cursor *cursor) {
    const char *start = cursor->at;
    if (start < cursor->end && *start == cursor->separator && *start != SEPARATOR_BLANKS) {
        cursor->at++;
        return true;
    }
    cursor_pass_padding(cursor);
    if (cursor->at == cursor->end) {
        cursor->in_record = false;
    } else if (*cursor->at == '\n') {
        cursor->in_record = false;
        cursor->at++;
        cursor->lines++;
    } else if (cursor->separator == SEPARATOR_BLANKS) {
        if (cursor->at == start)
            return false;
        if (*cursor->at == '#' && cursor->is_free_form && cursor->end - cursor->at > 1 &&
            cursor->at[1] == ' ')
            *cursor = cursor_pass_line(*cursor); // a remark after the last cell
    } else if (*cursor->at == cursor->separator) {
        cursor->at++;
    } else {
        return false;
    }
    return true;
}

// Moves to the next separator or line end. Unwanted columns cost only this.
SHARED_INLINE void cursor_pass_plain(Cursor *cursor) {
    const bool by_blanks = cursor->separator == SEPARATOR_BLANKS;
    const char stops[] = {'\n', cursor->separator, by_blanks ? '\t' : '\n',
                          by_blanks ? '\r' : '\n'};
#ifdef __SSE2__
    for (; cursor->end - cursor->at >= 16; cursor->at += 16) {
        const __m128i bytes = _mm_loadu_si128((const void *)cursor->at);
        const int hits = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops[0])) |
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops[1])) |
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops[2])) |
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops[3])));
        if (hits) {
            cursor->at += __builtin_ctz((unsigned)hits);
            return;
        }
    }
#endif
    while (cursor->at < cursor->end && *cursor->at != stops[0] && *cursor->at != stops[1] &&
           *cursor->at != stops[2] && *cursor->at != stops[3])
        cursor->at++;
}

// Set `in_record` to start a record, then take cells until it is false.
SHARED_INLINE Cell cursor_take(Cursor *cursor) {
    cursor_pass_padding(cursor);
    if (cursor->at < cursor->end && *cursor->at == '"' && cursor->is_free_form) {
        Cell quoted;
        *cursor = cursor_pass_quoted(*cursor, &quoted);
        return quoted;
    }
    const char *start = cursor->at;
    cursor_pass_plain(cursor);
    const char *end = cursor->at;
    while (end > start && is_blank(end[-1]))
        end--;
    cursor_end_cell(cursor);
    return (Cell){bytes_between(start, end), false};
}
