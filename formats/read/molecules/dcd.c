// DCD, as CHARMM, X-PLOR, NAMD, OpenMM and LAMMPS write it: Fortran records, each between two
// copies of its size. A frame is a record for the cell, and one for each coordinate.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/read/molecules/molecules.h"
#include "formats/read/molecules/positions.h"
#include "kernels/core/memory.h"

// The first record is "CORD" and then twenty words, of which these are used.
enum {
    WORD_FRAMES = 1,
    WORD_FIRST_STEP = 2,
    WORD_STEPS_APART = 3,
    WORD_FIXED_ATOMS = 9,
    WORD_STEP_TIME = 10,
    WORD_HAS_CELL = 11,
    WORD_HAS_FOURTH_AXIS = 12,
    WORD_HAS_CHARGES = 13,
    WORD_CHARMM_VERSION = 20, // 0 in X-PLOR, which has a double for the time and no later words
};
enum { WORD_SIZE = 4, FIRST_RECORD_SIZE = 21 * WORD_SIZE, CELL_SIZE = 6 * sizeof(double) };

// Other programs claim version 24. Later ones are CHARMM's own, which writes the cell as a matrix.
enum { LAST_VERSION_WITH_ANGLES = 25 };

#define PICOSECONDS_IN_AKMA_UNIT 0.04888821

typedef struct {
    PositionTrajectory positions;
    uint32_t marker_size;
    bool is_swapped, has_cell, has_cell_matrix, has_fourth_axis, has_charges, has_warned_of_count;
    uint64_t declared_frames, first_step, steps_apart;
    double step_time;
    // Where some atoms are fixed, only the first frame has them.
    uint64_t free_count;
    uint32_t *free_atoms;
    char *first_positions; // all of x, then y, then z
} Dcd;

static Bytes window_of(const Dcd *self) {
    return source_window(self->positions.trajectory.lines.source);
}

static uint64_t word_at(const Dcd *self, const char *record, size_t index) {
    return cell_bits(record + index * WORD_SIZE, WORD_SIZE, self->is_swapped);
}

static CellType float_type(const Dcd *self, uint32_t size) {
    return (CellType){CELL_FLOAT, size, self->is_swapped};
}

// The content of the record at `*offset` in the window, which must reach its end. Moves past it.
static const char *take_record(const Dcd *self, uint64_t *offset, uint64_t size, Error *error) {
    const char *content = window_of(self).data + *offset + self->marker_size;
    if (cell_bits(content - self->marker_size, self->marker_size, self->is_swapped) != size ||
        cell_bits(content + size, self->marker_size, self->is_swapped) != size) {
        positions_fail(&self->positions.trajectory, *offset,
                       "this record does not have the size that the header implies", error);
        return NULL;
    }
    *offset += size + 2 * (uint64_t)self->marker_size;
    return content;
}

// Consumes a record of the file's header. It stays valid until the source is next extended.
static const char *take_header_record(Dcd *self, uint64_t size, Error *error) {
    Trajectory *trajectory = &self->positions.trajectory;
    uint64_t end = 0;
    const char *content = positions_await(trajectory, size + 2 * (uint64_t)self->marker_size, error)
                              ? take_record(self, &end, size, error)
                              : NULL;
    source_consume(trajectory->lines.source, end);
    return content;
}

static void read_first_record(Dcd *self, const char *record) {
    const uint64_t version = word_at(self, record, WORD_CHARMM_VERSION);
    self->declared_frames = word_at(self, record, WORD_FRAMES);
    self->first_step = word_at(self, record, WORD_FIRST_STEP);
    self->steps_apart = word_at(self, record, WORD_STEPS_APART);
    self->step_time = cell_number(float_type(self, version ? sizeof(float) : sizeof(double)),
                                  record + (size_t)WORD_STEP_TIME * WORD_SIZE);
    self->has_cell = version && word_at(self, record, WORD_HAS_CELL);
    self->has_cell_matrix = version > LAST_VERSION_WITH_ANGLES;
    self->has_fourth_axis = version && word_at(self, record, WORD_HAS_FOURTH_AXIS) == 1;
    self->has_charges = version && word_at(self, record, WORD_HAS_CHARGES) == 1;
}

// To six digits, so that a step of 2 fs comes back from single precision as 0.002.
static double in_picoseconds(double akma_time) {
    const double time = akma_time * PICOSECONDS_IN_AKMA_UNIT;
    const double scale = pow(10, 5 - floor(log10(time)));
    return round(time * scale) / scale;
}

// LAMMPS gives the time in the unit of its run, and the others in CHARMM's.
static bool read_title(Dcd *self, Error *error) {
    enum { LONGEST_TITLE = 1 << 20 };
    Trajectory *trajectory = &self->positions.trajectory;
    if (!positions_await(trajectory, self->marker_size, error))
        return false;
    const uint64_t size = cell_bits(window_of(self).data, self->marker_size, self->is_swapped);
    if (size > LONGEST_TITLE)
        return positions_fail(trajectory, 0, "the title is longer than 1 MiB", error);
    const char *title = take_header_record(self, size, error);
    if (title && !memmem(title, size, "LAMMPS", strlen("LAMMPS")))
        self->step_time = in_picoseconds(self->step_time);
    return title != NULL;
}

static bool read_free_atoms(Dcd *self, Error *error) {
    const char *record = take_header_record(self, self->free_count * WORD_SIZE, error);
    if (!record || !(self->free_atoms = memory_zeroed(self->free_count, sizeof(uint32_t), error)))
        return false;
    for (size_t i = 0; i < self->free_count; i++) {
        self->free_atoms[i] = (uint32_t)word_at(self, record, i) - 1;
        if (self->free_atoms[i] >= self->positions.atoms)
            return positions_fail(&self->positions.trajectory, 0,
                                  "the list of free atoms before it has one that does not exist",
                                  error);
    }
    return true;
}

static bool read_file_header(Dcd *self, Error *error) {
    const char *record = take_header_record(self, FIRST_RECORD_SIZE, error);
    if (!record)
        return false;
    read_first_record(self, record);
    const uint64_t fixed = word_at(self, record, WORD_FIXED_ATOMS);
    if (!read_title(self, error) || !(record = take_header_record(self, WORD_SIZE, error)))
        return false;
    self->positions.atoms = word_at(self, record, 0);
    if (self->positions.atoms > INT32_MAX || fixed > self->positions.atoms)
        return positions_fail(&self->positions.trajectory, 0,
                              "the number of atoms before it is impossible", error);
    self->free_count = self->positions.atoms - fixed;
    return fixed == 0 || read_free_atoms(self, error);
}

static uint64_t axis_size(const Dcd *self, uint64_t frame) {
    return (frame == 0 ? self->positions.atoms : self->free_count) * sizeof(float);
}

static uint64_t frame_size(const Dcd *self, uint64_t frame) {
    const uint64_t markers = 2 * (uint64_t)self->marker_size;
    return self->has_cell * (CELL_SIZE + markers) +
           (AXES + (uint64_t)self->has_fourth_axis) * (axis_size(self, frame) + markers) +
           self->has_charges * (axis_size(self, 0) + markers);
}

// Some programs never update the count, so only a file with fewer frames is in doubt.
static bool check_frame_count(Dcd *self, uint64_t frames, Error *error) {
    const Trajectory *trajectory = &self->positions.trajectory;
    if (frames == 0)
        return error_set(error, "%s holds no frame", trajectory->series.name);
    if (frames >= self->declared_frames || self->has_warned_of_count)
        return true;
    error_format(error, false,
                 "%s may be cut short: it holds %" PRIu64 " of the %" PRIu64
                 " frames that its header declares",
                 trajectory->series.name, frames, self->declared_frames);
    return self->has_warned_of_count = trajectory_warn(trajectory, error);
}

// This touches no byte of the frame, so passing over a mapped file's frames reads nothing.
static bool read_header(Trajectory *trajectory, uint64_t frame, Error *error) {
    Dcd *self = (Dcd *)trajectory;
    if (!source_extend(trajectory->lines.source, 1, error))
        return false;
    if (window_of(self).size == 0)
        return check_frame_count(self, frame, error);
    FrameHeader *header = &trajectory->header;
    header->step = self->first_step + frame * self->steps_apart;
    header->time = (double)header->step * self->step_time;
    header->has_step = self->steps_apart > 0;
    header->has_time = header->has_step && self->step_time > 0 && isfinite(header->time);
    trajectory->is_at_rows = true;
    return true;
}

// The numbers are the lower triangle of a symmetric matrix, for a cell around the origin. Or they
// are lengths on its diagonal and angles off it, in degrees or as cosines.
static void read_cell(const Dcd *self, const char *record, FrameHeader *header) {
    static const size_t PLACES[AXES][AXES] = {{0, 1, 3}, {1, 2, 4}, {3, 4, 5}};
    double matrix[AXES][AXES], lengths[AXES], angles[AXES];
    for (size_t edge = 0; edge < AXES; edge++)
        for (size_t axis = 0; axis < AXES; axis++)
            matrix[edge][axis] = cell_number(float_type(self, sizeof(double)),
                                             record + PLACES[edge][axis] * sizeof(double));
    bool are_cosines = true, is_matrix = self->has_cell_matrix;
    for (size_t axis = 0; axis < AXES; axis++) {
        lengths[axis] = matrix[axis][axis];
        angles[axis] = matrix[(axis + 1) % AXES][(axis + 2) % AXES];
        are_cosines &= fabs(angles[axis]) <= 1;
        is_matrix |= angles[axis] < -1;
    }
    if (!is_matrix) {
        for (size_t axis = 0; axis < AXES && !are_cosines; axis++)
            angles[axis] = cosine_of_degrees(angles[axis]);
        header_set_cell(header, lengths, angles);
        return;
    }
    memcpy(header->edges, matrix, sizeof matrix);
    for (size_t axis = 0; axis < AXES; axis++)
        header->origin[axis] = -(matrix[0][axis] + matrix[1][axis] + matrix[2][axis]) / 2;
    header->has_box = lengths[0] > 0 && lengths[1] > 0;
}

static bool find_axes(Dcd *self, uint64_t frame, const char *axes[AXES], Error *error) {
    uint64_t offset = 0;
    if (self->has_cell) {
        const char *cell = take_record(self, &offset, CELL_SIZE, error);
        if (!cell)
            return false;
        read_cell(self, cell, &self->positions.trajectory.header);
    }
    for (size_t axis = 0; axis < AXES; axis++)
        if (!(axes[axis] = take_record(self, &offset, axis_size(self, frame), error)))
            return false;
    return true;
}

static bool keep_first_positions(Dcd *self, Error *error) {
    const char *axes[AXES];
    const uint64_t size = axis_size(self, 0);
    if (!positions_await(&self->positions.trajectory, frame_size(self, 0), error) ||
        !find_axes(self, 0, axes, error) ||
        !(self->first_positions = memory_bulk(AXES, size, error)))
        return false;
    for (size_t axis = 0; axis < AXES; axis++)
        memcpy(self->first_positions + axis * size, axes[axis], size);
    return true;
}

static bool fill_axis(const Dcd *self, uint64_t frame, size_t axis, const char *cells,
                      TypedTable *table, Error *error) {
    const CellType type = float_type(self, sizeof(float));
    const bool is_whole = frame == 0 || !self->free_atoms;
    if (is_whole && source_is_mapped(self->positions.trajectory.lines.source)) {
        table->columns[axis].view = (ColumnView){type, cells, type.size};
        return true;
    }
    char *copy = typed_table_allocate(table, axis, type, error);
    if (!copy)
        return false;
    const uint64_t size = axis_size(self, 0);
    memcpy(copy, is_whole ? cells : self->first_positions + axis * size, size);
    for (size_t i = 0; !is_whole && i < self->free_count; i++)
        memcpy(copy + (size_t)self->free_atoms[i] * type.size, cells + i * type.size, type.size);
    return true;
}

static Table *read_table(Dcd *self, uint64_t frame, const bool *wanted, Error *error) {
    const char *axes[AXES];
    TypedTable *table = find_axes(self, frame, axes, error)
                            ? positions_create_table(&self->positions, wanted, error)
                            : NULL;
    if (!table)
        return NULL;
    table->source = self->positions.trajectory.lines.source;
    table->viewed = (Bytes){window_of(self).data, frame_size(self, frame)};
    bool ok = true;
    for (size_t axis = 0; ok && axis < AXES; axis++)
        ok = !wanted[axis] || fill_axis(self, frame, axis, axes[axis], table, error);
    return typed_table_finish(table, ok);
}

static bool take_rows(Trajectory *trajectory, uint64_t frame, const bool *wanted, Table **table,
                      Error *error) {
    Dcd *self = (Dcd *)trajectory;
    if (!positions_await(trajectory, frame_size(self, frame), error) ||
        (table && !(*table = read_table(self, frame, wanted, error))))
        return false;
    source_consume(trajectory->lines.source, frame_size(self, frame));
    return true;
}

static void free_own(Trajectory *trajectory) {
    Dcd *self = (Dcd *)trajectory;
    topology_close(self->positions.topology);
    free(self->free_atoms);
    free(self->first_positions);
}

// Sets `marker_size`, or leaves it 0 for another format.
static bool detect_layout(Source *source, uint32_t *marker_size, bool *is_big_endian,
                          Error *error) {
    static const Bytes STARTS[] = {{"T\0\0\0CORD", 8},
                                   {"\0\0\0TCORD", 8},
                                   {"T\0\0\0\0\0\0\0CORD", 12},
                                   {"\0\0\0\0\0\0\0TCORD", 12}};
    for (size_t i = 0; i < COUNT_OF(STARTS) && *marker_size == 0; i++) {
        bool matches = false;
        if (!source_starts_with(source, STARTS[i], &matches, error))
            return false;
        *marker_size = matches ? (uint32_t)STARTS[i].size - WORD_SIZE : 0;
        *is_big_endian = STARTS[i].data[0] == '\0';
    }
    return true;
}

bool dcd_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    uint32_t marker_size = 0;
    const bool ok = detect_layout(source, &marker_size, &(bool){false}, error);
    *matches = marker_size > 0;
    return ok;
}

Series *dcd_open(Source *source, ReadOptions options, Error *error) {
    Dcd *self =
        trajectory_create(sizeof *self, (TrajectoryMethods){read_header, take_rows, free_own},
                          source, options, error);
    if (!self)
        return NULL;
    Trajectory *trajectory = &self->positions.trajectory;
    const bool ok = detect_layout(source, &self->marker_size, &self->is_swapped, error) &&
                    (self->marker_size > 0 ||
                     error_set(error, "%s does not start as a DCD file does, with CORD",
                               trajectory->series.name)) &&
                    read_file_header(self, error) && trajectory_start(trajectory, error) &&
                    (!self->free_atoms || keep_first_positions(self, error)) &&
                    positions_list_columns(&self->positions, error);
    return trajectory_finish_opening(trajectory, ok);
}
