// The text formats of particle simulations.
#pragma once

#include "formats/read/reader.h"

ReaderProbe lammps_probe, xyz_probe, par_probe;
ReaderOpen lammps_open, xyz_open, par_open;
