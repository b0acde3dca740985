// Columns that say what each atom is, for a trajectory that holds only positions.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/columns/typed_table.h"
#include "formats/read/options.h"

typedef struct Topology Topology;

// Reads the first frame of the file that the options name as the topology, and adds its columns,
// without positions and motions, to `columns`.
Topology *topology_open(ReadOptions options, ColumnList *columns, Error *error) MUST_CHECK;
void topology_close(Topology *self);

uint64_t topology_atoms(const Topology *self);

// Lends the table those of the added columns that are wanted.
bool topology_fill(Topology *self, const bool *wanted, TypedTable *table, Error *error) MUST_CHECK;
