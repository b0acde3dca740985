#include "scenes/overlay/figure.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/core/memory.h"

typedef enum { WARNED_OF_CHARACTER = 1, WARNED_OF_CUT = 2, WARNED_OF_LABELS = 4 } Warned;

struct Figure {
    Font *font;
    Canvas canvas;
    PixelBox plot;
    int32_t label_size;
    bool has_moving_ticks, has_tripod;
    OverlayPart fixed;
    Caption changing[CAPTION_COUNT + MOST_LEGEND_PARTS]; // their texts are copies
    size_t changing_count;
    int32_t missing_character; // these two are of the fixed part
    bool has_cut_text;
    atomic_uint warned;
};

static void draw_or_keep(Figure *figure, MarkList *list, Caption caption) {
    if (!caption_changes(&caption)) {
        caption_draw(list, &caption, NULL);
    } else if (!list->has_failed) {
        caption.text = memory_text(caption.text, strlen(caption.text), list->error);
        figure->changing[figure->changing_count++] = caption;
        list->has_failed = !caption.text;
    }
}

Figure *figure_make(Arrangement *arrangement, Font *font, Error *error) {
    Figure *figure = memory_zeroed(1, sizeof *figure, error);
    if (!figure) {
        font_close(font);
        return NULL;
    }
    *figure = (Figure){font,
                       *arrangement->canvas,
                       arrangement->plot,
                       .label_size = arrangement->sizes.small,
                       .has_moving_ticks = arrangement->has_axes && arrangement->views > 1,
                       .has_tripod = arrangement->has_tripod};
    MarkList list = {font, &figure->canvas, .error = error};
    arrangement_draw(arrangement, &list);
    for (CaptionId id = 0; id < CAPTION_COUNT; id++)
        draw_or_keep(figure, &list, arrangement->captions[id]);
    for (size_t i = 0; i < arrangement->legend_parts; i++)
        draw_or_keep(figure, &list, arrangement->legend[i].title);
    const bool is_made = marks_flatten(&list, &figure->plot, &figure->fixed);
    figure->missing_character = list.missing_character;
    figure->has_cut_text = list.has_cut_text;
    free(list.marks);
    if (is_made)
        return figure;
    figure_free(figure);
    return NULL;
}

void figure_free(Figure *figure) {
    if (!figure)
        return;
    for (size_t i = 0; i < figure->changing_count; i++)
        free((void *)figure->changing[i].text);
    free(figure->fixed.row_starts);
    font_close(figure->font);
    free(figure);
}

static bool is_first(Figure *figure, Warned warning) {
    return !(atomic_fetch_or(&figure->warned, warning) & warning);
}

static void warn(Figure *figure, const MarkList *list, size_t unplaced, const Reporter *reporter) {
    if (list->missing_character && is_first(figure, WARNED_OF_CHARACTER)) {
        if (list->missing_character == NOT_A_CHARACTER)
            report_notice(reporter, NOTICE_WARNING,
                          "some text is not UTF-8, and shows a box for each such byte");
        else
            report_notice(reporter, NOTICE_WARNING,
                          "the font has no character U+%04X; each that it lacks is drawn as a box",
                          (unsigned)list->missing_character);
    }
    if (list->has_cut_text && is_first(figure, WARNED_OF_CUT))
        report_notice(reporter, NOTICE_WARNING,
                      "some text is too long for its place, and ends in an ellipsis; a smaller "
                      "--font-size shows more of it");
    if (unplaced > 0 && is_first(figure, WARNED_OF_LABELS))
        report_notice(reporter, NOTICE_WARNING,
                      "--label-by: no room for %zu of the names, whose categories are the smaller "
                      "ones; a smaller --font-size fits more",
                      unplaced);
}

bool figure_overlay(Figure *figure, const FrameStamp *stamp, const FrameAxes *axes,
                    PointLabels *labels, const Reporter *reporter, Overlay *overlay, Error *error) {
    MarkList list = {figure->font, &figure->canvas, error,
                     .missing_character = figure->missing_character,
                     .has_cut_text = figure->has_cut_text};
    for (size_t i = 0; i < figure->changing_count; i++)
        caption_draw(&list, &figure->changing[i], stamp);
    if (figure->has_moving_ticks)
        ticks_draw(&list, axes->ticks, figure->plot, figure->label_size);
    if (figure->has_tripod)
        tripod_draw(&list, axes->arms, figure->plot, figure->label_size);
    const size_t unplaced = point_labels_draw(&list, labels, figure->plot, figure->label_size);
    overlay->parts[OVERLAY_FIXED] = figure->fixed;
    const bool is_made = marks_flatten(&list, NULL, &overlay->parts[OVERLAY_CHANGING]);
    if (is_made)
        warn(figure, &list, unplaced, reporter);
    free(list.marks);
    return is_made;
}
