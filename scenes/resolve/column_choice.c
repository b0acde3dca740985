#include "scenes/resolve/column_choice.h"

// A column that the file offers unasked. One that is drawn as a coordinate is just that.
static size_t offered(const ColumnChoice *choice, ColumnRole role, const char *names) {
    const Schema *schema = &choice->series->schema;
    size_t column = column_with_role(schema, role);
    if (column != NO_COLUMN || choice->is_authored)
        return column;
    column = column_named(schema, COLUMN_NUMBER, names);
    return column == choice->coordinates.x || column == choice->coordinates.y ? NO_COLUMN : column;
}

static bool has_green_and_blue(const Schema *schema) {
    return column_named(schema, COLUMN_NUMBER, "g") != NO_COLUMN &&
           column_named(schema, COLUMN_NUMBER, "b") != NO_COLUMN;
}

// Whether a constant takes the place of the file's own column.
static bool is_replaced(const ColumnChoice *choice, const Style *options, SettingId id) {
    return style_has(choice->is_authored ? options : &choice->style, id);
}

// The column that a setting names, if it is given.
static bool find_named(ColumnChoice *choice, const Style *options, SettingId id, Channel channel,
                       Error *error) {
    return !style_has(&choice->style, id) ||
           column_find(choice->series, setting_name(options, id).text, choice->style.given[id],
                       &choice->channels.columns[channel], error);
}

static void offer_radius(ColumnChoice *choice) {
    size_t *column = &choice->channels.columns[CHANNEL_RADIUS];
    *column = offered(choice, ROLE_RADIUS, "radius radii");
    if (*column == NO_COLUMN &&
        (*column = offered(choice, ROLE_DIAMETER, "diameter diam")) != NO_COLUMN)
        choice->channels.radius_factor /= 2;
    if (*column == NO_COLUMN && !has_green_and_blue(&choice->series->schema))
        *column = offered(choice, ROLE_RADIUS, "r");
}

static void offer_colors(ColumnChoice *choice) {
    const Schema *schema = &choice->series->schema;
    size_t *columns = choice->channels.columns;
    const size_t rgb[] = {
        offered(choice, ROLE_RED, has_green_and_blue(schema) ? "red r" : "red colorr"),
        offered(choice, ROLE_GREEN, "green g colorg"), offered(choice, ROLE_BLUE, "blue b colorb")};
    if (rgb[0] != NO_COLUMN && rgb[1] != NO_COLUMN && rgb[2] != NO_COLUMN) {
        memcpy(&columns[CHANNEL_RED], rgb, sizeof rgb);
        columns[CHANNEL_COLOR_ALPHA] = column_with_role(schema, ROLE_COLOR_ALPHA);
    } else if (!choice->is_authored) {
        columns[CHANNEL_COLOR] = column_named(schema, COLUMN_TEXT, "color colour hex");
        choice->color_meaning =
            columns_have(choice, CHANNEL_COLOR) ? MEANS_COLOR_NAMES : MEANS_NOTHING;
    }
}

// A choice with no coordinates and no style, so that the columns' names alone decide.
static ColumnChoice bare_choice(const Series *series) {
    ColumnChoice choice = {series, .coordinates = {.x = NO_COLUMN, .y = NO_COLUMN},
                           .channels.radius_factor = 1};
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        choice.channels.columns[channel] = NO_COLUMN;
    return choice;
}

size_t schema_offered_radius(const Schema *schema, double *factor) {
    const Series series = {.schema = *schema};
    ColumnChoice choice = bare_choice(&series);
    offer_radius(&choice);
    *factor = choice.channels.radius_factor;
    return choice.channels.columns[CHANNEL_RADIUS];
}

bool schema_offers_colors(const Schema *schema) {
    const Series series = {.schema = *schema};
    ColumnChoice choice = bare_choice(&series);
    offer_colors(&choice);
    return columns_have(&choice, CHANNEL_RED) || columns_have(&choice, CHANNEL_COLOR);
}

bool style_means_categories(const Style *style, bool is_text) {
    return style_has(style, SETTING_COLOR_SCALE)
               ? style->color_scale == SCALE_CATEGORY
               : is_text || style_has(style, SETTING_CATEGORIES) ||
                     style->colormap.kind == COLORMAP_ELEMENTS;
}

static void offer_columns(ColumnChoice *choice, const Style *options, Blend blend) {
    const Style *style = &choice->style;
    size_t *columns = choice->channels.columns;
    if (choice->has_category_radii ||
        (!style_has(style, SETTING_RADIUS_BY) && !is_replaced(choice, options, SETTING_RADIUS)))
        offer_radius(choice);
    if (blend != BLEND_DENSITY && !style_has(style, SETTING_COLOR_BY) &&
        !is_replaced(choice, options, SETTING_COLOR))
        offer_colors(choice);
    if (!style_names_alphas(style) && !is_replaced(choice, options, SETTING_ALPHA))
        columns[CHANNEL_ALPHA] = offered(
            choice, ROLE_ALPHA,
            has_green_and_blue(&choice->series->schema) ? "alpha opacity a" : "alpha opacity");
    if (style->shading == SHADING_SNOW)
        columns[CHANNEL_DEPTH] = offered(choice, ROLE_Z, "z");
}

static bool choose_order(ColumnChoice *choice, const Style *options, Blend blend, Error *error) {
    const Order *order = &choice->style.order;
    // Ids follow their particles when the rows of a dump change places from frame to frame.
    choice->order_column = column_with_role(&choice->series->schema, ROLE_ID);
    choice->order = choice->order_column == NO_COLUMN ? ORDER_INPUT : ORDER_RISING;
    if (style_has(&choice->style, SETTING_ORDER)) {
        choice->order = order->kind;
        if (order->kind >= ORDER_RISING &&
            !column_find(choice->series, setting_name(options, SETTING_ORDER).text, order->column,
                         &choice->order_column, error))
            return false;
    }
    if (blend != BLEND_OVER || choice->order == ORDER_INPUT) { // sums have no order
        choice->order = ORDER_INPUT;
        choice->order_column = NO_COLUMN;
    }
    return true;
}

static bool choose_labels(ColumnChoice *choice, const Style *options, Error *error) {
    const Style *style = &choice->style;
    choice->label_column = choice->frame_column = NO_COLUMN;
    // A layer that was not split by it need not have that column.
    if (style->frame_by &&
        !column_find(choice->series, "", style->frame_by, &choice->frame_column, error))
        choice->frame_column = NO_COLUMN;
    return !style->label_by ||
           column_find(choice->series, setting_name(options, SETTING_LABEL_BY).text,
                       style->label_by, &choice->label_column, error);
}

static bool require_numbers(const ColumnChoice *choice, const Table *table, Channel channel,
                            const char *purpose, Error *error) {
    const Series *series = choice->series;
    const size_t column = choice->channels.columns[channel];
    if (!column_is_text(series, table, column))
        return true;
    error_format(error, false, "%s: column %s holds text, and %s needs numbers", series->name,
                 column_label(&series->schema, column).text, purpose);
    return error_list_columns(error, &series->schema);
}

// Judges by the schema, and by `table` too unless that is NULL.
static bool check_types(ColumnChoice *choice, const Table *table, const Style *options,
                        Error *error) {
    const Style *style = &choice->style;
    if (style_has(style, SETTING_COLOR_BY) && columns_have(choice, CHANNEL_COLOR)) {
        const bool is_text =
            column_is_text(choice->series, table, choice->channels.columns[CHANNEL_COLOR]);
        choice->color_meaning =
            style_means_categories(style, is_text) ? MEANS_CATEGORIES : MEANS_VALUES;
    }
    if (choice->channels.sizes_by_area && !columns_have(choice, CHANNEL_RADIUS))
        return error_usage(error, "%s has no radius for --radius-range to map; add --radius-by COL",
                           choice->series->name);
    return require_numbers(choice, table, CHANNEL_X, "x", error) &&
           require_numbers(choice, table, CHANNEL_Y, "y", error) &&
           (!style_has(style, SETTING_Z) ||
            require_numbers(choice, table, CHANNEL_Z, "z", error)) &&
           (!style_has(style, SETTING_RADIUS_BY) ||
            require_numbers(choice, table, CHANNEL_RADIUS,
                            setting_name(options, SETTING_RADIUS_BY).text, error)) &&
           (choice->color_meaning != MEANS_VALUES ||
            require_numbers(choice, table, CHANNEL_COLOR, "this --color-scale", error)) &&
           (!style_names_alphas(style) ||
            require_numbers(choice, table, CHANNEL_ALPHA,
                            setting_name(options, style_alpha_setting(style)).text, error));
}

bool columns_choose(ColumnChoice *choice, const Style *options, Blend blend, Error *error) {
    choice->is_authored = strcmp(choice->series->schema.format, "json") == 0;
    Channels *channels = &choice->channels;
    *channels = (Channels){.radius_factor = style_radius_scale(&choice->style),
                           .sizes_by_area = style_has(&choice->style, SETTING_RADIUS_RANGE),
                           .has_optional_cells = choice->is_authored};
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        channels->columns[channel] = NO_COLUMN;
    if (!coordinates_from_schema(choice->series, &choice->style, options, &choice->coordinates,
                                 error))
        return false;
    channels->columns[CHANNEL_X] = choice->coordinates.x;
    channels->columns[CHANNEL_Y] = choice->coordinates.y;
    offer_columns(choice, options, blend);
    if (!find_named(choice, options, SETTING_Z, CHANNEL_Z, error))
        return false;
    if (!choice->has_camera || !style_has(&choice->style, SETTING_Z))
        channels->columns[CHANNEL_Z] = choice->has_camera ? choice->coordinates.z : NO_COLUMN;
    return find_named(choice, options, SETTING_RADIUS_BY, CHANNEL_RADIUS, error) &&
           (blend == BLEND_DENSITY ||
            find_named(choice, options, SETTING_COLOR_BY, CHANNEL_COLOR, error)) &&
           find_named(choice, options, style_alpha_setting(&choice->style), CHANNEL_ALPHA, error) &&
           check_types(choice, NULL, options, error) &&
           choose_order(choice, options, blend, error) && choose_labels(choice, options, error);
}

void columns_mark_wanted(const ColumnChoice *choice, bool *wanted) {
    memset(wanted, 0, choice->series->schema.column_count * sizeof *wanted);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (columns_have(choice, channel))
            wanted[choice->channels.columns[channel]] = true;
    for (size_t i = 0; i < choice->coordinates.candidate_count; i++)
        wanted[choice->coordinates.candidates[i]] = true;
    if (choice->order_column != NO_COLUMN)
        wanted[choice->order_column] = true;
    if (choice->label_column != NO_COLUMN)
        wanted[choice->label_column] = true;
    if (choice->frame_column != NO_COLUMN)
        wanted[choice->frame_column] = true;
}

bool columns_have_bare_categories(const ColumnChoice *choice) {
    const size_t column = choice->channels.columns[CHANNEL_COLOR];
    bool is_bare = choice->color_meaning == MEANS_CATEGORIES;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        is_bare &= channel == CHANNEL_COLOR || choice->channels.columns[channel] != column;
    for (size_t i = 0; i < MIN_OF(choice->coordinates.candidate_count, 2); i++)
        is_bare &= choice->coordinates.candidates[i] != column;
    return is_bare;
}

// Whether a column that was offered for its name has turned out to be a coordinate, or text.
static bool is_withdrawn(const ColumnChoice *choice, const Table *table, Channel channel) {
    const size_t column = choice->channels.columns[channel];
    return column != NO_COLUMN && choice->series->schema.columns[column].role == ROLE_NONE &&
           (column == choice->coordinates.x || column == choice->coordinates.y ||
            column_is_text(choice->series, table, column));
}

bool columns_confirm(ColumnChoice *choice, const Table *table, const Style *options,
                     SharedGuesses *shared, Error *error) {
    const Style *style = &choice->style;
    size_t *columns = choice->channels.columns;
    columns[CHANNEL_X] = choice->coordinates.x;
    columns[CHANNEL_Y] = choice->coordinates.y;
    if (!style_has(style, SETTING_RADIUS_BY) && is_withdrawn(choice, table, CHANNEL_RADIUS))
        columns[CHANNEL_RADIUS] = NO_COLUMN;
    if (choice->has_camera && !style_has(style, SETTING_Z)) {
        const size_t z = choice->coordinates.z;
        columns[CHANNEL_Z] =
            z == NO_COLUMN || column_is_text(choice->series, table, z) ? NO_COLUMN : z;
    }
    if (!style_names_alphas(style) && is_withdrawn(choice, table, CHANNEL_ALPHA))
        columns[CHANNEL_ALPHA] = NO_COLUMN;
    if (is_withdrawn(choice, table, CHANNEL_DEPTH))
        columns[CHANNEL_DEPTH] = NO_COLUMN;
    for (Channel channel = CHANNEL_RED; channel <= CHANNEL_BLUE; channel++)
        if (is_withdrawn(choice, table, channel))
            columns[CHANNEL_RED] = columns[CHANNEL_GREEN] = columns[CHANNEL_BLUE] = NO_COLUMN;
    if (!check_types(choice, table, options, error))
        return false;

    if (style_has(options, SETTING_COLOR_BY) && columns_have(choice, CHANNEL_COLOR) &&
        !style_has(style, SETTING_COLOR_SCALE) && !style_has(style, SETTING_COLOR_RANGE)) {
        shared->has_text_categories |=
            column_is_text(choice->series, table, columns[CHANNEL_COLOR]);
        if (shared->has_text_categories)
            choice->color_meaning = MEANS_CATEGORIES;
    }
    return true;
}

bool columns_lack(const ColumnChoice *choice, SettingId id) {
    if (style_fixes(&choice->style, id))
        return false;
    switch (id) {
    case SETTING_RADIUS:
        return !columns_have(choice, CHANNEL_RADIUS);
    case SETTING_RADIUS_DOMAIN:
        return choice->channels.sizes_by_area;
    case SETTING_COLOR_RANGE:
        return choice->color_meaning == MEANS_VALUES;
    case SETTING_CATEGORIES:
        return choice->color_meaning == MEANS_CATEGORIES;
    case SETTING_RGB_MAX:
        return columns_have(choice, CHANNEL_RED) && !choice->is_authored;
    case SETTING_ALPHA_MAX:
        return columns_have(choice, CHANNEL_ALPHA) &&
               (!choice->is_authored || style_names_alphas(&choice->style));
    default:
        return false;
    }
}
