// The layouts that programs give to HDF5 files. Each sets `matches` to whether the file, and any
// dataset that was asked for, are in its layout; if not, it adds nothing.
#pragma once

#include "formats/read/hdf5/store.h"

typedef bool KnownLayout(const LayoutRequest *request, ArrayLayout *layout, bool *matches,
                         Error *error);

KnownLayout snapshot_layout; // of Gadget, SWIFT and Arepo
KnownLayout h5md_layout;
KnownLayout anndata_layout;
