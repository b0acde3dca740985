#include "formats/read/text/lines.h"

#include <inttypes.h>

#include "formats/read/text/words.h"

bool line_limit_error(Error *error) {
    return error_set(error, "the line is longer than the limit of 1 MiB");
}

bool lines_locate(const Lines *lines, uint64_t line, Error *error) {
    return error_prefix(error, "%s:%" PRIu64, source_name(lines->source), line);
}

// Where the line that starts at `offset` ends, past its line feed.
static bool find_line_end(const Lines *lines, size_t offset, size_t *next, Error *error) {
    for (size_t searched = offset;;) {
        const Bytes window = source_window(lines->source);
        const size_t reach = MIN_OF(window.size, offset + LINE_LIMIT + 1);
        const char *feed = memchr(window.data + searched, '\n', reach - searched);
        *next = feed ? (size_t)(feed - window.data) + 1 : reach;
        if (!feed && reach - offset > LINE_LIMIT)
            break;
        if (feed || source_is_complete(lines->source))
            return true;
        searched = reach;
        if (!source_extend(lines->source, reach + 1, error))
            return false;
    }
    uint64_t line = lines->consumed + 1;
    for (size_t i = 0; i < offset; i++)
        line += source_window(lines->source).data[i] == '\n';
    line_limit_error(error);
    return lines_locate(lines, line, error);
}

bool lines_peek(const Lines *lines, size_t offset, Line *line, Error *error) {
    if (!find_line_end(lines, offset, &line->next, error))
        return false;
    Bytes text = {source_window(lines->source).data + offset, line->next - offset};
    line->exists = text.size > 0;
    text.size -= line->exists && text.data[text.size - 1] == '\n';
    line->text = text_trim(text);
    return true;
}

bool lines_peek_filled(const Lines *lines, Line *line, Error *error) {
    *line = (Line){.text = bytes_of(""), .exists = true};
    while (line->exists && line->text.size == 0 && line->next < LINE_LIMIT)
        if (!lines_peek(lines, line->next, line, error))
            return false;
    return true;
}

bool lines_take(Lines *lines, Line *line, Error *error) {
    if (!lines_peek(lines, 0, line, error))
        return false;
    lines_consume(lines, line->next, line->exists);
    return true;
}

bool lines_take_filled(Lines *lines, Line *line, Error *error) {
    do {
        if (!lines_take(lines, line, error))
            return false;
    } while (line->exists && line->text.size == 0);
    return true;
}

static bool is_filled(const char *line, const char *end) {
    while (line < end && is_blank(*line))
        line++;
    return line < end && *line != '\n';
}

bool lines_measure(const Lines *lines, uint64_t filled_lines, size_t size, LineSpan *span,
                   Error *error) {
    LineSpan found = {.shortest_line = SIZE_MAX};
    Bytes window = source_window(lines->source);
    while (found.filled_lines < filled_lines && found.size < size) {
        const size_t reach = MIN_OF(window.size - found.size, LINE_LIMIT);
        const char *feed = memchr(window.data + found.size, '\n', reach);
        size_t next = feed ? (size_t)(feed - window.data) + 1 : 0;
        if (!feed) {
            if (!find_line_end(lines, found.size, &next, error))
                return false;
            if (next == found.size)
                break;
            window = source_window(lines->source);
        }
        found.filled_lines += is_filled(window.data + found.size, window.data + next);
        found.lines++;
        found.shortest_line = MIN_OF(found.shortest_line, next - found.size);
        found.size = next;
    }
    *span = found;
    return true;
}

void lines_consume(Lines *lines, size_t size, uint64_t count) {
    source_consume(lines->source, size);
    lines->consumed += count;
}
