#include "formats/read/molecules/psf.h"

#include <inttypes.h>

#include "formats/read/molecules/atom_rows.h"
#include "formats/read/molecules/elements.h"

enum { SERIAL, SEGMENT, RESID, RESNAME, NAME, TYPE, CHARGE, MASS, ELEMENT };

// All but the element are in the order of a line's words.
static const AtomColumn COLUMNS[] = {
    {"serial", ATOM_SERIAL}, {"segment", ATOM_TEXT}, {"resid", ATOM_INTEGER},
    {"resname", ATOM_TEXT},  {"name", ATOM_TEXT},    {"type", ATOM_TEXT},
    {"charge", ATOM_NUMBER}, {"mass", ATOM_NUMBER},  {"element", ATOM_TEXT},
};

static bool read_count(Lines *lines, uint64_t *count, Error *error) {
    for (Line line; lines_take(lines, &line, error);) {
        if (!line.exists)
            return lines_error(lines, error, "the file ends before its !NATOM line");
        if (word_to_count(word_take(&line.text), count) && word_is(word_take(&line.text), "!NATOM"))
            return true;
    }
    return false;
}

static void cut_into_cells(Bytes line, bool has_segment, Bytes *cells) {
    for (size_t i = 0; i < ELEMENT; i++)
        cells[i] = i != SEGMENT || has_segment ? word_take(&line) : bytes_of("");
    cells[ELEMENT] = element_of_atom(cells[NAME], cells[RESNAME]);
}

static bool starts_like_number(Bytes word) {
    return word.size > 0 && (is_digit(word.data[0]) || word.data[0] == '-');
}

static bool read_atoms(Lines *lines, uint64_t count, AtomRows *rows, Error *error) {
    for (uint64_t row = 0; row < count; row++) {
        Line line;
        if (!lines_take(lines, &line, error))
            return false;
        Bytes cells[COUNT_OF(COLUMNS)];
        cut_into_cells(line.text, true, cells);
        if (!starts_like_number(cells[RESID]))
            cut_into_cells(line.text, false, cells);
        if (!starts_like_number(cells[RESID]) || !word_to_number(cells[MASS], &(double){0}))
            return lines_error(
                lines, error,
                "expected atom %" PRIu64 " of %" PRIu64
                ", with its residue, name, type, charge and mass, but found \"%.*s\"",
                row + 1, count, EXCERPT(line.text));
        if (!atom_rows_add(rows, lines, cells, error))
            return false;
    }
    return true;
}

Table *psf_read(Source *source, ColumnList *columns, Error *error) {
    Lines lines = {source, 0};
    uint64_t count = 0;
    AtomRows rows;
    const bool ok = atom_rows_start(&rows, COLUMNS, COUNT_OF(COLUMNS), NULL, error) &&
                    atom_columns_list(COLUMNS, COUNT_OF(COLUMNS), columns, error) &&
                    read_count(&lines, &count, error) && read_atoms(&lines, count, &rows, error);
    return atom_rows_finish(&rows, ok, error);
}
