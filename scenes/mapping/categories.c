#include "scenes/mapping/categories.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/words.h"

void categories_free(Categories *categories) {
    for (size_t i = 0; i < categories->count; i++)
        free(categories->items[i].name);
    free(categories->items);
    *categories = (Categories){0};
}

static double value_of(const char *name) {
    double value = 0;
    return words_to_numbers(name, strlen(name), &value, 1) ? value : (double)NAN;
}

// Numbers come first.
static int compare_values(const void *left, const void *right) {
    const double a = ((const Category *)left)->value, b = ((const Category *)right)->value;
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int compare_categories(const void *left, const void *right) {
    const int order = compare_values(left, right);
    return order ? order
                 : strverscmp(((const Category *)left)->name, ((const Category *)right)->name);
}

const Category *categories_find(const Categories *categories, const char *name) {
    const Category key = {(char *)name, value_of(name), 0};
    if (categories->count == 0)
        return NULL;
    return bsearch(&key, categories->items, categories->count, sizeof key, compare_categories);
}

static bool append(Categories *categories, const char *name, size_t length, Error *error) {
    if (!memory_reserve(&categories->items, &categories->capacity, categories->count + 1,
                        sizeof *categories->items, error))
        return false;
    char *copy = memory_text(name, length, error);
    if (!copy)
        return false;
    categories->items[categories->count] = (Category){copy, value_of(copy), categories->count};
    categories->count++;
    return true;
}

bool categories_add(Categories *categories, const char *const *names, size_t count, Error *error) {
    const size_t known = categories->count;
    for (size_t i = 0; i < count; i++) {
        const Categories sorted = {.items = categories->items, .count = known};
        if (!categories_find(&sorted, names[i]) &&
            !append(categories, names[i], strlen(names[i]), error))
            return false;
    }
    if (categories->count == known)
        return true;
    qsort(categories->items, categories->count, sizeof *categories->items, compare_categories);
    for (size_t i = 0; i < categories->count; i++)
        categories->items[i].place = i;
    return true;
}

bool categories_add_values(Categories *categories, const double *values, size_t count,
                           Error *error) {
    NumberText *texts = memory_zeroed(count, sizeof *texts, error);
    const char **names = texts ? memory_zeroed(count, sizeof *names, error) : NULL;
    for (size_t i = 0; names && i < count; i++) {
        texts[i] = number_text(values[i]);
        names[i] = texts[i].text;
    }
    const bool added = names && categories_add(categories, names, count, error);
    free(names);
    free(texts);
    return added;
}

bool categories_parse(Categories *categories, const char *list, Error *error) {
    char *name = memory_text(list, strlen(list), error);
    bool parsed = name != NULL;
    for (const char *at = list; parsed && *at; at += *at == ',') {
        size_t length = 0;
        for (; *at && *at != ','; at++) {
            at += at[0] == '\\' && at[1];
            name[length++] = *at;
        }
        parsed = append(categories, name, length, error);
    }
    free(name);
    if (parsed && categories->count > 0)
        qsort(categories->items, categories->count, sizeof *categories->items, compare_categories);
    for (size_t i = 1; parsed && i < categories->count; i++)
        if (compare_categories(&categories->items[i - 1], &categories->items[i]) == 0)
            return error_usage(error, "--categories lists \"%.80s\" twice",
                               categories->items[i].name);
    return parsed;
}
