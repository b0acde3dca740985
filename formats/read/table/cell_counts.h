// Telling from a column's cells whether it holds numbers, and with which decimal mark.
#pragma once

#include <stdint.h>

#include "formats/read/text/value.h"

typedef struct {
    uint64_t numbers, texts;
    bool loses_digits; // some number does
    bool has_places;   // one of the first texts holds both coordinates
    uint64_t absent;   // rows that end before the last column, counted in that one
    uint64_t sure[MARK_COUNT], ambiguous[MARK_COUNT];
} CellCounts;

typedef enum {
    MARK_SHOWN,    // by cells that can be read only one way, or by --decimal
    MARK_BORROWED, // from other columns that show it
    MARK_ASSUMED,  // no cell so far contradicts it
    MARK_DOUBTFUL  // cells like 1,234 could be read the other way too
} MarkBasis;

typedef struct {
    DecimalMark mark;
    MarkBasis basis;
} MarkChoice;

// Adds the cells of rows from the start of `rows`, until `most_cells` have been seen.
void cell_counts_gather(CellCounts *columns, size_t column_count, Bytes rows, char separator,
                        size_t most_cells);

// A column that does not show its mark follows the others.
void choose_decimal_marks(const CellCounts *columns, size_t column_count, char separator,
                          MarkChoice *choices);
