// The structure and trajectory formats of molecular dynamics.
#pragma once

#include "formats/read/reader.h"

ReaderProbe pdb_probe, gro_probe, dcd_probe, xtc_probe;
ReaderOpen pdb_open, gro_open, dcd_open, xtc_open;
