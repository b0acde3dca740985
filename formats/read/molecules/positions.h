// What binary trajectories share that hold only positions, of the same atoms in every frame.
#pragma once

#include "formats/read/molecules/topology.h"
#include "formats/read/particles/trajectory.h"

// The first member of a format's own state.
typedef struct {
    Trajectory trajectory;
    uint64_t atoms;
    Topology *topology; // or NULL
} PositionTrajectory;

// Makes the window hold `size` bytes. Where the input ends first, the frame is cut.
bool positions_await(Trajectory *self, uint64_t size, Error *error) MUST_CHECK;

// "<file> is damaged at byte <offset in the window>: <what>". Returns false.
bool positions_fail(const Trajectory *self, uint64_t offset, const char *what, Error *error);

// Lists x, y and z, and then the columns of any topology. Call it once `atoms` is known.
bool positions_list_columns(PositionTrajectory *self, Error *error) MUST_CHECK;

// A table that has the topology's columns, and still lacks the first three.
TypedTable *positions_create_table(PositionTrajectory *self, const bool *wanted,
                                   Error *error) MUST_CHECK;
