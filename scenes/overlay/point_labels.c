#include "scenes/overlay/point_labels.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/overlay/ruler.h"

// In ems.
#define HALO 0.16
#define SIDE_GAP 0.35 // so that two names in a row do not read as one
#define NAME_ROOM 14  // a longer name takes a second line

#define MOST_COVERED_SHARE 0.12 // of the plot; names that would cover more get smaller letters

// A label moves in steps of a quarter of a line, by so many at most.
enum { STEPS_PER_LINE = 4, MOST_STEPS = 18 };
enum { MOST_SPARED = 256 }; // small categories that names keep clear of; each slows the search

static int compare_labels(const void *left, const void *right) {
    const PointLabel *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    const int order = strcmp(a->name, b->name);
    return order          ? order
           : a->x != b->x ? (a->x > b->x) - (a->x < b->x)
                          : (a->y > b->y) - (a->y < b->y);
}

static bool boxes_overlap(PixelBox a, PixelBox b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

// With its middle at (x, y), or else as near as the plot allows.
static PixelBox box_in_plot(int32_t x, int32_t y, int32_t width, int32_t height, PixelBox plot) {
    const int32_t left = MAX_OF(MIN_OF(x - width / 2, plot.right - width), plot.left);
    const int32_t top = MAX_OF(MIN_OF(y - height / 2, plot.bottom - height), plot.top);
    return (PixelBox){left, top, left + width, top + height};
}

// The nearest free place, or an empty box.
static PixelBox find_place(const PointLabel *label, int32_t width, int32_t height, int32_t step,
                           PixelBox plot, const PixelBox *placed, size_t count) {
    PixelBox best = {0};
    int32_t least_distance = MOST_STEPS * MOST_STEPS + 1;
    for (int32_t i = 0; i <= 2 * MOST_STEPS; i++)
        for (int32_t j = 0; j <= 2 * MOST_STEPS; j++) {
            // 0, -1, 1, -2, 2 and so on, so that the nearest are tried first.
            const int32_t across = i % 2 ? -(i + 1) / 2 : i / 2,
                          down = j % 2 ? -(j + 1) / 2 : j / 2;
            if (across * across + down * down >= least_distance)
                break;
            const PixelBox box =
                box_in_plot((int32_t)lround(label->x) + across * step,
                            (int32_t)lround(label->y) + down * step, width, height, plot);
            size_t other = 0;
            while (other < count && !boxes_overlap(box, placed[other]))
                other++;
            if (other == count && box.right <= plot.right && box.bottom <= plot.bottom) {
                best = box;
                least_distance = across * across + down * down;
            }
        }
    return best;
}

// It depends on the names and not on their places, so that it holds still in a film.
static int32_t uncrowded_size(const Font *font, const PointLabels *labels, PixelBox plot,
                              int32_t size) {
    double area = 0;
    for (size_t i = 0; i < labels->count; i++)
        area += (text_width(font, labels->labels[i].name, size) + 2.0 * text_ems(size, SIDE_GAP)) *
                (text_line_height(size) + 2 * text_ems(size, HALO));
    const double room = MOST_COVERED_SHARE * (plot.right - plot.left) * (plot.bottom - plot.top);
    return area > room ? MAX_OF((int32_t)(size * sqrt(room / area)), text_crowded_size(size))
                       : size;
}

static bool would_vanish(const PointLabel *label, int32_t size) {
    const int32_t line = text_line_height(size);
    return label->extent.bottom - label->extent.top <= 2 * line &&
           label->extent.right - label->extent.left <= 2 * line;
}

// From the rim of a name that had to leave its median, back to that.
static void draw_leader(MarkList *list, const PointLabel *label, PixelBox box, int32_t size) {
    const int32_t inset = (box.bottom - box.top) / 2;
    const double x = fmax(fmin(label->x, box.right - inset), box.left + inset), y = box.top + inset;
    const double dx = label->x - x, dy = label->y - y, length = portable_hypot(dx, dy);
    // The plot's edge may cut the extent, so the median need not be in its middle.
    const double reach = fmax(label->y - label->extent.top, label->extent.bottom - label->y);
    const double spared = would_vanish(label, size) ? reach + line_thickness(size) : 0;
    if (length < inset + size / 2.0 + 1.5 * spared)
        return;
    const double hidden = 0.8 * inset / length; // the letters end a little inside their box
    const double shown = 1 - hidden - spared / length;
    marks_add_leader(list, (float)(x + hidden * dx), (float)(y + hidden * dy), (float)(shown * dx),
                     (float)(shown * dy), (float)line_thickness(size));
}

size_t point_labels_draw(MarkList *list, PointLabels *labels, PixelBox plot, int32_t size) {
    if (labels->count == 0 || !marks_are_kept(list))
        return 0;
    PixelBox *placed = memory_zeroed(labels->count + MOST_SPARED, sizeof *placed, list->error);
    list->has_failed = !placed;
    if (!placed)
        return 0;
    qsort(labels->labels, labels->count, sizeof *labels->labels, compare_labels);
    size = uncrowded_size(list->font, labels, plot, size);
    const int32_t halo = MAX_OF(text_ems(size, HALO), 2), line = text_line_height(size);
    const int32_t gap = text_ems(size, SIDE_GAP);
    const int32_t room = MIN_OF(text_ems(size, NAME_ROOM), plot.right - plot.left - 2 * gap);
    size_t spared = 0, count = 0;
    for (size_t i = 0; i < labels->count && spared < MOST_SPARED; i++)
        if (would_vanish(&labels->labels[i], size))
            placed[spared++] = labels->labels[i].extent;
    for (size_t i = 0; i < labels->count; i++) {
        const PointLabel label = labels->labels[i];
        const TextBlock name = text_fit(list->font, label.name, size, size, room, 3);
        const PixelBox box =
            find_place(&label, name.width + 2 * gap, name.line_count * line + 2 * halo,
                       DIVIDE_UP(line, STEPS_PER_LINE), plot, placed, spared + count);
        if (box_is_empty(box))
            continue;
        labels->labels[count] = label;
        placed[spared + count++] = box;
        text_draw_block(list, &name,
                        (TextPlace){box.left + gap + name.width / 2,
                                    box.top + halo + text_ascent(size), ALIGN_MIDDLE,
                                    .halo = halo});
    }
    for (size_t i = 0; i < count; i++)
        draw_leader(list, &labels->labels[i], placed[spared + i], size);
    free(placed);
    return labels->count - count;
}
