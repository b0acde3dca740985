// Which of a store's arrays make a table's columns, and what else it says about the frames.
#pragma once

#include "formats/read/arrays/store.h"
#include "formats/read/columns/column_list.h"

// A stored number means itself times `scale`, plus `offset`. Two numbers may mean a missing cell.
typedef struct {
    double scale, offset, fill, missing;
} ArrayPacking;

typedef struct {
    StoreEntry array; // ENTRY_ABSENT for a column whose every cell is `constant`
    double constant;
    bool has_frames;       // along its first axis
    StoreEntry categories; // if present, the array holds indices into it
    StoreEntry mask;       // if present, true where a value is missing
    bool is_packed;
    ArrayPacking packing; // with `is_packed`
    size_t first_column, width;
} LayoutArray;

// A number for each frame, or with `is_regular`, the first and the distance between them.
typedef struct {
    NumberList numbers;
    bool is_regular;
} FrameNumbers;

// NaN where the file gives none.
double number_of_frame(const FrameNumbers *each, uint64_t frame);

// All zeros is an empty layout.
typedef struct {
    uint64_t rows;
    bool has_frames;
    uint64_t frames; // with `has_frames`
    ColumnList columns;
    LayoutArray *arrays;
    size_t array_count, array_capacity;

    FrameNumbers steps, times;
    // One box, or one for each frame: its lengths along the axes, or its edges as rows of a matrix.
    NumberList boxes;
    size_t box_axes;
    bool has_box_edges;
} ArrayLayout;

typedef struct {
    ArrayStore *store;
    const char *name;    // of the input
    const char *dataset; // as the user chose it, but in the form of a store's paths; or NULL
    bool is_merged;      // with other inputs
    const Reporter *reporter;
} LayoutRequest;

typedef bool LayoutFinder(const LayoutRequest *request, ArrayLayout *layout, Error *error);

// Takes the rows and frames from an array of positions, and adds its columns as the coordinates.
bool array_layout_start(ArrayLayout *layout, const StoreEntry *positions, bool has_frames,
                        const char *name, Error *error) MUST_CHECK;

// Whether the array has the layout's rows, and few enough values in each. Sets `has_frames`.
bool array_layout_fits(const ArrayLayout *layout, LayoutArray *array);

// Adds the columns of an array that fits.
bool array_layout_add(ArrayLayout *layout, LayoutArray *array, const char *name,
                      Error *error) MUST_CHECK;

void array_layout_free(ArrayLayout *layout);

// The general case: a group's arrays of one length.
LayoutFinder array_layout_of_group;
