// HDF5: a group of equally long arrays, or one of the layouts in layouts.h.
#pragma once

#include "formats/read/reader.h"

ReaderProbe hdf5_probe;
ReaderOpen hdf5_open;
