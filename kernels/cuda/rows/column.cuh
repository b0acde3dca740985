// A column on the device, in whatever type it has there, and how kernels read it.
#pragma once

#include "kernels/core/circle_map.h"

struct DeviceColumn {
    // Row r's cell is at `address + r / repeats * stride`, which holds only for loaded rows.
    // With a stride of 0 there are no cells, and every row has the value `origin`.
    uintptr_t address;
    uint32_t stride, repeats;
    CellType type;
    double origin; // added to each cell
};

// Adding -0 changes no number, not even a zero's sign.
inline DeviceColumn column_at(uintptr_t address, size_t stride, CellType type) {
    return {address, static_cast<uint32_t>(stride), 1, type, -0.0};
}

inline DeviceColumn column_of_constant(double value) {
    return {0, 0, 1, {}, value};
}

constexpr CellType FLOAT_CELL = {CELL_FLOAT, sizeof(float), false};
constexpr CellType DOUBLE_CELL = {CELL_FLOAT, sizeof(double), false};

// Out of line, since a kernel has a copy of its caller for each channel.
static __device__ __noinline__ double read_unusual_cell(CellType type, uintptr_t address) {
    return cell_number(type, reinterpret_cast<const char *>(address));
}

__device__ inline double read_cell(const DeviceColumn &column, uint32_t row) {
    if (column.stride == 0)
        return column.origin;
    const uintptr_t at =
        column.address + uint64_t{column.repeats == 1 ? row : row / column.repeats} * column.stride;
    const CellType type = column.type;
    const bool is_usual =
        type.kind == CELL_FLOAT && !type.is_swapped && (at & (type.size - 1)) == 0;
    if (is_usual && type.size == sizeof(float))
        return column.origin + __ldg(reinterpret_cast<const float *>(at));
    if (is_usual && type.size == sizeof(double))
        return column.origin + __ldg(reinterpret_cast<const double *>(at));
    return column.origin + read_unusual_cell(type, at);
}
