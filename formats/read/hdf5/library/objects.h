// Opens and describes an HDF5 file's objects. All in this folder runs in the child process, whose
// end frees whatever a failure leaves open.
#pragma once

#if __has_include(<hdf5/serial/hdf5.h>) // where Debian keeps them
#include <hdf5/serial/hdf5.h>
#include <hdf5/serial/hdf5_hl.h>
#else
#include <hdf5.h>
#include <hdf5_hl.h>
#endif

#include "formats/read/arrays/store.h"

typedef struct {
    StoreEntry entry;
    hid_t id;          // of the group or dataset, or negative if there is none
    hid_t memory_type; // of an array's items in memory, or negative
    int rank;          // of its dataspace; an item may be an array, which adds a dimension
    bool has_variable_texts;
} Hdf5Object;

// Says what libhdf5 last failed at, and returns false.
bool hdf5_failure(Error *error);

// `access` is the list of properties with which a dataset is opened.
bool hdf5_object_open(hid_t file, const char *path, hid_t access, Hdf5Object *object,
                      Error *error) MUST_CHECK;
void hdf5_object_close(Hdf5Object *object);

bool hdf5_object_list(hid_t file, const Hdf5Object *group, EntryList *entries,
                      Error *error) MUST_CHECK;
