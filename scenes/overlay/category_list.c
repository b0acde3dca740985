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
    int32_t name_room, row_height;
    size_t rows;  // in a column
    size_t shown; // a last entry counts the others
} Columns;

int32_t category_list_height(size_t count, int32_t size) {
    return (int32_t)MIN_OF(count, IMAGE_MAX_SIDE) *
           (text_line_height(size) + text_ems(size, ROW_GAP));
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
    *taken = (PixelBox){room.left, room.top, room.left,
                        room.top + (int32_t)MIN_OF(columns->rows, count) * columns->row_height};
    for (size_t first = 0; first < count; first += columns->rows) {
        const int32_t left = taken->right + (first > 0 ? text_ems(columns->size, COLUMN_GAP) : 0);
        for (size_t row = 0; row < MIN_OF(columns->rows, count - first); row++) {
            const int32_t top = room.top + (int32_t)row * columns->row_height;
            const int32_t width = draw_entry(list, columns, first + row, left, top, is_cut);
            taken->right = MAX_OF(taken->right, left + width);
        }
        if (taken->right > room.right)
            return first;
    }
    return count;
}

// Of equal height, if `shown` is all of them. Rows lose their gap where that saves a column.
static Columns columns_for(const Legend *categories, PixelBox room, int32_t size, size_t shown) {
    const int32_t height = room.bottom - room.top, line = text_line_height(size);
    size_t rows = (size_t)MAX_OF(height / line, 2);
    if (shown > 0 && shown == categories->names.count)
        rows = DIVIDE_UP(shown, DIVIDE_UP(shown, rows));
    const int32_t row_height =
        MAX_OF(MIN_OF(category_list_height(1, size), height / (int32_t)rows), line);
    return (Columns){categories, size, room.right - room.left - text_ems(size, NAME_INDENT),
                     row_height, rows, shown};
}

// Smaller letters come before a second column or a name that is cut short, and that before a
// category is left out.
static Columns choose_columns(Font *font, const Legend *categories, PixelBox room, int32_t size) {
    const int32_t least_size = text_crowded_size(size);
    size_t shown = categories->names.count;
    const bool may_be_one_column = columns_for(categories, room, least_size, shown).rows == shown;
    for (;;) {
        const Columns columns = columns_for(categories, room, size, shown);
        PixelBox taken;
        bool is_cut = false;
        const size_t fitting =
            draw_columns(&(MarkList){.font = font}, &columns, room, &taken, &is_cut);
        const bool fits = fitting == entry_count(&columns);
        if (size > least_size && (!fits || is_cut || (may_be_one_column && columns.rows < shown)))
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
