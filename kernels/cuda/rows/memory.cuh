// Device memory for rows: how much there may be, and which rows it holds.
#pragma once

#include "kernels/cuda/buffer.cuh"
#include "kernels/cuda/rows/tuning.cuh"

// Counts one back end's row buffers against its allowance.
struct RowMemory {
    size_t allowance, used;

    // False where the bytes do not fit. That is no failure: the host can do the work instead.
    bool reserve(Buffer<Memory::DEVICE> &buffer, size_t bytes) {
        if (bytes <= buffer.size)
            return true;
        release(buffer);
        bytes = ROUND_UP(bytes, MAX_OF(bytes_to_power_of_two(bytes) / GROWTH_STEPS, 256));
        // Half of what is free is left to other back ends, and to kernels that are yet to load.
        size_t free = 0, total = 0;
        const bool fits =
            used + bytes <= allowance && cudaMemGetInfo(&free, &total) == cudaSuccess &&
            2 * bytes + KERNEL_HEADROOM <= free && buffer.reserve(bytes) == cudaSuccess;
        (void)cudaGetLastError(); // handled
        used += buffer.size;
        return fits;
    }

    void release(Buffer<Memory::DEVICE> &buffer) {
        used -= buffer.size;
        buffer.release();
    }

    static size_t bytes_to_power_of_two(size_t bytes) {
        return size_t{1} << (63 - __builtin_clzll(bytes));
    }
};

struct RowRange {
    uint64_t first, end;

    uint64_t count() const {
        return end - first;
    }
};

// Arrays with an item for each row: for all of a table's rows, which then stay, or else for the
// last two runs of them, so that one can be filled while the other is read.
struct RowArrays {
    Buffer<Memory::DEVICE> memory;
    uint64_t capacity; // rows
    bool is_whole;
    RowRange held;
    unsigned half; // that holds them, unless it is whole

    // Forgets the rows that it held.
    bool reserve(RowMemory &budget, uint64_t rows, size_t row_bytes, bool wants_whole,
                 bool needs_whole) {
        held = {};
        is_whole = needs_whole || wants_whole || rows <= 2 * RUN_ROWS;
        capacity = ROUND_UP(rows, ROW_ALIGNMENT);
        if (is_whole && budget.reserve(memory, capacity * row_bytes))
            return true;
        is_whole = false;
        capacity = 2 * RUN_ROWS;
        return !needs_whole && rows > capacity && budget.reserve(memory, capacity * row_bytes);
    }

    // Makes room for some rows, at most RUN_ROWS unless it is whole. Returns those to be filled.
    RowRange admit(RowRange rows) {
        if (held.first <= rows.first && rows.end <= held.end)
            return {};
        const RowRange before = held;
        held = rows;
        half ^= 1;
        if (!is_whole || rows.end < before.first || before.end < rows.first)
            return rows;
        held = {MIN_OF(rows.first, before.first), MAX_OF(rows.end, before.end)};
        return {rows.first < before.first ? rows.first : before.end,
                rows.end > before.end ? rows.end : before.first};
    }

    // Where row 0 would be in an array. `bytes_before` sums the item sizes of the earlier arrays.
    uintptr_t address(size_t bytes_before, size_t item_size) const {
        const uintptr_t array = reinterpret_cast<uintptr_t>(memory.bytes) + bytes_before * capacity;
        return is_whole ? array : array + (half * RUN_ROWS - held.first) * item_size;
    }
};
