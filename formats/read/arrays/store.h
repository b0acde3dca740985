// A file that holds named arrays in a tree of groups, as HDF5 and .npz do. An array of records is
// a group of its fields. Paths have no slash at either end, and the root's is empty.
#pragma once

#include "formats/read/npy/dtype.h"

enum { ARRAY_MOST_DIMENSIONS = 3, STORE_PATH_SIZE = 512, STORE_MOST_ENTRIES = 1 << 16 };

#define NO_FRAME_AXIS UINT64_MAX

typedef enum {
    ENTRY_ABSENT,
    ENTRY_GROUP,
    ENTRY_NUMBERS,
    ENTRY_TEXTS,
    ENTRY_OTHER, // an array of a type that is not read, or of too many dimensions
} EntryKind;

typedef struct {
    char path[STORE_PATH_SIZE];
    EntryKind kind;
    Dtype dtype; // of numbers
    size_t dimensions;
    uint64_t shape[ARRAY_MOST_DIMENSIONS];
} StoreEntry;

// All zeros is an empty list. free() its items.
typedef struct {
    StoreEntry *items;
    size_t count, capacity;
} EntryList;

// Consecutive rows of an array, each with a part for every index along any last axis.
typedef struct {
    Dtype dtype;
    const char *data;
    uint64_t count;
    size_t row_stride, part_stride;
    bool is_lasting; // valid until the store is closed, and not only until its next use
} ArrayRows;

typedef struct ArrayStore ArrayStore;
struct ArrayStore {
    bool (*find)(ArrayStore *store, const char *path, StoreEntry *entry, Error *error);
    // Adds a group's entries.
    bool (*list)(ArrayStore *store, const char *group, EntryList *entries, Error *error);
    // One row or more from `first`, which must exist. Rows lie along the first axis, or along the
    // second within `frame`. A scalar is one row. Fails if the file lacks what the shape claims.
    bool (*read)(ArrayStore *store, const StoreEntry *array, uint64_t frame, uint64_t first,
                 ArrayRows *rows, Error *error);
    // Says that no use will follow soon. May be NULL.
    void (*pause)(ArrayStore *store);
    void (*close)(ArrayStore *store);
};

bool entry_list_add(EntryList *list, const StoreEntry *entry, Error *error) MUST_CHECK;

// False where the path would be too long.
bool store_path_join(char path[STORE_PATH_SIZE], const char *group, const char *name);

// The last part of its path.
const char *entry_name(const StoreEntry *entry);

static inline bool entry_is_array(const StoreEntry *entry) {
    return entry->kind == ENTRY_NUMBERS || entry->kind == ENTRY_TEXTS;
}

// The length of an axis, which is 1 for one that the array lacks.
static inline uint64_t entry_length(const StoreEntry *entry, size_t axis) {
    return axis < entry->dimensions ? entry->shape[axis] : 1;
}

bool store_find_in(ArrayStore *store, const char *group, const char *name, StoreEntry *entry,
                   Error *error) MUST_CHECK;

// All zeros is an empty list. free() its values.
typedef struct {
    double *values;
    size_t count, capacity;
} NumberList;

// Adds a whole array's numbers, with the last axis changing fastest; none for any other entry.
bool store_read_numbers(ArrayStore *store, const StoreEntry *array, NumberList *numbers,
                        Error *error) MUST_CHECK;

// Appends to a message the arrays that the store has, or the first of them. Returns false.
bool error_list_arrays(Error *error, ArrayStore *store);
