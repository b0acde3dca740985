#include "formats/read/arrays/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

// An array with more values in a row is a matrix, and gives columns only if it is asked for.
enum { WIDEST_PROPERTY = 64 };

double number_of_frame(const FrameNumbers *each, uint64_t frame) {
    const double *values = each->numbers.values;
    if (each->is_regular)
        return values[0] + values[1] * (double)frame;
    return frame < each->numbers.count ? values[frame] : NAN;
}

static uint64_t width_of(const LayoutArray *array) {
    return entry_length(&array->array, array->has_frames + 1U);
}

bool array_layout_fits(const ArrayLayout *layout, LayoutArray *array) {
    const StoreEntry *entry = &array->array;
    array->has_frames = layout->has_frames && entry->dimensions >= 2 &&
                        entry->shape[0] == layout->frames && entry->shape[1] == layout->rows;
    const bool is_still =
        (entry->dimensions == 1 || entry->dimensions == 2) && entry->shape[0] == layout->rows;
    return entry_is_array(entry) && (array->has_frames || is_still) && width_of(array) > 0 &&
           width_of(array) <= WIDEST_PROPERTY;
}

bool array_layout_add(ArrayLayout *layout, LayoutArray *array, const char *name, Error *error) {
    const bool is_text = array->array.kind == ENTRY_TEXTS || entry_is_array(&array->categories);
    array->first_column = layout->columns.count;
    array->width = width_of(array);
    if (!column_list_add_vector(&layout->columns, bytes_of(name),
                                is_text ? COLUMN_TEXT : COLUMN_NUMBER, array->width, error) ||
        !memory_reserve((void *)&layout->arrays, &layout->array_capacity, layout->array_count + 1,
                        sizeof *array, error))
        return false;
    layout->arrays[layout->array_count++] = *array;
    for (size_t i = array->first_column; i < layout->columns.count; i++)
        layout->columns.items[i].dates = array->array.dtype.dates;
    return true;
}

static void take_lengths(ArrayLayout *layout, const StoreEntry *array, bool has_frames) {
    layout->has_frames = has_frames;
    layout->frames = array->shape[0];
    layout->rows = array->shape[has_frames];
}

bool array_layout_start(ArrayLayout *layout, const StoreEntry *positions, bool has_frames,
                        const char *name, Error *error) {
    LayoutArray array = {.array = *positions, .has_frames = has_frames};
    if (positions->kind != ENTRY_NUMBERS || positions->dimensions != 2U + has_frames ||
        width_of(&array) == 0)
        return error_set(error, "%s: expected numbers in the shape (%spoints, columns)",
                         positions->path, has_frames ? "frames, " : "");
    take_lengths(layout, positions, has_frames);
    if (!array_layout_add(layout, &array, name, error))
        return error_prefix(error, "%s", positions->path);
    for (unsigned i = 0; array.width > 1 && i < MIN_OF(array.width, 3); i++)
        layout->columns.items[i].role = ROLE_X + i;
    return true;
}

void array_layout_free(ArrayLayout *layout) {
    column_list_free(&layout->columns);
    free(layout->arrays);
    free(layout->steps.numbers.values);
    free(layout->times.numbers.values);
    free(layout->boxes.values);
}

static const StoreEntry *find_numbers(const EntryList *entries, const char *names,
                                      size_t least_dimensions) {
    for (size_t i = 0; i < entries->count; i++) {
        const StoreEntry *entry = &entries->items[i];
        if (entry->kind == ENTRY_NUMBERS && entry->dimensions >= least_dimensions &&
            word_is_among(bytes_of(entry_name(entry)), names))
            return entry;
    }
    return NULL;
}

static size_t count_columns(const EntryList *entries, const ArrayLayout *layout) {
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        LayoutArray array;
        array.array = entries->items[i];
        if (array.array.kind == ENTRY_NUMBERS && array_layout_fits(layout, &array))
            count += width_of(&array);
    }
    return count;
}

// The one length that has two columns of numbers or more. False if there is none, or several.
static bool choose_only_length(const EntryList *entries, ArrayLayout *layout) {
    bool has_one = false;
    for (size_t i = 0; i < MIN_OF(entries->count, SERIES_MAX_COLUMNS); i++) {
        LayoutArray array = {.array = entries->items[i]};
        if (array.array.kind != ENTRY_NUMBERS || array.array.dimensions == 0 ||
            (has_one && array_layout_fits(layout, &array)))
            continue;
        ArrayLayout trial = {0};
        take_lengths(&trial, &array.array, array.array.dimensions == 3);
        if (count_columns(entries, &trial) < 2)
            continue;
        if (has_one && !(trial.has_frames && !layout->has_frames && trial.rows == layout->rows))
            return false;
        *layout = trial;
        has_one = true;
    }
    return has_one;
}

static size_t count_arrays(const EntryList *entries, const StoreEntry **last) {
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (entry_is_array(&entries->items[i]) && entries->items[i].dimensions > 0) {
            *last = &entries->items[i];
            count++;
        }
    return count;
}

// Sets the rows and frames. Where one array holds the coordinates, it comes back in `positions`.
static bool choose_lengths(const EntryList *entries, ArrayLayout *layout,
                           const StoreEntry **positions) {
    const StoreEntry *x = find_numbers(entries, "x", 1), *y = find_numbers(entries, "y", 1);
    if (x && y && x->dimensions == y->dimensions && x->dimensions <= 2) {
        take_lengths(layout, x, x->dimensions == 2 && x->shape[1] > 1);
        LayoutArray other = {.array = *y};
        return array_layout_fits(layout, &other);
    }
    *positions = find_numbers(entries, "pos position positions coords coordinates xy xyz", 2);
    if (!*positions)
        *positions = find_numbers(entries, "points", 2);
    const StoreEntry *only = NULL;
    if (!*positions && count_arrays(entries, &only) == 1 && only->dimensions >= 2)
        *positions = only;
    return *positions || choose_only_length(entries, layout);
}

static bool add_others(const LayoutRequest *request, const EntryList *entries,
                       const StoreEntry *positions, ArrayLayout *layout, Error *error) {
    enum { LONGEST_SETTING = 9 }; // a box, say, which nobody expects to be a column
    const StoreEntry *left_out = NULL, *unread = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        const StoreEntry *entry = &entries->items[i];
        LayoutArray array = {.array = *entry};
        if (entry->kind == ENTRY_GROUP || (positions && strcmp(entry->path, positions->path) == 0))
            continue;
        if (entry->kind == ENTRY_OTHER &&
            (entry->dimensions == 0 || entry->shape[0] == layout->rows)) {
            unread = unread ? unread : entry;
        } else if (array_layout_fits(layout, &array)) {
            if (!array_layout_add(layout, &array, entry_name(entry), error))
                return false;
        } else if (!left_out && entry_length(entry, 0) > LONGEST_SETTING &&
                   entry->shape[0] != layout->rows && entry->shape[0] != layout->frames) {
            left_out = entry;
        }
    }
    if (unread)
        report_notice(request->reporter, NOTICE_NOTE,
                      "%s: %s is left out; to use it, save it as numbers or strings, as with "
                      "array.astype(str)",
                      request->name, unread->path);
    if (left_out && !(request->dataset && positions))
        report_notice(request->reporter, NOTICE_NOTE,
                      "%s: reading the arrays of %" PRIu64 " rows, and not %s; --dataset chooses "
                      "another",
                      request->name, layout->rows, left_out->path);
    return true;
}

// Follows a group that holds nothing but one other group.
static bool list_innermost(ArrayStore *store, const char *path, EntryList *entries, Error *error) {
    enum { DEEPEST = 8 }; // groups can contain themselves
    bool ok = store->list(store, path, entries, error);
    for (int depth = 0; ok && depth < DEEPEST && entries->count == 1; depth++) {
        const StoreEntry only = entries->items[0];
        if (only.kind != ENTRY_GROUP)
            break;
        entries->count = 0;
        ok = store->list(store, only.path, entries, error);
    }
    return ok;
}

// Fortran, Julia and np.array([x, y]) all give such shapes.
static void warn_if_transposed(const LayoutRequest *request, const StoreEntry *positions) {
    enum { WIDEST_LIKELY_POINT = 16 };
    const uint64_t rows = positions->shape[positions->dimensions - 2];
    const uint64_t width = positions->shape[positions->dimensions - 1];
    if ((rows == 2 || rows == 3) && width > WIDEST_LIKELY_POINT)
        report_notice(request->reporter, NOTICE_WARNING,
                      "%s: %s is read as %" PRIu64 " points of %" PRIu64
                      " columns; if each row is a coordinate, save the transposed array",
                      request->name, positions->path, rows, width);
}

static bool arrange(const LayoutRequest *request, const StoreEntry *chosen,
                    const EntryList *entries, ArrayLayout *layout, Error *error) {
    const StoreEntry *positions = NULL;
    if (chosen->kind != ENTRY_GROUP && chosen->dimensions == 1) {
        take_lengths(layout, chosen, false);
    } else if (chosen->kind != ENTRY_GROUP) {
        positions = chosen;
    } else if (!choose_lengths(entries, layout, &positions)) {
        error_format(error, false,
                     "cannot tell which arrays to draw: name an array, or a group of equally long "
                     "ones, with --dataset");
        return error_list_arrays(error, request->store);
    }
    if (positions && positions->dimensions >= 2)
        warn_if_transposed(request, positions);
    return (!positions || array_layout_start(layout, positions, positions->dimensions == 3,
                                             entry_name(positions), error)) &&
           add_others(request, entries, positions, layout, error);
}

bool array_layout_of_group(const LayoutRequest *request, ArrayLayout *layout, Error *error) {
    ArrayStore *store = request->store;
    StoreEntry chosen = {.kind = ENTRY_GROUP};
    if (request->dataset && !store_find_in(store, "", request->dataset, &chosen, error))
        return false;
    if (chosen.kind == ENTRY_ABSENT || chosen.kind == ENTRY_OTHER) {
        error_format(error, false,
                     chosen.kind == ENTRY_OTHER
                         ? "--dataset: %s holds neither numbers nor text, or has over 3 dimensions"
                         : "--dataset: there is no group or array \"%s\"",
                     request->dataset);
        return error_list_arrays(error, store);
    }
    char group[STORE_PATH_SIZE];
    memcpy(group, chosen.path, sizeof group);
    if (chosen.kind != ENTRY_GROUP)
        *(strchr(group, '/') ? strrchr(group, '/') : group) = '\0';
    EntryList entries = {0};
    const bool ok = list_innermost(store, group, &entries, error) &&
                    arrange(request, &chosen, &entries, layout, error);
    free(entries.items);
    return ok;
}
