#include "scenes/resolve/categories.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/sort.h"
#include "scenes/color.h"
#include "scenes/elements.h"
#include "scenes/tables/columns.h"
#include "scenes/tables/number_set.h"
#include "scenes/words.h"

typedef struct {
    const char *name;
    double value; // NaN unless the name is a number
    size_t index; // before sorting
} Category;

// Numbers come first.
static int compare_categories(const void *left, const void *right) {
    const Category *a = left, *b = right;
    const int order = isnan(a->value) || isnan(b->value)
                          ? !!isnan(a->value) - !!isnan(b->value)
                          : (a->value > b->value) - (a->value < b->value);
    return order ? order : strverscmp(a->name, b->name);
}

static Category *sort_names(const char *const *names, size_t count, Error *error) {
    Category *sorted = memory_zeroed(count, sizeof *sorted, error);
    for (size_t i = 0; sorted && i < count; i++) {
        sorted[i] = (Category){names[i], 0, i};
        if (!words_to_numbers(names[i], strlen(names[i]), &sorted[i].value, 1))
            sorted[i].value = NAN;
    }
    if (sorted)
        qsort(sorted, count, sizeof *sorted, compare_categories);
    return sorted;
}

double *labels_rank(const char *const *labels, size_t count, Error *error) {
    Category *sorted = sort_names(labels, count, error);
    double *ranks = sorted ? memory_zeroed(count, sizeof *ranks, error) : NULL;
    for (size_t i = 0; ranks && i < count; i++)
        ranks[sorted[i].index] = (double)i;
    free(sorted);
    return ranks;
}

static bool parse_list(Labels *names, const char *list, Error *error) {
    char *name = memory_text(list, strlen(list), error);
    bool parsed = name != NULL;
    for (const char *at = list; parsed && *at; at += *at == ',') {
        size_t length = 0;
        for (; *at && *at != ','; at++) {
            at += at[0] == '\\' && at[1];
            name[length++] = *at;
        }
        const size_t known = names->count;
        uint32_t index = 0;
        parsed = labels_index(names, (Bytes){name, length}, &index, error) &&
                 (index == known ||
                  error_usage(error, "--categories lists \"%.80s\" twice", names->texts[index]));
    }
    free(name);
    return parsed;
}

static bool fill_legend(Legend *legend, const Style *style, bool are_spheres,
                        const Category *sorted, size_t count, Error *error) {
    if (!(legend->colors = memory_zeroed(count, sizeof(Color), error)) ||
        !(legend->numbers = memory_zeroed(count, sizeof(double), error)) ||
        !(legend->number_colors = memory_zeroed(count, sizeof(Color), error)))
        return false;
    colormap_categories(style_has(style, SETTING_COLORMAP) ? &style->colormap : NULL,
                        legend->colors, count);
    if (are_spheres && count > 0 && !style_has(style, SETTING_COLORMAP))
        legend->colors[0] = color_of_hex(SPHERE_BLUE);
    for (size_t i = 0; i < count; i++) {
        uint32_t place = 0;
        if (!labels_index(&legend->names, bytes_of(sorted[i].name), &place, error))
            return false;
        const unsigned element =
            style->colormap.kind == COLORMAP_ELEMENTS ? element_of_name(sorted[i].name) : 0;
        if (element)
            legend->colors[place] = color_of_hex(element_color(element));
        legend->numbers[i] = sorted[i].value;
        legend->number_colors[i] = legend->colors[place];
        legend->number_count += isnan(sorted[i].value) ? 0 : 1;
    }
    return true;
}

bool legend_make(Legend *legend, const Style *style, bool are_spheres, const Labels *found,
                 Error *error) {
    const bool is_listed = style_has(style, SETTING_CATEGORIES);
    if (is_listed && !parse_list(&legend->names, style->categories, error))
        return false;
    const Labels *names = is_listed ? &legend->names : found;
    Category *sorted = sort_names(names->texts, names->count, error);
    const bool made =
        sorted && fill_legend(legend, style, are_spheres, sorted, names->count, error);
    free(sorted);
    return made;
}

static bool has_label(const char *const *labels, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(labels[i], name) == 0)
            return true;
    return false;
}

void legend_match_numbers(const Legend *legend, const char *const *labels, size_t count,
                          Color *colors) {
    for (size_t place = 0; place < legend->names.count; place++) {
        const char *name = legend->names.texts[place];
        double listed = 0, value = 0;
        if (!words_to_numbers(name, strlen(name), &listed, 1) || fabs(listed) >= 0x1p53 ||
            has_label(labels, count, name))
            continue;
        for (size_t i = 0; i < count; i++)
            if (words_to_numbers(labels[i], strlen(labels[i]), &value, 1) && value == listed &&
                !labels_find(&legend->names, bytes_of(labels[i]), &(uint32_t){0}))
                colors[i] = legend->colors[place];
    }
}

void legend_free(Legend *legend) {
    labels_free(&legend->names);
    free(legend->colors);
    free(legend->numbers);
    free(legend->number_colors);
}

static bool collect_numbers(Labels *found, const Series *series, const Table *table, size_t column,
                            Pool *pool, Error *error) {
    NumberSet *set = number_set_of_column(table, column, pool, error);
    if (!set)
        return false;
    bool is_collected = !set->is_overfull ||
                        error_set(error,
                                  "%s: column %s has more different numbers than the limit of %d "
                                  "categories; try --color-scale equalize",
                                  series->name, column_label(&series->schema, column).text,
                                  MAX_NUMBERED_CATEGORIES);
    numbers_sort(set->values, set->count);
    for (size_t i = 0; is_collected && i < set->count; i++)
        is_collected =
            labels_index(found, bytes_of(number_text(set->values[i]).text), &(uint32_t){0}, error);
    free(set);
    return is_collected;
}

bool categories_collect(Labels *found, const Series *series, const Table *table, size_t column,
                        Pool *pool, Error *error) {
    size_t count = 0;
    const char *const *labels = table->labels(table, column, &count);
    if (!labels)
        return collect_numbers(found, series, table, column, pool, error);
    for (size_t i = 0; i < count; i++)
        if (!labels_index(found, bytes_of(labels[i]), &(uint32_t){0}, error))
            return false;
    return true;
}
