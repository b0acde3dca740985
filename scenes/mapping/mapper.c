#include "scenes/mapping/mapper.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/color.h"

bool legend_open(Legend *legend, const Style *style, const Categories *found, Error *error) {
    *legend = (Legend){.categories = found};
    if (style_has(style, SETTING_CATEGORIES)) {
        legend->categories = &legend->listed;
        if (!categories_parse(&legend->listed, style->categories, error))
            return false;
    }
    const size_t count = legend->categories->count;
    legend->names = memory_zeroed(count, sizeof *legend->names, error);
    legend->colors = legend->names ? memory_zeroed(count, sizeof(Color), error) : NULL;
    if (!legend->colors)
        return false;
    for (size_t i = 0; i < count; i++)
        legend->names[legend->categories->items[i].place] = legend->categories->items[i].name;
    colormap_categories(style_has(style, SETTING_COLORMAP) ? &style->colormap : NULL,
                        legend->colors, count);
    return true;
}

void legend_close(Legend *legend) {
    categories_free(&legend->listed);
    free(legend->names);
    free(legend->colors);
}

// With no legend, the labels are themselves colours.
static bool paint_labels(Mapper *mapper, const Legend *legend, Error *error) {
    const char *const *labels = mapper->table->labels(
        mapper->table, mapper->binding.columns[CHANNEL_COLOR], &mapper->palette_size);
    mapper->palette = memory_zeroed(mapper->palette_size, sizeof(Color), error);
    for (size_t i = 0; mapper->palette && i < mapper->palette_size; i++) {
        Color *color = &mapper->palette[i];
        if (legend) {
            const Category *category = categories_find(legend->categories, labels[i]);
            *color = category ? legend->colors[category->place] : MISSING_COLOR;
        } else if (!color_parse(labels[i], strlen(labels[i]), color, NULL)) {
            *color = mapper->binding.style.color;
        }
    }
    return mapper->palette != NULL;
}

static bool paint_numbers(Mapper *mapper, const Legend *legend, Error *error) {
    const Categories *categories = legend->categories;
    mapper->numbers = memory_zeroed(categories->count + 1, sizeof(double), error);
    mapper->palette =
        mapper->numbers ? memory_zeroed(categories->count, sizeof(Color), error) : NULL;
    for (size_t i = 0; mapper->palette && i < categories->count; i++) {
        if (isnan(categories->items[i].value))
            break;
        mapper->numbers[i] = categories->items[i].value;
        mapper->palette[mapper->palette_size++] = legend->colors[categories->items[i].place];
    }
    return mapper->palette != NULL;
}

bool mapper_open(Mapper *mapper, const Look *look, const Binding *binding, const Table *table,
                 const Categories *found, Error *error) {
    *mapper = (Mapper){.look = look, .binding = *binding, .table = table};
    if (binding->paint == PAINT_SCALE) {
        mapper->scale = memory_zeroed(1, sizeof(Scale), error);
        return mapper->scale && scale_make(mapper->scale, &binding->style, error);
    }
    if (binding->paint != PAINT_CATEGORY)
        return binding->paint != PAINT_NAMED || paint_labels(mapper, NULL, error);
    const bool is_text =
        binding->series->schema.columns[binding->columns[CHANNEL_COLOR]].type == COLUMN_TEXT;
    Legend legend;
    const bool painted = legend_open(&legend, &binding->style, found, error) &&
                         (is_text ? paint_labels : paint_numbers)(mapper, &legend, error);
    legend_close(&legend);
    return painted;
}

void mapper_close(Mapper *mapper) {
    free(mapper->scale);
    free(mapper->palette);
    free(mapper->numbers);
}
