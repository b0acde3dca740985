// A table that formulas make of another, as plain data that every back end can evaluate.
#pragma once

#include "kernels/core/formula_steps.h"

BEGIN_C_API

// A column of the source. Where it holds text, `lookup` may give a number for each label.
typedef struct {
    size_t column;
    const double *lookup;
    size_t lookup_count;
} SourceCells;

typedef struct {
    size_t variable; // of the program, or NO_COLUMN where the column is `cells`
    SourceCells cells;
} ComputedColumn;

enum {
    KEPT_WORD_ROWS = 64,
    KEPT_GROUP_WORDS = 8,
    KEPT_GROUP_ROWS = KEPT_WORD_ROWS * KEPT_GROUP_WORDS
};

// Which of the source's rows a condition keeps: a bit for each, in whole groups.
typedef struct {
    uint64_t *words;  // NULL where all are kept
    uint32_t *before; // for each group, the rows that those before it keep
    size_t group_count;
} KeptRows;

struct ComputedRows {
    const Table *source;
    uint64_t source_frame; // in its own series, where it may serve many of this one's
    const Program *program;
    double frame, time;
    SourceCells inputs[PROGRAM_MAX_INPUTS]; // those that the wanted columns or the condition need
    const ComputedColumn *columns;
    KeptRows kept;
};

SHARED_INLINE double look_up_cell(const double *lookup, double cell) {
    return isnan(cell) ? cell : lookup[(size_t)cell];
}

SHARED_INLINE bool condition_holds(double value) {
    return fabs(value) > 0;
}

// A bit for each input that the needed steps read.
static inline uint64_t program_needed_inputs(const Program *program, const bool *needed) {
    uint64_t items = 0;
    for (size_t id = 0; id < program->step_count; id++)
        if (needed[id] && program->steps[id].operation == OP_INPUT)
            items |= UINT64_C(1) << program->steps[id].item;
    return items;
}

// The value of a step before OP_ADD that is the same in every row.
SHARED_INLINE double computed_constant(const ComputedRows *rows, const Step *step) {
    if (step->operation == OP_FRAME || step->operation == OP_TIME)
        return step->operation == OP_FRAME ? rows->frame : rows->time;
    return step->operation == OP_ROW_COUNT ? (double)rows->source->rows : step->constant;
}

// The source's row that is the `index`th to be kept, from 0.
uint64_t kept_row(const KeptRows *kept, uint64_t index);

// The same for `count` from `first` on. `rows` has room for KEPT_WORD_ROWS more than that.
void kept_rows_list(const KeptRows *kept, uint64_t first, size_t count, uint32_t *rows);

// Copies the cells of the kept rows in [first, end), and counts them. `cells` has whole words of
// rows, from the start of the first's word on.
size_t kept_cells_pick(const KeptRows *kept, uint64_t first, uint64_t end, const double *cells,
                       double *picked);

// A row's number in the input, before any were left out.
static inline uint64_t table_source_row(const Table *table, uint64_t row) {
    return table->computed ? kept_row(&table->computed->kept, row) : row;
}

END_C_API
