// H5MD 1.1. Each element of a group under `particles` is an array that never changes, or a group of
// its `value` at each `step` and `time`.
#include <stdlib.h>

#include "formats/read/hdf5/layouts.h"

#define PARTICLES "particles"

static bool find_value(ArrayStore *store, const StoreEntry *element, StoreEntry *value,
                       Error *error) {
    *value = *element;
    return element->kind != ENTRY_GROUP ||
           store_find_in(store, element->path, "value", value, error);
}

// A scalar is the distance between frames, and its attribute `offset` the first frame's number.
static bool read_frame_numbers(ArrayStore *store, const char *element, const char *name,
                               FrameNumbers *each, Error *error) {
    StoreEntry array;
    NumberList *numbers = &each->numbers;
    if (!store_find_in(store, element, name, &array, error))
        return false;
    if (array.kind != ENTRY_NUMBERS || array.dimensions > 0)
        return store_read_numbers(store, &array, numbers, error);
    if (!hdf5_read_attribute(store, array.path, "offset", numbers, error))
        return false;
    if (numbers->count != 1)
        numbers->values[0] = 0;
    numbers->count = 1;
    each->is_regular = store_read_numbers(store, &array, numbers, error);
    return each->is_regular;
}

// Each element may be sampled at steps of its own.
static bool shares_steps(ArrayStore *store, const StoreEntry *element, const ArrayLayout *layout,
                         bool *result, Error *error) {
    FrameNumbers steps = {0};
    const bool ok = read_frame_numbers(store, element->path, "step", &steps, error);
    *result = ok && layout->has_frames;
    for (uint64_t i = 0; *result && i < MAX_OF(steps.numbers.count, 2); i++)
        *result = i >= layout->frames ||
                  !islessgreater(number_of_frame(&steps, i), number_of_frame(&layout->steps, i));
    free(steps.numbers.values);
    return ok;
}

static bool read_box(ArrayStore *store, const char *group, ArrayLayout *layout, Error *error) {
    StoreEntry edges, value;
    bool is_usable = true;
    if (!store_find_in(store, group, "box/edges", &edges, error) ||
        !find_value(store, &edges, &value, error) ||
        (edges.kind == ENTRY_GROUP && !shares_steps(store, &edges, layout, &is_usable, error)))
        return false;
    const size_t first_axis = edges.kind == ENTRY_GROUP;
    const uint64_t axes = entry_length(&value, first_axis);
    layout->has_box_edges = value.dimensions == first_axis + 2;
    if (!is_usable || axes < 2 || axes > 3 || value.shape[value.dimensions - 1] != axes)
        return true;
    layout->box_axes = axes;
    return store_read_numbers(store, &value, &layout->boxes, error);
}

static bool add_element(const LayoutRequest *request, const StoreEntry *element,
                        ArrayLayout *layout, Error *error) {
    const char *name = entry_name(element);
    const bool changes = element->kind == ENTRY_GROUP;
    LayoutArray array = {0};
    if (!find_value(request->store, element, &array.array, error))
        return false;
    if (strcmp(name, "position") == 0 || !entry_is_array(&array.array))
        return true;
    bool fits = array_layout_fits(layout, &array) && array.has_frames == changes;
    if (fits && changes && !shares_steps(request->store, element, layout, &fits, error))
        return false;
    if (!fits && changes)
        report_notice(request->reporter, NOTICE_NOTE,
                      "%s: %s is left out, as it is not sampled with the positions", request->name,
                      element->path);
    if (fits && !array_layout_add(layout, &array, name, error))
        return false;
    if (fits && strcmp(name, "id") == 0)
        layout->columns.items[array.first_column].role = ROLE_ID;
    return true;
}

static bool read_group(const LayoutRequest *request, const char *group, const StoreEntry *position,
                       ArrayLayout *layout, Error *error) {
    ArrayStore *store = request->store;
    StoreEntry value;
    EntryList elements = {0};
    bool ok =
        find_value(store, position, &value, error) &&
        (entry_is_array(&value) || error_set(error, "%s has no values", position->path)) &&
        array_layout_start(layout, &value, position->kind == ENTRY_GROUP, "position", error) &&
        read_frame_numbers(store, position->path, "step", &layout->steps, error) &&
        read_frame_numbers(store, position->path, "time", &layout->times, error) &&
        read_box(store, group, layout, error) && store->list(store, group, &elements, error);
    for (size_t i = 0; ok && i < elements.count; i++)
        ok = add_element(request, &elements.items[i], layout, error);
    free(elements.items);
    return ok;
}

// The only group, or the one called "all".
static bool choose_group(ArrayStore *store, char group[STORE_PATH_SIZE], Error *error) {
    EntryList groups = {0};
    const bool ok = store->list(store, PARTICLES, &groups, error);
    (void)store_path_join(group, "",
                          ok && groups.count == 1 ? groups.items[0].path : PARTICLES "/all");
    free(groups.items);
    return ok;
}

bool h5md_layout(const LayoutRequest *request, ArrayLayout *layout, bool *matches, Error *error) {
    ArrayStore *store = request->store;
    StoreEntry mark, position;
    char group[STORE_PATH_SIZE];
    *matches = false;
    if (!store_find_in(store, "", "h5md", &mark, error))
        return false;
    if (mark.kind != ENTRY_GROUP)
        return true;
    if (request->dataset)
        (void)store_path_join(group, "", request->dataset);
    else if (!choose_group(store, group, error))
        return false;
    char *within = strstr(group, "/position");
    if (within && (strcmp(within, "/position") == 0 || strcmp(within, "/position/value") == 0))
        *within = '\0';
    if (!store_find_in(store, group, "position", &position, error))
        return false;
    *matches = position.kind != ENTRY_ABSENT;
    return !*matches || read_group(request, group, &position, layout, error);
}
