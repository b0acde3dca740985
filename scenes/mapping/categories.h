// The categories of a column, in the order in which they take their colours.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

typedef struct {
    char *name;
    double value; // NaN unless the name is a number
    size_t place; // where it stands in the legend
} Category;

// Zeroed, it is empty. The items are sorted as people would: -1, 2, 10, a2, a10.
typedef struct {
    Category *items;
    size_t count, capacity;
} Categories;

void categories_free(Categories *categories);

// Adds those that are new, and gives each category its place in sorted order.
bool categories_add(Categories *categories, const char *const *names, size_t count,
                    Error *error) MUST_CHECK;
bool categories_add_values(Categories *categories, const double *values, size_t count,
                           Error *error) MUST_CHECK;

// Fills an empty set from the text of --categories. Places are as listed.
bool categories_parse(Categories *categories, const char *list, Error *error) MUST_CHECK;

// NULL where there is none.
const Category *categories_find(const Categories *categories, const char *name);
