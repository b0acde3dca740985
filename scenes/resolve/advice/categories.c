// Categories that get no colour, that look like one another, or that hide one another.
#include <stdlib.h>
#include <utf8proc.h>

#include "scenes/color.h"
#include "scenes/elements.h"
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/number_kind.h"
#include "scenes/words.h"

enum { MOST_NAMES_SHOWN = 5, MOST_NAMES_COMPARED = 1000 };

#define HIDDEN_SHARE 0.15 // of all the circles

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 128)
        text++;
    return !*text;
}

// Finds a name that another spells with the same letters composed differently, as macOS does.
static bool find_twin(const Labels *names, const char **twin, Error *error) {
    Labels composed_names = {0};
    bool searched = true;
    for (size_t i = 0; searched && !*twin && i < names->count; i++) {
        const char *name = names->texts[i];
        if (is_ascii(name))
            continue;
        utf8proc_uint8_t *composed = NULL;
        const utf8proc_ssize_t length =
            utf8proc_map((const utf8proc_uint8_t *)name, 0, &composed,
                         UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        if (length == UTF8PROC_ERROR_NOMEM)
            searched = error_set(error, "out of memory for the categories' names");
        if (length >= 0 && strcmp((const char *)composed, name) != 0) {
            const Bytes text = {(const char *)composed, (size_t)length};
            uint32_t index = 0;
            if (labels_find(names, text, &index) || labels_find(&composed_names, text, &index))
                *twin = name;
            else
                searched = labels_index(&composed_names, text, &index, error);
        }
        free(composed);
    }
    labels_free(&composed_names);
    return searched;
}

// The nearest of the names that are found but not listed, or NULL.
static const char *nearest_unlisted(const char *name, const Labels *found, const Labels *listed) {
    Nearest nearest = {.word = name};
    uint32_t index = 0;
    for (size_t i = 0; i < MIN_OF(found->count, MOST_NAMES_COMPARED); i++)
        if (!labels_find(listed, bytes_of(found->texts[i]), &index))
            nearest_offer(&nearest, found->texts[i]);
    return nearest.best;
}

// A listed name may first appear in a later frame, so one that is absent is only a fault where it
// looks like a slip, or where none is present.
static void advise_on_list(const Adviser *adviser, const ColumnChoice *choice, const Labels *found,
                           const Labels *listed, bool matches_any) {
    Error slips = {0};
    for (size_t i = 0, shown = 0; i < MIN_OF(listed->count, 100) && shown < MOST_NAMES_SHOWN; i++) {
        uint32_t index = 0;
        const char *name = listed->texts[i];
        const char *near = labels_find(found, bytes_of(name), &index)
                               ? NULL
                               : nearest_unlisted(name, found, listed);
        if (near)
            error_append(&slips, "%s\"%.60s\" for \"%.60s\"", shown++ ? ", " : "; did you mean ",
                         near, name);
    }
    const bool has_slips = slips.message[0] != '\0';
    if (matches_any && (!has_slips || has_later_frames(adviser)))
        return;
    for (size_t i = 0; !has_slips && i < MIN_OF(found->count, MOST_NAMES_SHOWN); i++)
        error_append(&slips, "%s\"%.60s\"", i ? ", " : "; it holds ", found->texts[i]);
    report_notice(adviser->reporter, NOTICE_WARNING, "%s: %s of --categories %s in column %s%s%s%s",
                  choice->series->name, matches_any ? "some" : "none",
                  matches_any ? "are not" : "is", channel_label(choice, CHANNEL_COLOR).text,
                  matches_any ? "" : ", so the circles are grey", slips.message,
                  has_slips                         ? "?"
                  : found->count > MOST_NAMES_SHOWN ? " and others"
                                                    : "");
}

// Names the loaded table's labels, or its sampled numbers.
static bool find_names(const Adviser *adviser, size_t layer, Labels *found, bool *matches_any,
                       Error *error) {
    const OpenLayer *open = &adviser->open->layers[layer];
    const Legend *legend = &adviser->picture->layers[layer].legend;
    const Table *table = open->loaded->table;
    size_t count = 0;
    const char *const *labels =
        table->labels(table, open->choice.channels.columns[CHANNEL_COLOR], &count);
    uint32_t index = 0;
    for (size_t i = 0; labels && i < count; i++) {
        *matches_any |= labels_find(&legend->names, bytes_of(labels[i]), &index);
        if (!labels_index(found, bytes_of(labels[i]), &index, error))
            return false;
    }
    for (size_t i = 0; !labels && !*matches_any && i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        if (circle->layer != layer || !isfinite(circle->value))
            continue;
        for (size_t j = 0; j < legend->number_count; j++)
            *matches_any |= legend->numbers[j] == circle->value;
        if (!labels_index(found, bytes_of(number_text(circle->value).text), &index, error))
            return false;
    }
    if (!labels && *matches_any) // a number has no slips
        labels_free(found);
    return true;
}

// Whether the rows of each category come together.
static bool is_sorted_by_category(const Adviser *adviser) {
    size_t count = 0, runs = 0;
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const double value = adviser->sample.circles[i].value;
        if (isnan(value))
            continue;
        runs += count == 0 || value != adviser->numbers[count - 1];
        adviser->numbers[count++] = value;
    }
    return runs >= 2 && count >= runs * FEWEST_ROWS / 2 &&
           runs == numbers_count_distinct(adviser->numbers, count);
}

// The share of the circles that lie under later categories. Each cell of a grid is taken to be
// evenly filled.
static double hidden_share(const Adviser *adviser) {
    enum { SIDE = 16 };
    const CircleSample *sample = &adviser->sample;
    const double width = adviser->picture->canvas.width, height = adviser->picture->canvas.height;
    const double cell_area = width * height / (SIDE * SIDE);
    double above[SIDE * SIDE] = {0}, own[SIDE * SIDE] = {0}, hidden = 0;
    for (size_t i = sample->count; i-- > 0;) {
        const SampledCircle *circle = &sample->circles[i];
        if (i + 1 < sample->count && circle->value != circle[1].value)
            memcpy(above, own, sizeof above);
        const double x = circle->x / width, y = circle->y / height;
        if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
            continue;
        const size_t cell = (size_t)(y * SIDE) * SIDE + (size_t)(x * SIDE);
        hidden += 1 - exp(-above[cell]);
        own[cell] += M_PI * circle->radius * circle->radius * (double)circle->color.alpha *
                     sample->weight / cell_area;
    }
    return hidden / (double)MAX_OF(sample->in_view, 1);
}

// A camera paints by depth, so the order of the rows hides nothing there.
static void advise_on_order(const Adviser *adviser, const ColumnChoice *choice) {
    if (adviser->open->layer_count == 1 && !choice->is_authored &&
        adviser->picture->camera.kind == CAMERA_NONE &&
        adviser->picture->canvas.blend == BLEND_OVER && choice->order != ORDER_SHUFFLE &&
        !style_has(&choice->style, SETTING_ORDER) && is_sorted_by_category(adviser) &&
        hidden_share(adviser) > HIDDEN_SHARE)
        report_notice(
            adviser->reporter, NOTICE_NOTE,
            "%s: the rows are sorted by column %s, so later categories hide earlier ones; "
            "--order shuffle or --blend mean mixes them",
            choice->series->name, channel_label(choice, CHANNEL_COLOR).text);
}

static void advise_on_elements(const Adviser *adviser, const ColumnChoice *choice,
                               const Labels *names) {
    size_t i = 0;
    while (i < names->count && element_of_name(names->texts[i]))
        i++;
    if (i < names->count)
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: \"%.60s\" in column %s is no element's symbol or number, so it takes "
                      "a colour of its own",
                      choice->series->name, names->texts[i],
                      channel_label(choice, CHANNEL_COLOR).text);
}

// Listed colours are the user's own choice, unless there is only one.
static void advise_on_repeats(const Adviser *adviser, const ColumnChoice *choice,
                              const Legend *legend) {
    const Colormap *map = &choice->style.colormap;
    if (map->kind != COLORMAP_DISTINCT &&
        !(map->list && !strchr(map->list, ',') && !style_has(&choice->style, SETTING_CATEGORIES)))
        return;
    size_t count = 1;
    while (count < legend->names.count &&
           color_difference(legend->colors[count], legend->colors[0]) > 0)
        count++;
    if (count < legend->names.count)
        report_notice(
            adviser->reporter, NOTICE_WARNING,
            "%s: --colormap has %zu colour%s for the %zu categories of column %s; without "
            "it each has its own",
            choice->series->name, count, count == 1 ? "" : "s", legend->names.count,
            channel_label(choice, CHANNEL_COLOR).text);
}

bool advise_on_categories(const Adviser *adviser, size_t layer, Error *error) {
    const ColumnChoice *choice = &adviser->open->layers[layer].choice;
    const Labels *names = &adviser->picture->layers[layer].legend.names;
    const ColumnLabel column = channel_label(choice, CHANNEL_COLOR);
    const char *twin = NULL;
    Labels found = {0};
    bool matches_any = false;
    const bool is_listed = style_has(&choice->style, SETTING_CATEGORIES);
    const bool judged = (!is_listed || find_names(adviser, layer, &found, &matches_any, error)) &&
                        find_twin(found.count > 0 ? &found : names, &twin, error);
    if (judged && is_listed)
        advise_on_list(adviser, choice, &found, names, matches_any);
    labels_free(&found);
    if (twin)
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: column %s spells \"%.80s\" in ways that differ only in Unicode "
                      "normalisation, and each is a category; `uconv -x nfc` makes them one",
                      choice->series->name, column.text, twin);
    if (names->count == 0)
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: all the circles are grey, since column %s holds no values",
                      choice->series->name, column.text);
    else if (names->count == 1 && !style_has(&choice->style, SETTING_COLORMAP) && !is_listed &&
             !choice->has_unasked_colors && adviser->sample.count > 1 &&
             adviser->open->layer_count == 1)
        report_notice(adviser->reporter, NOTICE_WARNING,
                      "%s: all the circles take one colour, since column %s holds only \"%.80s\"",
                      choice->series->name, column.text, names->texts[0]);
    if (choice->style.colormap.kind == COLORMAP_ELEMENTS)
        advise_on_elements(adviser, choice, names);
    advise_on_repeats(adviser, choice, &adviser->picture->layers[layer].legend);
    advise_on_order(adviser, choice);
    return judged;
}
