// GROMACS .gro: each frame is a title, a count, a line of fixed columns for each atom, and the box.
#include <inttypes.h>

#include "formats/read/molecules/atom_rows.h"
#include "formats/read/molecules/elements.h"
#include "formats/read/molecules/molecules.h"
#include "formats/read/particles/trajectory.h"

enum { LABEL_WIDTH = 5, X_START = 4 * LABEL_WIDTH, ELEMENT = AXES };

// The velocities are left out where the first atom has none.
static const AtomColumn COLUMNS[] = {
    {"x", ATOM_COORDINATE},  {"y", ATOM_COORDINATE},  {"z", ATOM_COORDINATE},
    {"element", ATOM_TEXT},  {"name", ATOM_TEXT},     {"resname", ATOM_TEXT},
    {"resid", ATOM_INTEGER}, {"serial", ATOM_SERIAL}, {"vx", ATOM_NUMBER},
    {"vy", ATOM_NUMBER},     {"vz", ATOM_NUMBER},
};

// Any precision may be written, so numbers are as wide as their points are apart. 0 for a line that
// has no three such numbers.
static size_t number_width(Bytes line) {
    const Bytes numbers = bytes_after(line, MIN_OF(line.size, X_START));
    const char *first = memchr(numbers.data, '.', numbers.size);
    const char *second =
        first ? memchr(first + 1, '.', (size_t)(bytes_end(line) - first - 1)) : NULL;
    const size_t width = second ? (size_t)(second - first) : 0;
    for (size_t axis = 0; axis < AXES; axis++)
        if (!word_to_number(fixed_field(numbers, axis * width, width), &(double){0}))
            return 0;
    return numbers.size >= AXES * width ? width : 0;
}

static bool add_atom(AtomRows *rows, const Lines *lines, Bytes line, size_t width,
                     const bool *wanted, Error *error) {
    const Bytes residue = fixed_field(line, 5, LABEL_WIDTH),
                name = fixed_field(line, 10, LABEL_WIDTH);
    const Bytes cells[COUNT_OF(COLUMNS)] = {
        fixed_field(line, X_START, width),
        fixed_field(line, X_START + width, width),
        fixed_field(line, X_START + 2 * width, width),
        wanted[ELEMENT] ? element_of_atom(name, residue) : name,
        name,
        residue,
        fixed_field(line, 0, LABEL_WIDTH),
        fixed_field(line, 15, LABEL_WIDTH),
        fixed_field(line, X_START + 3 * width, width),
        fixed_field(line, X_START + 4 * width, width),
        fixed_field(line, X_START + 5 * width, width),
    };
    return atom_rows_add(rows, lines, cells, error);
}

// The diagonal comes first, and then any other components, edge by edge.
static bool read_box(Bytes line, FrameHeader *header) {
    enum { WIDTH = 10 };
    static const size_t PLACES[AXES][AXES] = {{0, 3, 4}, {5, 1, 6}, {7, 8, 2}};
    double values[AXES * AXES] = {0};
    size_t count = leading_numbers(line, values, COUNT_OF(values));
    if (count != word_count(line)) { // large numbers touch
        for (count = 0; count < COUNT_OF(values) && count * WIDTH < line.size; count++)
            if (!word_to_number(fixed_field(line, count * WIDTH, WIDTH), &values[count]))
                return false;
    }
    for (size_t edge = 0; edge < AXES; edge++)
        for (size_t axis = 0; axis < AXES; axis++)
            header->edges[edge][axis] = values[PLACES[edge][axis]];
    header->has_box = values[0] > 0 && values[1] > 0;
    return count == AXES || count == COUNT_OF(values);
}

// A title may be blank, and blank lines may come before one.
static bool read_header(Trajectory *self, uint64_t frame, Error *error) {
    (void)frame;
    Lines *lines = &self->lines;
    Line title, count = {.text = bytes_of("")};
    do {
        if (!lines_take(lines, &title, error))
            return false;
        if (!title.exists)
            return true;
        header_read_clock(&self->header, title.text);
        if (!lines_peek(lines, 0, &count, error))
            return false;
    } while (title.text.size == 0 && !word_to_count(count.text, &(uint64_t){0}));
    if (!count.exists)
        return trajectory_fail_at_end(self, error);
    lines_consume(lines, count.next, 1);
    return self->is_at_rows = header_set_rows(&self->header, lines, count.text, error);
}

// Passes over the atoms where `rows` is NULL. The box is the frame's last line.
static bool take_atoms(Trajectory *self, AtomRows *rows, const bool *wanted, Error *error) {
    Lines *lines = &self->lines;
    size_t width = 0;
    for (uint64_t row = 0;; row++) {
        Line line;
        if (!lines_peek(lines, 0, &line, error))
            return false;
        const Bytes text = line_with_indent(lines, 0, line);
        const bool is_ended = line.exists && text.data[line.next - 1] == '\n';
        lines_consume(lines, line.next, line.exists);
        if (row == self->header.rows && read_box(text, &self->header))
            return true;
        if (!is_ended)
            return trajectory_fail_at_end(self, error);
        if (row == self->header.rows)
            return lines_error(lines, error,
                               "expected the 3 or 9 numbers of the box after %" PRIu64
                               " atoms, but found \"%.*s\"; is the count wrong?",
                               row, EXCERPT(line.text));
        width = row == 0 ? number_width(text) : width;
        if (width == 0 || text.size < X_START + AXES * width)
            return lines_error(lines, error,
                               "expected atom %" PRIu64 " of %" PRIu64
                               ", with x, y and z from column 21, but found \"%.*s\"",
                               row + 1, self->header.rows, EXCERPT(line.text));
        if (rows && !add_atom(rows, lines, text, width, wanted, error))
            return false;
    }
}

static bool take_rows(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    (void)frame;
    if (!table)
        return take_atoms(self, NULL, NULL, error);
    AtomRows rows;
    const bool ok = atom_rows_start(&rows, COLUMNS, self->first.columns.count, wanted, error) &&
                    take_atoms(self, &rows, wanted, error);
    return (*table = atom_rows_finish(&rows, ok, error)) != NULL;
}

// A table of numbers may have such columns, but no names among them.
bool gro_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    const Lines lines = {source, 0};
    Line title, count, atom;
    *matches = false;
    if (!lines_peek(&lines, 0, &title, error) || !lines_peek(&lines, title.next, &count, error))
        return false;
    if (!word_to_count(count.text, &(uint64_t){0}))
        return true;
    if (!lines_peek(&lines, count.next, &atom, error))
        return false;
    const Bytes text = line_with_indent(&lines, count.next, atom);
    *matches = number_width(text) > 0 && is_digit(text.data[LABEL_WIDTH - 1]) &&
               word_to_count(fixed_field(text, 0, LABEL_WIDTH), &(uint64_t){0}) &&
               word_to_count(fixed_field(text, 15, LABEL_WIDTH), &(uint64_t){0}) &&
               is_digit(text.data[X_START - 1]) &&
               leading_numbers(text, NULL, 0) < word_count(text);
    return true;
}

static bool list_columns(Trajectory *self, Error *error) {
    Line atom;
    if (!lines_peek(&self->lines, 0, &atom, error))
        return false;
    const Bytes text = line_with_indent(&self->lines, 0, atom);
    const size_t width = number_width(text);
    const bool has_velocity = width > 0 && text.size >= X_START + 2 * AXES * width;
    self->first.has_names = true;
    return atom_columns_list(COLUMNS, COUNT_OF(COLUMNS) - (has_velocity ? 0 : AXES),
                             &self->first.columns, error);
}

Series *gro_open(Source *source, ReadOptions options, Error *error) {
    Trajectory *self = trajectory_create(
        sizeof *self, (TrajectoryMethods){read_header, take_rows, NULL}, source, options, error);
    return self ? trajectory_finish_opening(self, trajectory_start(self, error) &&
                                                      list_columns(self, error))
                : NULL;
}
