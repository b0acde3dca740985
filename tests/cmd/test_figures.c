// Figures, as users ask for them.
#include <cjson/cJSON.h>

#include "kernels/core/canvas.h"
#include "tests/support/gpu.h"
#include "tests/support/picture.h"
#include "tests/support/run.h"

enum { WHITE = 0xffffff, RED = 0xff0000, BLUE = 0x0000ff };

static const char POINTS[] = "x,y,kind,mass\n1,1,left,0\n2,3,left,10\n3,2,left,5\n"
                             "7,7,right,20\n8,9,right,30\n9,8,right,40\n";

static Image draw(const char *arguments) {
    const Run run = assert_succeeds(run_shell("circler render -o - %s", arguments));
    return picture_decode(run.out, run.out_size);
}

typedef struct {
    PixelBox area;
    double view[4];
} Plot;

static Plot plot_of(const char *arguments) {
    cJSON *info = cJSON_Parse(assert_succeeds(run_shell("circler info --json %s", arguments)).out);
    int32_t area[4];
    Plot plot;
    for (int i = 0; i < 4; i++) {
        area[i] = cJSON_GetArrayItem(cJSON_GetObjectItem(info, "plot_area"), i)->valueint;
        plot.view[i] = cJSON_GetArrayItem(cJSON_GetObjectItem(info, "view"), i)->valuedouble;
    }
    cJSON_Delete(info);
    plot.area = (PixelBox){area[0], area[1], area[0] + area[2], area[1] + area[3]};
    return plot;
}

static uint32_t column_of(const Plot *plot, double x) {
    const double share = (x - plot->view[0]) / (plot->view[2] - plot->view[0]);
    return (uint32_t)(plot->area.left + share * (plot->area.right - plot->area.left));
}

static uint32_t row_of(const Plot *plot, double y) {
    const double share = (y - plot->view[1]) / (plot->view[3] - plot->view[1]);
    return (uint32_t)(plot->area.bottom - share * (plot->area.bottom - plot->area.top));
}

// Around the pixels of `within` that have a colour or, unless `has` is set, lack it.
static PixelBox extent_of(Image image, PixelBox within, uint32_t color, bool has) {
    PixelBox box = {INT32_MAX, INT32_MAX, 0, 0};
    for (int32_t row = within.top; row < MIN_OF(within.bottom, (int32_t)image.rows); row++)
        for (int32_t x = within.left; x < MIN_OF(within.right, (int32_t)image.width); x++)
            if ((picture_pixel(image, (uint32_t)x, (uint32_t)row) == color) == has)
                box = (PixelBox){MIN_OF(box.left, x), MIN_OF(box.top, row),
                                 MAX_OF(box.right, x + 1), row + 1};
    return box;
}

static const PixelBox EVERYWHERE = {0, 0, INT32_MAX, INT32_MAX};

static void circles_are_clipped_to_the_plot_area(void **state) {
    (void)state;
    file_write_text("a.csv", POINTS);
    const char *line = "a.csv -s 320x240 --view 0,0,10,5 --radius 99 --color red --axes --title T";
    const Image image = draw(line);
    assert_true(image.width == 320 && image.rows == 240);
    const PixelBox red = extent_of(image, EVERYWHERE, RED, true), area = plot_of(line).area;
    assert_memory_equal(&red, &area, sizeof area);
    assert_true(box_is_empty(extent_of(image, area, RED, false)));
    assert_in_range(area.right - area.left, 2 * (area.bottom - area.top) - 1,
                    2 * (area.bottom - area.top) + 1);
    const PixelBox plain = plot_of("a.csv -s 32x24").area;
    assert_memory_equal(&plain, &((PixelBox){0, 0, 32, 24}), sizeof plain);
}

static bool has_dark_pixel(Image image, uint32_t column, uint32_t row, uint32_t across,
                           uint32_t down) {
    return picture_pixel(image, column - across, row - down) == 0x161616 ||
           picture_pixel(image, column, row) == 0x161616;
}

static void circles_and_ticks_lie_where_the_view_says(void **state) {
    (void)state;
    file_write_text("a.csv", POINTS);
    static const char *const VIEWS[] = {"fit", "0.7,0.3,10.9,10.2",
                                        "11,10.5,0.5,0.1 --aspect stretch"};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        const char *line =
            test_text("a.csv -s 500x400 --axes --radius 2px --color red --view %s", VIEWS[i]);
        const Image image = draw(line);
        const Plot plot = plot_of(line);
        assert_int_equal(picture_pixel(image, column_of(&plot, 2), row_of(&plot, 3)), RED);
        assert_int_equal(picture_pixel(image, column_of(&plot, 9), row_of(&plot, 8)), RED);
        const uint32_t below = (uint32_t)plot.area.bottom + 2,
                       beside = (uint32_t)plot.area.left - 3;
        assert_true(has_dark_pixel(image, column_of(&plot, 4), below, 1, 0));
        assert_true(has_dark_pixel(image, beside, row_of(&plot, 8), 0, 1));
        assert_int_equal(picture_pixel(image, column_of(&plot, 4.3), below), WHITE);
    }
}

static void ticks_follow_scales_and_flips(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y\n10,60\n");
    const char *line =
        "a.csv -s 500x400 --axes --radius 0.9px --color red --edges hard --aspect stretch "
        "--x-scale log --flip-x --y-scale mercator --flip-y --view 0.03,-71,700,73";
    const Image image = draw(line);
    const PixelBox dot = extent_of(image, EVERYWHERE, RED, true), area = plot_of(line).area;
    assert_true(has_dark_pixel(image, (uint32_t)(dot.left + dot.right) / 2,
                               (uint32_t)area.bottom + 4, 1, 0));
    assert_true(
        has_dark_pixel(image, (uint32_t)area.left - 4, (uint32_t)(dot.top + dot.bottom) / 2, 0, 1));
}

static void the_legend_shows_the_circles_colours_and_sizes(void **state) {
    (void)state;
    file_write_text("a.csv", POINTS);
    static const char *const COLORINGS[] = {"--color-by kind", "--color-by mass",
                                            "--blend density"};
    for (size_t i = 0; i < COUNT_OF(COLORINGS); i++) {
        const char *line = test_text("a.csv -s 600 --legend --colormap red,blue %s", COLORINGS[i]);
        const Image image = draw(line);
        const PixelBox margin = {plot_of(line).area.right, 0, 600, 600};
        const PixelBox red = extent_of(image, margin, RED, true);
        const PixelBox blue = extent_of(image, margin, BLUE, true);
        assert_false(box_is_empty(red) || box_is_empty(blue));
        assert_int_equal(red.top < blue.top, i == 0); // a list runs downward, and a bar upward
    }
    const char *line = "a.csv -s 600 --legend --color red --radius-by mass --radius-range 0,20";
    const PixelBox key =
        extent_of(draw(line), (PixelBox){plot_of(line).area.right, 0, 600, 600}, RED, true);
    assert_in_range(key.right - key.left, 38, 40);
}

// The last line of a legend that overflows depends on how many there are.
static void a_long_legend_wraps_and_counts_the_rest(void **state) {
    (void)state;
    assert_succeeds(
        run_shell("for n in 5 60 900 901; do (echo x,y,k; seq -f '0,0,c%%g' $n) >$n.csv; done"));
    const char *options = "-s 400 --legend --color-by k --radius 0";
    const int32_t one_column = 400 - plot_of(test_text("5.csv %s", options)).area.right;
    assert_true(400 - plot_of(test_text("60.csv %s", options)).area.right > 2 * one_column);
    assert_true(plot_of(test_text("900.csv %s", options)).area.right > 200);
    assert_status(run_shell("for n in 900 901; do circler render $n.csv %s -o $n.ppm || exit 2; "
                            "done; cmp 900.ppm 901.ppm",
                            options),
                  1);
}

static void names_stand_at_the_medians(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y,k,n\n10,70,H,8\n30,90,H,8\n95,5,H,8\n500,5,H,8\n70,20,NA,NA\n");
    for (const char *column = "kn"; *column; column++) {
        const PixelBox name = extent_of(
            draw(test_text("a.csv -s 100 --view 0,0,100,100 --radius 0 --label-by %c", *column)),
            EVERYWHERE, WHITE, false);
        assert_in_range(name.left + name.right, 2 * 30 - 2, 2 * 30 + 2);
        assert_in_range(name.top + name.bottom, 2 * 30 - 3, 2 * 30 + 3);
    }
}

static void a_name_leaves_a_lone_point_visible(void **state) {
    (void)state;
    file_write_text("a.csv", "x,y,name\n50,50,Vega\n53,58,Rigel\n100,100,Sirius\n");
    const char *line = "a.csv -s 200 --view 0,0,100,100 --radius 4px --color red";
    const Image plain = draw(line), named = draw(test_text("%s --label-by name", line));
    size_t red = 0;
    for (uint32_t i = 0; i < 200 * 200; i++)
        if (picture_pixel(plain, i % 200, i / 200) == RED) {
            assert_int_equal(picture_pixel(named, i % 200, i / 200), RED);
            red++;
        }
    assert_true(red > 60);
    assert_memory_not_equal(plain.pixels, named.pixels, 200 * plain.stride);
}

static void a_long_legend_reaches_past_a_low_plot(void **state) {
    (void)state;
    assert_succeeds(run_shell("(echo x,y,k; seq -f '0,0,c%%02g' 30) >a.csv"));
    const char *line = "a.csv -s 600 --figure --view -180,-90,180,90 --color-by k --radius 0";
    const Plot plot = plot_of(line);
    assert_float_equal(plot.view[3], 90, 1);
    const PixelBox legend =
        extent_of(draw(line), (PixelBox){plot.area.right + 12, 0, 600, 600}, WHITE, false);
    assert_true(legend.top < plot.area.top - 50 && legend.bottom > plot.area.bottom + 50);
}

static void write_dump(void) {
    assert_succeeds(
        run_shell("for step in 5 1234567890; do printf 'ITEM: TIME\n0.25\nITEM: TIMESTEP\n%%s\n"
                  "ITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS\n0 1\n0 1\n0 1\n"
                  "ITEM: ATOMS id x y\n1 0.5 0.5\n' $step; done > a.dump"));
}

static void fields_take_each_frames_values(void **state) {
    (void)state;
    write_dump();
    file_write_text("a.csv", "x,y,name\n1,1,γ\n2,2,β\n");
    const struct {
        char header[128];
        int64_t rows[2][3];
    } dated = {"\x93NUMPY\1\0\x76\0{'descr': [('x', '<i8'), ('y', '<i8'), ('t', '<M8[m]')], "
               "'fortran_order': False, 'shape': (2,)}                      \n",
               {{1, 1, 0}, {2, 2, 1530}}};
    file_write("a.npy", &dated, sizeof dated);
    static const char *const CASES[][3] = {
        {"a.dump", "{frame}: {step}, {time} {time:.3f} {x}", "1: 1234567890, 0.25 0.250 {x}"},
        {"fireworks", "{step} {time}", "1 0.02"},
        {"a.csv --frame-by x", "{time}", "2"},
        {"a.csv --frame-by name", "{time}", "γ"},
        {"a.npy --frame-by t", "{time}", "1970-01-02 01:30"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *line = test_text("%s -s 600x150 --frames 1 --x-label", CASES[i][0]);
        assert_pictures_equal(draw(test_text("%s '%s'", line, CASES[i][1])),
                              draw(test_text("%s '%s'", line, CASES[i][2])));
    }
    // A column's name is never filled in.
    file_write_text("b.csv", "n{frame},y\n1,1\n");
    assert_pictures_equal(draw("b.csv -s 200 --axes -x 1 -y 2"),
                          draw("b.csv -s 200 --axes -x 1 -y 2 --x-label 'n{{frame}}'"));
}

static void the_plot_holds_still_as_a_step_grows(void **state) {
    (void)state;
    write_dump();
    const char *line = "a.dump -s 400x200 --axes";
    const char *title = "--title 'step {step}'";
    Image first = draw(test_text("%s %s --frames 0", line, title));
    Image second = draw(test_text("%s %s --frames 1", line, title));
    const uint32_t top = (uint32_t)plot_of(test_text("%s %s", line, title)).area.top;
    assert_memory_not_equal(first.pixels, second.pixels, top * first.stride);
    assert_pictures_equal(image_rows(&first, top, 200 - top), image_rows(&second, top, 200 - top));
}

static void text_suits_the_background(void **state) {
    (void)state;
    static const struct {
        const char *background;
        uint32_t ground, text;
    } CASES[] = {
        {"white", WHITE, 0x161616}, {"navy", 0x80, 0xf0f0f0}, {"transparent", 0, 0x161616ff}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Image image = draw(test_text(
            "rgb -s 200 --axes --font-size 20 --title H --background %s", CASES[i].background));
        assert_int_equal(picture_pixel(image, 0, 199), CASES[i].ground);
        assert_false(
            box_is_empty(extent_of(image, (PixelBox){60, 0, 200, 40}, CASES[i].text, true)));
    }
}

static void a_scene_and_the_fixed_options_give_the_same_figure(void **state) {
    (void)state;
    file_write_text("a.csv", POINTS);
    const char *line = "a.csv -s 300 --figure --no-axes --axes --color-by mass --label-by kind "
                       "--title=Å --x-label= --y-label=b --legend-title=c --font-size=12";
    const Image expected = draw(line);
    file_write_text(
        "a.json",
        "{\"file\": \"a.csv\", \"size\": 300, \"figure\": true, "
        "\"color_by\": \"mass\", \"label_by\": \"kind\", \"title\": \"Å\", \"x_label\": \"\", "
        "\"y_label\": \"b\", \"legend_title\": \"c\", \"font_size\": 12}");
    assert_pictures_equal(draw("a.json"), expected);
    assert_pictures_equal(
        draw(test_text("a.csv $(circler info --json %s | grep -o '\"-[^\"]*' | tr -d '\"')", line)),
        expected);
    assert_int_equal(plot_of("a.csv --figure --no-axes --no-legend --color-by mass").area.right,
                     1024);
}

static void what_cannot_be_shown_is_said(void **state) {
    (void)state;
    static const struct {
        const char *options, *message;
        int status;
    } CASES[] = {
        {"--title '中 {frame}' --frames 0:3", "no character U+4E2D", 0},
        {"--title $'caf\\xe9'", "not UTF-8", 0},
        {"--x-label $(printf 'w%.0s' {1..300})", "ellipsis", 0},
        {"--legend", "there is no legend", 0},
        {"--axes -s 16", "larger --size", 1},
        {"--axes --font-size 90", "smaller --font-size", 1},
        {"--label-by nothing", "--label-by", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Run run = assert_status(
            run_shell("circler render fireworks -s 200 --frames 0 -o %%d.png %s", CASES[i].options),
            CASES[i].status);
        assert_contains(run.err, CASES[i].message);
        assert_lacks(strstr(run.err, CASES[i].message) + 1, CASES[i].message);
    }
    const PixelBox box =
        extent_of(draw("rgb --radius 0 -s 200 --title 中"), EVERYWHERE, WHITE, false);
    assert_false(box_is_empty(box));
}

static void assert_same_on(const char *backend) {
    file_write_text("a.csv", POINTS);
    static const char *const BACKGROUNDS[] = {"navy,white", "transparent"};
    for (size_t i = 0; i < COUNT_OF(BACKGROUNDS); i++) {
        const char *line =
            test_text("a.csv -s 333x250 --figure --color-by mass --label-by kind --edges hard "
                      "--radius 1 --title 'frame {frame}' --background %s",
                      BACKGROUNDS[i]);
        assert_pictures_equal(draw(test_text("%s --backend %s", line, backend)),
                              draw(test_text("%s --backend cpu", line)));
    }
}

static void the_serial_painter_gives_the_same_bytes(void **state) {
    (void)state;
    assert_same_on("serial");
}

static void the_gpu_gives_the_same_bytes(void **state) {
    (void)state;
    require_gpu();
    assert_same_on("gpu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(circles_are_clipped_to_the_plot_area),
        scratch_test(circles_and_ticks_lie_where_the_view_says),
        scratch_test(ticks_follow_scales_and_flips),
        scratch_test(the_legend_shows_the_circles_colours_and_sizes),
        scratch_test(a_long_legend_wraps_and_counts_the_rest),
        scratch_test(names_stand_at_the_medians),
        scratch_test(a_name_leaves_a_lone_point_visible),
        scratch_test(a_long_legend_reaches_past_a_low_plot),
        scratch_test(fields_take_each_frames_values),
        scratch_test(the_plot_holds_still_as_a_step_grows),
        scratch_test(text_suits_the_background),
        scratch_test(a_scene_and_the_fixed_options_give_the_same_figure),
        scratch_test(what_cannot_be_shown_is_said),
        scratch_test(the_serial_painter_gives_the_same_bytes),
        scratch_test(the_gpu_gives_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
