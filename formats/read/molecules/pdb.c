// PDB, version 3.3, and as simulation programs write it: each MODEL, or the atoms up to each END,
// is a frame.
#include "formats/read/molecules/atom_rows.h"
#include "formats/read/molecules/elements.h"
#include "formats/read/molecules/molecules.h"
#include "formats/read/particles/trajectory.h"

enum { RECORD_WIDTH = 6, X_START = 30, COORDINATE_WIDTH = 8, Z_END = 54, ELEMENT = AXES };

static const AtomColumn COLUMNS[] = {
    {"x", ATOM_COORDINATE},     {"y", ATOM_COORDINATE},   {"z", ATOM_COORDINATE},
    {"element", ATOM_TEXT},     {"name", ATOM_TEXT},      {"resname", ATOM_TEXT},
    {"resid", ATOM_INTEGER},    {"chain", ATOM_TEXT},     {"segment", ATOM_TEXT},
    {"occupancy", ATOM_NUMBER}, {"bfactor", ATOM_NUMBER}, {"altloc", ATOM_TEXT},
    {"record", ATOM_TEXT},      {"serial", ATOM_SERIAL},
};

typedef struct {
    Trajectory trajectory;
    bool needs_end; // the frame has a HEADER or a MODEL, whose writers end it
} Pdb;

// A serial number of six digits takes the last column of "ATOM  ".
static bool is_atom(Bytes line) {
    return bytes_start_with(line, "ATOM ") || bytes_start_with(line, "HETATM");
}

static bool is_record(Bytes line, const char *name) {
    return bytes_start_with(line, name) && fixed_field(line, 0, RECORD_WIDTH).size == strlen(name);
}

static Bytes coordinate_field(Bytes line, size_t axis) {
    return fixed_field(line, X_START + axis * COORDINATE_WIDTH, COORDINATE_WIDTH);
}

// PDBQT has a charge before the element's columns, and in them a type: "NA" is a nitrogen.
static Bytes element_of_line(Bytes line, Bytes name, Bytes residue) {
    const Bytes before = fixed_field(line, 70, 6),
                stated = element_of_symbol(fixed_field(line, 76, 2));
    return stated.size > 0 && !memchr(before.data, '.', before.size)
               ? stated
               : element_of_atom(name, residue);
}

static bool add_atom(AtomRows *rows, const Lines *lines, Bytes line, const bool *wanted,
                     Error *error) {
    // CHARMM's residues have a fourth letter, in a column that the standard leaves blank.
    const Bytes name = fixed_field(line, 12, 4), residue = fixed_field(line, 17, 4);
    const Bytes cells[COUNT_OF(COLUMNS)] = {
        coordinate_field(line, 0),
        coordinate_field(line, 1),
        coordinate_field(line, 2),
        wanted[ELEMENT] ? element_of_line(line, name, residue) : name,
        name,
        residue,
        fixed_field(line, 22, 4),
        fixed_field(line, 21, 1),
        fixed_field(line, 72, 4),
        fixed_field(line, 54, 6),
        fixed_field(line, 60, 6),
        fixed_field(line, 16, 1),
        bytes_of(line.data[0] == 'A' ? "ATOM" : "HETATM"),
        line.data[0] == 'A' ? fixed_field(line, 4, 7) : fixed_field(line, 6, 5),
    };
    return atom_rows_add(rows, lines, cells, error);
}

// A structure that is no crystal has a cell of 1 x 1 x 1.
static void read_cell(Bytes line, FrameHeader *header) {
    double lengths[AXES], cosines[AXES];
    for (size_t axis = 0; axis < AXES; axis++) {
        double degrees = 0;
        if (!word_to_number(fixed_field(line, 6 + 9 * axis, 9), &lengths[axis]) ||
            !word_to_number(fixed_field(line, 33 + 7 * axis, 7), &degrees))
            return;
        cosines[axis] = cosine_of_degrees(degrees);
    }
    if (lengths[0] != 1 || lengths[1] != 1 || lengths[2] != 1)
        header_set_cell(header, lengths, cosines);
}

// For the line last taken, which is no atom.
static bool read_other_record(Trajectory *self, Bytes line, Error *error) {
    if (memchr(line.data, '\0', line.size))
        return lines_error(&self->lines, error, "the file is damaged: this line is no text");
    if (is_record(line, "CRYST1"))
        read_cell(line, &self->header);
    if ((is_record(line, "TITLE") || is_record(line, "REMARK")) &&
        memchr(line.data, '=', line.size) &&
        (line.data[0] == 'T' || memmem(line.data, line.size, "time =", strlen("time ="))))
        header_read_clock(&self->header, line);
    return true;
}

static bool read_header(Trajectory *self, uint64_t frame, Error *error) {
    Pdb *pdb = (Pdb *)self;
    // One CRYST1 may stand for all models.
    self->header.has_box = self->first.has_box;
    memcpy(self->header.edges, self->first.edges, sizeof self->header.edges);
    pdb->needs_end = false;
    for (bool is_in_model = false;;) {
        Line line;
        if (!lines_peek(&self->lines, 0, &line, error))
            return false;
        const Bytes text = line_with_indent(&self->lines, 0, line);
        if (!line.exists && frame == 0)
            return error_set(error, "%s holds no ATOM or HETATM record", self->series.name);
        if (!line.exists)
            return !is_in_model || trajectory_fail_at_end(self, error);
        if ((self->is_at_rows = is_atom(text)))
            return true;
        lines_consume(&self->lines, line.next, 1);
        is_in_model = is_record(text, "MODEL") || (is_in_model && !is_record(text, "ENDMDL"));
        pdb->needs_end |= is_in_model || is_record(text, "HEADER");
        if (!read_other_record(self, text, error))
            return false;
    }
}

// Many programs write no END, so only fewer atoms than the first frame has show a cut.
static bool check_unended_frame(Trajectory *self, uint64_t frame, bool is_at_end, Error *error) {
    if (frame > 0 && self->header.rows < self->first.rows)
        return is_at_end ? trajectory_fail_at_end(self, error)
                         : header_cut_by_next(&self->header, &self->lines,
                                              source_window(self->lines.source).data, error);
    if (!is_at_end || self->whole_frames > 0 || !((Pdb *)self)->needs_end)
        return true;
    error_format(error, false, "%s has no END after its atoms, so it may be cut short",
                 self->series.name);
    return trajectory_warn(self, error);
}

// Passes over the atoms where `rows` is NULL.
static bool take_atoms(Trajectory *self, uint64_t frame, AtomRows *rows, const bool *wanted,
                       Error *error) {
    Lines *lines = &self->lines;
    for (Line line; lines_peek(lines, 0, &line, error);) {
        const Bytes text = line_with_indent(lines, 0, line);
        if (!line.exists || is_record(text, "MODEL"))
            return check_unended_frame(self, frame, !line.exists, error);
        lines_consume(lines, line.next, 1);
        if (!is_atom(text)) {
            if (is_record(text, "END") || is_record(text, "ENDMDL"))
                return true;
            if (!read_other_record(self, text, error))
                return false;
            continue;
        }
        if (text.size < Z_END)
            return text.data[line.next - 1] != '\n'
                       ? trajectory_fail_at_end(self, error)
                       : lines_error(lines, error, "expected x, y and z in columns 31 to 54");
        self->header.rows++;
        if (rows && !add_atom(rows, lines, text, wanted, error))
            return false;
    }
    return false;
}

static bool take_rows(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    AtomRows rows;
    bool ok = (!table || atom_rows_start(&rows, COLUMNS, COUNT_OF(COLUMNS), wanted, error)) &&
              take_atoms(self, frame, table ? &rows : NULL, wanted, error);
    if (table)
        ok = (*table = atom_rows_finish(&rows, ok, error)) != NULL;
    if (ok && frame == 0)
        self->first.rows = self->header.rows;
    return ok;
}

static bool has_coordinates(Bytes line) {
    for (size_t axis = 0; axis < AXES; axis++) {
        const Bytes field = coordinate_field(line, axis);
        if (!word_to_number(field, &(double){0}) || !memchr(field.data, '.', field.size))
            return false;
    }
    return line.size >= Z_END;
}

// By the first five letters, since some records are numbered in the sixth.
static bool is_header_record(Bytes line) {
    return word_is_among(
        fixed_field(line, 0, RECORD_WIDTH - 1),
        "REMAR HEADE OBSLT TITLE SPLIT CAVEA COMPN SOURC KEYWD EXPDT NUMMD MDLTY "
        "AUTHO REVDA SPRSD JRNL DBREF SEQAD SEQRE MODRE HET HETNA HETSY FORMU HELIX "
        "SHEET TURN SSBON LINK LINKR CISPE SITE CRYST ORIGX SCALE MTRIX USER");
}

// The first atom decides. Some lines of any kind may come before it, or a long header of records.
bool pdb_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    enum { MOST_OTHER_LINES = 256, LONGEST_HEADER = 32 << 20 };
    (void)options;
    const Lines lines = {source, 0};
    Line line = {.exists = true};
    *matches = false;
    for (size_t others = 0;
         line.exists && others < MOST_OTHER_LINES && line.next < LONGEST_HEADER;) {
        const size_t offset = line.next;
        if (!lines_peek(&lines, offset, &line, error))
            return false;
        const Bytes text = line_with_indent(&lines, offset, line);
        if (is_atom(text)) {
            *matches = has_coordinates(text);
            break;
        }
        others += !is_header_record(text);
    }
    return true;
}

Series *pdb_open(Source *source, ReadOptions options, Error *error) {
    Trajectory *self = trajectory_create(
        sizeof(Pdb), (TrajectoryMethods){read_header, take_rows, NULL}, source, options, error);
    if (!self)
        return NULL;
    const bool ok = trajectory_start(self, error);
    self->first = self->header; // which has no columns
    self->first.has_names = true;
    return trajectory_finish_opening(
        self, ok && atom_columns_list(COLUMNS, COUNT_OF(COLUMNS), &self->first.columns, error));
}
