#include "scenes/overlay/marks.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/color.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

enum { ROWS_PER_SEARCH = 16 }; // the marks that reach some rows are found once for all of them

// A transparent picture is taken to lie on paper, unless it is made of light.
Color foreground_at(const Canvas *canvas, int32_t row) {
    const Color ground = background_of_row(canvas, row);
    const float paper = canvas->blend == BLEND_ADD ? 0 : 1 - ground.alpha;
    const Color seen = {ground.red + paper, ground.green + paper, ground.blue + paper, 1};
    return color_of_hex(color_lightness(seen) >= 0.5F ? 0x161616 : 0xf0f0f0);
}

void marks_add(MarkList *list, Mark mark) {
    if (!marks_are_kept(list) || box_is_empty(mark.box))
        return;
    list->has_failed =
        !memory_reserve(&list->marks, &list->capacity, list->count + 1, sizeof mark, list->error);
    if (!list->has_failed)
        list->marks[list->count++] = mark;
}

void marks_add_box(MarkList *list, PixelBox box, Color color) {
    marks_add(list, (Mark){MARK_BOX, box, .color = color});
}

void marks_add_outline(MarkList *list, PixelBox inside, int32_t thickness) {
    const int32_t left = inside.left - thickness, right = inside.right + thickness;
    const PixelBox sides[] = {{left, inside.top - thickness, right, inside.top},
                              {left, inside.bottom, right, inside.bottom + thickness},
                              {left, inside.top, inside.left, inside.bottom},
                              {inside.right, inside.top, right, inside.bottom}};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        marks_add_box(list, sides[i],
                      foreground_at(list->canvas, (sides[i].top + sides[i].bottom) / 2));
}

static void add_round_mark(MarkList *list, Mark mark) {
    const float reach = mark.dx == 0 && mark.dy == 0 ? mark.radius : mark.radius + 0.5F;
    mark.box = (PixelBox){(int32_t)floorf(mark.x + MIN_OF(mark.dx, 0) - reach),
                          (int32_t)floorf(mark.y + MIN_OF(mark.dy, 0) - reach),
                          (int32_t)ceilf(mark.x + MAX_OF(mark.dx, 0) + reach),
                          (int32_t)ceilf(mark.y + MAX_OF(mark.dy, 0) + reach)};
    marks_add(list, mark);
}

void marks_add_disc(MarkList *list, float x, float y, float radius, Color color) {
    marks_add_line(list, x, y, 0, 0, radius, color);
}

void marks_add_leader(MarkList *list, float x, float y, float dx, float dy, float thickness) {
    add_round_mark(list, (Mark){MARK_LEADER, .color = foreground_at(list->canvas, (int32_t)y), x, y,
                                thickness / 2, dx, dy});
}

void marks_add_line(MarkList *list, float x, float y, float dx, float dy, float radius,
                    Color color) {
    add_round_mark(list, (Mark){MARK_ROUND, .color = color, x, y, radius, dx, dy});
}

static float mark_coverage(const Mark *mark, int32_t column, int32_t row) {
    if (mark->kind == MARK_BOX)
        return 1;
    if (mark->kind == MARK_ROUND || mark->kind == MARK_LEADER) {
        const float x = (float)column + 0.5F - mark->x, y = (float)row + 0.5F - mark->y;
        const float square = MAX_OF(mark->dx * mark->dx + mark->dy * mark->dy, 1);
        const float along = float_clamp((x * mark->dx + y * mark->dy) / square, 0, 1);
        const float across = x - along * mark->dx, down = y - along * mark->dy;
        const float inside = mark->radius + 0.5F - sqrtf(across * across + down * down);
        return float_clamp(inside, 0, MIN_OF(2 * mark->radius, 1));
    }
    return (float)mark->coverage[(column - mark->box.left) * mark->column_step +
                                 (row - mark->box.top) * mark->row_step] /
           255;
}

// One row at a time.
typedef struct {
    const MarkList *list;
    PixelBox plot;
    bool has_alpha;
    const Mark **near; // the marks that may reach the row
    size_t near_count;
    Color background;                 // premultiplied, as `colors` are
    Color *colors;                    // of each column, where it is touched
    uint8_t *covers;                  // 0 for a column that no mark touches
    uint8_t *block;                   // becomes the part's
    size_t used, capacity, row_start; // in bytes of it
} Flattener;

static void paint_mark(Flattener *flattener, const Mark *mark, int32_t row) {
    const int32_t right = MIN_OF(mark->box.right, (int32_t)flattener->list->canvas->width);
    for (int32_t column = MAX_OF(mark->box.left, 0); column < right; column++) {
        const float coverage = mark_coverage(mark, column, row);
        if (coverage == 0)
            continue;
        Color *color = &flattener->colors[column];
        uint8_t *cover = &flattener->covers[column];
        if (mark->kind == MARK_LEADER && *cover > 0)
            continue;
        if (*cover == 0)
            *color = mark->kind == MARK_LEADER ? mark->color : flattener->background;
        if (mark->kind == MARK_HALO || mark->kind == MARK_LEADER) {
            *cover = MAX_OF(*cover, (uint8_t)lroundf(coverage * OVERLAY_FULL_COVER));
            continue;
        }
        const Color opaque = {mark->color.red, mark->color.green, mark->color.blue, 1};
        *color = color_mix(*color, opaque, coverage * mark->color.alpha);
        *cover = OVERLAY_FULL_COVER;
    }
}

static OverlayRun run_of_color(const Flattener *flattener, Color color, uint8_t cover) {
    OverlayRun run = {.cover = cover};
    levels_store(pixels_round(pixels_of_color(color), flattener->has_alpha), run.levels, 4);
    // The rim of a transparent halo would otherwise darken the circles that it thins.
    if (cover < OVERLAY_FULL_COVER && run.levels[3] == 0)
        memset(run.levels, UINT8_MAX, 3);
    return run;
}

// Paints columns [left, right) as `run` says, by lengthening the row's last run where it can.
static bool add_run(Flattener *flattener, OverlayRun run, int32_t left, int32_t right) {
    OverlayRun *last = (OverlayRun *)(flattener->block + flattener->used) - 1;
    if (left < right && flattener->used > flattener->row_start &&
        last->column + last->length == left && last->cover == run.cover &&
        memcmp(last->levels, run.levels, sizeof run.levels) == 0) {
        const int32_t more = MIN_OF(right - left, OVERLAY_LONGEST_RUN - last->length);
        last->length = (uint8_t)(last->length + more);
        left += more;
    }
    for (; left < right; left += run.length, flattener->used += sizeof run) {
        if (!memory_reserve(&flattener->block, &flattener->capacity, flattener->used + sizeof run,
                            1, flattener->list->error))
            return false;
        run.column = (uint16_t)left;
        run.length = (uint8_t)MIN_OF(right - left, OVERLAY_LONGEST_RUN);
        memcpy(flattener->block + flattener->used, &run, sizeof run);
    }
    return true;
}

static int32_t next_touched(const uint8_t *covers, int32_t column, int32_t width) {
    static const uint8_t UNTOUCHED[16] = {0};
    while (column + 16 <= width && memcmp(covers + column, UNTOUCHED, sizeof UNTOUCHED) == 0)
        column += 16;
    while (column < width && covers[column] == 0)
        column++;
    return column;
}

static bool flatten_row(Flattener *flattener, int32_t row) {
    const int32_t width = (int32_t)flattener->list->canvas->width;
    flattener->row_start = flattener->used;
    flattener->background = background_of_row(flattener->list->canvas, row);
    for (size_t i = 0; i < flattener->near_count; i++)
        if (row >= flattener->near[i]->box.top && row < flattener->near[i]->box.bottom)
            paint_mark(flattener, flattener->near[i], row);

    const PixelBox plot = row >= flattener->plot.top && row < flattener->plot.bottom
                              ? flattener->plot
                              : (PixelBox){0};
    const OverlayRun margin = run_of_color(flattener, flattener->background, OVERLAY_FULL_COVER);
    for (int32_t column = 0; column < width; column++) {
        const int32_t start = column;
        column = next_touched(flattener->covers, column, width);
        if (!add_run(flattener, margin, start, MIN_OF(column, plot.left)) ||
            !add_run(flattener, margin, MAX_OF(start, plot.right), column))
            return false;
        if (column == width)
            break;
        const OverlayRun run =
            run_of_color(flattener, flattener->colors[column], flattener->covers[column]);
        flattener->covers[column] = 0;
        if (!add_run(flattener, run, column, column + 1))
            return false;
    }
    return true;
}

static bool flatten_rows(Flattener *flattener, int32_t top, int32_t bottom) {
    const MarkList *list = flattener->list;
    const size_t first_run = flattener->used = overlay_part_bytes((uint32_t)(bottom - top), 0);
    if (!memory_reserve(&flattener->block, &flattener->capacity, first_run, 1, list->error))
        return false;
    memset(flattener->block, 0, first_run);
    for (int32_t row = top; row < bottom; row++) {
        if ((row - top) % ROWS_PER_SEARCH == 0) {
            flattener->near_count = 0;
            for (const Mark *mark = list->marks; mark < list->marks + list->count; mark++)
                if (mark->box.top < row + ROWS_PER_SEARCH && mark->box.bottom > row)
                    flattener->near[flattener->near_count++] = mark;
        }
        if (!flatten_row(flattener, row))
            return false;
        // A picture has fewer than 2^32 pixels, and so fewer runs.
        ((uint32_t *)flattener->block)[row - top + 1] =
            (uint32_t)((flattener->used - first_run) / sizeof(OverlayRun));
    }
    return true;
}

bool marks_flatten(const MarkList *list, const PixelBox *plot, OverlayPart *part) {
    const Canvas *canvas = list->canvas;
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    int32_t top = plot ? 0 : picture.bottom, bottom = plot ? picture.bottom : 0;
    for (size_t i = 0; i < list->count; i++) {
        top = MIN_OF(top, MAX_OF(list->marks[i].box.top, 0));
        bottom = MAX_OF(bottom, MIN_OF(list->marks[i].box.bottom, picture.bottom));
    }
    *part = (OverlayPart){0};
    if (list->has_failed || top >= bottom)
        return !list->has_failed;

    Flattener flattener = {list, plot ? *plot : picture, .has_alpha = canvas_channels(canvas) == 4};
    const bool is_flat =
        (flattener.near = (const Mark **)memory_zeroed(list->count, sizeof(Mark *), list->error)) &&
        (flattener.colors = memory_bulk(canvas->width, sizeof(Color), list->error)) &&
        (flattener.covers = memory_zeroed(canvas->width, 1, list->error)) &&
        flatten_rows(&flattener, top, bottom);
    free((void *)flattener.near);
    free(flattener.colors);
    free(flattener.covers);
    *part = (OverlayPart){(uint32_t)top, (uint32_t)bottom, (uint32_t *)flattener.block, 0};
    if (is_flat)
        overlay_part_seal(part);
    return is_flat;
}
