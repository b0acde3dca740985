// Random figures: nothing leaves the picture, enters the plot, or lies on anything else.
#include <stdlib.h>

#include "scenes/overlay/arrangement.h"
#include "scenes/overlay/point_labels.h"
#include "scenes/overlay/ruler.h"
#include "tests/support/random_frame.h"
#include "tests/support/testing.h"

static const Colormap VIRIDIS = {0};

static const char *random_text(Random *random, uint64_t most_words) {
    static const char *const WORDS[] = {"Åg", "mass", "(µm)", "7", "jy|", "Wavelength_in_vacuum"};
    const char *text = "";
    for (uint64_t words = random_below(random, most_words + 1); words > 0; words--)
        text = test_text("%s%s%s", text, *text ? " " : "",
                         WORDS[random_below(random, COUNT_OF(WORDS))]);
    return text;
}

static Caption random_caption(Random *random) {
    const char *text = random_text(random, random_below(random, 4) ? 2 : 25);
    return (Caption){.text = random_below(random, 4) ? text : test_text("%s {step}", text),
                     .is_template = true};
}

static TickAxis random_axis(Random *random) {
    const AxisScale scale = (AxisScale)random_below(random, 3);
    double from = random_scale(random, 1e-6, 1e9),
           to = from * (1 + random_scale(random, 1e-9, 1e9));
    if (scale == AXIS_MERCATOR) {
        from = random_between(random, -89, 0);
        to = random_between(random, 0, 89);
    }
    const bool is_flipped = random_below(random, 4) == 0;
    return (TickAxis){.meaning = {scale, "", scale == AXIS_LINEAR && random_below(random, 2),
                                  is_flipped ? to : from, is_flipped ? from : to}};
}

static void give_axes(void *context, PixelBox plot, double share, TickAxis axes[2]) {
    (void)plot, (void)share;
    memcpy(axes, context, 2 * sizeof *axes);
}

// For each pixel: 1 under a line, and 2 where anything else covers more than half of it.
typedef struct {
    const Canvas *canvas;
    uint8_t *inked;
    uint64_t seed;
} InkMap;

static void ink_mark(const InkMap *map, const Mark *mark) {
    if (mark->kind == MARK_LEADER) // it gives way to the others
        return;
    const PixelBox box = mark->box;
    if (box.left < 0 || box.top < 0 || box.right > (int32_t)map->canvas->width ||
        box.bottom > (int32_t)map->canvas->height)
        test_fail("seed %lu: a mark at %d, %d leaves the picture", map->seed, box.left, box.top);
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            uint8_t *inked = &map->inked[(size_t)row * map->canvas->width + (size_t)column];
            if (mark->kind == MARK_HALO || (mark->kind == MARK_GLYPH &&
                                            mark->coverage[(column - box.left) * mark->column_step +
                                                           (row - box.top) * mark->row_step] < 140))
                continue;
            // Lines may meet each other.
            if (*inked == 2 || (*inked == 1 && mark->kind != MARK_BOX))
                test_fail("seed %lu: marks overlap at %d, %d", map->seed, column, row);
            *inked = mark->kind == MARK_BOX ? 1 : 2;
        }
}

static void assert_marks_apart(const MarkList *list, PixelBox barred, uint64_t seed) {
    assert_false(list->has_failed);
    const Canvas *canvas = list->canvas;
    const InkMap map = {canvas, test_keep(calloc(canvas->width, canvas->height)), seed};
    ink_mark(&map, &(Mark){MARK_ROUND, .box = barred});
    for (size_t i = 0; i < list->count; i++)
        ink_mark(&map, &list->marks[i]);
}

static bool check_figure(Font *font, uint64_t seed) {
    Random random = {seed};
    Error error;
    const Canvas canvas =
        canvas_make((uint32_t)random_scale(&random, 90, 1100),
                    (uint32_t)random_scale(&random, 90, 900), EDGES_SMOOTH, false);
    TickAxis axes[] = {random_axis(&random), random_axis(&random)};
    Arrangement arrangement = {&canvas,
                               seed % 5 ? 0 : random_between(&random, 6, 30),
                               seed % 4 > 0,
                               .shape = seed % 3 ? 0 : random_scale(&random, 0.1, 10),
                               give_axes,
                               axes,
                               .legend_parts = random_below(&random, 4)};
    for (CaptionId id = 0; id < CAPTION_COUNT; id++)
        arrangement.captions[id] = random_caption(&random);
    const size_t count = (size_t)random_scale(&random, 1, 300);
    Legend categories = {.colors = test_keep(calloc(count, sizeof(Color)))};
    for (size_t i = 0; i < count; i++)
        assert_true(labels_index(&categories.names,
                                 bytes_of(test_text("%s %zu", random_text(&random, seed % 3), i)),
                                 &(uint32_t){0}, &error));
    const CircleMap radii = {.channels = {.sizes_by_area = true},
                             .radius_unit = 1,
                             .half_domain_span = 50,
                             .most_area = random_scale(&random, 1, 2000)};
    for (size_t i = 0; i < arrangement.legend_parts; i++) {
        const LegendPartKind kind = (LegendPartKind)random_below(&random, 3);
        const TickAxis sizes = {.meaning = {.to = 100}};
        arrangement.legend[i] = (LegendPart){kind,
                                             random_caption(&random),
                                             &categories,
                                             kind == LEGEND_SIZES ? sizes : random_axis(&random),
                                             &VIRIDIS,
                                             &radii,
                                             .canvas = &canvas};
    }

    const bool fits = arrangement_settle(&arrangement, font, &error);
    if (fits) {
        MarkList list = {font, &canvas, .error = &error};
        const FrameStamp stamp = {.step = random_bits(&random) >> random_below(&random, 64)};
        arrangement_draw(&arrangement, &list);
        for (CaptionId id = 0; id < CAPTION_COUNT; id++)
            caption_draw(&list, &arrangement.captions[id], &stamp);
        for (size_t i = 0; i < arrangement.legend_parts; i++)
            caption_draw(&list, &arrangement.legend[i].title, &stamp);
        assert_marks_apart(&list, arrangement.plot, seed);
        free(list.marks);
    } else {
        assert_contains(error.message, "give a larger --size");
    }
    labels_free(&categories.names);
    return fits;
}

static void nothing_is_clipped_or_overlapped(void **state) {
    enum { FIGURES = 150 };
    unsigned fitting = 0;
    for (uint64_t seed = 0; seed < FIGURES; seed++) {
        const size_t mark = test_mark();
        fitting += check_figure(*state, seed);
        test_release(mark);
    }
    assert_in_range(fitting, FIGURES * 2 / 3, FIGURES - 1);
}

static void a_map_that_reaches_the_poles_has_no_tick_at_them(void **state) {
    const Canvas canvas = canvas_make(200, 200, EDGES_SMOOTH, false);
    const double most = scale_most(AXIS_MERCATOR);
    Error error;
    MarkList list = {*state, &canvas, .error = &error};
    ruler_draw(&list, &(TickAxis){.meaning = {AXIS_MERCATOR, .from = -most, .to = most}},
               (PixelBox){90, 20, 190, 180}, SIDE_LEFT, 9);
    assert_true(list.count > 0);
    assert_marks_apart(&list, (PixelBox){0}, 0);
    free(list.marks);
}

static void crowded_names_move_apart_or_are_counted(void **state) {
    const Canvas canvas = canvas_make(300, 200, EDGES_SMOOTH, false);
    PointLabel crowd[40];
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = (PointLabel){test_text("Åg %zu", i), i, i % 2 ? 150 : 300, i % 2 ? 100 : 0, {0}};
    Error error;
    MarkList list = {*state, &canvas, .error = &error};
    const size_t left_out =
        point_labels_draw(&list, &(PointLabels){.labels = crowd, .count = COUNT_OF(crowd)},
                          (PixelBox){0, 0, 300, 200}, 9);
    assert_in_range(left_out, 1, COUNT_OF(crowd) - 8);
    assert_int_equal(list.marks[list.count - 1].kind, MARK_LEADER);
    assert_marks_apart(&list, (PixelBox){0}, 0);
    free(list.marks);
}

static void text_wraps_then_shrinks_then_is_cut(void **state) {
    const Font *font = *state;
    const int32_t width = text_width(font, "three four", 12);
    TextBlock block = text_fit(font, "one\ntwo three four", 12, 8, width, 3);
    assert_int_equal(block.line_count, 3);
    assert_int_equal(block.size, 12);
    assert_string_equal(test_text("%.*s", (int)block.lines[1].size, block.lines[1].data),
                        "two three");
    block = text_fit(font, "three fourths", 12, 8, width, 1);
    assert_true(block.size < 12 && !block.is_cut && block.width <= width);
    block = text_fit(font, "three fourths of it all", 12, 8, width, 1);
    assert_true(block.size == 8 && block.is_cut && block.width <= width + 1);
}

static int open_font(void **state) {
    Error error;
    return (*state = font_open(&error)) ? 0 : -1;
}

static int close_font(void **state) {
    font_close(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_clipped_or_overlapped),
        cmocka_unit_test(a_map_that_reaches_the_poles_has_no_tick_at_them),
        cmocka_unit_test(crowded_names_move_apart_or_are_counted),
        cmocka_unit_test(text_wraps_then_shrinks_then_is_cut),
    };
    return cmocka_run_group_tests(tests, open_font, close_font);
}
