#include "formats/read/reader.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/read/foreign.h"
#include "formats/read/npy/header.h"
#include "formats/read/npy/npy.h"
#include "formats/read/particles/particles.h"
#include "formats/read/table/table.h"
#include "formats/read/text/lines.h"
#include "formats/read/text/words.h"

enum { JSON, TABLE, NPY, LAMMPS, XYZ, PAR };

static const struct {
    Reader reader;
    const char *aliases;
} formats[] = {
    [JSON] = {{"json", NULL}, ""},         [TABLE] = {{"table", text_table_open}, "csv tsv txt"},
    [NPY] = {{"npy", npy_open}, "numpy"},  [LAMMPS] = {{"lammps", lammps_open}, "dump lammpstrj"},
    [XYZ] = {{"xyz", xyz_open}, "extxyz"}, [PAR] = {{"par", par_open}, ""},
};

const Reader *reader_named(const char *format, Error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (word_is(bytes_of(format), formats[i].reader.name) ||
            word_is_among(bytes_of(format), formats[i].aliases))
            return &formats[i].reader;
    error_format(error, true,
                 "unknown input format \"%s\": use json, table, npy, lammps, xyz or par", format);
    return NULL;
}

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

// A table may start with a bracket too, as in "[Data]".
static bool detect_json(Source *source, bool *is_json, Error *error) {
    size_t offset = 0;
    int first = EOF, second = EOF;
    if (!peek_visible(source, &offset, &first, error))
        return false;
    if (first == EOF && offset < LINE_LIMIT)
        return error_set(error, "%s is empty", source_name(source));
    offset++;
    if (first == '[' && !peek_visible(source, &offset, &second, error))
        return false;
    *is_json = first == '{' || (first == '[' && !isalpha(second));
    return true;
}

// So that the JSON reader can say that it takes no comments.
static bool is_commented_json(Bytes text) {
    text.size = MIN_OF(text.size, FOREIGN_TEXT_PROBE);
    Bytes line = bytes_of("");
    for (bool in_block = false; text.size > 0;) {
        line = text_trim(line_take(&text));
        in_block |= bytes_start_with(line, "/*");
        if (!in_block && line.size > 0 && !strchr("#/`", line.data[0]))
            break;
        in_block &= !memmem(line.data, line.size, "*/", 2);
    }
    return word_is_among(line, "{ [ {} []") || bytes_start_with(line, "{\"") ||
           bytes_start_with(line, "[{");
}

// Old Macs, and Excel's "CSV (Macintosh)", end lines with a carriage return alone.
static bool settle_line_ends(Source *source, Error *error) {
    for (size_t at = 0; at < LINE_LIMIT; at++) {
        if (!source_extend(source, at + 1, error))
            return false;
        const Bytes head = source_window(source);
        if (at == head.size || head.data[at] == '\n')
            break;
        if (at > 0 && head.data[at - 1] == '\r' && head.data[at] != '\r')
            return source_translate_returns(source, error);
    }
    return true;
}

static bool detect_text(Source *source, size_t *format, Error *error) {
    const Lines lines = {source, 0};
    Line line = {.text = bytes_of(""), .exists = true};
    while (line.exists && line.text.size == 0 && line.next < LINE_LIMIT)
        if (!lines_peek(&lines, line.next, &line, error))
            return false;
    Bytes words = line.text;
    *format = word_is(word_take(&words), "ITEM:") ? LAMMPS : TABLE;
    uint64_t count = 0;
    if (!word_to_count(line.text, &count))
        return true;
    // The second line is peeked again after the third, which may have moved the window.
    Line second, third = {.text = bytes_of("")};
    if (!lines_peek(&lines, line.next, &second, error))
        return false;
    const bool is_whole_frame =
        count == 0 || (count == 1 && par_recognises(1, second.text, third.text));
    if (!is_whole_frame && !(lines_peek(&lines, second.next, &third, error) &&
                             lines_peek(&lines, line.next, &second, error)))
        return false;
    if (!second.exists || par_recognises(count, second.text, third.text))
        *format = PAR;
    else if (xyz_recognises(count, second.text, third.text))
        *format = XYZ;
    return true;
}

static bool detect(Source *source, size_t *format, Error *error) {
    bool is_json = false;
    if (!detect_json(source, &is_json, error))
        return false;
    *format = JSON;
    if (is_json)
        return true;
    if (!is_digit(source_window(source).data[0]) &&
        !source_extend(source, FOREIGN_SIGNATURE_SIZE, error))
        return false;
    *format = NPY;
    if (bytes_start_with(source_window(source), NPY_MAGIC))
        return true;
    if (!refuse_foreign_bytes(source, error) || !settle_line_ends(source, error) ||
        !detect_text(source, format, error))
        return false;
    if (*format != TABLE)
        return true;
    // A table is read to its end, so nothing is lost by waiting for more of a pipe.
    if (!source_extend(source, FOREIGN_TEXT_PROBE, error))
        return false;
    if (is_commented_json(source_window(source)))
        *format = JSON;
    return refuse_foreign_text(source, error);
}

const Reader *reader_choose(Source *source, const char *format, Error *error) {
    size_t found = TABLE;
    if (!format)
        return detect(source, &found, error) ? &formats[found].reader : NULL;
    const Reader *reader = reader_named(format, error);
    const bool has_lines = reader && reader->open && reader->open != npy_open;
    return !has_lines || settle_line_ends(source, error) ? reader : NULL;
}
