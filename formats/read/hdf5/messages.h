// What the HDF5 store asks of the process that runs libhdf5, and what that answers.
#pragma once

#include "formats/io/source.h"
#include "formats/read/arrays/store.h"

typedef enum {
    HDF5_FIND,      // answered with a StoreEntry
    HDF5_LIST,      // with one for each of the group's
    HDF5_ATTRIBUTE, // with doubles; none if it is absent or holds no numbers
    HDF5_READ,      // with whole rows, packed
} Hdf5Action;

enum { ATTRIBUTE_NAME_SIZE = 32, LARGEST_ANSWER = 64 << 20 };

typedef struct {
    Hdf5Action action;
    char path[STORE_PATH_SIZE], attribute[ATTRIBUTE_NAME_SIZE];
    uint64_t frame, first; // as for ArrayStore.read()
} Hdf5Request;

typedef struct {
    uint32_t has_failed; // and then the answer is a message
    uint32_t dtype_size;
    uint64_t size; // of the answer, which follows
    // If this is not 0, no rows follow: from the one asked for, they lie packed here in the file.
    uint64_t file_offset;
} Hdf5Reply;

// The child's part. Its context is the Source.
void hdf5_serve(int socket, const void *context);
