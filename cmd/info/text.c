// main() checks standard output for errors.
#include <inttypes.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/info/report.h"
#include "scenes/color.h"
#include "scenes/words.h"

enum { MOST_CATEGORIES_SHOWN = 24, WIDEST_PADDING = 24 };

static void start_line(const char *label) {
    printf("%-10s", label);
}

static void print_padded(const char *text, size_t width) {
    const size_t shown = console_print_text(stdout, text);
    printf("%*s", (int)(width > shown ? width - shown : 0), "");
}

static void print_columns(const Binding *binding) {
    static const char *const USES[CHANNEL_COUNT] = {
        "x", "y", "radius", "red", "green", "blue", "colour", "alpha", "depth", "colour's alpha"};
    const Schema *schema = &binding->series->schema;
    size_t width = 0;
    for (size_t i = 0; i < schema->column_count; i++)
        width = MAX_OF(width, console_print_text(NULL, schema->columns[i].name));
    for (size_t i = 0; i < schema->column_count; i++) {
        start_line(i == 0 ? "columns" : "");
        printf("%*zu  ", schema->column_count > 9 ? 2 : 1, i + 1);
        print_padded(schema->columns[i].name, MIN_OF(width, WIDEST_PADDING));
        printf("%s%s", width ? "  " : "",
               schema->columns[i].type == COLUMN_TEXT ? "text" : "number");
        const char *lead = schema->columns[i].type == COLUMN_TEXT ? "    as " : "  as ";
        for (Channel channel = 0; channel <= CHANNEL_COUNT; channel++)
            if ((channel < CHANNEL_COUNT ? binding->columns[channel] : binding->order_column) ==
                i) {
                printf("%s%s", lead, channel < CHANNEL_COUNT ? USES[channel] : "order");
                lead = ", ";
            }
        putchar('\n');
    }
}

static void print_scale(const char *label, const Style *style) {
    start_line(label);
    printf("%g to %g, %s\n", style->color_range.stops[0],
           style->color_range.stops[style->color_range.count - 1],
           setting_choice(SETTING_COLOR_SCALE, style->color_scale).text);
}

static void print_categories(const Legend *legend) {
    const size_t count = legend->categories->count;
    start_line("colour");
    printf("%zu categor%s\n", count, count == 1 ? "y" : "ies");
    for (size_t place = 0; place < MIN_OF(count, MOST_CATEGORIES_SHOWN); place++) {
        start_line("");
        printf("%s  ", color_text(legend->colors[place]).text);
        console_print_text(stdout, legend->names[place]);
        putchar('\n');
    }
    if (count > MOST_CATEGORIES_SHOWN) {
        start_line("");
        printf("and %zu more, which --json lists\n", count - MOST_CATEGORIES_SHOWN);
    }
}

static void print_layer(const LayerDescription *layer, Blend blend) {
    const Binding *binding = &layer->binding;
    const Style *style = &binding->style;
    start_line("format");
    puts(binding->series->schema.format);
    print_columns(binding);
    if (!binding_has(binding, CHANNEL_RADIUS)) {
        start_line("radius");
        printf("%g%s\n", style->radius.value * binding_radius_scale(binding),
               style->radius.in_pixels ? " px" : "");
    }
    if (binding->paint == PAINT_SCALE) {
        print_scale("colour", style);
    } else if (binding->paint == PAINT_CATEGORY) {
        print_categories(&layer->legend);
    } else if (binding->paint == PAINT_SOLID && blend != BLEND_DENSITY) {
        start_line("colour");
        puts(color_text(style->color).text);
    }
}

static void print_counts(const Description *description) {
    const Survey *census = &description->census;
    start_line("frames");
    printf("%" PRIu64 "\n", description->frames);
    start_line("circles");
    printf("%" PRIu64, census->rows - census->skipped.count);
    if (description->frames > 1)
        printf(" in all; at most %" PRIu64 " rows in a frame", census->most_rows);
    putchar('\n');
    start_line("skipped");
    printf("%" PRIu64 " row%s", census->skipped.count, census->skipped.count == 1 ? "" : "s");
    if (census->skipped.count > 0) {
        printf("; the first is ");
        console_print_text(stdout, census->skipped.first);
    }
    putchar('\n');
    for (int axis = 0; axis < 2 && !interval_is_empty(census->centres[axis]); axis++) {
        start_line(axis == 0 ? "bounds" : "");
        printf("%c from %.10g to %.10g\n", "xy"[axis], census -> centres[axis].low,
               census->centres[axis].high);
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
            putchar(*at);
        else
            printf("\\x%02x", *at);
    }
    putchar('\'');
}

void report_as_text(const Description *description, const Fixes *fixes) {
    const Reel *reel = description->reel;
    const Look *look = &description->look;
    const View view = look->viewport.shown;
    start_line("input");
    console_print_text(stdout, reel->document->name);
    if (reel->request->input_count > 1)
        printf(" and %zu more", reel->request->input_count - 1);
    putchar('\n');
    for (size_t i = 0; i < reel->track_count; i++) {
        if (reel->track_count > 1)
            printf("%slayer %zu\n", i ? "" : "\n", i + 1);
        print_layer(&description->layers[i], look->canvas.blend);
        if (reel->track_count > 1)
            putchar('\n');
    }
    if (look->canvas.blend == BLEND_DENSITY)
        print_scale("density", &description->density);
    print_counts(description);
    start_line("size");
    printf("%ux%u\n", look->canvas.width, look->canvas.height);
    start_line("view");
    printf("%.10g,%.10g,%.10g,%.10g\n", view.x0, view.y0, view.x1, view.y1);
    start_line("options");
    for (size_t i = 0; i < fixes->count; i++) {
        printf("%s", i ? " " : "");
        print_word(fixes->words[i]);
    }
    puts(fixes->count ? "" : "(none are needed)");
}
