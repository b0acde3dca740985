#include "formats/read/json/json_probe.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/read/text/lines.h"
#include "formats/read/text/words.h"

// The first byte from `*offset` on that is not white space, and its offset; EOF if none is near.
static bool peek_visible(Source *source, size_t *offset, int *visible, Error *error) {
    for (*visible = EOF; *offset < LINE_LIMIT; ++*offset) {
        if (!source_extend(source, *offset + 1, error))
            return false;
        if (*offset == source_window(source).size)
            break;
        const int byte = (uint8_t)source_window(source).data[*offset];
        if (byte != '\n' && !is_blank((char)byte)) {
            *visible = byte;
            break;
        }
    }
    return true;
}

enum { MOST_COMMENT_BYTES = 16 << 10 };

// The line at `*offset`, which moves past it. A carriage return ends a line too.
static bool peek_line(Source *source, size_t *offset, Bytes *line, Error *error) {
    size_t end = *offset;
    for (; end < MOST_COMMENT_BYTES; end++) {
        if (!source_extend(source, end + 1, error))
            return false;
        const Bytes window = source_window(source);
        if (end == window.size || window.data[end] == '\n' || window.data[end] == '\r')
            break;
    }
    *line = text_trim((Bytes){source_window(source).data + *offset, end - *offset});
    *offset = end < source_window(source).size ? end + 1 : MOST_COMMENT_BYTES;
    return true;
}

static bool probe_after_comments(Source *source, bool *matches, Error *error) {
    Bytes line = bytes_of("");
    bool in_block = false;
    for (size_t offset = 0; offset < MOST_COMMENT_BYTES;) {
        if (!peek_line(source, &offset, &line, error))
            return false;
        in_block |= bytes_start_with(line, "/*");
        if (!in_block && line.size > 0 && !strchr("#/`", line.data[0]))
            break;
        in_block &= !memmem(line.data, line.size, "*/", 2);
    }
    *matches = word_is_among(line, "{ [ {} []") || bytes_start_with(line, "{\"") ||
               bytes_start_with(line, "[{");
    return true;
}

bool json_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    size_t offset = 0;
    int first = EOF, second = EOF;
    if (!peek_visible(source, &offset, &first, error))
        return false;
    if (first == EOF && offset < LINE_LIMIT)
        return error_set(error, "%s is empty", source_name(source));
    if (first == '#' || first == '/' || first == '`')
        return probe_after_comments(source, matches, error);
    offset++;
    if (first == '[' && !peek_visible(source, &offset, &second, error))
        return false;
    *matches = first == '{' || (first == '[' && !isalpha(second)); // a table may start "[Data]"
    return true;
}
