// LAMMPS text dumps, as `dump atom` and `dump custom` write them.
#include <math.h>

#include "formats/read/particles/counted_frames.h"
#include "formats/read/particles/particles.h"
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

// Another frame may start inside any line, or at the start of one that must hold a value.
static bool take_filled_line(Lines *lines, FrameHeader *header, bool is_value, Bytes *text,
                             Error *error) {
    *text = (Bytes){0};
    Line line;
    if (!lines_peek_filled(lines, &line, error))
        return false;
    const char *next = find_dump_frame(line.text);
    if (next && (is_value || next > line.text.data))
        return header_cut_by_next(header, lines, next, error);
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
        if (!take_filled_line(lines, header, true, &text, error))
            return false;
        if (leading_numbers(text, numbers[axis], width) < width)
            return lines_error(lines, error, "expected %zu numbers for the box, but found \"%.*s\"",
                               width, EXCERPT(text));
    }
    (is_general ? set_general_box : set_tilted_box)(header, numbers);
    header->has_box = true;
    return true;
}

// The ways to dump a position.
typedef enum {
    WRAPPED,
    SCALED,
    UNWRAPPED,
    SCALED_UNWRAPPED,
    IMAGE_FLAG,
    POSITION_KINDS
} PositionKind;

static const char *const POSITION_NAMES[POSITION_KINDS][AXES] = {{"x", "y", "z"},
                                                                 {"xs", "ys", "zs"},
                                                                 {"xu", "yu", "zu"},
                                                                 {"xsu", "ysu", "zsu"},
                                                                 {"ix", "iy", "iz"}};

static size_t find_position(const FrameHeader *header, PositionKind kind, int axis) {
    return column_list_find(&header->columns, POSITION_NAMES[kind][axis]);
}

static bool has_position(const FrameHeader *header, PositionKind kind, int axis) {
    return find_position(header, kind, axis) < header_cell_count(header);
}

static void add_term(FrameHeader *header, DerivedColumn *sum, PositionKind kind, int axis,
                     double weight) {
    if (!has_position(header, kind, axis)) {
        sum->missing = sum->missing ? sum->missing : POSITION_NAMES[kind][axis];
        return;
    }
    sum->columns[sum->count] = find_position(header, kind, axis);
    header->columns.items[sum->columns[sum->count]].type = COLUMN_NUMBER;
    sum->weights[sum->count++] = weight;
}

// Adds the part along `axis` of each edge, times the column that measures along that edge.
static void add_edges(FrameHeader *header, DerivedColumn *sum, PositionKind kind, int axis) {
    for (int edge = 0; edge < AXES; edge++) {
        const bool falls_back = kind == SCALED && !has_position(header, SCALED, edge) &&
                                has_position(header, SCALED_UNWRAPPED, edge);
        if (header->edges[edge][axis] != 0)
            add_term(header, sum, falls_back ? SCALED_UNWRAPPED : kind, edge,
                     header->edges[edge][axis]);
    }
}

static bool add_derived(FrameHeader *header, DerivedColumn sum, const char *name, ColumnRole role,
                        Error *error) {
    if (!column_list_add(&header->columns, bytes_of(name), COLUMN_NUMBER, role, error))
        return false;
    header->derived[header->derived_count++] = sum;
    return true;
}

// Wrapped coordinates come first, since they are the ones inside the box.
static bool choose_coordinate(FrameHeader *header, int axis, Error *error) {
    const ColumnRole role = ROLE_X + (unsigned)axis;
    const bool is_scaled = has_position(header, SCALED, axis);
    const PositionKind kind =
        is_scaled || has_position(header, WRAPPED, axis) ? WRAPPED : UNWRAPPED;
    if (has_position(header, kind, axis)) {
        Column *column = &header->columns.items[find_position(header, kind, axis)];
        column->type = COLUMN_NUMBER;
        column->role = role;
        return true;
    }
    if (!is_scaled && !has_position(header, SCALED_UNWRAPPED, axis))
        return true;
    if (!header->has_box)
        return error_set(error, "scaled coordinates need an ITEM: BOX BOUNDS before them");
    DerivedColumn sum = {.offset = header->origin[axis]};
    add_edges(header, &sum, SCALED, axis);
    return add_derived(header, sum, POSITION_NAMES[WRAPPED][axis], role, error);
}

// Gives a wrapped coordinate its unwrapped twin, from the image flags or else from xsu.
static bool unwrap_coordinate(FrameHeader *header, int axis, Error *error) {
    const bool is_real = has_position(header, WRAPPED, axis),
               has_flag = has_position(header, IMAGE_FLAG, axis);
    if (!header->has_box || has_position(header, UNWRAPPED, axis) ||
        !(is_real || has_position(header, SCALED, axis)) ||
        !(has_flag || has_position(header, SCALED_UNWRAPPED, axis)))
        return true;
    DerivedColumn sum = {.offset = has_flag && is_real ? 0 : header->origin[axis]};
    if (has_flag && is_real)
        add_term(header, &sum, WRAPPED, axis, 1);
    else
        add_edges(header, &sum, has_flag ? SCALED : SCALED_UNWRAPPED, axis);
    if (has_flag)
        add_edges(header, &sum, IMAGE_FLAG, axis);
    return add_derived(header, sum, POSITION_NAMES[UNWRAPPED][axis], ROLE_NONE, error);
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
    for (int axis = 0; axis < AXES; axis++)
        if (!unwrap_coordinate(header, axis, error))
            return lines_locate(lines, lines->consumed, error);
    return true;
}

static bool read_header(Lines *lines, Bytes text, FrameHeader *header, Error *error) {
    bool has_count = false, is_in_other_item = false, is_step = false, is_time = false;
    for (bool ok = true; ok; ok = ok && take_filled_line(lines, header, false, &text, error)) {
        if (!take_words(&text, "ITEM:")) {
            header->has_step |= is_step && word_to_count(word_take(&text), &header->step);
            header->has_time |=
                is_time && word_to_number(text, &header->time) && isfinite(header->time);
            ok = is_in_other_item || text.data[0] == '#' ||
                 lines_error(lines, error, "expected ITEM:, but found \"%.*s\"", EXCERPT(text));
            is_step = is_time = false;
            continue;
        }
        is_step = take_words(&text, "TIMESTEP");
        is_time = take_words(&text, "TIME");
        is_in_other_item = is_step || is_time;
        if (is_in_other_item)
            continue;
        if (take_words(&text, "ATOMS"))
            return has_count ? read_columns(lines, text, header, error)
                             : lines_error(lines, error, "expected ITEM: NUMBER OF ATOMS first");
        if (take_words(&text, "NUMBER OF ATOMS"))
            ok = has_count = take_filled_line(lines, header, true, &text, error) &&
                             header_set_rows(header, lines, text, error);
        else if (take_words(&text, "BOX BOUNDS"))
            ok = read_box(lines, text, header, error);
        else if (take_words(&text, "NUMBER OF") || take_words(&text, "DIMENSION"))
            ok = lines_error(lines, error,
                             "this dump holds no atoms: use `dump atom` or `dump custom`");
        else
            is_in_other_item = true; // such as UNITS
    }
    return false;
}

bool lammps_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    Line line;
    bool follows_comment = false;
    if (!peek_first_content(source, &line, &follows_comment, error))
        return false;
    *matches = word_is(word_take(&line.text), "ITEM:");
    return true;
}

Series *lammps_open(Source *source, ReadOptions context, Error *error) {
    return counted_frames_open(source, (CountedFormat){true, read_header, NULL}, context, error);
}
