#include "scenes/mapping/binding.h"

#include <string.h>

bool series_has_format(const Series *series, const char *format) {
    return strcmp(series->schema.format, format) == 0;
}

static bool require_numbers(const Binding *binding, size_t column, const char *purpose,
                            Error *error) {
    const Schema *schema = &binding->series->schema;
    if (column == NO_COLUMN || schema->columns[column].type == COLUMN_NUMBER)
        return true;
    error_format(error, false, "%s: column %s holds text, and %s needs numbers",
                 binding->series->name, column_label(schema, column).text, purpose);
    return error_list_columns(error, schema);
}

static bool find_numbers(const Binding *binding, const char *option, const char *text,
                         size_t *column, Error *error) {
    return column_find(binding->series, option, text, column, error) &&
           require_numbers(binding, *column, option, error);
}

// A column that the file offers unasked. One that is drawn as a coordinate is just that.
static size_t offered(const Binding *binding, ColumnRole role, const char *names) {
    const Schema *schema = &binding->series->schema;
    size_t column = column_with_role(schema, role);
    if (column != NO_COLUMN || binding->is_authored)
        return column;
    column = column_named(schema, COLUMN_NUMBER, names);
    return column == binding->coordinates.x || column == binding->coordinates.y ? NO_COLUMN
                                                                                : column;
}

static bool has_green_and_blue(const Schema *schema) {
    return column_named(schema, COLUMN_NUMBER, "g") != NO_COLUMN &&
           column_named(schema, COLUMN_NUMBER, "b") != NO_COLUMN;
}

// Whether a constant takes the place of the file's own column.
static bool replaces(const Binding *binding, const Settings *overrides, SettingId id) {
    return style_has(binding->is_authored ? &overrides->style : &binding->style, id);
}

static bool bind_radius(Binding *binding, const Settings *overrides, Error *error) {
    size_t *column = &binding->columns[CHANNEL_RADIUS];
    binding->radius_factor = binding_radius_scale(binding);
    if (style_has(&binding->style, SETTING_RADIUS_BY))
        return find_numbers(binding, setting_name(&overrides->style, SETTING_RADIUS_BY).text,
                            binding->style.radius_by, column, error);
    if (replaces(binding, overrides, SETTING_RADIUS))
        return true;
    *column = offered(binding, ROLE_RADIUS, "radius radii");
    if (*column == NO_COLUMN &&
        (*column = offered(binding, ROLE_DIAMETER, "diameter diam")) != NO_COLUMN)
        binding->radius_factor /= 2;
    if (*column == NO_COLUMN && !has_green_and_blue(&binding->series->schema))
        *column = offered(binding, ROLE_RADIUS, "r");
    if (*column == NO_COLUMN && binding_maps_radius(binding))
        return error_usage(error, "%s has no radius for --radius-range to map; add --radius-by COL",
                           binding->series->name);
    return true;
}

static void bind_own_colors(Binding *binding) {
    const Schema *schema = &binding->series->schema;
    const size_t rgb[] = {
        offered(binding, ROLE_RED, has_green_and_blue(schema) ? "red r" : "red colorr"),
        offered(binding, ROLE_GREEN, "green g colorg"),
        offered(binding, ROLE_BLUE, "blue b colorb")};
    if (rgb[0] != NO_COLUMN && rgb[1] != NO_COLUMN && rgb[2] != NO_COLUMN) {
        memcpy(&binding->columns[CHANNEL_RED], rgb, sizeof rgb);
        binding->columns[CHANNEL_COLOR_ALPHA] = column_with_role(schema, ROLE_COLOR_ALPHA);
        binding->paint = PAINT_RGB;
        return;
    }
    if (!binding->is_authored)
        binding->columns[CHANNEL_COLOR] = column_named(schema, COLUMN_TEXT, "color colour hex");
    binding->paint = binding_has(binding, CHANNEL_COLOR) ? PAINT_NAMED : PAINT_SOLID;
}

static bool bind_color(Binding *binding, const Settings *overrides, Error *error) {
    const Style *style = &binding->style;
    size_t *column = &binding->columns[CHANNEL_COLOR];
    if (!style_has(style, SETTING_COLOR_BY)) {
        if (!replaces(binding, overrides, SETTING_COLOR))
            bind_own_colors(binding);
        return true;
    }
    if (!column_find(binding->series, setting_name(&overrides->style, SETTING_COLOR_BY).text,
                     style->color_by, column, error))
        return false;
    const bool is_text = binding->series->schema.columns[*column].type == COLUMN_TEXT;
    const bool by_category = style_has(style, SETTING_COLOR_SCALE)
                                 ? style->color_scale == SCALE_CATEGORY
                                 : is_text || style_has(style, SETTING_CATEGORIES);
    binding->paint = by_category ? PAINT_CATEGORY : PAINT_SCALE;
    return by_category || require_numbers(binding, *column, "this --color-scale", error);
}

static bool bind_alpha(Binding *binding, const Settings *overrides, Error *error) {
    const Schema *schema = &binding->series->schema;
    size_t *column = &binding->columns[CHANNEL_ALPHA];
    if (binding->style.shading == SHADING_SNOW)
        binding->columns[CHANNEL_DEPTH] = offered(binding, ROLE_Z, "z");
    if (style_has(&binding->style, SETTING_ALPHA_BY))
        return find_numbers(binding, setting_name(&overrides->style, SETTING_ALPHA_BY).text,
                            binding->style.alpha_by, column, error);
    if (!replaces(binding, overrides, SETTING_ALPHA))
        *column = offered(binding, ROLE_ALPHA,
                          has_green_and_blue(schema) ? "alpha opacity a" : "alpha opacity");
    return true;
}

static bool bind_order(Binding *binding, const Settings *overrides, Blend blend, Error *error) {
    const Order *order = &binding->style.order;
    // Ids follow their particles when the rows of a dump change places from frame to frame.
    binding->order_column = column_with_role(&binding->series->schema, ROLE_ID);
    binding->order = binding->order_column == NO_COLUMN ? ORDER_INPUT : ORDER_RISING;
    if (style_has(&binding->style, SETTING_ORDER)) {
        binding->order = order->kind;
        if (order->kind >= ORDER_RISING &&
            !column_find(binding->series, setting_name(&overrides->style, SETTING_ORDER).text,
                         order->column, &binding->order_column, error))
            return false;
    }
    if (blend != BLEND_OVER || binding->order == ORDER_INPUT) { // sums have no order
        binding->order = ORDER_INPUT;
        binding->order_column = NO_COLUMN;
    }
    return true;
}

bool binding_make(Binding *binding, const Document *document, const DocumentLayer *layer,
                  const Settings *overrides, const Coordinates *chosen, Error *error) {
    const Series *series = layer->series;
    *binding = (Binding){.series = series, .is_authored = series_has_format(series, "json")};
    binding->order_column = NO_COLUMN;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        binding->columns[channel] = NO_COLUMN;
    binding->style.shading = series_has_format(series, "par") ? SHADING_SNOW : SHADING_FLAT;
    style_overlay(&binding->style, &document->settings.style);
    style_overlay(&binding->style, &layer->style);
    style_overlay(&binding->style, &overrides->style);

    if (chosen)
        binding->coordinates = *chosen;
    else if (!coordinates_from_schema(series, &binding->style, &overrides->style,
                                      &binding->coordinates, error))
        return false;
    binding->columns[CHANNEL_X] = binding->coordinates.x;
    binding->columns[CHANNEL_Y] = binding->coordinates.y;
    const Blend blend =
        (settings_has(overrides, SETTING_BLEND) ? overrides : &document->settings)->blend;
    return require_numbers(binding, binding->coordinates.x, "x", error) &&
           require_numbers(binding, binding->coordinates.y, "y", error) &&
           bind_radius(binding, overrides, error) &&
           (blend == BLEND_DENSITY || bind_color(binding, overrides, error)) &&
           bind_alpha(binding, overrides, error) && bind_order(binding, overrides, blend, error);
}

void binding_mark_wanted(const Binding *binding, bool *wanted) {
    memset(wanted, 0, binding->series->schema.column_count * sizeof *wanted);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (binding_has(binding, channel))
            wanted[binding->columns[channel]] = true;
    for (size_t i = 0; i < binding->coordinates.candidate_count; i++)
        wanted[binding->coordinates.candidates[i]] = true;
    if (binding->order_column != NO_COLUMN)
        wanted[binding->order_column] = true;
}

void binding_read(const Binding *binding, const Table *table, uint64_t first, size_t count,
                  Block *block) {
    size_t columns[CHANNEL_COUNT], used = 0;
    double *values[CHANNEL_COUNT];
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        columns[used] = binding->columns[channel];
        values[used] = block->values[channel];
        used += binding_has(binding, channel);
    }
    table->read(table, first, count, columns, used, values);
    block->groups = DIVIDE_UP(count, GROUP_ROWS);
    for (size_t i = 0; i < used; i++)
        for (size_t row = count; row < block_rows(block); row++)
            values[i][row] = values[i][count - 1];
}
