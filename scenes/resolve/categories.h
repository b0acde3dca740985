// The categories of a column, and their colours.
#pragma once

#include "formats/read/columns/labels.h"
#include "formats/read/series.h"
#include "scenes/settings.h"

// For a value that is missing, or is no category that was listed.
#define MISSING_COLOR ((Color){0.7F, 0.7F, 0.7F, 1})

// Zeroed, it is empty.
typedef struct {
    Labels names;  // in the legend's order
    Color *colors; // for each name
    // The names that are numbers, ascending, for a column of numbers.
    double *numbers;
    Color *number_colors;
    uint32_t number_count;
} Legend;

// Of the categories that the style lists, or else of those `found`, sorted as people would:
// -1, 2, 10, a2, a10. Free it whether or not this succeeds.
bool legend_make(Legend *legend, const Style *style, bool are_spheres, const Labels *found,
                 Error *error) MUST_CHECK;
void legend_free(Legend *legend);

// For numbers that came as text: a listed 6 also colours "06", unless "6" is among the labels too.
void legend_match_numbers(const Legend *legend, const char *const *labels, size_t count,
                          Color *colors);

// Each label's place in that sorted order, to be freed.
double *labels_rank(const char *const *labels, size_t count, Error *error) MUST_CHECK;

// Adds a column's labels or, where it holds numbers, the distinct ones as text.
bool categories_collect(Labels *found, const Series *series, const Table *table, size_t column,
                        Pool *pool, Error *error) MUST_CHECK;
