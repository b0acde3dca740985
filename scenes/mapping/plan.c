#include "scenes/mapping/plan.h"

#include <string.h>

bool series_has_format(const Series *series, const char *format) {
    return strcmp(series->schema.format, format) == 0;
}

static bool require_numbers(const Plan *plan, size_t column, const char *purpose, Error *error) {
    const Schema *schema = &plan->series->schema;
    if (column == NO_COLUMN || schema->columns[column].type == COLUMN_NUMBER)
        return true;
    error_format(error, false, "%s: column %s holds text, and %s needs numbers", plan->series->name,
                 column_label(schema, column).text, purpose);
    return error_list_columns(error, schema);
}

static bool find_numbers(const Plan *plan, const char *option, const char *text, size_t *column,
                         Error *error) {
    return column_find(plan->series, option, text, column, error) &&
           require_numbers(plan, *column, option, error);
}

// A column that the file offers unasked. One that is drawn as a coordinate is just that.
static size_t offered(const Plan *plan, ColumnRole role, const char *names) {
    const Schema *schema = &plan->series->schema;
    size_t column = column_with_role(schema, role);
    if (column != NO_COLUMN || plan->is_authored)
        return column;
    column = column_named(schema, COLUMN_NUMBER, names);
    return column == plan->coordinates.x || column == plan->coordinates.y ? NO_COLUMN : column;
}

static bool has_green_and_blue(const Schema *schema) {
    return column_named(schema, COLUMN_NUMBER, "g") != NO_COLUMN &&
           column_named(schema, COLUMN_NUMBER, "b") != NO_COLUMN;
}

// Whether a constant takes the place of the file's own column.
static bool replaces(const Plan *plan, const Settings *overrides, SettingId id) {
    return style_has(plan->is_authored ? &overrides->style : &plan->style, id);
}

static bool plan_radius(Plan *plan, const Settings *overrides, Error *error) {
    size_t *column = &plan->columns[CHANNEL_RADIUS];
    plan->radius_factor = plan_radius_scale(plan);
    if (style_has(&plan->style, SETTING_RADIUS_BY))
        return find_numbers(plan, "--radius-by", plan->style.radius_by, column, error);
    if (replaces(plan, overrides, SETTING_RADIUS))
        return true;
    *column = offered(plan, ROLE_RADIUS, "radius radii");
    if (*column == NO_COLUMN &&
        (*column = offered(plan, ROLE_DIAMETER, "diameter diam")) != NO_COLUMN)
        plan->radius_factor /= 2;
    if (*column == NO_COLUMN && !has_green_and_blue(&plan->series->schema))
        *column = offered(plan, ROLE_RADIUS, "r");
    if (*column == NO_COLUMN && plan_maps_radius(plan))
        return error_usage(error, "%s has no radius for --radius-range to map; add --radius-by COL",
                           plan->series->name);
    return true;
}

static void plan_own_colors(Plan *plan) {
    const Schema *schema = &plan->series->schema;
    const size_t rgb[] = {offered(plan, ROLE_RED, has_green_and_blue(schema) ? "red r" : "red"),
                          offered(plan, ROLE_GREEN, "green g"), offered(plan, ROLE_BLUE, "blue b")};
    if (rgb[0] != NO_COLUMN && rgb[1] != NO_COLUMN && rgb[2] != NO_COLUMN) {
        memcpy(&plan->columns[CHANNEL_RED], rgb, sizeof rgb);
        plan->paint = PAINT_RGB;
        return;
    }
    plan->columns[CHANNEL_COLOR] = column_named(schema, COLUMN_TEXT, "color colour hex");
    plan->paint = plan_has(plan, CHANNEL_COLOR) ? PAINT_NAMED : PAINT_SOLID;
}

static bool plan_color(Plan *plan, const Settings *overrides, Error *error) {
    const Style *style = &plan->style;
    size_t *column = &plan->columns[CHANNEL_COLOR];
    if (!style_has(style, SETTING_COLOR_BY)) {
        if (!replaces(plan, overrides, SETTING_COLOR))
            plan_own_colors(plan);
        return true;
    }
    if (!column_find(plan->series, "--color-by", style->color_by, column, error))
        return false;
    const bool is_text = plan->series->schema.columns[*column].type == COLUMN_TEXT;
    const bool by_category = style_has(style, SETTING_COLOR_SCALE)
                                 ? style->color_scale == SCALE_CATEGORY
                                 : is_text || style_has(style, SETTING_CATEGORIES);
    plan->paint = by_category ? PAINT_CATEGORY : PAINT_SCALE;
    return by_category || require_numbers(plan, *column, "this --color-scale", error);
}

static bool plan_alpha(Plan *plan, const Settings *overrides, Error *error) {
    const Schema *schema = &plan->series->schema;
    size_t *column = &plan->columns[CHANNEL_ALPHA];
    if (plan->style.shading == SHADING_SNOW)
        plan->columns[CHANNEL_DEPTH] = offered(plan, ROLE_Z, "z");
    if (style_has(&plan->style, SETTING_ALPHA_BY))
        return find_numbers(plan, "--alpha-by", plan->style.alpha_by, column, error);
    if (!replaces(plan, overrides, SETTING_ALPHA))
        *column = offered(plan, ROLE_ALPHA,
                          has_green_and_blue(schema) ? "alpha opacity a" : "alpha opacity");
    return true;
}

static bool plan_order(Plan *plan, Blend blend, Error *error) {
    const Order *order = &plan->style.order;
    // Ids follow their particles when the rows of a dump change places from frame to frame.
    plan->order_column = column_with_role(&plan->series->schema, ROLE_ID);
    plan->order = plan->order_column == NO_COLUMN ? ORDER_INPUT : ORDER_RISING;
    if (style_has(&plan->style, SETTING_ORDER)) {
        plan->order = order->kind;
        if (order->kind >= ORDER_RISING &&
            !column_find(plan->series, "--order", order->column, &plan->order_column, error))
            return false;
    }
    if (blend != BLEND_OVER || plan->order == ORDER_INPUT) { // sums have no order
        plan->order = ORDER_INPUT;
        plan->order_column = NO_COLUMN;
    }
    return true;
}

bool plan_make(Plan *plan, const Document *document, const DocumentLayer *layer,
               const Settings *overrides, const Coordinates *chosen, Error *error) {
    const Series *series = layer->series;
    *plan = (Plan){.series = series, .is_authored = series_has_format(series, "json")};
    plan->order_column = NO_COLUMN;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        plan->columns[channel] = NO_COLUMN;
    plan->style.shading = series_has_format(series, "par") ? SHADING_SNOW : SHADING_FLAT;
    style_overlay(&plan->style, &document->settings.style);
    style_overlay(&plan->style, &layer->style);
    style_overlay(&plan->style, &overrides->style);
    if (series->schema.column_count == 0) // an empty file
        return true;

    if (chosen)
        plan->coordinates = *chosen;
    else if (!coordinates_from_schema(series, &plan->style, &plan->coordinates, error))
        return false;
    plan->columns[CHANNEL_X] = plan->coordinates.x;
    plan->columns[CHANNEL_Y] = plan->coordinates.y;
    const Blend blend =
        (settings_has(overrides, SETTING_BLEND) ? overrides : &document->settings)->blend;
    return require_numbers(plan, plan->coordinates.x, "x", error) &&
           require_numbers(plan, plan->coordinates.y, "y", error) &&
           plan_radius(plan, overrides, error) &&
           (blend == BLEND_DENSITY || plan_color(plan, overrides, error)) &&
           plan_alpha(plan, overrides, error) && plan_order(plan, blend, error);
}

void plan_mark_wanted(const Plan *plan, bool *wanted) {
    memset(wanted, 0, plan->series->schema.column_count * sizeof *wanted);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (plan_has(plan, channel))
            wanted[plan->columns[channel]] = true;
    for (size_t i = 0; i < plan->coordinates.candidate_count; i++)
        wanted[plan->coordinates.candidates[i]] = true;
    if (plan->order_column != NO_COLUMN)
        wanted[plan->order_column] = true;
}

void plan_read(const Plan *plan, const Table *table, uint64_t first, size_t count, Block *block) {
    size_t columns[CHANNEL_COUNT], used = 0;
    double *values[CHANNEL_COUNT];
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        columns[used] = plan->columns[channel];
        values[used] = block->values[channel];
        used += plan_has(plan, channel);
    }
    table->read(table, first, count, columns, used, values);
}
