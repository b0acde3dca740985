// main() checks standard output for errors.
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "cmd/console.h"
#include "cmd/info/report.h"
#include "formats/read/text/date.h"
#include "scenes/color.h"
#include "scenes/resolve/date_settings.h"
#include "scenes/words.h"

enum { MOST_CATEGORIES_SHOWN = 24, WIDEST_PADDING = 24 };

static void start_line(const char *label) {
    printf("%-10s", label);
}

static void print_padded(const char *text, size_t width) {
    const size_t shown = console_print_text(stdout, text);
    printf("%*s", (int)(width > shown ? width - shown : 0), "");
}

// Ends a line of two numbers, and adds them as dates where they are such.
static void end_range(DateUnit unit, double from, double to) {
    char texts[2][48];
    bool are_dates = unit != NO_DATES;
    for (int end = 0; are_dates && end < 2; end++) {
        const double seconds = floor(date_to_seconds(unit, end ? to : from));
        const time_t time = fabs(seconds) < 1e15 ? (time_t)seconds : 0;
        struct tm parts;
        are_dates = (double)time == seconds && gmtime_r(&time, &parts) &&
                    strftime(texts[end], sizeof texts[end], time % SECONDS_PER_DAY ? "%FT%T" : "%F",
                             &parts);
    }
    if (are_dates)
        printf(" (%s to %s)", texts[0], texts[1]);
    (void)putchar('\n');
}

static void print_columns(const OpenLayer *open, const ResolvedLayer *layer) {
    static const char *const USES[CHANNEL_COUNT] = {
        "x",    "y",      "z",     "radius", "red",           "green",
        "blue", "colour", "alpha", "depth",  "colour's alpha"};
    const ColumnChoice *choice = &open->choice;
    const Schema *schema = &choice->series->schema;
    size_t width = 0;
    for (size_t i = 0; i < schema->column_count; i++)
        if (!schema->columns[i].is_internal)
            width = MAX_OF(width, console_print_text(NULL, schema->columns[i].name));
    for (size_t i = 0, number = 0; i < schema->column_count; i++) {
        if (schema->columns[i].is_internal)
            continue;
        start_line(i == 0 ? "columns" : "");
        printf("%*zu  ", schema->column_count > 9 ? 2 : 1, ++number);
        print_padded(schema->columns[i].name, MIN_OF(width, WIDEST_PADDING));
        const char *type = layer_holds_text(open, i)              ? "text"
                           : schema->columns[i].dates != NO_DATES ? "date"
                                                                  : "number";
        printf("%s%s", width ? "  " : "", type);
        const char *lead = strlen(type) < strlen("number") ? "    as " : "  as ";
        for (Channel channel = 0; channel <= CHANNEL_COUNT; channel++)
            if ((channel < CHANNEL_COUNT
                     ? column_as_known(choice, layer->map.channels.columns[channel])
                     : choice->order_column) == i) {
                const char *use = channel < CHANNEL_COUNT ? USES[channel] : "order";
                const bool is_weight =
                    channel == CHANNEL_ALPHA && style_has(&layer->style, SETTING_WEIGHT_BY);
                printf("%s%s", lead, is_weight ? "weight" : use);
                lead = ", ";
            }
        (void)putchar('\n');
    }
}

static void print_scale(const char *label, const Style *style, DateUnit dates) {
    const ColorRange *range = &style->color_range;
    const double first = range->stops[0], last = range->stops[range->count - 1];
    start_line(label);
    printf("%g to %g, %s", first, last,
           setting_choice(SETTING_COLOR_SCALE, style->color_scale).text);
    end_range(dates, first, last);
}

static void print_categories(const Legend *legend) {
    const size_t count = legend->names.count;
    start_line("colour");
    printf("%zu categor%s\n", count, count == 1 ? "y" : "ies");
    for (size_t place = 0; place < MIN_OF(count, MOST_CATEGORIES_SHOWN); place++) {
        start_line("");
        printf("%s  ", color_text(legend->colors[place]).text);
        console_print_text(stdout, legend->names.texts[place]);
        (void)putchar('\n');
    }
    if (count > MOST_CATEGORIES_SHOWN) {
        start_line("");
        printf("and %zu more, which --json lists\n", count - MOST_CATEGORIES_SHOWN);
    }
}

static void print_layer(const OpenLayer *open, const ResolvedLayer *layer, Blend blend) {
    const ColumnChoice *choice = &open->choice;
    const Style *style = &layer->style;
    start_line("format");
    puts(choice->series->schema.format);
    print_columns(open, layer);
    if (!columns_have(choice, CHANNEL_RADIUS)) {
        start_line("radius");
        printf("%g%s\n", style->radius.value * style_radius_scale(style),
               style->radius.in_pixels ? " px" : "");
    }
    if (choice->color_meaning == MEANS_VALUES) {
        print_scale("colour", style, dates_of_channel(choice, CHANNEL_COLOR));
    } else if (choice->color_meaning == MEANS_CATEGORIES) {
        print_categories(&layer->legend);
    } else if (layer->map.color_rule == COLOR_CONSTANT && blend != BLEND_DENSITY) {
        start_line("colour");
        puts(color_text(style->color).text);
    }
}

static void print_counts(const FilmDescription *description) {
    const FilmStatistics *totals = &description->totals;
    start_line("frames");
    printf("%" PRIu64 "\n", description->frames);
    start_line("circles");
    printf("%" PRIu64, totals->rows - totals->skipped.count);
    if (totals->frames < description->frames)
        printf(" in %" PRIu64 " of the frames", totals->frames);
    else if (description->frames > 1)
        printf(" in all; at most %" PRIu64 " rows in a frame", totals->most_rows);
    (void)putchar('\n');
    start_line("skipped");
    printf("%" PRIu64 " row%s", totals->skipped.count, totals->skipped.count == 1 ? "" : "s");
    if (totals->skipped.count > 0) {
        printf("; the first is ");
        console_print_text(stdout, totals->skipped.first);
    }
    (void)putchar('\n');
    const ColumnChoice *first = &description->document->layers[0].choice;
    for (int axis = 0; axis < 3 && !interval_is_empty(totals->centres[axis]); axis++) {
        const Interval bounds = totals->centres[axis];
        const Channel channel = (Channel)(CHANNEL_X + axis);
        if (channel == CHANNEL_Z && !columns_have(first, channel))
            break;
        start_line(axis == 0 ? "bounds" : "");
        printf("%c from %.10g to %.10g", 'x' + axis, bounds.low, bounds.high);
        end_range(dates_of_channel(first, channel), bounds.low, bounds.high);
    }
}

// As a shell reads it. Only $'...' can spell the characters that a terminal must not be sent.
static void print_word(const char *word) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+=.,_/:#";
    if (word[strspn(word, PLAIN)] == '\0') {
        printf("%s", word);
        return;
    }
    bool is_simple = true;
    for (const char *at = word; *at; at++)
        is_simple = is_simple && *at >= ' ' && *at <= '~' && *at != '\'';
    printf(is_simple ? "'" : "$'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (is_simple || (*at >= ' ' && *at <= '~' && *at != '\'' && *at != '\\'))
            (void)putchar(*at);
        else
            printf("\\x%02x", *at);
    }
    (void)putchar('\'');
}

void report_as_text(const FilmDescription *description, const FixedOptions *fixed) {
    const OpenDocument *open = description->document;
    const ResolvedPicture *picture = description->picture;
    const View view = picture->shown;
    start_line("input");
    console_print_text(stdout, open->document->name);
    if (description->request->input_count > 1)
        printf(" and %zu more", description->request->input_count - 1);
    (void)putchar('\n');
    for (size_t i = 0; i < open->layer_count; i++) {
        if (open->layer_count > 1)
            printf("%slayer %zu\n", i ? "" : "\n", i + 1);
        print_layer(&open->layers[i], &description->picture->layers[i], picture->canvas.blend);
        if (open->layer_count > 1)
            (void)putchar('\n');
    }
    if (blend_maps_ink(picture->canvas.blend))
        print_scale(picture->canvas.blend == BLEND_MEAN ? "ink" : "density",
                    &description->picture->density_style, NO_DATES);
    print_counts(description);
    start_line("size");
    printf("%ux%u\n", picture->settings.size.width, picture->settings.size.height);
    start_line("view");
    printf("%.10g,%.10g,%.10g,%.10g\n", view.x0, view.y0, view.x1, view.y1);
    start_line("options");
    for (size_t i = 0; i < fixed->count; i++) {
        printf("%s", i ? " " : "");
        print_word(fixed->words[i]);
    }
    puts(fixed->count ? "" : "(none are needed)");
}
