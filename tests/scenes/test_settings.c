// Settings, colours and colour maps are read as people write them, and nonsense is refused.

#include "scenes/color.h"
#include "scenes/settings.h"
#include "scenes/words.h"
#include "tests/support/testing.h"

static Settings parsed(SettingId id, const char *text) {
    Settings settings = {0};
    Error error;
    if (!settings_parse(&settings, id, text, &error))
        test_fail("%s", error.message);
    assert_true(settings_has(&settings, id));
    return settings;
}

static void colours_have_many_spellings(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"Tomato", "#ff6347"},        {"aliceblue", "#f0f8ff"},     {"yellowgreen", "#9acd32"},
        {"#F80", "#ff8800"},          {"#f808", "#ff880088"},       {"#12345678", "#12345678"},
        {"1, 0.2, 0", "#ff3300"},     {"(0,0,1,0.2)", "#0000ff33"}, {"255,51,0,51", "#ff330033"},
        {"255,0,0,0.2", "#ff000033"}, {"2,1,0", "#ffff00"},         {"transparent", "#00000000"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(color_text(parsed(SETTING_COLOR, CASES[i][0]).style.color).text,
                            CASES[i][1]);
}

static void a_background_is_one_colour_or_two(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"0,0,1", "#0000ff #0000ff"},
                                           {"(0,0,1)", "#0000ff #0000ff"},
                                           {"red,(0,0,1)", "#ff0000 #0000ff"},
                                           {"(1,0,0),(0,0,1)", "#ff0000 #0000ff"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Background ground = parsed(SETTING_BACKGROUND, CASES[i][0]).background;
        assert_string_equal(
            test_text("%s %s", color_text(ground.top).text, color_text(ground.bottom).text),
            CASES[i][1]);
    }
}

static void bad_values_say_what_was_expected(void **state) {
    (void)state;
    static const struct {
        SettingId id;
        const char *text, *message;
    } CASES[] = {
        {SETTING_SIZE, "65536", "limit of 65535"},
        {SETTING_SIZE, "10x", "N or WxH"},
        {SETTING_SIZE, "1.5", "whole pixels"},
        {SETTING_VIEW, "0,0,0,1", "other than 0"},
        {SETTING_VIEW, "0,0,1,nan", "X0,Y0,X1,Y1"},
        {SETTING_VIEW, "-1e308,0,1e308,1", "X0,Y0,X1,Y1"},
        {SETTING_BLEND, "", "over, add, density or mean"},
        {SETTING_SEED, "-1", "whole number"},
        {SETTING_RADIUS, "-1px", "0 or more"},
        {SETTING_RADIUS, "px", "0 or more"},
        {SETTING_ALPHA, "1.01", "from 0 to 1"},
        {SETTING_COLOR, "tomatoe", "did you mean \"tomato\""},
        {SETTING_COLOR, "#12345", "#rrggbb"},
        {SETTING_COLOR, "2.5,0,0", "whole numbers up to 255"},
        {SETTING_BACKGROUND, "red,green,blue", "or two"},
        {SETTING_COLORMAP, "virdis", "did you mean \"viridis\""},
        {SETTING_COLORMAP, "red,", "expected a colour"},
        {SETTING_COLOR_RANGE, "1,1", "two different"},
        {SETTING_COLOR_RANGE, "5%,5%", "two different"},
        {SETTING_COLOR_RANGE, "1%,101%", "percentiles"},
        {SETTING_COLOR_RANGE, "99%", "percentiles"},
        {SETTING_COLOR_RANGE, "1%,50%,99%", "percentiles"},
        {SETTING_COLOR_RANGE, "1,3,2", "rising"},
        {SETTING_ORDER, "-", "COL or -COL"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Settings settings = {0};
        Error error;
        assert_false(settings_parse(&settings, CASES[i].id, CASES[i].text, &error));
        assert_contains(error.message, CASES[i].message);
        assert_true(error.is_usage);
        assert_false(settings_has(&settings, CASES[i].id));
    }
}

static void numbers_are_spelled_with_every_bit(void **state) {
    (void)state;
    assert_string_equal(number_text(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_text(0.3).text, "0.3");
}

static void an_overlay_wins_and_displaces_its_rival(void **state) {
    (void)state;
    Settings base = parsed(SETTING_COLOR_BY, "mass");
    const Settings size = parsed(SETTING_SIZE, "8x6"), red = parsed(SETTING_COLOR, "red");
    settings_overlay(&base, &size);
    assert_true(settings_has(&base, SETTING_COLOR_BY));
    settings_overlay(&base, &red);
    assert_false(settings_has(&base, SETTING_COLOR_BY));
    assert_string_equal(color_text(base.style.color).text, "#ff0000");
    assert_int_equal(base.size.height, 6);

    Error error;
    assert_false(settings_parse(&base, SETTING_COLOR_BY, "mass", &error));
    assert_contains(error.message, "cannot be combined with color");
}

static void maps_run_between_their_published_ends(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"viridis", "#440154 #fde725"},
                                           {"MAGMA_r", "#fcfdbf #000004"},
                                           {"inferno", "#000004 #fcffa4"},
                                           {"plasma", "#0d0887 #f0f921"},
                                           {"cividis", "#00224e #fee838"},
                                           {"turbo", "#30123b #7a0403"},
                                           {"grey_r", "#ffffff #000000"},
                                           {"coolwarm", "#3b4cc0 #b40426"},
                                           {"RdBu", "#67001f #053061"},
                                           {"reds", "#fff5f0 #67000d"},
                                           {"Blues_r", "#08306b #f7fbff"},
                                           {"Greens", "#f7fcf5 #00441b"},
                                           {"twilight", "#e2d9e2 #e2d9e2"},
                                           {"tab10", "#1f77b4 #17becf"},
                                           {"tab20", "#1f77b4 #9edae5"},
                                           {"red", "#ff0000 #ff0000"},
                                           {"red,white,(0,0,1)", "#ff0000 #0000ff"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Colormap map = parsed(SETTING_COLORMAP, CASES[i][0]).style.colormap;
        Color colors[7];
        colormap_sample(&map, colors, 7);
        assert_string_equal(
            test_text("%s %s", color_text(colors[0]).text, color_text(colors[6]).text),
            CASES[i][1]);
    }
}

static void hundreds_of_categories_differ_and_none_is_grey(void **state) {
    (void)state;
    Color colors[500];
    colormap_categories(NULL, colors, COUNT_OF(colors));
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        const Color a = colors[i];
        assert_true(fabsf(a.red - a.green) + fabsf(a.green - a.blue) > 0.2F);
        for (size_t j = 0; j < i; j++) {
            const Color b = colors[j];
            const float apart =
                fabsf(a.red - b.red) + fabsf(a.green - b.green) + fabsf(a.blue - b.blue);
            if (apart * 255 < (i < 40 ? 30.0F : 6.0F))
                test_fail("categories %zu and %zu are %.0f levels apart", j, i,
                          (double)apart * 255);
        }
    }
}

static void only_a_likely_slip_gets_a_suggestion(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"raduis", "radius"},
                                           {"colour", "color"},
                                           {"ALHPA", "alpha"},
                                           {"speed", NULL},
                                           {"q", NULL}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Nearest nearest = {.word = CASES[i][0]};
        for (SettingId id = 0; id < SETTING_COUNT; id++)
            if (id != SETTING_SEED)
                nearest_offer(&nearest, setting_info(id)->key);
        assert_string_equal(nearest.best ? nearest.best : "", CASES[i][1] ? CASES[i][1] : "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_have_many_spellings),
        cmocka_unit_test(a_background_is_one_colour_or_two),
        cmocka_unit_test(bad_values_say_what_was_expected),
        cmocka_unit_test(numbers_are_spelled_with_every_bit),
        cmocka_unit_test(an_overlay_wins_and_displaces_its_rival),
        cmocka_unit_test(maps_run_between_their_published_ends),
        cmocka_unit_test(hundreds_of_categories_differ_and_none_is_grey),
        cmocka_unit_test(only_a_likely_slip_gets_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
