#include "scenes/overlay/point_labels.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

// In ems.
#define HALO 0.16
#define SIDE_GAP 0.35 // so that two names in a row do not read as one
#define NAME_ROOM 14  // a longer name takes a second line

// A label moves in steps of a quarter of a line, by so many at most. Any farther, it would seem to
// name other circles.
enum { STEPS_PER_LINE = 4, MOST_STEPS = 10 };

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

size_t point_labels_draw(MarkList *list, PointLabels *labels, PixelBox plot, int32_t size) {
    if (labels->count == 0 || !marks_are_kept(list))
        return 0;
    PixelBox *placed = memory_zeroed(labels->count, sizeof *placed, list->error);
    list->has_failed = !placed;
    if (!placed)
        return 0;
    qsort(labels->labels, labels->count, sizeof *labels->labels, compare_labels);
    const int32_t halo = MAX_OF(text_ems(size, HALO), 2), line = text_line_height(size);
    const int32_t gap = text_ems(size, SIDE_GAP);
    const int32_t room = MIN_OF(text_ems(size, NAME_ROOM), plot.right - plot.left - 2 * gap);
    size_t count = 0;
    for (const PointLabel *label = labels->labels; label < labels->labels + labels->count;
         label++) {
        const TextBlock name = text_fit(list->font, label->name, size, size, room, 3);
        const PixelBox box =
            find_place(label, name.width + 2 * gap, name.line_count * line + 2 * halo,
                       DIVIDE_UP(line, STEPS_PER_LINE), plot, placed, count);
        if (box_is_empty(box))
            continue;
        placed[count++] = box;
        text_draw_block(list, &name,
                        (TextPlace){box.left + gap + name.width / 2,
                                    box.top + halo + text_ascent(size), ALIGN_MIDDLE,
                                    .halo = halo});
    }
    free(placed);
    return labels->count - count;
}
