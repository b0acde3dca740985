// Snapshots have a group Header, and a group of arrays for each type of particle.
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/hdf5/layouts.h"
#include "formats/read/text/words.h"

#define TYPE_PREFIX "PartType"

// UINT64_MAX where the path is not within a type's group.
static uint64_t type_of(const char *path) {
    uint64_t type = UINT64_MAX;
    if (!bytes_start_with(bytes_of(path), TYPE_PREFIX))
        return type;
    const char *digits = path + strlen(TYPE_PREFIX);
    return word_to_count((Bytes){digits, strcspn(digits, "/")}, &type) ? type : UINT64_MAX;
}

// The first type that has particles, or else the first with none.
static bool choose_type(const LayoutRequest *request, const EntryList *root, const char **chosen,
                        Error *error) {
    const char *first = NULL, *second = NULL, *empty = NULL;
    for (size_t i = 0; i < root->count && !second; i++) {
        const char *group = root->items[i].path;
        StoreEntry positions = {0};
        if (type_of(group) != UINT64_MAX &&
            !store_find_in(request->store, group, "Coordinates", &positions, error))
            return false;
        if (positions.kind == ENTRY_NUMBERS && positions.shape[0] > 0)
            *(first ? &second : &first) = group;
        else if (positions.kind == ENTRY_NUMBERS && !empty)
            empty = group;
    }
    *chosen = first ? first : empty;
    if (second)
        report_notice(request->reporter, NOTICE_NOTE,
                      "%s: reading %s; for other particles, give --dataset, as in --dataset %s",
                      request->name, first, second);
    return true;
}

// Where all of a type's particles weigh the same, only the header says how much.
static bool add_common_mass(ArrayStore *store, uint64_t type, ArrayLayout *layout, Error *error) {
    NumberList masses = {0};
    bool ok = hdf5_read_attribute(store, "Header", "MassTable", &masses, error);
    if (ok && type < masses.count && masses.values[type] > 0 &&
        column_list_find(&layout->columns, "Masses") == layout->columns.count)
        ok = array_layout_add(layout, &(LayoutArray){.constant = masses.values[type]}, "Masses",
                              error);
    free(masses.values);
    return ok;
}

// The box is a cube with one length, or in SWIFT has three.
static bool read_header(ArrayStore *store, ArrayLayout *layout, Error *error) {
    NumberList *box = &layout->boxes;
    for (size_t i = 0; i < 3 && box->count == i; i++)
        if (!hdf5_read_attribute(store, "Header", "BoxSize", box, error))
            return false;
    layout->box_axes = box->count == 3 ? 3 : 0;
    return hdf5_read_attribute(store, "Header", "Time", &layout->times.numbers, error);
}

bool snapshot_layout(const LayoutRequest *request, ArrayLayout *layout, bool *matches,
                     Error *error) {
    ArrayStore *store = request->store;
    StoreEntry header;
    EntryList root = {0};
    LayoutRequest group = *request;
    bool ok = store_find_in(store, "", "Header", &header, error);
    if (ok && header.kind == ENTRY_GROUP && !request->dataset)
        ok = store->list(store, "", &root, error) &&
             choose_type(request, &root, &group.dataset, error);
    *matches = ok && header.kind == ENTRY_GROUP && group.dataset;
    if (*matches)
        ok = array_layout_of_group(&group, layout, error) && read_header(store, layout, error) &&
             add_common_mass(store, type_of(group.dataset), layout, error);
    free(root.items);
    return ok;
}
