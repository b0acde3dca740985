#include "formats/read/text/cursor.h"

#include <ctype.h>

#include "formats/read/text/lines.h"

Cursor cursor_pass_line(Cursor cursor) {
    const char *feed = memchr(cursor.at, '\n', (size_t)(cursor.end - cursor.at));
    cursor.at = feed ? feed + 1 : cursor.end;
    cursor.lines += feed != NULL;
    cursor.in_record = false;
    return cursor;
}

static bool ends_cell(Cursor cursor, const char *at) {
    cursor.at = at;
    return cursor_end_cell(&cursor);
}

// Inside quotes, a quote is doubled (RFC 4180) or follows a backslash (R, MySQL).
static const char *find_closing_quote(Cursor cursor, uint64_t *line_feeds) {
    const char *end = cursor.at + MIN_OF(cursor.end - cursor.at, LINE_LIMIT + 1);
    for (const char *at = cursor.at + 1; at < end; at++) {
        *line_feeds += *at == '\n';
        if (*at != '"' || (at[-1] == '\\' && !ends_cell(cursor, at + 1)))
            continue;
        if (at + 1 == cursor.end || at[1] != '"')
            return at;
        at++;
    }
    return NULL;
}

Cursor cursor_pass_quoted(Cursor cursor, Cell *cell) {
    const char *open = cursor.at;
    uint64_t line_feeds = 0;
    const char *close = find_closing_quote(cursor, &line_feeds);
    if (close && ends_cell(cursor, close + 1)) {
        *cell = (Cell){text_trim(bytes_between(open + 1, close)), true};
        cursor.at = close + 1;
        cursor.lines += line_feeds;
    } else if (close && line_feeds == 0) { // only part of the cell is quoted: "Big" Ben
        cursor.at = close;
        cursor_pass_plain(&cursor);
        *cell = (Cell){text_trim(bytes_between(open, cursor.at)), false};
    } else {
        *cell = (Cell){{open, 0}, false};
        cursor.fault = close ? QUOTES_STRAY : QUOTES_UNCLOSED;
        return cursor_pass_line(cursor);
    }
    cursor_end_cell(&cursor);
    return cursor;
}

bool cursor_at_empty_line(Cursor cursor) {
    for (const char *at = cursor.at; at < cursor.end && *at != '\n'; at++) {
        if (cursor.is_free_form && bytes_start_with(bytes_between(at, cursor.end), "\"\""))
            at++;
        else if (!is_blank(*at) && *at != cursor.separator &&
                 !(cursor.is_free_form && *at == '\x1A')) // the end-of-file mark of DOS
            return false;
    }
    return true;
}

// A colour, or a spreadsheet's error value.
static bool is_hash_value(Bytes text) {
    size_t digits = 0;
    while (digits + 1 < text.size && isxdigit((unsigned char)text.data[digits + 1]))
        digits++;
    return (digits + 1 == text.size && (digits == 6 || digits == 8)) ||
           word_is_among(text, "#N/A #DIV/0! #VALUE! #NUM! #REF! #NAME? #NULL!");
}

size_t cursor_comment_mark(Cursor cursor) {
    const char *start = cursor.at;
    cursor_pass_padding(&cursor);
    const Bytes rest = bytes_between(cursor.at, cursor.end);
    if (!bytes_start_with(rest, "#") && !bytes_start_with(rest, "%") &&
        !bytes_start_with(rest, "//") && !bytes_start_with(rest, "```"))
        return 0;
    const char *after = rest.data;
    while (after < cursor.end && *after == rest.data[0])
        after++;
    return is_hash_value(cursor_take(&cursor).text) ? 0 : (size_t)(after - start);
}

Bytes cell_unescape(Cell cell, char *buffer) {
    size_t size = 0;
    for (const char *at = cell.text.data, *end = bytes_end(cell.text); at < end; at++) {
        const bool has_next = cell.is_quoted && at + 1 < end;
        if (has_next &&
            (((*at == '"' || *at == '\\') && at[1] == '"') || (*at == '\r' && at[1] == '\n')))
            at++;
        buffer[size++] = *at;
    }
    return (Bytes){buffer, size};
}
