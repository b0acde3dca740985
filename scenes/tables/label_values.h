// The numbers that stand for a text column's labels where a formula or an axis reads it.
#pragma once

#include "kernels/core/computed_rows.h"
#include "scenes/tables/formula_scope.h"

typedef struct {
    double *values; // for each label; NULL where the column holds numbers in this table
    size_t count;
    bool are_dates;
    Error doubt; // worth a warning, unless its message is empty
} LabelValues;

// The caller frees `values`, after a failure too. An error does not name the file.
bool label_values_make(LabelValues *result, const Schema *schema, const Table *table,
                       const FormulaInput *input, Pool *pool, Error *error) MUST_CHECK;

// Whether a column has text, and a sample of its labels shows most to be dates.
bool labels_look_like_dates(const Table *table, size_t column);
