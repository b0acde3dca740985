#include <cjson/cJSON.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/info/report.h"
#include "formats/io/encoding.h"
#include "scenes/color.h"
#include "scenes/words.h"

// The functions here that make a value return NULL when memory runs out. put() accepts that, and
// passes it on by deleting its parent, so one check at the end covers all.
static void put(cJSON **parent, const char *key, cJSON *item) {
    if (key ? cJSON_AddItemToObjectCS(*parent, key, item) : cJSON_AddItemToArray(*parent, item))
        return;
    cJSON_Delete(item);
    cJSON_Delete(*parent);
    *parent = NULL;
}

// cJSON's own numbers may be one bit off.
static cJSON *number(double value) {
    return cJSON_CreateRaw(number_text(value).text);
}

static cJSON *numbers(const double *values, size_t count) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        put(&array, NULL, number(values[i]));
    return array;
}

// A path need not be UTF-8, and JSON must.
static cJSON *text(const char *value) {
    Error error;
    char *valid = utf8_copy((Bytes){value, strlen(value)}, &error);
    cJSON *item = valid ? cJSON_CreateString(valid) : NULL;
    free(valid);
    return item;
}

static cJSON *column_name(const ColumnChoice *choice, size_t column) {
    if (column == NO_COLUMN)
        return cJSON_CreateNull();
    column = column_as_known(choice, column);
    const char *name = choice->series->schema.columns[column].name;
    return text(name[0] ? name : number_text((double)column + 1).text);
}

static cJSON *columns(const OpenLayer *layer) {
    const Schema *schema = &layer->series->schema;
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].is_internal)
            continue;
        cJSON *column = cJSON_CreateObject();
        put(&column, "name", text(schema->columns[i].name));
        put(&column, "type", text(layer_holds_text(layer, i) ? "text" : "number"));
        put(&array, NULL, column);
    }
    return array;
}

static void put_scale(cJSON **parent, const Style *style) {
    const ColorRange *range = &style->color_range;
    Color colors[COLORMAP_LEVELS];
    colormap_sample(&style->colormap, colors, COLORMAP_LEVELS);
    cJSON *map = cJSON_CreateArray();
    for (size_t i = 0; i < COLORMAP_LEVELS; i++)
        put(&map, NULL, text(color_text(colors[i]).text));
    put(parent, "color_scale", text(setting_choice(SETTING_COLOR_SCALE, style->color_scale).text));
    put(parent, "color_range",
        numbers((double[]){range->stops[0], range->stops[range->count - 1]}, 2));
    put(parent, "color_stops", numbers(range->stops, range->count));
    put(parent, "colormap", map);
}

static cJSON *categories(const Legend *legend) {
    cJSON *array = cJSON_CreateArray();
    for (size_t place = 0; place < legend->names.count; place++) {
        cJSON *category = cJSON_CreateObject();
        put(&category, "name", text(legend->names.texts[place]));
        put(&category, "color", text(color_text(legend->colors[place]).text));
        put(&array, NULL, category);
    }
    return array;
}

static cJSON *layer(const OpenLayer *open, const ResolvedLayer *resolved) {
    const ColumnChoice *choice = &open->choice;
    const Style *style = &resolved->style;
    cJSON *object = cJSON_CreateObject();
    put(&object, "format", text(choice->series->schema.format));
    const LengthUnit unit = choice->series->schema.defaults.length_unit;
    if (unit != LENGTH_UNSTATED)
        put(&object, "length_unit", text(unit == LENGTH_NANOMETRE ? "nm" : "angstrom"));
    put(&object, "columns", columns(open));
    put(&object, "x", column_name(choice, resolved->map.channels.columns[CHANNEL_X]));
    put(&object, "y", column_name(choice, resolved->map.channels.columns[CHANNEL_Y]));
    put(&object, "radius_by", column_name(choice, resolved->map.channels.columns[CHANNEL_RADIUS]));
    put(&object, "color_by", column_name(choice, resolved->map.channels.columns[CHANNEL_COLOR]));
    const size_t alphas = resolved->map.channels.columns[CHANNEL_ALPHA];
    const bool are_weights = style_has(style, SETTING_WEIGHT_BY);
    put(&object, "alpha_by", column_name(choice, are_weights ? NO_COLUMN : alphas));
    put(&object, "weight_by", column_name(choice, are_weights ? alphas : NO_COLUMN));
    put(&object, "order_by", column_name(choice, choice->order_column));
    if (!columns_have(choice, CHANNEL_RADIUS))
        put(&object, style->radius.in_pixels ? "radius_pixels" : "radius",
            number(fmin(style->radius.value * style_radius_scale(style), DBL_MAX)));
    if (resolved->map.color_rule == COLOR_CONSTANT)
        put(&object, "color", text(color_text(style->color).text));
    if (choice->color_meaning == MEANS_VALUES)
        put_scale(&object, style);
    if (choice->color_meaning == MEANS_CATEGORIES) {
        put(&object, "color_scale", text("category"));
        put(&object, "categories", categories(&resolved->legend));
    }
    return object;
}

// The frames' steps for an index of 0, and their times for 1; nothing where no frame has one.
static void put_clocks(cJSON **root, const char *key, const FilmStatistics *totals, size_t index) {
    size_t first = 0;
    while (first < totals->clock_count && isnan(totals->clocks[first][index]))
        first++;
    if (first == totals->clock_count)
        return;
    cJSON *array = cJSON_CreateArray();
    for (size_t frame = 0; frame < totals->frames; frame++) {
        const double value = frame < totals->clock_count ? totals->clocks[frame][index] : NAN;
        put(&array, NULL, isnan(value) ? cJSON_CreateNull() : number(value));
    }
    put(root, key, array);
}

static void put_simulation(cJSON **root, const FilmStatistics *totals) {
    const Interval *box = totals->whole_box;
    if (!interval_is_empty(box[0]))
        put(root, "box",
            numbers((double[]){box[0].low, box[1].low, box[2].low, box[0].high, box[1].high,
                               box[2].high},
                    6));
    put_clocks(root, "steps", totals, 0);
    put_clocks(root, "times", totals, 1);
}

static void put_counts(cJSON **root, const FilmDescription *description) {
    const FilmStatistics *totals = &description->totals;
    const Interval *bounds = totals->centres;
    put(root, "frames", number((double)description->frames));
    put(root, "rows", number((double)totals->rows));
    put(root, "circles", number((double)(totals->rows - totals->skipped.count)));
    put(root, "skipped", number((double)totals->skipped.count));
    put(root, "first_skipped",
        totals->skipped.count ? text(totals->skipped.first) : cJSON_CreateNull());
    put(root, "bounds",
        interval_is_empty(bounds[0])
            ? cJSON_CreateNull()
            : numbers((double[]){bounds[0].low, bounds[1].low, bounds[0].high, bounds[1].high}, 4));
}

static cJSON *report(const FilmDescription *description, const FixedOptions *fixed) {
    const OpenDocument *open = description->document;
    const Canvas *canvas = &description->picture->canvas;
    const View view = description->picture->shown;
    const Size size = description->picture->settings.size;
    const PixelBox plot = description->picture->plot;
    cJSON *root = cJSON_CreateObject(), *inputs = cJSON_CreateArray();
    for (size_t i = 0; i < description->request->input_count; i++)
        put(&inputs, NULL, text(description->request->inputs[i]));
    put(&root, "inputs", inputs);
    put_counts(&root, description);
    put_simulation(&root, &description->totals);
    put(&root, "size", numbers((double[]){size.width, size.height}, 2));
    put(&root, "plot_area",
        numbers((double[]){plot.left, plot.top, canvas->width, canvas->height}, 4));
    put(&root, "view", numbers((double[]){view.x0, view.y0, view.x1, view.y1}, 4));
    put(&root, "blend", text(setting_choice(SETTING_BLEND, canvas->blend).text));
    if (canvas->blend == BLEND_DENSITY) {
        cJSON *density = cJSON_CreateObject();
        put_scale(&density, &description->picture->density_style);
        put(&root, "density", density);
    }
    if (canvas->blend == BLEND_MEAN)
        put(&root, "ink_range", numbers(description->picture->density_style.color_range.stops, 2));
    cJSON *layers = cJSON_CreateArray(), *options = cJSON_CreateArray();
    for (size_t i = 0; i < open->layer_count; i++)
        put(&layers, NULL, layer(&open->layers[i], &description->picture->layers[i]));
    put(&root, "layers", layers);
    for (size_t i = 0; i < fixed->count; i++)
        put(&options, NULL, text(fixed->words[i]));
    put(&root, "options", options);
    return root;
}

// cJSON leaves DEL and the C1 controls as they are, and a terminal would act on them.
static void print_safely(const char *json) {
    for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
        const bool is_c1 = at[0] == 0xc2 && at[1] < 0xa0;
        at += is_c1;
        if (is_c1 || *at == 0x7f)
            printf("\\u%04x", *at);
        else
            (void)putchar(*at);
    }
    (void)putchar('\n');
}

bool report_as_json(const FilmDescription *description, const FixedOptions *fixed, Error *error) {
    cJSON *root = report(description, fixed);
    char *json = root ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!json)
        return error_set(error, "out of memory for the report");
    print_safely(json);
    cJSON_free(json);
    return true;
}
