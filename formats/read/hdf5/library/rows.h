// Reads rows of an HDF5 dataset, once it has shown that it holds them.
#pragma once

#include "formats/read/hdf5/library/objects.h"
#include "formats/read/hdf5/messages.h"

typedef struct {
    Hdf5Object object;
    uint64_t file_offset; // where the array lies in the file as it would in memory, or 0
    uint64_t chunk_bytes; // of the chunks that one row lies in, which are decompressed whole
} Hdf5Array;

bool hdf5_array_open(hid_t file, const Source *source, const char *path, Hdf5Array *array,
                     Error *error) MUST_CHECK;

// Fills in the reply. free() the answer.
bool hdf5_array_read(const Hdf5Array *array, const Hdf5Request *request, Hdf5Reply *reply,
                     void **answer, Error *error) MUST_CHECK;
