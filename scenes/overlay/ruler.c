#include "scenes/overlay/ruler.h"

#include <stdio.h>

// In ems of the labels.
#define TICK_LENGTH 0.36
#define MINOR_TICK_LENGTH 0.2
#define LABEL_GAP 0.3       // between a tick and its label
#define LEAST_LABEL_GAP 0.7 // between two labels in a row
#define USUAL_SPACING_ACROSS 4.5
#define USUAL_SPACING_UPWARD 3.0
#define USUAL_SPACING_OF_DECADES 2.5

enum { MOST_SPACES = 10 }; // between labels, however long the axis

typedef struct {
    const Font *font;
    int32_t size, length;
    bool is_upright;
    double usual_spacing; // in ems
} Ruler;

int32_t line_thickness(int32_t size) {
    return text_ems(size, 0.066);
}

static int32_t label_width(const Ruler *ruler, const Tick *tick) {
    return MAX_OF(text_width(ruler->font, tick->label, ruler->size),
                  text_width(ruler->font, tick->context, ruler->size));
}

typedef struct {
    size_t labels;
    bool has_room;   // no two labels touch
    bool is_relaxed; // and they are as far apart as reads best
    bool has_room_for_minors;
} TickSpacing;

static TickSpacing judge_spacing(const Ruler *ruler, const Ticks *ticks) {
    TickSpacing spacing = {.has_room = true, .has_room_for_minors = true};
    const Tick *first = NULL, *last = NULL;
    double widest = 0;
    for (const Tick *tick = ticks->ticks; tick < ticks->ticks + ticks->count; tick++) {
        if (tick > ticks->ticks)
            spacing.has_room_for_minors &= fabs(tick->share - tick[-1].share) * ruler->length >=
                                           2 * line_thickness(ruler->size);
        if (!tick->label[0])
            continue;
        if (last) {
            const double needed =
                ruler->is_upright ? text_line_height(ruler->size)
                                  : (label_width(ruler, last) + label_width(ruler, tick)) / 2.0 +
                                        text_ems(ruler->size, LEAST_LABEL_GAP);
            spacing.has_room &= fabs(tick->share - last->share) * ruler->length >= needed + 1;
            widest = fmax(widest, needed);
        }
        first = first ? first : tick;
        last = tick;
        spacing.labels++;
    }
    const double usual = text_ems(ruler->size, ruler->usual_spacing);
    spacing.is_relaxed =
        spacing.labels > 1 &&
        fabs(last->share - first->share) * ruler->length / (double)(spacing.labels - 1) >=
            fmax(fmax(usual, 1.15 * widest), (double)ruler->length / MOST_SPACES);
    return spacing;
}

// Leaves out those that have no place, such as Mercator's poles.
static void place_ticks(const TickAxis *axis, Ticks *ticks) {
    size_t count = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        const double share = tick_axis_share(axis, ticks->ticks[i].value);
        ticks->ticks[count] = ticks->ticks[i];
        ticks->ticks[count].share = fmin(fmax(share, 0), 1);
        count += isnan(share) ? 0 : 1;
    }
    ticks->count = count;
}

// The finest level that is relaxed, unless that would leave fewer than three labels.
static void choose_ticks(const Ruler *ruler, const TickAxis *axis, Ticks *chosen) {
    Ticks ticks;
    size_t chosen_labels = 0;
    chosen->count = 0;
    for (int level = 0; level < TICK_LEVELS; level++) {
        if (!ticks_at_level(axis, level, &ticks))
            continue;
        place_ticks(axis, &ticks);
        const TickSpacing spacing = judge_spacing(ruler, &ticks);
        if (!spacing.has_room)
            continue;
        if (spacing.labels < 3 && chosen_labels > 0)
            return;
        chosen_labels = spacing.labels;
        chosen->count = 0;
        for (size_t i = 0; i < ticks.count; i++)
            if (ticks.ticks[i].label[0] || spacing.has_room_for_minors)
                chosen->ticks[chosen->count++] = ticks.ticks[i];
        if (spacing.is_relaxed || spacing.labels < 3)
            return;
    }
}

// The first pixel of a tick's line, from the start of the box. One at an end continues the outline.
static int32_t tick_offset(double place, int32_t length, int32_t line) {
    if (place < 0.5 || place > length - 0.5)
        return place < 0.5 ? -line : length;
    return (int32_t)floor(place - line / 2.0 + 0.5);
}

static void draw_label(MarkList *list, const char *text, int32_t size, TextPlace place,
                       PixelBox *bounds) {
    const int32_t width = text_width(list->font, text, size);
    const int32_t left = place.x - width * (int32_t)place.alignment / ALIGN_END;
    const int32_t top = place.y - text_ascent(size);
    if (text[0])
        box_include(bounds, (PixelBox){left, top, left + width, top + text_line_height(size)});
    text_draw(list, text, size, place);
}

PixelBox ruler_draw(MarkList *list, const TickAxis *axis, PixelBox box, BoxSide side,
                    int32_t size) {
    const bool is_upright = side != SIDE_BOTTOM;
    const int32_t length = is_upright ? box.bottom - box.top : box.right - box.left;
    Ticks ticks;
    const double spacing = axis->meaning.scale == AXIS_LOG ? USUAL_SPACING_OF_DECADES
                           : is_upright                    ? USUAL_SPACING_UPWARD
                                                           : USUAL_SPACING_ACROSS;
    choose_ticks(&(Ruler){list->font, size, length, is_upright, spacing}, axis, &ticks);

    const int32_t line = line_thickness(size);
    const PixelBox outline = {box.left - line, box.top - line, box.right + line, box.bottom + line};
    const int32_t distance = text_ems(size, TICK_LENGTH) + text_ems(size, LABEL_GAP);
    PixelBox bounds = outline;
    for (const Tick *tick = ticks.ticks; tick < ticks.ticks + ticks.count; tick++) {
        const int32_t reach = text_ems(size, tick->label[0] ? TICK_LENGTH : MINOR_TICK_LENGTH);
        PixelBox mark;
        if (is_upright) {
            const int32_t y = box.top + tick_offset((1 - tick->share) * length, length, line);
            const bool is_left = side == SIDE_LEFT;
            const int32_t left = is_left ? outline.left - reach : outline.right;
            mark = (PixelBox){left, y, left + reach, y + line};
            char text[sizeof tick->label + sizeof tick->context];
            (void)snprintf(text, sizeof text, "%s%s%s", tick->context, tick->context[0] ? " " : "",
                           tick->label);
            const TextPlace place = {is_left ? outline.left - distance : outline.right + distance,
                                     y + (line + size) / 2,
                                     .alignment = is_left ? ALIGN_END : ALIGN_START};
            draw_label(list, text, size, place, &bounds);
        } else {
            const int32_t x = box.left + tick_offset(tick->share * length, length, line);
            mark = (PixelBox){x, outline.bottom, x + line, outline.bottom + reach};
            TextPlace place = {x + line / 2, outline.bottom + distance + size + line,
                               .alignment = ALIGN_MIDDLE};
            draw_label(list, tick->label, size, place, &bounds);
            place.y += text_line_height(size);
            draw_label(list, tick->context, size, place, &bounds);
        }
        marks_add_box(list, mark, foreground_at(list->canvas, mark.top));
        box_include(&bounds, mark);
    }
    return bounds;
}
