#include "formats/read/columns/typed_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/columns/column_view.h"
#include "kernels/core/memory.h"

static ColumnView table_view(const Table *table, size_t column) {
    return ((const TypedTable *)table)->columns[column].view;
}

static const char *const *table_labels(const Table *table, size_t column, size_t *count) {
    const TypedColumn *cells = &((const TypedTable *)table)->columns[column];
    *count = cells->lent_label_count;
    return cells->is_text ? labels_list(&cells->labels, count) : cells->lent_labels;
}

void typed_column_free(TypedColumn *column) {
    labels_free(&column->labels);
    free(column->cells);
}

static void table_close(Table *base) {
    TypedTable *table = (TypedTable *)base;
    for (size_t i = 0; i < table->column_count; i++)
        typed_column_free(&table->columns[i]);
    if (table->source)
        source_release_again(table->source, table->viewed);
    free(table);
}

TypedTable *typed_table_create(size_t column_count, uint64_t rows, Error *error) {
    TypedTable *table = memory_zeroed(1, sizeof *table + column_count * sizeof(TypedColumn), error);
    if (!table)
        return NULL;
    table->table = (Table){.rows = rows,
                           .read = table_read_views,
                           .gather = table_gather_views,
                           .view = table_view,
                           .labels = table_labels,
                           .close = table_close};
    table->column_count = column_count;
    return table;
}

bool typed_column_allocate(TypedColumn *column, CellType type, uint64_t rows, Error *error) {
    free(column->cells);
    column->cells = memory_bulk(rows, type.size, error);
    column->view = (ColumnView){type, column->cells, type.size};
    return column->cells != NULL;
}

bool typed_column_allocate_labels(TypedColumn *column, uint64_t rows, Error *error) {
    column->is_text = true;
    return typed_column_allocate(column, (CellType){CELL_TIME, sizeof(int32_t), false}, rows,
                                 error);
}

void *typed_table_allocate(TypedTable *table, size_t column, CellType type, Error *error) {
    TypedColumn *cells = &table->columns[column];
    return typed_column_allocate(cells, type, table->table.rows, error) ? cells->cells : NULL;
}

Table *typed_table_finish(TypedTable *table, bool ok) {
    if (table && !ok)
        table_close(&table->table);
    return ok ? &table->table : NULL;
}

bool label_of_text(Labels *labels, Bytes text, int32_t *label, Error *error) {
    uint32_t index = 0;
    if (text.size > 0 && !labels_index(labels, text, &index, error))
        return false;
    *label = text.size > 0 ? (int32_t)index : NO_LABEL;
    return index <= INT32_MAX || error_set(error, "more than 2 billion different texts");
}

bool label_of_number(Labels *labels, CellType type, const char *cell, int32_t *label,
                     Error *error) {
    char digits[32] = "";
    const double number = cell_number(type, cell);
    const uint64_t bits = cell_bits(cell, type.size, type.is_swapped);
    if (type.kind != CELL_FLOAT && type.size == sizeof bits && !isnan(number))
        (void)snprintf(digits, sizeof digits, "%s%" PRIu64, number < 0 ? "-" : "",
                       number < 0 ? -bits : bits);
    else if (!isnan(number))
        (void)snprintf(digits, sizeof digits, "%.*g",
                       type.kind == CELL_FLOAT && type.size < sizeof bits ? 7 : 15, number);
    return label_of_text(labels, bytes_of(digits), label, error);
}

uint64_t missing_cell_bits(CellType type) {
    const uint64_t sign = UINT64_C(1) << (8 * type.size - 1);
    return type.kind == CELL_TIME ? sign : sign - 1; // all ones after the sign are a NaN
}
