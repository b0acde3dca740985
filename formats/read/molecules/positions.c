#include "formats/read/molecules/positions.h"

#include <inttypes.h>

bool positions_await(Trajectory *self, uint64_t size, Error *error) {
    return source_extend(self->lines.source, size, error) &&
           (source_window(self->lines.source).size >= size || trajectory_fail_at_end(self, error));
}

bool positions_fail(const Trajectory *self, uint64_t offset, const char *what, Error *error) {
    return error_set(error, "%s is damaged at byte %" PRIu64 ": %s", self->series.name,
                     source_position(self->lines.source) + offset, what);
}

bool positions_list_columns(PositionTrajectory *self, Error *error) {
    Trajectory *trajectory = &self->trajectory;
    ColumnList *columns = &trajectory->first.columns;
    const char *path = trajectory->options.topology;
    trajectory->first.has_names = true;
    if (!column_list_add_vector(columns, bytes_of("position"), COLUMN_NUMBER, AXES, error))
        return false;
    if (!path)
        return true;
    if (!(self->topology = topology_open(trajectory->options, columns, error)))
        return error_prefix(error, "the topology of %s", trajectory->series.name);
    return topology_atoms(self->topology) == self->atoms ||
           error_set(error,
                     "%s has %" PRIu64 " atoms, but its topology %s has %" PRIu64
                     "; give a topology of the same selection of atoms",
                     trajectory->series.name, self->atoms, path, topology_atoms(self->topology));
}

TypedTable *positions_create_table(PositionTrajectory *self, const bool *wanted, Error *error) {
    const Trajectory *trajectory = &self->trajectory;
    TypedTable *table = typed_table_create(trajectory->first.columns.count, self->atoms, error);
    const bool ok =
        table && (!self->topology || topology_fill(self->topology, wanted, table, error));
    return (TypedTable *)typed_table_finish(table, ok);
}
