// GROMACS XTC. Each frame is big-endian words, and gives the size of its packed positions, so it
// can be passed over without unpacking them.
#include <math.h>

#include "formats/read/molecules/molecules.h"
#include "formats/read/molecules/positions.h"
#include "formats/read/molecules/xtc_packing.h"

// The later number marks a frame whose size takes two words.
enum { MAGIC = 1995, MAGIC_OF_LARGE_FRAMES = 2023 };

enum {
    WORD_MAGIC = 0,
    WORD_ATOMS = 1,
    WORD_STEP = 2,
    WORD_TIME = 3,
    WORD_BOX = 4,
    WORD_ATOMS_AGAIN = 13,
    WORD_PRECISION = 14, // or the first coordinate, in a frame that is not packed
    WORD_LOWEST = 15,
    WORD_HIGHEST = 18,
    WORD_STEP_BITS = 21,
    WORD_PACKED_SIZE = 22,
};
enum { WORD_SIZE = 4, MOST_UNPACKED_ATOMS = 9 };

// A packed atom takes from 2 to 102 bits.
enum { MOST_ATOMS_IN_BYTE = 4, MOST_BYTES_OF_ATOM = 13 };

typedef struct {
    PositionTrajectory positions;
    uint64_t data_start, data_size; // of the positions in the frame whose header has been read
} Xtc;

static const char *word_address(const Trajectory *self, size_t index) {
    return source_window(self->lines.source).data + index * WORD_SIZE;
}

static uint32_t word_at(const Trajectory *self, size_t index) {
    return (uint32_t)cell_bits(word_address(self, index), WORD_SIZE, true);
}

static double float_at(const Trajectory *self, size_t index) {
    return cell_number((CellType){CELL_FLOAT, WORD_SIZE, true}, word_address(self, index));
}

static bool locate_positions(Xtc *self, Error *error) {
    Trajectory *trajectory = &self->positions.trajectory;
    const uint64_t atoms = self->positions.atoms;
    if (atoms <= MOST_UNPACKED_ATOMS) {
        self->data_start = (uint64_t)WORD_PRECISION * WORD_SIZE;
        self->data_size = atoms * AXES * WORD_SIZE;
        return true;
    }
    const uint32_t size_width =
        word_at(trajectory, WORD_MAGIC) == MAGIC ? WORD_SIZE : 2 * WORD_SIZE;
    self->data_start = WORD_PACKED_SIZE * WORD_SIZE + size_width;
    if (!positions_await(trajectory, self->data_start, error))
        return false;
    self->data_size = cell_bits(word_address(trajectory, WORD_PACKED_SIZE), size_width, true);
    return (self->data_size <= atoms * MOST_BYTES_OF_ATOM &&
            self->data_size * MOST_ATOMS_IN_BYTE >= atoms) ||
           positions_fail(trajectory, 0, "the frame's size does not suit its number of atoms",
                          error);
}

static bool read_header(Trajectory *trajectory, uint64_t frame, Error *error) {
    Xtc *self = (Xtc *)trajectory;
    if (!source_extend(trajectory->lines.source, 1, error))
        return false;
    if (source_window(trajectory->lines.source).size == 0)
        return true;
    if (!positions_await(trajectory, (uint64_t)WORD_PRECISION * WORD_SIZE, error))
        return false;
    const uint32_t magic = word_at(trajectory, WORD_MAGIC), atoms = word_at(trajectory, WORD_ATOMS);
    if ((magic != MAGIC && magic != MAGIC_OF_LARGE_FRAMES) || atoms > INT32_MAX ||
        atoms != word_at(trajectory, WORD_ATOMS_AGAIN))
        return positions_fail(trajectory, 0, "no XTC frame starts there", error);
    if (frame > 0 && atoms != self->positions.atoms)
        return positions_fail(trajectory, 0,
                              "this frame has another number of atoms than the first", error);
    self->positions.atoms = atoms;
    FrameHeader *header = &trajectory->header;
    header->step = word_at(trajectory, WORD_STEP);
    header->time = float_at(trajectory, WORD_TIME);
    header->has_step = true;
    header->has_time = isfinite(header->time);
    for (size_t edge = 0; edge < AXES; edge++)
        for (size_t axis = 0; axis < AXES; axis++)
            header->edges[edge][axis] = float_at(trajectory, WORD_BOX + edge * AXES + axis);
    header->has_box = header->edges[0][0] > 0 && header->edges[1][1] > 0;
    return trajectory->is_at_rows = locate_positions(self, error);
}

static bool read_positions(const Xtc *self, TypedTable *table, Error *error) {
    const Trajectory *trajectory = &self->positions.trajectory;
    const uint64_t atoms = self->positions.atoms;
    float *axes[AXES];
    for (size_t axis = 0; axis < AXES; axis++)
        if (!(axes[axis] = typed_table_allocate(table, axis, SINGLE_CELL, error)))
            return false;
    if (atoms <= MOST_UNPACKED_ATOMS) {
        for (size_t i = 0; i < atoms * AXES; i++)
            axes[i % AXES][i / AXES] = (float)float_at(trajectory, WORD_PRECISION + i);
        return true;
    }
    XtcPacking packing = {
        .precision = (float)float_at(trajectory, WORD_PRECISION),
        .step_bits = word_at(trajectory, WORD_STEP_BITS),
        .bits = {word_address(trajectory, 0) + self->data_start, self->data_size}};
    for (size_t axis = 0; axis < AXES; axis++) {
        packing.lowest[axis] = (int32_t)word_at(trajectory, WORD_LOWEST + axis);
        packing.highest[axis] = (int32_t)word_at(trajectory, WORD_HIGHEST + axis);
    }
    return (isnormal(packing.precision) && packing.precision > 0 &&
            xtc_unpack(&packing, atoms, axes)) ||
           positions_fail(trajectory, 0, "the packed positions of this frame do not fit its header",
                          error);
}

static bool take_rows(Trajectory *trajectory, uint64_t frame, const bool *wanted, Table **result,
                      Error *error) {
    (void)frame;
    Xtc *self = (Xtc *)trajectory;
    const uint64_t size =
        self->data_start + (self->data_size + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;
    if (!positions_await(trajectory, size, error))
        return false;
    if (result) {
        TypedTable *table = positions_create_table(&self->positions, wanted, error);
        const bool ok =
            table && (!memchr(wanted, true, AXES) || read_positions(self, table, error));
        if (!(*result = typed_table_finish(table, ok)))
            return false;
    }
    source_consume(trajectory->lines.source, size);
    return true;
}

static void free_own(Trajectory *trajectory) {
    topology_close(((Xtc *)trajectory)->positions.topology);
}

bool xtc_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    return source_starts_with(source, (Bytes){"\0\0\x07\xCB", WORD_SIZE}, matches, error) &&
           (*matches ||
            source_starts_with(source, (Bytes){"\0\0\x07\xE7", WORD_SIZE}, matches, error));
}

Series *xtc_open(Source *source, ReadOptions options, Error *error) {
    Xtc *self =
        trajectory_create(sizeof *self, (TrajectoryMethods){read_header, take_rows, free_own},
                          source, options, error);
    if (!self)
        return NULL;
    Trajectory *trajectory = &self->positions.trajectory;
    return trajectory_finish_opening(trajectory,
                                     trajectory_start(trajectory, error) &&
                                         positions_list_columns(&self->positions, error));
}
