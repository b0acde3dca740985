// A source as numbered lines. Nothing here waits for more of a pipe than the lines asked for.
#pragma once

#include "formats/io/source.h"

enum { LINE_LIMIT = 1 << 20 };

typedef struct {
    Source *source;
    uint64_t consumed; // the number of the line last taken
} Lines;

// Valid until the source is next extended.
typedef struct {
    Bytes text;  // without its line end, or blanks at either end
    size_t next; // the offset in the window of the line after it
    bool exists; // false at the end of the input
} Line;

// The line that starts `offset` bytes into the window.
bool lines_peek(const Lines *lines, size_t offset, Line *line, Error *error) MUST_CHECK;
// The first line that is not blank, unless over LINE_LIMIT bytes of blank ones come first.
bool lines_peek_filled(const Lines *lines, Line *line, Error *error) MUST_CHECK;
bool lines_take(Lines *lines, Line *line, Error *error) MUST_CHECK;
// Passes over blank lines first.
bool lines_take_filled(Lines *lines, Line *line, Error *error) MUST_CHECK;

// Whole lines at the start of the window.
typedef struct {
    size_t size, shortest_line; // in bytes
    uint64_t lines, filled_lines;
} LineSpan;

// Measures lines until `filled_lines` of them are not blank, they reach `size` bytes, or the input
// ends.
bool lines_measure(const Lines *lines, uint64_t filled_lines, size_t size, LineSpan *span,
                   Error *error) MUST_CHECK;

void lines_consume(Lines *lines, size_t size, uint64_t count);

// Puts "<file>:<line>: " before the error's message, and returns false.
bool lines_locate(const Lines *lines, uint64_t line, Error *error);

// Fails at the line last taken.
#define lines_error(lines, error, ...)                                                             \
    (error_format(error, false, __VA_ARGS__), lines_locate(lines, (lines)->consumed, error),       \
     error_failed())

// Fills in the error for a line past LINE_LIMIT, and returns false.
bool line_limit_error(Error *error);
