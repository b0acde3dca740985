#include "scenes/resolve/particles.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/core/computed_rows.h"
#include "scenes/resolve/spacing.h"
#include "scenes/tables/category_radii.h"
#include "scenes/tables/periodic.h"

// Neighbours in a liquid are a little nearer than their diameter.
#define RADIUS_PER_SPACING 0.52
// Atoms nearer than this share of two covalent radii are in another unit, or only named as atoms.
#define LEAST_BOND_SHARE 0.75

static size_t element_column(const Schema *schema) {
    const size_t column = column_named(schema, COLUMN_TEXT, "element");
    return column != NO_COLUMN ? column : column_named(schema, COLUMN_TEXT, "species symbol");
}

static size_t type_column(const Schema *schema) {
    static const char NAMES[] = "type typelabel typeid species";
    const size_t column = column_named(schema, COLUMN_TEXT, NAMES);
    return column != NO_COLUMN ? column : column_named(schema, COLUMN_NUMBER, NAMES);
}

static double angstrom_in(const Schema *schema) {
    return schema->defaults.length_unit == LENGTH_NANOMETRE ? 0.1 : 1;
}

static bool adopt_series(OpenLayer *layer, Series **owner, Series *series) {
    if (series)
        layer->choice.series = layer->series = *owner = series;
    return series != NULL;
}

// A column that is drawn in place of the file's own position, such as xu, is the one that moves.
static bool add_images(const Settings *settings, OpenLayer *layer, Error *error) {
    const Schema *schema = &layer->series->schema;
    const Style *style = &layer->choice.style;
    PeriodicSetup setup = {.wraps = settings->wrap};
    for (int axis = 0; axis < 3; axis++) {
        setup.positions[axis] = column_with_role(schema, (ColumnRole)(ROLE_X + axis));
        setup.copies[axis] = MAX_OF(settings->replicate[axis], 1);
    }
    const char *const drawn[] = {style->x, style->y, style->z};
    for (size_t i = 0; i < COUNT_OF(drawn); i++) {
        const size_t column = drawn[i] ? column_called(schema, drawn[i]) : NO_COLUMN;
        const int axis = column == NO_COLUMN ? NO_AXIS : column_box_axis(&schema->columns[column]);
        if (axis != NO_AXIS)
            setup.positions[axis] = column;
    }
    if (setup.positions[0] == NO_COLUMN || setup.positions[1] == NO_COLUMN)
        return error_set(
            error, "%s has no positions in a simulation box, which --%s needs; leave that out",
            layer->series->name, settings->wrap ? "wrap" : "replicate");
    return adopt_series(layer, &layer->periodic, periodic_open(layer->series, setup, error));
}

static void color_by_kind(const Schema *schema, ColumnChoice *choice) {
    Style *style = &choice->style;
    const size_t elements = element_column(schema);
    const size_t column = elements != NO_COLUMN ? elements : type_column(schema);
    if (column == NO_COLUMN || style_has(style, SETTING_COLOR) ||
        style_has(style, SETTING_COLOR_BY) || schema_offers_colors(schema))
        return;
    choice->has_unasked_colors = true;
    style->given[SETTING_COLOR_BY] = style->color_by = schema->columns[column].name;
    if (schema->columns[column].type == COLUMN_NUMBER && !style_has(style, SETTING_COLOR_SCALE) &&
        !style_has(style, SETTING_COLOR_RANGE)) {
        style->given[SETTING_COLOR_SCALE] = "category";
        style->color_scale = SCALE_CATEGORY;
    }
}

// The categories that give the colour, or else the types or the elements.
static size_t radii_column(const Schema *schema, const Style *style) {
    const size_t color = style->color_by ? column_called(schema, style->color_by) : NO_COLUMN;
    if (color != NO_COLUMN &&
        style_means_categories(style, schema->columns[color].type == COLUMN_TEXT))
        return color;
    return type_column(schema) != NO_COLUMN ? type_column(schema) : element_column(schema);
}

static bool add_radii(const OpenDocument *open, OpenLayer *layer, Error *error) {
    const Schema *schema = &layer->series->schema;
    Style *style = &layer->choice.style;
    // Molecules that come in residues are shown filling their space, and others touching at bonds.
    RadiiSetup setup = {NO_COLUMN,
                        style->radii,
                        style_has(style, SETTING_RADIUS) ? style->radius.value : NAN,
                        .elements = element_column(schema),
                        .angstrom = angstrom_in(schema),
                        .reporter = open->formula_setup.reporter,
                        .element_kind = column_named(schema, COLUMN_TEXT, "resname") != NO_COLUMN
                                            ? RADIUS_VAN_DER_WAALS
                                            : RADIUS_COVALENT};
    setup.own = schema_offered_radius(schema, &setup.own_factor);
    if (!style->radii &&
        (!open->settings.spheres || setup.elements == NO_COLUMN || setup.own != NO_COLUMN ||
         style_has(style, SETTING_RADIUS) || style_has(style, SETTING_RADIUS_BY)))
        return true;
    if (style_has(style, SETTING_RADIUS_BY) ||
        (style_has(style, SETTING_RADIUS) && style->radius.in_pixels))
        return error_usage(error, "--radii are in data units, and so cannot be combined with "
                                  "--radius-by or with a radius in px");
    if (style->radii && (setup.categories = radii_column(schema, style)) == NO_COLUMN) {
        error_format(error, false,
                     "%s has no types or elements for --radii; name its categories with --color-by "
                     "COL --color-scale category",
                     layer->series->name);
        return error_list_columns(error, schema);
    }
    layer->choice.has_category_radii = true;
    layer->choice.radii_source = style->radii ? setup.categories : setup.elements;
    return adopt_series(layer, &layer->with_radii,
                        category_radii_open(layer->series, setup, error));
}

bool particles_wrap_layer(const OpenDocument *open, OpenLayer *layer, Error *error) {
    const Settings *settings = &open->settings;
    if (settings->spheres)
        color_by_kind(&layer->series->schema, &layer->choice);
    return ((!settings->wrap && !settings_has(settings, SETTING_REPLICATE)) ||
            add_images(settings, layer, error)) &&
           add_radii(open, layer, error);
}

static bool may_color_elements(const ColumnChoice *choice) {
    return choice->color_meaning == MEANS_CATEGORIES &&
           !style_has(&choice->style, SETTING_COLORMAP) &&
           choice->channels.columns[CHANNEL_COLOR] == element_column(&choice->series->schema);
}

static bool has_unasked_radii(const ColumnChoice *choice) {
    return choice->has_category_radii && !choice->style.radii;
}

bool particles_lack_defaults(const OpenDocument *open, const OpenLayer *layer) {
    const ColumnChoice *choice = &layer->choice;
    return open->settings.spheres && (columns_lack(choice, SETTING_RADIUS) ||
                                      has_unasked_radii(choice) || may_color_elements(choice));
}

// Particles keep their size when --where takes their neighbours away. In a plain table, the rows
// left out may be the same points at other times.
static const Table *table_to_space(const ColumnChoice *choice, const Table *table) {
    const ComputedRows *computed = table->computed;
    if (!computed || !computed->kept.words ||
        column_with_role(&choice->series->schema, ROLE_X) == NO_COLUMN)
        return table;
    for (Channel channel = CHANNEL_X; channel <= CHANNEL_Z; channel++) {
        const size_t column = choice->channels.columns[channel];
        if (column != NO_COLUMN && (computed->columns[column].variable != NO_COLUMN ||
                                    computed->columns[column].cells.column != column))
            return table;
    }
    return computed->source;
}

typedef struct {
    bool are_elements, have_virtual_sites;
    double least_radius; // covalent
} ParticleNames;

// LAMMPS writes its type numbers where XYZ has the element. They count from 1, and real atomic
// numbers seldom do, or all lie below carbon's. Only molecules have virtual sites.
static ParticleNames judge_names(const char *const *names, size_t count) {
    enum { HYDROGEN = 1, CARBON = 6 };
    ParticleNames judged = {true, false, INFINITY};
    bool are_numbers = count > 0, is_molecule = false;
    unsigned highest = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned element = element_of_name(names[i]);
        are_numbers &= isdigit((unsigned char)names[i][0]) != 0;
        is_molecule |= element == HYDROGEN || element == CARBON;
        highest = MAX_OF(highest, element);
        judged.have_virtual_sites |= names_virtual_site(names[i]);
        judged.are_elements &= element != 0 || names_virtual_site(names[i]);
        judged.least_radius = fmin(judged.least_radius, element_radius(element, RADIUS_COVALENT));
    }
    const bool are_types = are_numbers && (highest <= count || highest < CARBON);
    judged.are_elements &= !are_types && (is_molecule || !judged.have_virtual_sites);
    return judged;
}

bool particles_judge(const OpenDocument *open, const OpenLayer *layer, ParticleGuesses *guesses,
                     Error *error) {
    const ColumnChoice *choice = &layer->choice;
    const Table *table = layer->loaded ? layer->loaded->table : NULL;
    *guesses = (ParticleGuesses){.are_known = true, .are_elements = true, .suit_their_radii = true};
    if (!table)
        return true;
    const bool needs_radius = columns_lack(choice, SETTING_RADIUS) || has_unasked_radii(choice);
    double spacing = 0;
    if (needs_radius && !table_spacing(table_to_space(choice, table), &choice->channels,
                                       open->formula_setup.pool, &spacing, error))
        return false;
    size_t count = 0;
    const char *const *labels =
        has_unasked_radii(choice) || may_color_elements(choice)
            ? table->labels(table, element_column(&choice->series->schema), &count)
            : NULL;
    const ParticleNames names = judge_names(labels, labels ? count : 0);
    const double shortest_bond = 2 * names.least_radius * angstrom_in(&choice->series->schema);
    guesses->are_elements = names.are_elements;
    // Virtual sites lie nearer than any bond.
    guesses->suit_their_radii = names.are_elements && (spacing == 0 || names.have_virtual_sites ||
                                                       spacing >= LEAST_BOND_SHARE * shortest_bond);
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.3g", RADIUS_PER_SPACING * spacing);
    guesses->radius = strtod(digits, NULL);
    return true;
}

bool particles_apply(OpenLayer *layer, const ParticleGuesses *guesses, Error *error) {
    ColumnChoice *choice = &layer->choice;
    Style *style = &choice->style;
    if (guesses->are_elements && may_color_elements(choice)) {
        style->given[SETTING_COLORMAP] = "elements";
        if (!colormap_parse("elements", &style->colormap, error))
            return false;
    }
    if (has_unasked_radii(choice) && !guesses->suit_their_radii)
        choice->channels.columns[CHANNEL_RADIUS] = NO_COLUMN;
    if (columns_lack(choice, SETTING_RADIUS) && guesses->radius > 0) {
        style->given[SETTING_RADIUS] = "";
        style->radius = (Length){guesses->radius, false};
        choice->has_packing_radius = true;
    }
    return true;
}
