#include "scenes/colormap.h"

#include <string.h>
#include <strings.h>

#include "scenes/color.h"
#include "scenes/words.h"

enum { MAX_LISTED_COLORS = 1024 };

#include "scenes/colormap_data.inc"

static const uint32_t GREY[] = {0x000000, 0xffffff};

#define NAMED_MAP(name, stops, kind) {name, stops, COUNT_OF(stops), COLORMAP_##kind}
static const struct {
    const char *name;
    const uint32_t *stops;
    size_t count;
    ColormapKind kind;
} MAPS[] = {
    NAMED_MAP("viridis", VIRIDIS, GRADIENT), NAMED_MAP("magma", MAGMA, GRADIENT),
    NAMED_MAP("inferno", INFERNO, GRADIENT), NAMED_MAP("plasma", PLASMA, GRADIENT),
    NAMED_MAP("cividis", CIVIDIS, GRADIENT), NAMED_MAP("turbo", TURBO, GRADIENT),
    NAMED_MAP("grey", GREY, GRADIENT),       NAMED_MAP("coolwarm", COOLWARM, GRADIENT),
    NAMED_MAP("gray", GREY, GRADIENT),       NAMED_MAP("RdBu", RED_BLUE, GRADIENT),
    NAMED_MAP("Reds", REDS, GRADIENT),       NAMED_MAP("Blues", BLUES, GRADIENT),
    NAMED_MAP("Greens", GREENS, GRADIENT),   NAMED_MAP("twilight", TWILIGHT, CYCLIC),
    NAMED_MAP("tab10", TAB10, DISTINCT),     NAMED_MAP("tab20", TAB20, DISTINCT),
    NAMED_MAP("elements", TAB20, ELEMENTS),
};

static bool parse_list(const char *text, Colormap *map, Error *error) {
    size_t count = 0;
    for (const char *rest = text; rest; count++) {
        Color color;
        if (!color_parse_next(&rest, &color, error))
            return false;
    }
    if (count > MAX_LISTED_COLORS)
        return error_usage(error, "expected a list of at most %d colours", MAX_LISTED_COLORS);
    *map = (Colormap){.list = text};
    return true;
}

bool colormap_parse(const char *text, Colormap *map, Error *error) {
    if (strchr(text, ','))
        return parse_list(text, map, error);
    Nearest nearest = {.word = text};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        const size_t length = strlen(MAPS[i].name);
        if (strncasecmp(text, MAPS[i].name, length) == 0 &&
            (text[length] == '\0' || strcasecmp(text + length, "_r") == 0)) {
            *map = (Colormap){.named = i, .kind = MAPS[i].kind, .reversed = text[length] != '\0'};
            return true;
        }
        nearest_offer(&nearest, MAPS[i].name);
    }
    Color color;
    if (color_parse(text, strlen(text), &color, NULL))
        return parse_list(text, map, error);
    if (nearest.best)
        return error_usage(error, "\"%.60s\" is not a colour map; did you mean \"%s\"?", text,
                           nearest.best);
    return error_usage(error,
                       "expected viridis, magma, inferno, plasma, cividis, turbo, grey, coolwarm, "
                       "RdBu, Reds, Blues, Greens, twilight, tab10, tab20 or elements (add _r to "
                       "reverse one), or a list of colours, not \"%.60s\"",
                       text);
}

static size_t read_stops(const Colormap *map, Color stops[MAX_LISTED_COLORS]) {
    size_t count = 0;
    if (map->list) {
        for (const char *rest = map->list; rest && color_parse_next(&rest, &stops[count], NULL);)
            count++;
        return count;
    }
    for (const size_t last = MAPS[map->named].count - 1; count <= last; count++)
        stops[count] = color_of_hex(MAPS[map->named].stops[map->reversed ? last - count : count]);
    return count;
}

// The first `count` of the places that divide the map into `steps` parts.
static void sample_in_steps(const Colormap *map, Color *colors, size_t count, size_t steps) {
    Color stops[MAX_LISTED_COLORS] = {{0}};
    const size_t stop_count = read_stops(map, stops), spans = MAX_OF(stop_count, 2) - 1;
    if (stop_count == 1)
        stops[1] = stops[0];
    for (size_t i = 0; i < count; i++) {
        const double even = (double)(i * spans) / (double)MAX_OF(steps, 1);
        const double place = even + (double)map->start * ((double)spans - even);
        const size_t span = MIN_OF((size_t)place, spans - 1);
        colors[i] = map->kind >= COLORMAP_DISTINCT
                        ? stops[MIN_OF(i * stop_count / MAX_OF(steps, 1), spans)]
                        : color_mix(stops[span], stops[span + 1], (float)(place - (double)span));
    }
}

void colormap_sample(const Colormap *map, Color *colors, size_t count) {
    sample_in_steps(map, colors, count, count - 1);
}

// Steps through hue, saturation and value by three irrational amounts that never fall into step,
// so each colour lands far from all before it. None is grey, which stands for "missing", and none
// is so dark or pale that it is lost on black or white.
static Color spread_color(size_t index) {
    const double hue = 6 * fmod(0.6180339887 * (double)index, 1);
    const double saturation = 0.45 + 0.5 * fmod(0.7548776662 * (double)index, 1);
    const double value = 0.55 + 0.4 * fmod(0.5698402910 * (double)index, 1);
    float parts[3];
    for (int i = 0; i < 3; i++) {
        const double sector = fmod(5 - 2 * i + hue, 6);
        parts[i] = (float)(value * (1 - saturation * fmax(0, fmin(fmin(sector, 4 - sector), 1))));
    }
    return (Color){parts[0], parts[1], parts[2], 1};
}

static float nearest_distance(Color color, const Color *others, size_t count) {
    float nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const float red = color.red - others[i].red, green = color.green - others[i].green;
        const float blue = color.blue - others[i].blue;
        const float distance = 3 * red * red + 4 * green * green + 2 * blue * blue; // as eyes weigh
        nearest = MIN_OF(distance, nearest);
    }
    return nearest;
}

// Of a few colours on offer, the one farthest from those taken, while there is room for that.
static Color next_distinct_color(const Color *taken, size_t count) {
    enum { OFFERS = 8, MOST_COMPARED = 512 };
    Color best = spread_color(count * OFFERS);
    float farthest = 0;
    for (size_t i = 0; count < MOST_COMPARED && i < OFFERS; i++) {
        const Color offer = spread_color(count * OFFERS + i);
        const float distance = nearest_distance(offer, taken, count);
        best = distance > farthest ? offer : best;
        farthest = MAX_OF(distance, farthest);
    }
    return best;
}

void colormap_categories(const Colormap *map, Color *colors, size_t count) {
    static const uint32_t FIRST[] = {0x2b6cb8, 0xf28522, 0x2f9e55, 0xd9363e, 0x8e5cc7, 0x8f5a3c,
                                     0xe96fb7, 0x1fb8cd, 0xb5bd2b, 0x1b3a73, 0xf5c431, 0x0f6b62,
                                     0x9c1f5c, 0x86b6f0, 0x8fd98a, 0xf7a08b};
    if (!map || map->kind == COLORMAP_ELEMENTS) {
        for (size_t i = 0; i < count; i++)
            colors[i] =
                i < COUNT_OF(FIRST) ? color_of_hex(FIRST[i]) : next_distinct_color(colors, i);
    } else if (map->list || map->kind == COLORMAP_DISTINCT) {
        Color stops[MAX_LISTED_COLORS] = {{0}};
        const size_t listed = read_stops(map, stops);
        for (size_t i = 0; i < count; i++)
            colors[i] = stops[i % MAX_OF(listed, 1)];
    } else {
        sample_in_steps(map, colors, count, map->kind == COLORMAP_CYCLIC ? count : count - 1);
    }
}
