// Some columns of a stored or generated table on the device. Rows are loaded when they are first
// needed, and stay while they fit and the table is the same.
#pragma once

#include "kernels/core/formula_steps.h"
#include "kernels/cuda/rows/column.cuh"
#include "kernels/cuda/rows/upload.cuh"

// What all the layers of one back end share.
struct RowContext {
    Uploader uploader;
    RowMemory memory;
};

struct ColumnSet {
    size_t items[MOST_COLUMNS], count;

    // `count` where it is absent.
    size_t index_of(size_t column) const {
        size_t index = 0;
        while (index < count && items[index] != column)
            index++;
        return index;
    }

    void add(size_t column) {
        if (column != NO_COLUMN && index_of(column) == count)
            items[count++] = column;
    }
};

// Cells that go up as the file has them, or as doubles where the table has no view of them.
struct StoredColumns {
    bool has_views;
    // With views, one array for each column, or a single one of whole rows.
    size_t array_count, sizes[MOST_COLUMNS];
    ColumnView sources[MOST_COLUMNS];
    size_t last_row_size; // of a whole row's bytes, those up to the end of its last wanted cell
    ColumnView cells[MOST_COLUMNS];
};

struct StepPlan;
struct Instruction;

// A program, split by what its steps depend on: see formulas.cu.
struct GeneratedColumns {
    StepPlan *steps;
    Instruction *instructions;
    size_t fixed_count, changing_count; // values a row
    size_t input_bytes;                 // a row's random words and sorted values
    uint64_t input_rows;                // that fit in `inputs`
    unsigned slots;
    bool has_random_source;
    RowArrays changing;
    Buffer<Memory::DEVICE> inputs, code;
};

// Zeroed, it holds nothing.
struct DeviceTable {
    const Table *table;
    uint64_t series_id, frame; // as in Layer
    ColumnSet wanted;
    bool is_whole;
    RowArrays rows; // the stored cells, or the generated values that are the same in every frame
    StoredColumns stored;
    GeneratedColumns generated;
};

// Turns to a table, and makes room for it. With `whole`, all its rows can be loaded at once. False
// where it does not fit.
bool device_table_bind(DeviceTable &self, RowContext &context, const Table *table,
                       uint64_t series_id, uint64_t frame, const ColumnSet &wanted, bool whole);

// Queues what makes some rows readable: at most RUN_ROWS, unless it was bound whole.
MUST_CHECK bool device_table_load(DeviceTable &self, RowContext &context, RowRange rows,
                                  Error *error);

// A wanted column, for the rows last loaded.
DeviceColumn device_table_column(const DeviceTable &self, size_t column);

// Leaves it zeroed.
void device_table_release(DeviceTable &self, RowContext &context);

// The same for a generated table. `is_new` says that its series or its wanted columns have changed.
bool generated_bind(DeviceTable &self, RowContext &context, bool is_new, bool is_new_frame);
MUST_CHECK bool generated_load(DeviceTable &self, RowContext &context, RowRange rows, Error *error);
DeviceColumn generated_column(const DeviceTable &self, size_t column);
