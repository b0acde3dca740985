// A table whose columns are arrays of the types that its file gave them.
#pragma once

#include "formats/io/source.h"
#include "formats/read/columns/labels.h"
#include "kernels/core/table.h"

#define SINGLE_CELL ((CellType){CELL_FLOAT, sizeof(float), false})
#define DOUBLE_CELL ((CellType){CELL_FLOAT, sizeof(double), false})

// A text cell is the int32_t index of its label, or this where it is missing.
enum { NO_LABEL = INT32_MIN };

typedef struct {
    ColumnView view;
    char *cells; // NULL where the view is of borrowed memory
    bool is_text;
    Labels labels;
    const char *const *lent_labels; // in their place, from something that outlives the table
    size_t lent_label_count;
} TypedColumn;

typedef struct {
    Table table;
    const Source *source; // or NULL; the pages under `viewed` are released with the table
    Bytes viewed;
    size_t column_count;
    TypedColumn columns[];
} TypedTable;

// The caller then gives a view to each column that will be read.
TypedTable *typed_table_create(size_t column_count, uint64_t rows, Error *error) MUST_CHECK;

// Each replaces any earlier cells with unset ones, and views them.
bool typed_column_allocate(TypedColumn *column, CellType type, uint64_t rows,
                           Error *error) MUST_CHECK;
bool typed_column_allocate_labels(TypedColumn *column, uint64_t rows, Error *error) MUST_CHECK;

void typed_column_free(TypedColumn *column);

// The same for a column of the table. Returns the cells.
void *typed_table_allocate(TypedTable *table, size_t column, CellType type,
                           Error *error) MUST_CHECK;

// Returns the table if `ok`. Otherwise closes it, unless it is NULL, and returns NULL.
Table *typed_table_finish(TypedTable *table, bool ok);

// The cell for a text, which is missing if it is empty, and for the digits of a number.
bool label_of_text(Labels *labels, Bytes text, int32_t *label, Error *error) MUST_CHECK;
bool label_of_number(Labels *labels, CellType type, const char *cell, int32_t *label,
                     Error *error) MUST_CHECK;

// A missing cell of the kind CELL_FLOAT or CELL_TIME.
uint64_t missing_cell_bits(CellType type);
