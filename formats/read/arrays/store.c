#include "formats/read/arrays/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

enum { MOST_SMALL_NUMBERS = 1 << 25, DEEPEST_LISTED = 4, MOST_LISTED = 24 };

bool entry_list_add(EntryList *list, const StoreEntry *entry, Error *error) {
    if (list->count == STORE_MOST_ENTRIES)
        return error_set(error, "a group has more than the limit of %d entries",
                         STORE_MOST_ENTRIES);
    if (!memory_reserve((void *)&list->items, &list->capacity, list->count + 1, sizeof *entry,
                        error))
        return false;
    list->items[list->count++] = *entry;
    return true;
}

bool store_path_join(char path[STORE_PATH_SIZE], const char *group, const char *name) {
    return snprintf(path, STORE_PATH_SIZE, "%s%s%s", group, group[0] && name[0] ? "/" : "", name) <
           STORE_PATH_SIZE;
}

const char *entry_name(const StoreEntry *entry) {
    const char *slash = strrchr(entry->path, '/');
    return slash ? slash + 1 : entry->path;
}

bool store_find_in(ArrayStore *store, const char *group, const char *name, StoreEntry *entry,
                   Error *error) {
    char path[STORE_PATH_SIZE];
    const bool fits = store_path_join(path, group, name);
    *entry = (StoreEntry){.kind = ENTRY_ABSENT};
    return !fits || store->find(store, path, entry, error);
}

static bool add_numbers(NumberList *numbers, ArrayRows rows, uint64_t width, Error *error) {
    if (width > (MOST_SMALL_NUMBERS - numbers->count) / rows.count)
        return error_set(error, "too many values for an array of steps, times or boxes");
    if (!memory_reserve((void *)&numbers->values, &numbers->capacity,
                        numbers->count + rows.count * width, sizeof(double), error))
        return false;
    for (uint64_t row = 0; row < rows.count; row++)
        for (uint64_t part = 0; part < width; part++)
            numbers->values[numbers->count++] =
                cell_number(dtype_cell_type(rows.dtype),
                            rows.data + row * rows.row_stride + part * rows.part_stride);
    return true;
}

bool store_read_numbers(ArrayStore *store, const StoreEntry *array, NumberList *numbers,
                        Error *error) {
    const bool has_frames = array->dimensions == ARRAY_MOST_DIMENSIONS;
    const uint64_t frames = has_frames ? array->shape[0] : 1;
    const uint64_t length = entry_length(array, has_frames);
    const uint64_t width = entry_length(array, has_frames + 1U);
    if (array->kind != ENTRY_NUMBERS || length == 0 || width == 0)
        return true;
    ArrayRows rows;
    for (uint64_t frame = 0; frame < frames; frame++)
        for (uint64_t done = 0; done < length; done += rows.count)
            if (!store->read(store, array, has_frames ? frame : NO_FRAME_AXIS, done, &rows,
                             error) ||
                !add_numbers(numbers, rows, width, error))
                return error_prefix(error, "%s", array->path);
    return true;
}

// Only a group's first array of each shape is named, so that the list reaches every group.
static bool repeats_shape(const EntryList *entries, size_t index) {
    enum { FEW_ENTRIES = 8 };
    const StoreEntry *entry = &entries->items[index];
    for (size_t i = 0; entries->count > FEW_ENTRIES && i < MIN_OF(index, MOST_LISTED); i++)
        if (entry_is_array(&entries->items[i]) && entry->dimensions == 1 &&
            entries->items[i].dimensions == 1 && entries->items[i].shape[0] == entry->shape[0])
            return true;
    return false;
}

typedef struct {
    ArrayStore *store;
    size_t listed, groups_left;
    bool is_partial;
    Error *error;
} ArrayListing;

static void list_group(ArrayListing *listing, const char *group, unsigned depth) {
    EntryList entries = {0};
    listing->groups_left--;
    if (!listing->store->list(listing->store, group, &entries, &(Error){0})) {
        listing->is_partial = true;
        listing->groups_left = 0;
    }
    for (size_t i = 0; i < entries.count; i++) {
        const StoreEntry *entry = &entries.items[i];
        const bool is_group = entry->kind == ENTRY_GROUP;
        if (!is_group && (!entry_is_array(entry) || entry->dimensions == 0))
            continue;
        if (listing->listed == MOST_LISTED ||
            (is_group ? depth == DEEPEST_LISTED || listing->groups_left == 0
                      : repeats_shape(&entries, i))) {
            listing->is_partial = true;
        } else if (is_group) {
            list_group(listing, entry->path, depth + 1);
        } else {
            error_append(listing->error, "%s%s", listing->listed++ ? ", " : "; it has ",
                         entry->path);
            for (size_t axis = 0; axis < entry->dimensions; axis++)
                error_append(listing->error, "%s%" PRIu64, axis ? " x " : " (", entry->shape[axis]);
            error_append(listing->error, ")");
        }
    }
    free(entries.items);
}

bool error_list_arrays(Error *error, ArrayStore *store) {
    ArrayListing listing = {store, .groups_left = 4 * (size_t)MOST_LISTED, .error = error};
    list_group(&listing, "", 0);
    if (listing.listed > 0 && listing.is_partial)
        error_append(error, " and others");
    else if (listing.listed == 0 && !listing.is_partial)
        error_append(error, "; it has no array of numbers or text");
    return false;
}
