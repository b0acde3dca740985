#include "formats/read/columns/column_view.h"

#include "kernels/core/vectors.h"

// The usual types have loops of their own, with no branch on the type.
#define SINGLE ((CellType){CELL_FLOAT, sizeof(float), false})
#define DOUBLE ((CellType){CELL_FLOAT, sizeof(double), false})
#define INT32 ((CellType){CELL_SIGNED, sizeof(int32_t), false})
#define INT64 ((CellType){CELL_SIGNED, sizeof(int64_t), false})

static bool is_same(CellType a, CellType b) {
    return a.kind == b.kind && a.size == b.size && a.is_swapped == b.is_swapped;
}

// Blocks of a fixed length are vectorised at -O2 where the cells lie side by side.
enum { BLOCK = 16 };

SHARED_INLINE void convert(CellType type, const char *restrict data, size_t stride, size_t count,
                           double *restrict values) {
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            values[done + i] = cell_number(type, data + (done + i) * stride);
    for (; done < count; done++)
        values[done] = cell_number(type, data + done * stride);
}

// Every other float, as x or y of an array of points. Whole pairs are loaded, which makes it vector
// code, but not the last, whose second half may lie beyond the data. Rows are mostly read in order,
// so the next run is fetched meanwhile.
SHARED_INLINE void convert_pairs(const char *restrict data, size_t count, double *restrict values) {
    enum { PAIR = 2 * sizeof(float), LINE = 64 };
    size_t done = 0;
    for (; done + BLOCK < count; done += BLOCK) {
        for (size_t byte = 0; byte < BLOCK * PAIR; byte += LINE)
            __builtin_prefetch(data + (count + done) * PAIR + byte, 0, 2);
        for (size_t i = 0; i < BLOCK; i++) {
            uint64_t pair = 0;
            memcpy(&pair, data + (done + i) * PAIR, PAIR);
            const uint32_t first = (uint32_t)pair;
            values[done + i] = cell_number(SINGLE, (const char *)&first);
        }
    }
    for (; done < count; done++)
        values[done] = cell_number(SINGLE, data + done * PAIR);
}

// These too fetch the next run meanwhile.
SHARED_INLINE void copy_doubles(const char *restrict data, size_t count, double *restrict values) {
    enum { PER_LINE = 8 };
    size_t done = 0;
    for (; done + PER_LINE <= count; done += PER_LINE) {
        __builtin_prefetch(data + (count + done) * sizeof(double), 0, 2);
        memcpy(values + done, data + done * sizeof(double), PER_LINE * sizeof(double));
    }
    convert(DOUBLE, data + done * sizeof(double), sizeof(double), count - done, values + done);
}

typedef struct {
    ColumnView view; // from the first row that is read
    size_t count;
    double *values;
} ConversionJob;

SHARED_INLINE void convert_cells(const ConversionJob *job) {
    const ColumnView view = job->view;
    const size_t count = job->count;
    double *values = job->values;
    if (is_same(view.type, DOUBLE) && view.stride == sizeof(double))
        copy_doubles(view.data, count, values);
    else if (is_same(view.type, DOUBLE))
        convert(DOUBLE, view.data, view.stride, count, values);
    else if (is_same(view.type, INT32))
        convert(INT32, view.data, view.stride, count, values);
    else if (is_same(view.type, INT64))
        convert(INT64, view.data, view.stride, count, values);
    else if (!is_same(view.type, SINGLE))
        convert(view.type, view.data, view.stride, count, values);
    else if (view.stride == sizeof(float))
        convert(SINGLE, view.data, sizeof(float), count, values);
    else if (view.stride == 2 * sizeof(float))
        convert_pairs(view.data, count, values);
    else
        convert(SINGLE, view.data, view.stride, count, values);
}
VECTOR_VARIANTS(CONVERT_CELLS, convert_cells);

void column_view_read(ColumnView view, uint64_t first, size_t count, double *values) {
    view.data += first * view.stride;
    CONVERT_CELLS[vectors_widest()](&(ConversionJob){view, count, values});
}

SHARED_INLINE void gather(CellType type, ColumnView view, const uint32_t *rows, size_t count,
                          double *values) {
    enum { AHEAD = 32 }; // enough cache misses in flight to keep the memory busy
    for (size_t i = 0; i < MIN_OF(AHEAD, count); i++)
        __builtin_prefetch(view.data + rows[i] * view.stride, 0, 2);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(view.data + rows[MIN_OF(i + AHEAD, count - 1)] * view.stride, 0, 2);
        values[i] = cell_number(type, view.data + rows[i] * view.stride);
    }
}

static void gather_view(ColumnView view, const uint32_t *rows, size_t count, double *values) {
    if (is_same(view.type, DOUBLE))
        gather(DOUBLE, view, rows, count, values);
    else if (is_same(view.type, SINGLE))
        gather(SINGLE, view, rows, count, values);
    else if (is_same(view.type, INT32))
        gather(INT32, view, rows, count, values);
    else if (is_same(view.type, INT64))
        gather(INT64, view, rows, count, values);
    else
        gather(view.type, view, rows, count, values);
}

void table_read_views(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count && count > 0; i++)
        column_view_read(table->view(table, columns[i]), first, count, values[i]);
}

void table_gather_views(const Table *table, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count && count > 0; i++)
        gather_view(table->view(table, columns[i]), rows, count, values[i]);
}

bool column_view_loses_digits(ColumnView view, uint64_t count) {
    if (view.type.kind != CELL_SIGNED && view.type.kind != CELL_UNSIGNED)
        return false;
    for (uint64_t i = 0; view.type.size == sizeof(uint64_t) && i < count; i++)
        if (fabs(cell_number(view.type, view.data + i * view.stride)) >= 0x1p53)
            return true;
    return false;
}
