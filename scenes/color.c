#include "scenes/color.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scenes/words.h"

enum { LONGEST_NAME = 31, LONGEST_QUOTED = 60 };

typedef struct {
    const char *name;
    uint32_t rgb;
} NamedColor;

static const NamedColor NAMED[] = {
#include "scenes/color_names.inc"
};

double component_full_value(Magnitude magnitude) {
    return !magnitude.has_fraction && magnitude.largest > COLOR_COMPONENT_MAX ? 255 : 1;
}

Color color_of_hex(uint32_t rgb) {
    return (Color){(float)(rgb >> 16 & 255) / 255, (float)(rgb >> 8 & 255) / 255,
                   (float)(rgb & 255) / 255, 1};
}

Color color_mix(Color from, Color to, float share) {
    const float rest = 1 - share;
    return (Color){from.red * rest + to.red * share, from.green * rest + to.green * share,
                   from.blue * rest + to.blue * share,
                   MIN_OF(from.alpha + (to.alpha - from.alpha) * share, 1.0F)};
}

float color_lightness(Color color) {
    return 0.299F * color.red + 0.587F * color.green + 0.114F * color.blue;
}

// Red, green, blue and perhaps alpha: from 0 to 1, or whole numbers up to 255 where one is above 2.
static bool color_of_numbers(const double *numbers, size_t count, Color *color, Error *error) {
    bool valid = count == 3 || count == 4, whole = true;
    double largest = 0;
    for (size_t i = 0; valid && i < 3; i++) {
        valid = numbers[i] >= 0;
        whole = whole && numbers[i] == floor(numbers[i]);
        largest = MAX_OF(largest, numbers[i]);
    }
    const double full = component_full_value((Magnitude){largest, !whole});
    double alpha = count == 4 ? numbers[3] : 1;
    alpha /= component_full_value((Magnitude){alpha, alpha != floor(alpha)});
    if (!valid || largest > MAX_OF(full, COLOR_COMPONENT_MAX) || !(alpha >= 0 && alpha <= 1))
        return error && error_usage(error, "expected red, green, blue and perhaps alpha, as "
                                           "numbers from 0 to 1 or whole numbers up to 255");
    *color = (Color){(float)(numbers[0] / full), (float)(numbers[1] / full),
                     (float)(numbers[2] / full), (float)alpha};
    return true;
}

static bool parse_hex(const char *digits, size_t length, Color *color) {
    if (length != 3 && length != 4 && length != 6 && length != 8)
        return false;
    const size_t repeats = length <= 4 ? 2 : 1;
    uint32_t value = 0;
    for (size_t i = 0; i < length * repeats; i++) {
        const int digit = tolower((unsigned char)digits[i / repeats]);
        if (!isxdigit(digit))
            return false;
        value = value << 4 | (uint32_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    const bool has_alpha = length % 4 == 0;
    *color = color_of_hex(has_alpha ? value >> 8 : value);
    color->alpha = has_alpha ? (float)(value & 255) / 255 : 1;
    return true;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const NamedColor *)entry)->name);
}

static bool explain(const char *text, size_t length, const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        nearest_offer(&nearest, NAMED[i].name);
    nearest_offer(&nearest, "transparent");
    const int shown = (int)MIN_OF(length, LONGEST_QUOTED);
    if (nearest.best)
        return error_usage(error, "\"%.*s\" is not a colour; did you mean \"%s\"?", shown, text,
                           nearest.best);
    return error_usage(error,
                       "expected a colour (a CSS name, #rgb, #rrggbb, #rrggbbaa, or three or four "
                       "numbers), not \"%.*s\"",
                       shown, text);
}

bool color_parse(const char *text, size_t length, Color *color, Error *error) {
    for (; length > 0 && text[0] == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length > 0 && text[0] == '#' && parse_hex(text + 1, length - 1, color))
        return true;

    char name[LONGEST_NAME + 1] = "";
    for (size_t i = 0; i < MIN_OF(length, LONGEST_NAME); i++)
        name[i] = (char)tolower((unsigned char)text[i]);
    const NamedColor *named = bsearch(name, NAMED, COUNT_OF(NAMED), sizeof *NAMED, compare_name);
    if (named || strcmp(name, "transparent") == 0) {
        *color = named ? color_of_hex(named->rgb) : (Color){0, 0, 0, 0};
        return true;
    }

    const size_t bracket = length >= 2 && text[0] == '(' && text[length - 1] == ')';
    double numbers[4];
    const size_t count = words_to_numbers(text + bracket, length - 2 * bracket, numbers, 4);
    if (count >= 3)
        return color_of_numbers(numbers, count, color, error);
    return error && explain(text, length, name, error);
}

bool color_parse_next(const char **list, Color *color, Error *error) {
    const char *text = *list + strspn(*list, " ");
    const size_t bracketed = text[0] == '(' ? strcspn(text, ")") : 0;
    const size_t length = bracketed + strcspn(text + bracketed, ",");
    *list = text[length] == ',' ? text + length + 1 : NULL;
    return color_parse(text, length, color, error);
}

ColorText color_text(Color color) {
    const float parts[] = {color.red, color.green, color.blue, color.alpha};
    ColorText result = {"#"};
    for (size_t i = 0; i < (color.alpha < 1 ? 4U : 3U); i++) {
        const unsigned level = (unsigned)lroundf(float_clamp(parts[i], 0, 1) * 255);
        result.text[1 + 2 * i] = "0123456789abcdef"[level / 16];
        result.text[2 + 2 * i] = "0123456789abcdef"[level % 16];
    }
    return result;
}

double color_difference(Color a, Color b) {
    const float from[] = {a.red, a.green, a.blue}, to[] = {b.red, b.green, b.blue};
    float most = 0;
    for (size_t i = 0; i < COUNT_OF(from); i++)
        most = fmaxf(most, fabsf(fminf(from[i], 1) - fminf(to[i], 1)));
    return most;
}
