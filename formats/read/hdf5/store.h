// An HDF5 file as a store of arrays. libhdf5 can crash or loop on a damaged file, so it runs only
// in a child process, whose answers are checked. Arrays that lie plainly in the file are read from
// it directly.
#pragma once

#include "formats/read/arrays/array_series.h"

StoreOpen hdf5_store_open;

// Adds the attribute's numbers, if it has any.
bool hdf5_read_attribute(ArrayStore *store, const char *path, const char *name, NumberList *numbers,
                         Error *error) MUST_CHECK;
