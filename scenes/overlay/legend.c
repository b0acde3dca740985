#include "scenes/overlay/legend.h"

#include <stdio.h>

#include "scenes/overlay/ruler.h"
#include "scenes/words.h"

// In ems.
#define PART_GAP 1.2
#define TITLE_GAP 0.3
#define TITLE_ROOM 12
#define BAR_WIDTH 1.1
#define BAR_HEIGHT 16 // beside other parts; alone, it is as high as the plot
#define LEAST_BAR_HEIGHT 2
#define SIZE_LABEL_GAP 0.5
#define SIZE_ROW_GAP 0.25

#define ALIKE_RADII 0.85 // a ratio above which two discs of a key look the same

enum { MOST_SIZES = 5 };

static PixelBox draw_color_bar(MarkList *list, const LegendPart *part, PixelBox room,
                               int32_t size) {
    const int32_t line = line_thickness(size);
    const int32_t height = MAX_OF(room.bottom - room.top, text_ems(size, LEAST_BAR_HEIGHT));
    const PixelBox bar = {room.left + line, room.top, room.left + line + text_ems(size, BAR_WIDTH),
                          room.top + height};
    if (marks_are_kept(list)) {
        Color colors[COLORMAP_LEVELS];
        colormap_sample(part->colormap, colors, COLORMAP_LEVELS);
        for (int32_t level = 0; level < COLORMAP_LEVELS; level++) {
            PixelBox band = bar;
            band.bottom -= (level * height + COLORMAP_LEVELS / 2) / COLORMAP_LEVELS;
            band.top = bar.bottom - ((level + 1) * height + COLORMAP_LEVELS / 2) / COLORMAP_LEVELS;
            marks_add_box(list, band, colors[level]);
        }
    }
    marks_add_outline(list, bar, line);
    return ruler_draw(list, &part->axis, bar, SIDE_RIGHT, size);
}

// Round values between a few categories would show sizes that no circle has.
static bool ticks_of_categories(const Legend *categories, Ticks *ticks) {
    if (!categories || categories->number_count > MOST_SIZES)
        return false;
    ticks->count = categories->number_count;
    for (size_t i = 0; i < ticks->count; i++) {
        Tick *tick = &ticks->ticks[i];
        *tick = (Tick){.value = categories->numbers[i]};
        (void)snprintf(tick->label, sizeof tick->label, "%s", number_text(tick->value).text);
    }
    return true;
}

// Up to MOST_SIZES round values. Returns how many, at the start of `ticks`, with their radii.
static size_t choose_sizes(const LegendPart *part, int level, Ticks *ticks,
                           double radii[MOST_TICKS]) {
    const Interval values = {part->axis.meaning.from, part->axis.meaning.to};
    const bool is_listed = level == 0 && ticks_of_categories(part->categories, ticks);
    const bool is_wide =
        !is_listed && ticks_of_wide_sizes(values, (size_t)MAX_OF(MOST_SIZES - level, 1), ticks);
    if (!is_listed && !is_wide && !ticks_at_level(&part->axis, level, ticks))
        return SIZE_MAX;
    for (size_t i = 0; i < ticks->count; i++)
        radii[i] = ticks->ticks[i].value;
    map_radii(part->radii, radii, ticks->count);
    size_t count = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        const double radius = radii[i] * (double)part->canvas->pixel_count;
        const bool is_like_next = is_wide && i + 1 < ticks->count &&
                                  radii[i] > ALIKE_RADII * radii[i + 1] && radii[i] <= radii[i + 1];
        if (ticks->ticks[i].label[0] && radius > 0 && !is_like_next) {
            radii[count] = fmin(radius, IMAGE_MAX_SIDE);
            ticks->ticks[count++] = ticks->ticks[i];
        }
    }
    return count;
}

// The largest value is on top, as on a colour bar.
static PixelBox draw_size_rows(MarkList *list, const LegendPart *part, const Tick *ticks,
                               const double *radii, size_t count, PixelBox room, int32_t size) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, radii[i]);
    const int32_t half = MAX_OF((int32_t)ceil(largest), size / 2);
    const int32_t label_left = room.left + 2 * half + text_ems(size, SIZE_LABEL_GAP);
    PixelBox taken = {room.left, room.top, room.left, room.top};
    for (size_t i = count; i-- > 0;) {
        const int32_t height = MAX_OF(2 * (int32_t)ceil(radii[i]), text_line_height(size)) +
                               text_ems(size, SIZE_ROW_GAP);
        const int32_t middle = taken.bottom + height / 2;
        marks_add_disc(list, (float)(room.left + half), (float)middle, (float)radii[i],
                       part->color);
        text_draw(list, ticks[i].label, size, (TextPlace){.x = label_left, .y = middle + size / 2});
        taken.right =
            MAX_OF(taken.right, label_left + text_width(list->font, ticks[i].label, size));
        taken.bottom += height;
    }
    return taken;
}

// Fewer values are shown until they fit.
static PixelBox draw_size_key(MarkList *list, const LegendPart *part, PixelBox room, int32_t size) {
    Ticks ticks;
    double radii[MOST_TICKS];
    for (int level = 0; level < TICK_LEVELS; level++) {
        const size_t count = choose_sizes(part, level, &ticks, radii);
        if (count > MOST_SIZES)
            continue;
        const PixelBox taken = draw_size_rows(&(MarkList){.font = list->font}, part, ticks.ticks,
                                              radii, count, room, size);
        if (count <= 1 || (taken.right <= room.right && taken.bottom <= room.bottom))
            return draw_size_rows(list, part, ticks.ticks, radii, count, room, size);
    }
    return (PixelBox){room.left, room.top, room.left, room.top};
}

static int32_t title_height(const Caption *title) {
    return title->line_count ? caption_height(title) + text_ems(title->size, TITLE_GAP) : 0;
}

// A changing title takes all of its room, since some frame may need it.
static PixelBox draw_part(MarkList *list, LegendPart *part, PixelBox room, int32_t size) {
    Caption *title = &part->title;
    title->place = (TextPlace){.x = room.left, .y = room.top + text_ascent(title->size)};
    PixelBox taken = {room.left, room.top,
                      room.left + (caption_changes(title) ? title->room : title->width), room.top};
    room.top += title_height(title);
    if (part->kind == LEGEND_COLOR_BAR) { // its end labels reach beyond it
        room.top += text_line_height(size) / 2 + line_thickness(size);
        room.bottom -= text_line_height(size) / 2 + line_thickness(size) + 1;
    }
    box_include(&taken, part->kind == LEGEND_CATEGORIES
                            ? category_list_draw(list, part->categories, room, size)
                        : part->kind == LEGEND_SIZES ? draw_size_key(list, part, room, size)
                                                     : draw_color_bar(list, part, room, size));
    return taken;
}

static PixelBox draw_lone_color_bar(MarkList *list, LegendPart *part, PixelBox room,
                                    FigureSizes sizes) {
    PixelBox taken = draw_color_bar(list, part, room, sizes.small);
    Caption *title = &part->title;
    caption_fit(title, list->font, sizes.label, room.bottom - room.top, 2);
    title->place =
        (TextPlace){taken.right + text_ems(title->size, TITLE_GAP) + text_ascent(title->size),
                    (room.top + room.bottom) / 2, ALIGN_MIDDLE, .reads_upward = true};
    taken.right += title_height(title);
    return taken;
}

static int32_t wanted_height(const MarkList *list, const LegendPart *part, PixelBox room,
                             int32_t size) {
    if (part->kind == LEGEND_CATEGORIES)
        return category_list_height(part->categories->names.count, size);
    if (part->kind == LEGEND_COLOR_BAR)
        return text_ems(size, BAR_HEIGHT);
    return draw_size_key(&(MarkList){.font = list->font}, part, room, size).bottom - room.top;
}

// Those that want more than their share get equal heights.
static void share_height(int32_t *heights, size_t count, int32_t total) {
    int32_t most = 0;
    for (int32_t step = IMAGE_MAX_SIDE / 2 + 1; step > 0; step /= 2) {
        int32_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += MIN_OF(heights[i], most + step);
        most += sum <= total ? step : 0;
    }
    for (size_t i = 0; i < count; i++)
        heights[i] = MIN_OF(heights[i], most);
}

PixelBox legend_draw(MarkList *list, LegendPart *parts, size_t count, PixelBox room,
                     FigureSizes sizes) {
    if (count == 1 && parts->kind == LEGEND_COLOR_BAR)
        return draw_lone_color_bar(list, parts, room, sizes);
    const int32_t gap = text_ems(sizes.small, PART_GAP);
    int32_t heights[MOST_LEGEND_PARTS], height_left = room.bottom - room.top + gap;
    for (size_t i = 0; i < count; i++) {
        caption_fit(&parts[i].title, list->font, sizes.label,
                    MIN_OF(room.right - room.left, text_ems(sizes.label, TITLE_ROOM)), 3);
        heights[i] = wanted_height(list, &parts[i], room, sizes.small);
        height_left -= title_height(&parts[i].title) + gap;
    }
    share_height(heights, count, height_left);
    PixelBox taken = {room.left, room.top, room.left, room.top};
    for (size_t i = 0; i < count; i++) {
        room.bottom = room.top + title_height(&parts[i].title) + heights[i];
        box_include(&taken, draw_part(list, &parts[i], room, sizes.small));
        room.top = taken.bottom + gap;
    }
    return taken;
}
