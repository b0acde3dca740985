// NetCDF-4 files are HDF5. Their arrays say in attributes which value stands for a missing one, and
// how integers are scaled.
#pragma once

#include "formats/read/hdf5/store.h"

// Sets the packing of each of the layout's arrays.
bool hdf5_read_packings(ArrayStore *store, ArrayLayout *layout, Error *error) MUST_CHECK;
