#include "scenes/resolve/figure_defaults.h"

#include <ctype.h>

#include "scenes/color.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/picture.h"
#include "scenes/resolve/view.h"

// The least share of the picture that the thinner axis may fill under equal units, against the
// other. The first is for names that belong together, and the second for columns without names.
#define THINNEST_PAIR 0.1
#define THINNEST_UNNAMED 0.4

// The radii onto which a column is mapped, as shares of the picture's shorter side.
#define LEAST_BUBBLE 0.0025
#define MOST_BUBBLE 0.03

bool layer_may_hold_kinds(const OpenDocument *open, const ColumnChoice *choice) {
    const Style *style = &choice->style;
    return choice->color_meaning == MEANS_VALUES &&
           (open->settings.figure || style->colormap.kind == COLORMAP_DISTINCT) &&
           !style_has(style, SETTING_COLOR_SCALE) && !style_has(style, SETTING_COLOR_RANGE) &&
           choice->series->schema.columns[choice->channels.columns[CHANNEL_COLOR]].dates ==
               NO_DATES;
}

// A choice is written only when it changes, which is before any frame of its document is drawn.
void figure_choose_categories(OpenDocument *open, const FilmStatistics *statistics) {
    for (size_t i = 0; i < open->layer_count; i++) {
        ColumnChoice *choice = &open->layers[i].choice;
        if (i < statistics->layer_count && statistics->layers[i].has_kinds &&
            layer_may_hold_kinds(open, choice))
            choice->color_meaning = MEANS_CATEGORIES;
        if (open->settings.figure && open->settings.blend == BLEND_OVER &&
            choice->color_meaning == MEANS_CATEGORIES && !choice->channels.sizes_by_area &&
            !style_has(&choice->style, SETTING_ORDER) && choice->order != ORDER_SHUFFLE)
            choice->order = ORDER_SHUFFLE;
    }
}

static bool is_axis_letter(char letter) {
    return strchr("xyz", tolower((unsigned char)letter)) != NULL;
}

// Names that differ only in one axis letter or digit, as vx and vz or PC1 and PC3 do.
static bool names_are_components(const char *a, const char *b) {
    size_t differences = 0;
    for (; *a && *b; a++, b++) {
        const bool are_digits = isdigit((unsigned char)*a) && isdigit((unsigned char)*b);
        if (*a != *b)
            differences += are_digits || (is_axis_letter(*a) && is_axis_letter(*b)) ? 1 : 2;
    }
    return !*a && !*b && differences <= 1;
}

static bool axes_are_alike(const ColumnChoice *choice) {
    const Column *x = &choice->series->schema.columns[choice->channels.columns[CHANNEL_X]];
    const Column *y = &choice->series->schema.columns[choice->channels.columns[CHANNEL_Y]];
    return x->dates == NO_DATES && y->dates == NO_DATES &&
           (choice->coordinates.is_pair || names_are_components(x->name, y->name));
}

static bool axes_are_degrees(const ColumnChoice *choice) {
    const Column *columns = choice->series->schema.columns;
    return coordinates_are_degrees(&columns[choice->channels.columns[CHANNEL_X]],
                                   &columns[choice->channels.columns[CHANNEL_Y]]);
}

static bool has_unit_of_length(const Settings *settings, const ColumnChoice *choice) {
    if (settings->scales[0] != AXIS_LINEAR || settings->scales[1] != AXIS_LINEAR)
        return false;
    return choice->has_camera || (axes_are_alike(choice) && !axes_are_degrees(choice)) ||
           (settings_has(settings, SETTING_ASPECT) && settings->aspect == ASPECT_EQUAL);
}

void figure_choose_sizes(const Settings *settings, ColumnChoice *choice) {
    Style *style = &choice->style;
    if (!settings->figure)
        return;
    if (style_has(style, SETTING_RADIUS_BY) && !choice->channels.sizes_by_area &&
        !style_has(style, SETTING_RADIUS_SCALE) && !has_unit_of_length(settings, choice)) {
        const double side = settings_has(settings, SETTING_SIZE)
                                ? MIN_OF(settings->size.width, settings->size.height)
                                : DEFAULT_SIDE;
        style->radius_range = (Interval){fmax(round(side * LEAST_BUBBLE * 10) / 10, 1.2),
                                         fmax(round(side * MOST_BUBBLE), 4)};
        choice->channels.sizes_by_area = true;
    }
    if (choice->channels.sizes_by_area && settings->blend == BLEND_OVER && !choice->has_camera &&
        !style_has(style, SETTING_ORDER)) {
        choice->order =
            style->radius_range.low <= style->radius_range.high ? ORDER_FALLING : ORDER_RISING;
        choice->order_column = choice->channels.columns[CHANNEL_RADIUS];
    }
}

static bool has_radii_in_data_units(const ColumnChoice *choice) {
    return columns_have(choice, CHANNEL_RADIUS)
               ? !choice->channels.sizes_by_area
               : style_has(&choice->style, SETTING_RADIUS) && !choice->style.radius.in_pixels;
}

// The view where it is given, and otherwise the unit square.
static View fixed_view(const OpenDocument *open) {
    return settings_has(&open->settings, SETTING_VIEW) ? open->settings.view
                                                       : (View){.x1 = 1, .y1 = 1};
}

Aspect figure_aspect(const OpenDocument *open, const FilmStatistics *statistics, Size size) {
    if (open->layer_count == 0 || view_is_box(open, statistics))
        return ASPECT_EQUAL;
    const ColumnChoice *choice = &open->layers[0].choice;
    const Column *x = &choice->series->schema.columns[choice->channels.columns[CHANNEL_X]];
    const Column *y = &choice->series->schema.columns[choice->channels.columns[CHANNEL_Y]];
    const bool has_names = x->name[0] || y->name[0];
    if (!axes_are_alike(choice))
        return ASPECT_STRETCH;
    const LoadedTable *loaded = open->layers[0].loaded;
    if (has_radii_in_data_units(choice) || (loaded && loaded->table->has_box))
        return ASPECT_EQUAL;

    const View view = fixed_view(open);
    const Interval *centres = statistics->centres;
    const bool fits = document_lacks(open, SETTING_VIEW);
    const double across =
        (fits ? centres[0].high - centres[0].low : fabs(view.x1 - view.x0)) / size.width;
    const double up =
        (fits ? centres[1].high - centres[1].low : fabs(view.y1 - view.y0)) / size.height;
    return fmin(across, up) < (has_names ? THINNEST_PAIR : THINNEST_UNNAMED) * fmax(across, up)
               ? ASPECT_STRETCH
               : ASPECT_EQUAL;
}

static bool lies_between(double value, double from, double to) {
    return value >= fmin(from, to) && value <= fmax(from, to);
}

// Counts a small table, and short runs from all over a large one.
static double rows_in_view(const ColumnChoice *choice, const Table *table, View view) {
    enum { RUN = 32, MOST_RUNS = 4096, MOST_GENERATED_RUNS = 128 }; // a generator jumps slowly
    const uint64_t most = table->program ? MOST_GENERATED_RUNS : MOST_RUNS;
    const uint64_t runs = MIN_OF(DIVIDE_UP(table->rows, RUN), most);
    const bool takes_all = runs * RUN >= table->rows;
    uint64_t taken = 0, shown = 0;
    for (uint64_t run = 0; run < runs; run++) {
        const uint64_t first = takes_all ? run * RUN : sample_place(table->rows, runs, run, RUN);
        const size_t count = (size_t)MIN_OF(table->rows - first, RUN);
        double x[RUN], y[RUN];
        table->read(table, first, count, &choice->channels.columns[CHANNEL_X], 2,
                    (double *const[]){x, y});
        for (size_t i = 0; i < count; i++)
            shown += lies_between(x[i], view.x0, view.x1) && lies_between(y[i], view.y0, view.y1);
        taken += count;
    }
    // Where the sample misses the view, a few may still be there.
    return (double)MAX_OF(shown, !takes_all) * (double)table->rows / (double)MAX_OF(taken, 1);
}

uint64_t figure_rows_in_view(const OpenDocument *open) {
    if (!open->settings.figure || document_lacks(open, SETTING_VIEW) ||
        settings_alter_view(&open->settings) || !document_lacks(open, SETTING_RADIUS))
        return open_document_rows(open);
    double rows = 0;
    for (const OpenLayer *layer = open->layers; layer < open->layers + open->layer_count; layer++)
        if (layer->loaded)
            rows += rows_in_view(&layer->choice, layer->loaded->table, fixed_view(open));
    return (uint64_t)rows;
}

double figure_min_radius(const Settings *settings, const ColumnChoice *choice) {
    const bool has_own_radii =
        columns_have(choice, CHANNEL_RADIUS) && !choice->channels.sizes_by_area;
    return settings->figure && settings->blend == BLEND_OVER && has_own_radii ? 0.75 : 0;
}

static bool is_dark_figure(const Settings *settings) {
    const Color ground = color_mix(settings->background.top, settings->background.bottom, 0.5F);
    return settings->figure && ground.alpha >= 0.5F && color_lightness(ground) < 0.25F;
}

Colormap figure_colormap(const Settings *settings) {
    return (Colormap){.start = is_dark_figure(settings) ? 0.25F : 0};
}

static void lighten(Color *colors, size_t count) {
    const float least = 0.37F; // just under the first categories' own
    for (size_t i = 0; i < count; i++) {
        const float lightness = color_lightness(colors[i]);
        if (lightness < least)
            colors[i] =
                color_mix(colors[i], (Color){1, 1, 1, 1}, (least - lightness) / (1 - lightness));
    }
}

void figure_lighten_categories(const Settings *settings, const Style *style, Legend *legend) {
    if (!is_dark_figure(settings) || style_has(style, SETTING_COLORMAP))
        return;
    lighten(legend->colors, legend->names.count);
    lighten(legend->number_colors, legend->number_count);
}
