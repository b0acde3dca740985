// A legend's categories, in as many columns as they need and there is room for.
#include <stdio.h>

#include "scenes/overlay/legend.h"

// In ems.
#define SWATCH_RADIUS 0.36
#define NAME_INDENT 1.15
#define COLUMN_GAP 0.9
#define ROW_GAP 0.12

typedef struct {
    const Legend *categories;
    int32_t size;
    int32_t name_room;
    size_t rows;  // in a column
    size_t shown; // a last entry counts the others
} Columns;

static int32_t row_height(int32_t size) {
    return text_line_height(size) + text_ems(size, ROW_GAP);
}

int32_t category_list_height(size_t count, int32_t size) {
    return (int32_t)MIN_OF(count, IMAGE_MAX_SIDE) * row_height(size);
}

static size_t entry_count(const Columns *columns) {
    return columns->shown + (columns->shown < columns->categories->names.count);
}

// Returns the width of the entry, and sets `is_cut` if its name is.
static int32_t draw_entry(MarkList *list, const Columns *columns, size_t index, int32_t left,
                          int32_t top, bool *is_cut) {
    const Labels *names = &columns->categories->names;
    const int32_t size = columns->size, baseline = top + text_ascent(size);
    if (index == columns->shown) {
        char text[40];
        (void)snprintf(text, sizeof text, "+ %zu more", names->count - index);
        text_draw(list, text, size, (TextPlace){.x = left, .y = baseline});
        return text_width(list->font, text, size);
    }
    const float radius = (float)text_ems(size, 2 * SWATCH_RADIUS) / 2;
    marks_add_disc(list, (float)left + radius, (float)baseline - (float)size / 2, radius,
                   columns->categories->colors[index]);
    const int32_t indent = text_ems(size, NAME_INDENT);
    const TextBlock name =
        text_fit(list->font, names->texts[index], size, size, columns->name_room, 1);
    text_draw_block(list, &name, (TextPlace){.x = left + indent, .y = baseline});
    *is_cut |= name.is_cut;
    return indent + name.width;
}

// Stops at the first column that leaves the room. Returns the entries of those before it.
static size_t draw_columns(MarkList *list, const Columns *columns, PixelBox room, PixelBox *taken,
                           bool *is_cut) {
    const size_t count = entry_count(columns);
    *taken =
        (PixelBox){room.left, room.top, room.left,
                   room.top + category_list_height(MIN_OF(columns->rows, count), columns->size)};
    for (size_t first = 0; first < count; first += columns->rows) {
        const int32_t left = taken->right + (first > 0 ? text_ems(columns->size, COLUMN_GAP) : 0);
        for (size_t row = 0; row < MIN_OF(columns->rows, count - first); row++) {
            const int32_t top = room.top + category_list_height(row, columns->size);
            const int32_t width = draw_entry(list, columns, first + row, left, top, is_cut);
            taken->right = MAX_OF(taken->right, left + width);
        }
        if (taken->right > room.right)
            return first;
    }
    return count;
}

// Of equal height, if `shown` is all of them.
static Columns columns_for(const Legend *categories, PixelBox room, int32_t size, size_t shown) {
    Columns columns = {categories, size, room.right - room.left - text_ems(size, NAME_INDENT),
                       (size_t)MAX_OF((room.bottom - room.top) / row_height(size), 2), shown};
    if (shown > 0 && shown == categories->names.count)
        columns.rows = DIVIDE_UP(shown, DIVIDE_UP(shown, columns.rows));
    return columns;
}

// Smaller letters come before a name is cut short, and that before a category is left out.
static Columns choose_columns(Font *font, const Legend *categories, PixelBox room, int32_t size) {
    const int32_t least_size = MAX_OF(size * 3 / 4, MIN_OF(size, LEAST_TEXT_SIZE + 3));
    size_t shown = categories->names.count;
    for (;;) {
        const Columns columns = columns_for(categories, room, size, shown);
        PixelBox taken;
        bool is_cut = false;
        const size_t fitting =
            draw_columns(&(MarkList){.font = font}, &columns, room, &taken, &is_cut);
        const bool fits = fitting == entry_count(&columns);
        if (size > least_size && (!fits || is_cut))
            size = MAX_OF(size * 15 / 16, least_size);
        else if (fits || fitting == 0)
            return columns;
        else
            shown = fitting - 1;
    }
}

PixelBox category_list_draw(MarkList *list, const Legend *categories, PixelBox room, int32_t size) {
    const Columns columns = choose_columns(list->font, categories, room, size);
    PixelBox taken;
    draw_columns(list, &columns, room, &taken, &(bool){false});
    return taken;
}
