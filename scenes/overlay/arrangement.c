#include "scenes/overlay/arrangement.h"

#include "scenes/overlay/ruler.h"

// By default the font's height is this share of the picture's side: 10 points in a figure that is
// printed 7 inches wide. A small picture is seen on a screen, and gets more, up to SCREEN_FONT
// pixels.
#define FONT_SHARE (1.0 / 50)
#define SMALL_PICTURE_FONT_SHARE (1.0 / 30)
#define SCREEN_FONT 14
#define LEAST_USUAL_FONT 10
#define TITLE_SCALE 1.2
#define SMALL_SCALE 0.88

// In ems.
#define BORDER 0.7 // around all that is drawn
#define CAPTION_GAP 0.35
#define LEGEND_GAP 1.0

#define MOST_LEGEND_SHARE 0.4  // of the picture's width
#define LEAST_PLOT_SHARE 0.3   // of each side
#define LEAST_SHAPED_SHARE 0.4 // of its room; a view that is narrower still gets widened

// The margins and the plot depend on each other. After so many rounds margins only grow, so that
// they must settle.
enum { FREE_ROUNDS = 3 };

// Where a line of `length` starts, if it is centred on [low, high) but stays off the border.
static int32_t centred_start(int32_t length, int32_t low, int32_t high, int32_t side,
                             int32_t border) {
    return MAX_OF(MIN_OF((low + high - length) / 2, side - border - length), border);
}

// Each caption goes outside `taken`, and extends it.
static void place_axis_labels(Arrangement *arrangement, const Font *font, PixelBox *taken) {
    const PixelBox plot = arrangement->plot;
    const int32_t size = arrangement->sizes.label, gap = text_ems(size, CAPTION_GAP);
    const int32_t inset = arrangement->has_axes ? 0 : 2 * text_ems(size, BORDER);
    Caption *x = &arrangement->captions[CAPTION_X], *y = &arrangement->captions[CAPTION_Y];
    caption_fit(x, font, size, plot.right - plot.left - inset, 2);
    caption_fit(y, font, size, plot.bottom - plot.top - inset, 2);
    x->place = (TextPlace){(plot.left + plot.right) / 2, taken->bottom + gap + text_ascent(x->size),
                           .alignment = ALIGN_MIDDLE};
    taken->bottom += x->line_count ? gap + caption_height(x) : 0;
    taken->left -= y->line_count ? gap + caption_height(y) : 0;
    y->place = (TextPlace){taken->left + text_ascent(y->size), (plot.top + plot.bottom) / 2,
                           ALIGN_MIDDLE, .reads_upward = true};
}

// A title that changes starts at the plot's left, so that its words hold still as its numbers grow.
// `side` is the width that it has, from the picture's left edge.
static void place_title(Arrangement *arrangement, const Font *font, int32_t side, PixelBox *taken) {
    const PixelBox plot = arrangement->plot;
    const int32_t border = text_ems(arrangement->sizes.label, BORDER);
    Caption *title = &arrangement->captions[CAPTION_TITLE];
    const bool changes = caption_changes(title);
    const int32_t start = changes ? MAX_OF(plot.left, border) : border;
    caption_fit(title, font, arrangement->sizes.title, side - border - start, MOST_TEXT_LINES);
    if (title->line_count == 0)
        return;
    taken->top =
        MIN_OF(taken->top, plot.top - text_ems(title->size, CAPTION_GAP)) - caption_height(title);
    const int32_t middle =
        centred_start(title->width, plot.left, plot.right, side, border) + title->width / 2;
    title->place = (TextPlace){changes ? start : middle, taken->top + text_ascent(title->size),
                               .alignment = changes ? ALIGN_START : ALIGN_MIDDLE};
}

PixelBox ticks_draw(MarkList *list, const TickAxis axes[2], PixelBox plot, int32_t size) {
    PixelBox taken = ruler_draw(list, &axes[0], plot, SIDE_BOTTOM, size);
    box_include(&taken, ruler_draw(list, &axes[1], plot, SIDE_LEFT, size));
    return taken;
}

// Ticks that move are only measured, with room for a digit more in the frames between the views.
static PixelBox draw_or_measure_ticks(const Arrangement *arrangement, MarkList *list) {
    const size_t views = MAX_OF(arrangement->views, 1);
    const int32_t size = arrangement->sizes.small;
    MarkList measured = {list->font, .canvas = list->canvas};
    PixelBox taken = arrangement->plot;
    for (size_t view = 0; view < views; view++) {
        TickAxis axes[2];
        arrangement->describe_axes(arrangement->context, arrangement->plot,
                                   (double)view / (double)MAX_OF(views - 1, 1), axes);
        box_include(&taken,
                    ticks_draw(views > 1 ? &measured : list, axes, arrangement->plot, size));
    }
    taken.left -= views > 1 ? text_width(list->font, "0", size) : 0;
    return taken;
}

// As high as the plot. A tall legend has the picture's height, and is centred in it.
static PixelBox legend_room(Arrangement *arrangement, Font *font, PixelBox taken) {
    const PixelBox plot = arrangement->plot;
    const FigureSizes sizes = arrangement->sizes;
    const int32_t border = text_ems(sizes.label, BORDER);
    const int32_t width = (int32_t)(arrangement->canvas->width * MOST_LEGEND_SHARE);
    int32_t left = plot.right + text_ems(sizes.label, LEGEND_GAP);
    if (!arrangement->has_tall_legend) {
        // Without axes, the plot may reach the picture's edge.
        const int32_t inset = arrangement->has_axes ? 0 : border + text_line_height(sizes.small);
        return (PixelBox){left, plot.top + inset, left + width, plot.bottom - inset};
    }
    left = MAX_OF(left, taken.right + text_ems(sizes.label, CAPTION_GAP));
    const PixelBox room = {left, border, left + width,
                           (int32_t)arrangement->canvas->height - border};
    const PixelBox legend =
        legend_draw(&(MarkList){font, .canvas = arrangement->canvas}, arrangement->legend,
                    arrangement->legend_parts, room, sizes);
    const int32_t shift = MIN_OF(MAX_OF(room.bottom - legend.bottom, 0) / 2, plot.top - border);
    return (PixelBox){left, room.top + MAX_OF(shift, 0), room.right,
                      room.bottom + MAX_OF(shift, 0)};
}

// Returns a box around the plot and all that is drawn. `fits` is cleared where the legend does not.
static PixelBox draw_around_plot(Arrangement *arrangement, MarkList *list, bool *fits) {
    const PixelBox plot = arrangement->plot;
    const FigureSizes sizes = arrangement->sizes;
    PixelBox taken = plot;
    if (arrangement->has_axes) {
        marks_add_outline(list, plot, line_thickness(sizes.small));
        taken = draw_or_measure_ticks(arrangement, list);
    }
    place_axis_labels(arrangement, list->font, &taken);
    int32_t title_side = (int32_t)arrangement->canvas->width;
    if (arrangement->legend_parts > 0) {
        const PixelBox room = legend_room(arrangement, list->font, taken);
        PixelBox legend =
            legend_draw(list, arrangement->legend, arrangement->legend_parts, room, sizes);
        *fits = legend.right <= room.right &&
                legend.bottom <= room.bottom + DIVIDE_UP(text_line_height(sizes.small) * 2, 3);
        if (arrangement->has_tall_legend) { // it needs no margin above or below the plot
            *fits &= legend.bottom <= (int32_t)arrangement->canvas->height;
            legend = (PixelBox){legend.left, plot.top, legend.right, plot.bottom};
            title_side = room.left;
        }
        box_include(&taken, legend);
    }
    place_title(arrangement, list->font, title_side, &taken);
    return taken;
}

void arrangement_draw(Arrangement *arrangement, MarkList *list) {
    draw_around_plot(arrangement, list, &(bool){true});
}

// In the middle of the room that the margins leave.
static PixelBox plot_within(const Canvas *canvas, const int32_t margins[SIDE_COUNT], double shape) {
    const int32_t room_width = (int32_t)canvas->width - margins[SIDE_LEFT] - margins[SIDE_RIGHT];
    const int32_t room_height = (int32_t)canvas->height - margins[SIDE_TOP] - margins[SIDE_BOTTOM];
    int32_t width = room_width, height = room_height;
    if (shape > 0 && room_height * shape < room_width)
        width = (int32_t)lround(fmax(room_height * shape, room_width * LEAST_SHAPED_SHARE));
    else if (shape > 0)
        height = (int32_t)lround(fmax(room_width / shape, room_height * LEAST_SHAPED_SHARE));
    const int32_t left = margins[SIDE_LEFT] + (room_width - width) / 2;
    const int32_t top = margins[SIDE_TOP] + (room_height - height) / 2;
    return (PixelBox){left, top, left + width, top + height};
}

static bool leaves_a_plot(const Canvas *canvas, const int32_t margins[SIDE_COUNT]) {
    const double most = 1 - LEAST_PLOT_SHARE;
    return margins[SIDE_LEFT] + margins[SIDE_RIGHT] <= canvas->width * most &&
           margins[SIDE_TOP] + margins[SIDE_BOTTOM] <= canvas->height * most;
}

static bool settle_margins(Arrangement *arrangement, Font *font, double shape,
                           int32_t margins[SIDE_COUNT]) {
    const int32_t border = text_ems(arrangement->sizes.label, BORDER);
    for (int round = 0; leaves_a_plot(arrangement->canvas, margins); round++) {
        const PixelBox plot = arrangement->plot = plot_within(arrangement->canvas, margins, shape);
        if (box_is_empty(plot))
            return false;
        bool fits = true, has_changed = false;
        const PixelBox taken =
            draw_around_plot(arrangement, &(MarkList){font, .canvas = arrangement->canvas}, &fits);
        const int32_t needs[SIDE_COUNT] = {plot.left - taken.left, plot.top - taken.top,
                                           taken.right - plot.right, taken.bottom - plot.bottom};
        for (BoxSide side = 0; side < SIDE_COUNT; side++) {
            const int32_t needed = needs[side] > 0 ? needs[side] + border : 0;
            const int32_t margin = round < FREE_ROUNDS ? needed : MAX_OF(needed, margins[side]);
            has_changed |= margin != margins[side];
            margins[side] = margin;
        }
        if (!has_changed)
            return fits;
    }
    return false;
}

static int32_t height_of_category_lists(const Arrangement *arrangement) {
    int32_t height = 0;
    for (size_t i = 0; i < arrangement->legend_parts; i++)
        if (arrangement->legend[i].kind == LEGEND_CATEGORIES) // with a line for the title
            height += category_list_height(arrangement->legend[i].categories->names.count + 1,
                                           arrangement->sizes.small);
    return height;
}

// A legend may reach above and below a plot that its shape keeps low. The plot gives up its shape
// only where the legend does not fit even so.
static bool settle_plot(Arrangement *arrangement, Font *font) {
    int32_t margins[SIDE_COUNT] = {0};
    arrangement->has_tall_legend = false;
    if (!settle_margins(arrangement, font, 0, margins))
        return false;
    if (arrangement->shape == 0)
        return true;
    const PixelBox widened = arrangement->plot;
    const PixelBox hoped = plot_within(arrangement->canvas, margins, arrangement->shape);
    arrangement->has_tall_legend =
        hoped.top > widened.top && height_of_category_lists(arrangement) > hoped.bottom - hoped.top;
    if (!settle_margins(arrangement, font, arrangement->shape, margins)) {
        arrangement->has_tall_legend = false;
        arrangement->plot = widened;
    }
    return true;
}

static int32_t size_of_font(double height) {
    return (int32_t)MAX_OF(lround(height * FONT_CAPITAL / FONT_EM), LEAST_TEXT_SIZE);
}

// The default size gives way to a picture that is too small for it.
bool arrangement_settle(Arrangement *arrangement, Font *font, Error *error) {
    const double width = arrangement->canvas->width, height = arrangement->canvas->height;
    const double side = fmin(sqrt(width * height), 1.5 * fmin(width, height));
    const double usual =
        fmax(side * FONT_SHARE, fmin(side * SMALL_PICTURE_FONT_SHARE, SCREEN_FONT));
    const bool is_given = arrangement->font_size > 0;
    double font_size = is_given ? arrangement->font_size : fmax(usual, LEAST_USUAL_FONT);
    for (;;) {
        arrangement->sizes =
            (FigureSizes){size_of_font(font_size * TITLE_SCALE), size_of_font(font_size),
                          size_of_font(font_size * SMALL_SCALE)};
        if (settle_plot(arrangement, font))
            return true;
        if (is_given || arrangement->sizes.label == LEAST_TEXT_SIZE)
            return error_set(
                error,
                "a picture of %.0fx%.0f has no room for a plot beside its axes, legend "
                "and text; give a larger --size%s",
                width, height, is_given ? " or a smaller --font-size" : "");
        font_size *= 0.9;
    }
}
