#include "formats/read/arrays/cells.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

enum { TASK_ROWS = 1 << 16 };

typedef struct {
    ArrayRows rows;
    uint64_t first;
    size_t width;
    const bool *wanted;
    TypedColumn *columns;
} RowCopy;

SHARED_INLINE void copy_cells(const char *from, size_t stride, size_t size, size_t count,
                              char *to) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride, size);
}

static void copy_numbers(void *context, size_t task, unsigned worker) {
    (void)worker;
    const RowCopy *copy = context;
    const ArrayRows rows = copy->rows;
    const size_t start = task * TASK_ROWS, count = MIN_OF(rows.count - start, TASK_ROWS);
    const size_t size = rows.dtype.size;
    for (size_t part = 0; part < copy->width; part++) {
        if (!copy->wanted[part])
            continue;
        const char *from = rows.data + start * rows.row_stride + part * rows.part_stride;
        char *to = copy->columns[part].cells + (copy->first + start) * size;
        if (size == 8)
            copy_cells(from, rows.row_stride, 8, count, to);
        else if (size == 4)
            copy_cells(from, rows.row_stride, 4, count, to);
        else
            copy_cells(from, rows.row_stride, size, count, to);
    }
}

static bool copy_texts(const RowCopy *copy, Error *error) {
    const ArrayRows rows = copy->rows;
    char *buffer = memory_zeroed(rows.dtype.size, 1, error);
    bool ok = buffer != NULL;
    for (size_t part = 0; part < copy->width; part++) {
        TypedColumn *column = &copy->columns[part];
        for (uint64_t row = 0; ok && copy->wanted[part] && row < rows.count; row++) {
            const char *cell = rows.data + row * rows.row_stride + part * rows.part_stride;
            ok = label_of_text(&column->labels, dtype_read_text(rows.dtype, cell, buffer),
                               (int32_t *)column->cells + copy->first + row, error);
        }
    }
    free(buffer);
    return ok;
}

static bool allocate_columns(const RowCopy *copy, const StoreEntry *array, uint64_t rows,
                             Error *error) {
    for (size_t part = 0; part < copy->width; part++)
        if (copy->wanted[part] &&
            !(array->kind == ENTRY_TEXTS
                  ? typed_column_allocate_labels(&copy->columns[part], rows, error)
                  : typed_column_allocate(&copy->columns[part], dtype_cell_type(array->dtype), rows,
                                          error)))
            return false;
    return true;
}

// Nothing is allocated before the first read, which finds out whether the rows are only claimed.
static bool read_array(ArrayStore *store, const StoreEntry *array, uint64_t frame, uint64_t rows,
                       RowCopy copy, Pool *pool, Error *error) {
    if (rows == 0)
        return allocate_columns(&copy, array, rows, error);
    for (; copy.first < rows; copy.first += copy.rows.count) {
        if (!store->read(store, array, frame, copy.first, &copy.rows, error))
            return error_prefix(error, "%s", array->path);
        if (array->kind == ENTRY_NUMBERS && copy.rows.is_lasting && copy.rows.count == rows) {
            for (size_t part = 0; part < copy.width; part++)
                copy.columns[part].view = (ColumnView){
                    dtype_cell_type(array->dtype), copy.rows.data + part * copy.rows.part_stride,
                    copy.rows.row_stride};
            return true;
        }
        if (copy.first == 0 && !allocate_columns(&copy, array, rows, error))
            return false;
        if (array->kind == ENTRY_NUMBERS)
            pool_run(pool, DIVIDE_UP(copy.rows.count, TASK_ROWS), copy_numbers, &copy);
        else if (!copy_texts(&copy, error))
            return false;
    }
    return true;
}

static bool read_column(ArrayStore *store, const StoreEntry *array, TypedColumn *column,
                        Error *error) {
    static const bool WANTED = true;
    return read_array(store, array, NO_FRAME_AXIS, array->shape[0],
                      (RowCopy){.width = 1, .wanted = &WANTED, .columns = column}, NULL, error);
}

static double number_at(const TypedColumn *column, uint64_t row) {
    return cell_number(column->view.type, column->view.data + row * column->view.stride);
}

// Frees the old column, and keeps the new one even after a failure, so that its table frees it.
static bool replace_column(TypedColumn *column, TypedColumn replacement, bool ok) {
    typed_column_free(column);
    *column = replacement;
    return ok;
}

bool typed_column_to_labels(TypedColumn *column, uint64_t rows, Error *error) {
    TypedColumn texts = {0};
    const ColumnView view = column->view;
    bool ok = typed_column_allocate_labels(&texts, rows, error);
    for (uint64_t row = 0; ok && row < rows; row++)
        ok = label_of_number(&texts.labels, view.type, view.data + row * view.stride,
                             (int32_t *)texts.cells + row, error);
    return replace_column(column, texts, ok);
}

// A negative code is a missing value.
static bool label_codes(TypedColumn *column, uint64_t rows, const TypedColumn *categories,
                        uint64_t category_count, Error *error) {
    TypedColumn texts = {0};
    uint32_t *known = memory_zeroed(categories->labels.count, sizeof *known, error); // label + 1
    bool ok = known && typed_column_allocate_labels(&texts, rows, error);
    for (uint64_t row = 0; ok && row < rows; row++) {
        const double code = number_at(column, row);
        int32_t *cell = (int32_t *)texts.cells + row;
        ok = !(code >= (double)category_count) ||
             error_set(error, "row %" PRIu64 " has category %.0f, but there are only %" PRIu64,
                       row + 1, code, category_count);
        const int32_t text =
            ok && code >= 0 ? ((const int32_t *)categories->cells)[(uint64_t)code] : NO_LABEL;
        *cell = text == NO_LABEL ? NO_LABEL : (int32_t)known[text] - 1;
        if (*cell == -1) {
            ok =
                label_of_text(&texts.labels, bytes_of(categories->labels.texts[text]), cell, error);
            known[text] = (uint32_t)*cell + 1;
        }
    }
    free(known);
    return replace_column(column, texts, ok);
}

static bool apply_categories(ArrayStore *store, const LayoutArray *array, uint64_t rows,
                             TypedColumn *column, Error *error) {
    const uint64_t count = array->categories.shape[0];
    TypedColumn categories = {0};
    const bool ok = read_column(store, &array->categories, &categories, error) &&
                    (categories.is_text || typed_column_to_labels(&categories, count, error)) &&
                    (label_codes(column, rows, &categories, count, error) ||
                     error_prefix(error, "%s", array->array.path));
    typed_column_free(&categories);
    return ok;
}

static bool apply_mask(ArrayStore *store, const LayoutArray *array, uint64_t rows,
                       TypedColumn *column, Error *error) {
    TypedColumn mask = {0}, numbers = {0};
    const bool ok = read_column(store, &array->mask, &mask, error) &&
                    typed_column_allocate(&numbers, DOUBLE_CELL, rows, error);
    for (uint64_t row = 0; ok && row < rows; row++)
        ((double *)numbers.cells)[row] = number_at(&mask, row) != 0 ? NAN : number_at(column, row);
    typed_column_free(&mask);
    return replace_column(column, numbers, ok);
}

static bool unpack(ArrayPacking packing, uint64_t rows, TypedColumn *column, Error *error) {
    TypedColumn numbers = {0};
    const bool ok = typed_column_allocate(&numbers, DOUBLE_CELL, rows, error);
    for (uint64_t row = 0; ok && row < rows; row++) {
        const double stored = number_at(column, row);
        ((double *)numbers.cells)[row] = stored == packing.fill || stored == packing.missing
                                             ? NAN
                                             : stored * packing.scale + packing.offset;
    }
    return replace_column(column, numbers, ok);
}

bool layout_array_read(ArrayStore *store, const LayoutArray *array, uint64_t frame, uint64_t rows,
                       const bool *wanted, TypedColumn *columns, Pool *pool, Error *error) {
    if (array->array.kind == ENTRY_ABSENT) {
        if (!typed_column_allocate(columns, DOUBLE_CELL, rows, error))
            return false;
        for (uint64_t row = 0; row < rows; row++)
            ((double *)columns->cells)[row] = array->constant;
        return true;
    }
    const RowCopy copy = {.width = array->width, .wanted = wanted, .columns = columns};
    if (!read_array(store, &array->array, array->has_frames ? frame : NO_FRAME_AXIS, rows, copy,
                    pool, error))
        return false;
    for (size_t part = 0; array->is_packed && part < array->width; part++)
        if (wanted[part] && !unpack(array->packing, rows, &columns[part], error))
            return false;
    if (array->categories.kind != ENTRY_ABSENT)
        return apply_categories(store, array, rows, columns, error);
    return array->mask.kind == ENTRY_ABSENT || apply_mask(store, array, rows, columns, error);
}
