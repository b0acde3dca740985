// The columns that formulas make of a table that is on the device, for the rows that are kept.
//
// The host has found those rows, since a frame's layers state how many circles they have. It sends
// a bit for each row, and the device computes from the source's own cells.
#pragma once

#include "kernels/core/computed_rows.h"
#include "kernels/cuda/rows/table.cuh"

// Zeroed, it holds nothing.
struct DeviceComputed {
    const Table *table;
    uint64_t series_id, frame; // as in Layer
    ColumnSet wanted, source_wanted;
    bool is_whole;
    RowArrays values; // a double for each wanted column and kept row
    // The instructions, the kept rows, and the numbers of labels. They are sent once a frame.
    Buffer<Memory::DEVICE> constants;
    bool has_constants;
    size_t length;
    unsigned slots;
    KeptRows kept;
};

// False for a table that the host must compute: one that is no ComputedRows, whose source moves, or
// that needs more columns or slots than a kernel has.
bool computed_suits_device(const Table &table, const ColumnSet &wanted);

// These are as for a DeviceTable, and keep the source in `source`.
bool computed_bind(DeviceComputed &self, DeviceTable &source, RowContext &context,
                   const Table *table, uint64_t series_id, uint64_t frame, const ColumnSet &wanted,
                   bool whole);
MUST_CHECK bool computed_load(DeviceComputed &self, DeviceTable &source, RowContext &context,
                              RowRange rows, Error *error);
DeviceColumn computed_column(const DeviceComputed &self, size_t column);
void computed_release(DeviceComputed &self, RowContext &context);
