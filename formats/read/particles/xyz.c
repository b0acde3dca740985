// XYZ: a count, a comment, then a row for each atom. In extended XYZ the comment is a list of
// key=value pairs, which name the columns and give the box.
#include "formats/read/particles/counted_frames.h"
#include "formats/read/particles/particles.h"
#include "formats/read/text/words.h"

// The length of the key or value that `text` starts with, quotes or brackets included.
static size_t token_length(Bytes text) {
    size_t at = 0, depth = 0;
    for (bool in_quotes = false; at < text.size; at++) {
        const char c = text.data[at];
        if (in_quotes && c == '\\')
            at++;
        else if (c == '"')
            in_quotes = !in_quotes;
        else if (!in_quotes && (c == '[' || c == '{'))
            depth++;
        else if (!in_quotes && depth > 0)
            depth -= c == ']' || c == '}';
        else if (!in_quotes && (is_blank(c) || c == '='))
            break;
    }
    return MIN_OF(at, text.size);
}

static Bytes take_token(Bytes *text) {
    const Bytes token = {text->data, token_length(*text)};
    *text = text_trim(bytes_after(*text, token.size));
    const bool is_quoted = token.size >= 2 && token.data[0] == '"' && bytes_end(token)[-1] == '"';
    return is_quoted ? (Bytes){token.data + 1, token.size - 2} : token;
}

static bool find_value(Bytes comment, const char *key, Bytes *value) {
    while (comment.size > 0) {
        const Bytes name = take_token(&comment);
        if (!bytes_start_with(comment, "="))
            continue;
        comment = text_trim(bytes_after(comment, 1));
        *value = take_token(&comment);
        if (word_is(name, key))
            return true;
    }
    return false;
}

// Reads up to 9 numbers, however they are bracketed and separated, and returns how many there are.
static size_t read_array(Bytes comment, const char *key, double *values) {
    Bytes text;
    size_t count = 0;
    if (!find_value(comment, key, &text))
        return 0;
    while (text.size > 0) {
        size_t length = 0;
        while (length < text.size && !strchr(" \t,[]{}", text.data[length]))
            length++;
        if (length > 0 &&
            (count == AXES * AXES || !word_to_number((Bytes){text.data, length}, &values[count++])))
            return 0;
        text = bytes_after(text, MAX_OF(length, 1));
    }
    return count;
}

static void read_box(Bytes comment, FrameHeader *header) {
    double values[AXES * AXES];
    const size_t count = read_array(comment, "Lattice", values);
    if (count == AXES * AXES)
        memcpy(header->edges, values, sizeof header->edges);
    for (int axis = 0; count == AXES && axis < AXES; axis++)
        header->edges[axis][axis] = values[axis];
    for (size_t i = 0; (count == AXES || count == AXES * AXES) && i < count; i++)
        header->has_box |= values[i] != 0;
    if (read_array(comment, "Origin", values) == AXES)
        memcpy(header->origin, values, sizeof header->origin);
}

// ASE's vec_cell puts the box's edges after the rows, as "VEC1 x y z".
static bool read_cell_vector(Bytes line, FrameHeader *header) {
    const Bytes name = word_take(&line);
    double edge[AXES];
    if (!word_is_among(name, "VEC1 VEC2 VEC3") || leading_numbers(line, edge, AXES) != AXES)
        return false;
    memcpy(header->edges[bytes_end(name)[-1] - '1'], edge, sizeof edge);
    header->has_box |= name.data[3] == '2'; // one edge gives no area to show
    return true;
}

static Bytes take_until_colon(Bytes *text) {
    const char *colon = memchr(text->data, ':', text->size);
    const Bytes part = bytes_between(text->data, colon ? colon : bytes_end(*text));
    *text = bytes_after(*text, part.size + (colon != NULL));
    return part;
}

static bool read_properties(Bytes properties, ColumnList *columns, Error *error) {
    do {
        const Bytes rest = properties;
        const Bytes name = take_until_colon(&properties), kind = take_until_colon(&properties);
        uint64_t width = 0;
        if (!word_to_count(take_until_colon(&properties), &width) || width == 0 ||
            !word_is_among(kind, "R I S L"))
            return error_set(error,
                             "expected name:type:count in Properties, with a type of R, I, S or "
                             "L, but found \"%.*s\"",
                             EXCERPT(rest));
        const ColumnType type = word_is_among(kind, "R I") ? COLUMN_NUMBER : COLUMN_TEXT;
        const ColumnRole role = type == COLUMN_NUMBER ? particle_role(name) : ROLE_NONE;
        if (!(width == 1 ? column_list_add(columns, name, type, role, error)
                         : column_list_add_vector(columns, name, type, width, error)))
            return false;
    } while (properties.size > 0);
    return true;
}

// A symbol or a type's number, then coordinates. Some programs write bare numbers instead.
static bool starts_with_species(Bytes row) {
    const Bytes first = word_take(&row);
    const size_t numbers = leading_numbers(row, NULL, 0);
    uint64_t type = 0;
    double number = 0;
    return word_to_number(first, &number) ? word_to_count(first, &type) && numbers >= AXES
                                          : numbers >= 2;
}

// N-body programs write a count, the size of their universe, then "x y vx vy mass" and perhaps a
// name.
static bool is_planet(bool comment_is_number, Bytes row) {
    return comment_is_number && leading_numbers(row, NULL, 0) == 5;
}

static bool guess_columns(Bytes row, bool comment_is_number, FrameHeader *header, Error *error) {
    static const Column named[] = {{"species", COLUMN_TEXT, ROLE_NONE, .dates = NO_DATES},
                                   {"x", COLUMN_NUMBER, ROLE_X, .dates = NO_DATES},
                                   {"y", COLUMN_NUMBER, ROLE_Y, .dates = NO_DATES},
                                   {"z", COLUMN_NUMBER, ROLE_Z, .dates = NO_DATES}};
    if (row.size == 0)
        row = bytes_of("H 0 0 0");
    header->has_names = starts_with_species(row) && !is_planet(comment_is_number, row);
    for (size_t i = 0; row.size > 0; i++) {
        double number = 0;
        const bool is_number = word_to_number(word_take(&row), &number);
        const Column unnamed = {"", is_number ? COLUMN_NUMBER : COLUMN_TEXT, ROLE_NONE, false,
                                .dates = NO_DATES};
        const bool is_named = header->has_names && i < COUNT_OF(named) && (i == 0 || is_number);
        const Column column = is_named ? named[i] : unnamed;
        if (!column_list_add(&header->columns, bytes_of(column.name), column.type, column.role,
                             error))
            return false;
    }
    return true;
}

static bool read_header(Lines *lines, Bytes first_line, FrameHeader *header, Error *error) {
    Bytes comment, properties, row;
    if (!header_set_rows(header, lines, first_line, error) ||
        !header_take_line(lines, &comment, error))
        return false;
    read_box(comment, header);
    header_read_clock(header, comment);
    header->has_names = find_value(comment, "Properties", &properties);
    if (header->has_names)
        return read_properties(properties, &header->columns, error) ||
               lines_locate(lines, lines->consumed, error);
    double number = 0;
    const bool comment_is_number = word_to_number(comment, &number);
    return header_peek_row(header, lines, &row, error) &&
           (guess_columns(row, comment_is_number, header, error) ||
            lines_locate(lines, lines->consumed + 1, error));
}

// Whether a line is a table's header or first row, rather than a comment.
static bool heads_table(Bytes line, Bytes row) {
    if (word_count(line) != word_count(row))
        return false;
    if (!starts_with_species(row) || starts_with_species(line))
        return true;
    while (line.size > 0)
        if (word_is(word_take(&line), "x"))
            return leading_numbers(row, NULL, 0) > 0;
    return false;
}

// The second line looks like a table's header or first row, so the count must show that it is a
// comment: so many rows follow it, and then another frame. Where no row follows at all, a line of
// numbers above named atoms is a comment too.
static bool count_shows_comment(Source *source, const CountedStart *start, bool *shows,
                                Error *error) {
    enum { MOST_BUFFERED = 64 << 20 };
    Bytes second = start->second.text;
    word_take(&second);
    const bool is_above_atoms =
        leading_numbers(second, NULL, 0) > 0 && leading_numbers(start->third.text, NULL, 0) == 0;
    const size_t width = word_count(start->third.text),
                 reach = source_is_mapped(source) ? SIZE_MAX : MOST_BUFFERED;
    const Lines lines = {source, 0};
    Line line = start->second;
    uint64_t rows = 0, count = 0;
    while (line.exists && line.next < reach && rows <= start->count) {
        if (!lines_peek(&lines, line.next, &line, error))
            return false;
        if (line.text.size > 0 &&
            (word_count(line.text) != width || bytes_start_with(line.text, "VEC1")))
            break;
        rows += line.text.size > 0;
    }
    *shows = rows == start->count && (is_above_atoms || word_to_count(line.text, &count));
    return true;
}

bool xyz_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    CountedStart start;
    if (!peek_counted_start(source, true, &start, error))
        return false;
    const Bytes second = start.second.text, third = start.third.text;
    Bytes value;
    *matches = start.has_count;
    if (!start.has_count || find_value(second, "Properties", &value) ||
        find_value(second, "Lattice", &value))
        return true;
    const bool has_species = starts_with_species(third);
    const size_t numbers = leading_numbers(third, NULL, 0);
    const bool is_commented_table = start.follows_comment && (numbers > 0 || !has_species);
    if (is_commented_table || (start.count > 0 && !has_species && numbers < 2))
        *matches = false;
    else if (start.count == 0)
        *matches = word_count(second) == 0 || leading_numbers(second, NULL, 0) < word_count(second);
    else if (heads_table(second, third))
        return count_shows_comment(source, &start, matches, error);
    return true;
}

Series *xyz_open(Source *source, ReadOptions context, Error *error) {
    return counted_frames_open(source, (CountedFormat){false, read_header, read_cell_vector},
                               context, error);
}
