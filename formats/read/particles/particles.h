// The text formats of particle simulations.
#pragma once

#include "formats/read/reader.h"

Series *lammps_open(Source *source, ReadOptions context, Error *error) MUST_CHECK;
Series *xyz_open(Source *source, ReadOptions context, Error *error) MUST_CHECK;
Series *par_open(Source *source, ReadOptions context, Error *error) MUST_CHECK;

// Both of these formats start with a count. They are told by the two lines after it, of which
// those that lie beyond the first frame are empty.
bool par_recognises(uint64_t count, Bytes second, Bytes third);
bool xyz_recognises(uint64_t count, Bytes second, Bytes third);
