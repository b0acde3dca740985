// LAMMPS text dumps, as `dump atom` and `dump custom` write them.
#include <math.h>

#include "formats/read/particles/particles.h"
#include "formats/read/particles/trajectory.h"
#include "formats/read/text/words.h"

// Removes `words` from the start of `text`, if they are there.
static bool take_words(Bytes *text, const char *words) {
    Bytes rest = *text;
    for (Bytes expected = bytes_of(words); expected.size > 0;) {
        if (!words_match(word_take(&rest), word_take(&expected)))
            return false;
    }
    *text = rest;
    return true;
}

static bool take_filled_line(Lines *lines, Bytes *text, Error *error) {
    do {
        if (!header_take_line(lines, text, error))
            return false;
    } while (text->size == 0);
    return true;
}

// The lines hold the bounds of the box's bounding box, then the tilts xy, xz and yz.
static void set_tilted_box(FrameHeader *header, double lines[AXES][4]) {
    const double xy = lines[0][2], xz = lines[1][2], yz = lines[2][2];
    const double below[AXES] = {fmin(xy, 0) + fmin(xz, 0), fmin(yz, 0), 0};
    const double above[AXES] = {fmax(xy, 0) + fmax(xz, 0), fmax(yz, 0), 0};
    for (int axis = 0; axis < AXES; axis++) {
        header->origin[axis] = lines[axis][0] - below[axis];
        header->edges[axis][axis] = lines[axis][1] - above[axis] - header->origin[axis];
    }
    header->edges[1][0] = xy;
    header->edges[2][0] = xz;
    header->edges[2][1] = yz;
}

// Each line holds an edge vector, then one coordinate of the origin.
static void set_general_box(FrameHeader *header, double lines[AXES][4]) {
    for (int axis = 0; axis < AXES; axis++) {
        memcpy(header->edges[axis], lines[axis], sizeof header->edges[axis]);
        header->origin[axis] = lines[axis][AXES];
    }
}

static bool read_box(Lines *lines, Bytes style, FrameHeader *header, Error *error) {
    const bool is_general = take_words(&style, "abc origin");
    const size_t width = is_general ? 4 : 2 + (size_t)take_words(&style, "xy xz yz");
    double numbers[AXES][4] = {{0}};
    for (int axis = 0; axis < AXES; axis++) {
        Bytes text;
        if (!take_filled_line(lines, &text, error))
            return false;
        if (leading_numbers(text, numbers[axis], width) < width)
            return lines_error(lines, error, "expected %zu numbers for the box, but found \"%.*s\"",
                               width, EXCERPT(text));
    }
    (is_general ? set_general_box : set_tilted_box)(header, numbers);
    header->has_box = true;
    return true;
}

// The first of two columns that there is, or the number of columns.
static size_t find_either(const ColumnList *columns, const char *first, const char *second) {
    const size_t found = column_list_find(columns, first);
    return found < columns->count ? found : column_list_find(columns, second);
}

// Wrapped coordinates come first, since they are the ones inside the box.
static bool choose_coordinate(FrameHeader *header, int axis, Error *error) {
    static const struct {
        const char *plain, *scaled, *unwrapped, *scaled_unwrapped;
    } names[AXES] = {{"x", "xs", "xu", "xsu"}, {"y", "ys", "yu", "ysu"}, {"z", "zs", "zu", "zsu"}};
    ColumnList *columns = &header->columns;
    const ColumnRole role = ROLE_X + (unsigned)axis;
    const size_t count = columns->count;
    const size_t fraction = find_either(columns, names[axis].scaled, names[axis].scaled_unwrapped);
    const bool has_wrapped = find_either(columns, names[axis].plain, names[axis].scaled) < count;
    const size_t real =
        column_list_find(columns, has_wrapped ? names[axis].plain : names[axis].unwrapped);
    const ScaledAxis scaled = {fraction < count, fraction < count && real == count, fraction,
                               count};
    header->scaled[axis] = scaled;
    if (scaled.has_fraction)
        columns->items[fraction].type = COLUMN_NUMBER;
    if (real < count)
        columns->items[real] = (Column){columns->items[real].name, COLUMN_NUMBER, role, false};
    if (!scaled.is_derived)
        return true;
    if (!header->has_box)
        return error_set(error, "scaled coordinates need an ITEM: BOX BOUNDS before them");
    return column_list_add(columns, bytes_of(names[axis].plain), COLUMN_NUMBER, role, error);
}

static bool name_columns(FrameHeader *header, Bytes names, Error *error) {
    if (word_count(names) == 0) // old versions name no columns, and these are `dump atom`'s
        names = bytes_of("id type xs ys zs");
    for (Bytes name = word_take(&names); name.size > 0; name = word_take(&names)) {
        const ColumnType type =
            word_is_among(name, "element typelabel") ? COLUMN_TEXT : COLUMN_NUMBER;
        if (!column_list_add(&header->columns, name, type, particle_role(name), error))
            return false;
    }
    header->has_names = true;
    return true;
}

static bool read_columns(Lines *lines, Bytes names, FrameHeader *header, Error *error) {
    if (!name_columns(header, names, error))
        return lines_locate(lines, lines->consumed, error);
    Bytes row;
    if (!header_peek_row(header, lines, &row, error))
        return false;
    for (size_t i = 0; i < header->columns.count; i++) { // types may be written as labels
        const Bytes word = word_take(&row);
        double number = 0;
        if (word.size > 0 && !word_to_number(word, &number) &&
            header->columns.items[i].role == ROLE_NONE)
            header->columns.items[i].type = COLUMN_TEXT;
    }
    for (int axis = 0; axis < AXES; axis++)
        if (!choose_coordinate(header, axis, error))
            return lines_locate(lines, lines->consumed, error);
    return true;
}

static bool read_header(Lines *lines, Bytes text, FrameHeader *header, Error *error) {
    bool has_count = false, is_in_unused_item = false; // such as TIMESTEP, TIME and UNITS
    for (bool ok = true; ok; ok = ok && take_filled_line(lines, &text, error)) {
        if (!take_words(&text, "ITEM:")) {
            ok = is_in_unused_item ||
                 lines_error(lines, error, "expected ITEM:, but found \"%.*s\"", EXCERPT(text));
            continue;
        }
        is_in_unused_item = false;
        if (take_words(&text, "ATOMS"))
            return has_count ? read_columns(lines, text, header, error)
                             : lines_error(lines, error, "expected ITEM: NUMBER OF ATOMS first");
        if (take_words(&text, "NUMBER OF ATOMS"))
            ok = has_count = take_filled_line(lines, &text, error) &&
                             header_set_rows(header, lines, text, error);
        else if (take_words(&text, "BOX BOUNDS"))
            ok = read_box(lines, text, header, error);
        else if (take_words(&text, "NUMBER OF") || take_words(&text, "DIMENSION"))
            ok = lines_error(lines, error,
                             "this dump holds no atoms: use `dump atom` or `dump custom`");
        else
            is_in_unused_item = true;
    }
    return false;
}

bool lammps_probe(Source *source, bool *matches, Error *error) {
    Line line;
    if (!lines_peek_filled(&(Lines){source, 0}, &line, error))
        return false;
    *matches = word_is(word_take(&line.text), "ITEM:");
    return true;
}

Series *lammps_open(Source *source, ReadOptions context, Error *error) {
    return trajectory_open(source, read_header, context, error);
}
