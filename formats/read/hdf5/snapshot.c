// Snapshots have a group Header, and a group of arrays for each type of particle. One that is split
// into files leaves out the groups that a file has no particles of.
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/hdf5/layouts.h"

enum { MOST_TYPES = 10, NO_TYPE = MOST_TYPES };

typedef struct {
    char text[16];
} TypeGroup;

static TypeGroup group_of(unsigned type) {
    TypeGroup group;
    (void)snprintf(group.text, sizeof group.text, "PartType%c", '0' + type);
    return group;
}

// The type whose group this is, or is within.
static unsigned type_of(const char *path) {
    for (unsigned type = 0; type < MOST_TYPES; type++) {
        const size_t size = strlen(group_of(type).text);
        if (strncmp(path, group_of(type).text, size) == 0 && (!path[size] || path[size] == '/'))
            return type;
    }
    return NO_TYPE;
}

// From an attribute with a number for each type; 0 where it has none.
static bool read_for_types(ArrayStore *store, const char *name, double values[MOST_TYPES],
                           Error *error) {
    NumberList numbers = {0};
    const bool ok = hdf5_read_attribute(store, "Header", name, &numbers, error);
    for (size_t type = 0; type < MOST_TYPES; type++)
        values[type] = type < numbers.count ? numbers.values[type] : 0;
    free(numbers.values);
    return ok;
}

// Whether the header says that only the snapshot's other files have particles of the type.
static bool is_elsewhere(ArrayStore *store, unsigned type, bool *result, Error *error) {
    double here[MOST_TYPES], total[MOST_TYPES], files[MOST_TYPES];
    if (!read_for_types(store, "NumPart_ThisFile", here, error) ||
        !read_for_types(store, "NumPart_Total", total, error) ||
        !read_for_types(store, "NumFilesPerSnapshot", files, error))
        return false;
    *result = files[0] > 1 && here[type] == 0 && total[type] > 0;
    return true;
}

// The first type that has particles, so that all the files of a snapshot choose the same.
static bool choose_type(const LayoutRequest *request, unsigned *chosen, Error *error) {
    for (unsigned type = 0; type < MOST_TYPES; type++) {
        StoreEntry positions;
        bool has_any = false;
        if (!store_find_in(request->store, group_of(type).text, "Coordinates", &positions, error) ||
            !is_elsewhere(request->store, type, &has_any, error))
            return false;
        if (!has_any && (positions.kind != ENTRY_NUMBERS || positions.shape[0] == 0))
            continue;
        if (*chosen != NO_TYPE) {
            report_notice(request->reporter, NOTICE_NOTE,
                          "%s: reading %s; for other particles, give --dataset, as in --dataset %s",
                          request->name, group_of(*chosen).text, group_of(type).text);
            break;
        }
        *chosen = type;
    }
    return true;
}

static bool add_constant(ArrayLayout *layout, const char *name, double value, Error *error) {
    return column_list_find(&layout->columns, name) < layout->columns.count ||
           array_layout_add(layout, &(LayoutArray){.constant = value}, name, error);
}

static bool read_particles(const LayoutRequest *request, unsigned type, ArrayLayout *layout,
                           Error *error) {
    double masses[MOST_TYPES];
    bool is_empty = false;
    StoreEntry group;
    if (!read_for_types(request->store, "MassTable", masses, error) ||
        !store_find_in(request->store, "", request->dataset, &group, error) ||
        (group.kind == ENTRY_ABSENT && !is_elsewhere(request->store, type, &is_empty, error)))
        return false;
    const bool ok = is_empty ? add_constant(layout, "x", 0, error) &&
                                   add_constant(layout, "y", 0, error) &&
                                   add_constant(layout, "z", 0, error)
                             : array_layout_of_group(request, layout, error);
    // Where all of a type's particles weigh the same, only the header says how much.
    return ok &&
           (!(masses[type] > 0 || is_empty) || add_constant(layout, "Masses", masses[type], error));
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

static bool warn_if_split(const LayoutRequest *request, Error *error) {
    double files[MOST_TYPES];
    if (!read_for_types(request->store, "NumFilesPerSnapshot", files, error))
        return false;
    if (files[0] > 1 && !request->is_merged)
        report_notice(request->reporter, NOTICE_WARNING,
                      "the snapshot is split into %.0f files, each with some of its particles; to "
                      "draw them together, name them all and give --merge",
                      files[0]);
    return true;
}

bool snapshot_layout(const LayoutRequest *request, ArrayLayout *layout, bool *matches,
                     Error *error) {
    StoreEntry header;
    unsigned type = request->dataset ? type_of(request->dataset) : NO_TYPE;
    if (!store_find_in(request->store, "", "Header", &header, error) ||
        (header.kind == ENTRY_GROUP && !request->dataset && !choose_type(request, &type, error)))
        return false;
    *matches = header.kind == ENTRY_GROUP && (request->dataset || type != NO_TYPE);
    if (!*matches)
        return true;
    const TypeGroup usual = group_of(type);
    LayoutRequest chosen = *request;
    chosen.dataset = request->dataset ? request->dataset : usual.text;
    // SWIFT also gives its groups other names, such as GasParticles.
    return (type == NO_TYPE ? array_layout_of_group(&chosen, layout, error)
                            : read_particles(&chosen, type, layout, error)) &&
           read_header(request->store, layout, error) && warn_if_split(request, error);
}
