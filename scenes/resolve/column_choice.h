// Which of a layer's columns are drawn, and as what: from the options, or else from their names.
#pragma once

#include "scenes/resolve/coordinates.h"
#include "scenes/tables/computed.h"

// What the colour column means.
typedef enum { MEANS_NOTHING, MEANS_COLOR_NAMES, MEANS_VALUES, MEANS_CATEGORIES } ColorMeaning;

typedef struct {
    const Series *series;
    Style style; // the scene's, with the options on top; only what they give
    // The scene itself holds these circles. They were checked as they were read, their colours run
    // from 0 to 1, and the style fills in what a circle leaves out.
    bool is_authored;
    bool has_camera;         // so z is drawn
    bool has_category_radii; // the series' last column gives them
    bool has_packing_radius; // the style's radius was measured, not given
    bool has_unasked_colors; // the style's color_by was chosen for spheres, not given
    size_t radii_source;     // the column by which has_category_radii looks them up
    Coordinates coordinates;
    Channels channels;
    ColorMeaning color_meaning;
    OrderKind order;
    size_t order_column; // what is sorted or shuffled; NO_COLUMN shuffles the row numbers
    size_t label_column, frame_column; // of --label-by and --frame-by, or NO_COLUMN
} ColumnChoice;

typedef enum { TEXT_UNSEEN, TEXT_MEANS_CATEGORIES, TEXT_MEANS_DATES } TextMeaning;

// What the first frame's rows say about the defaults of spheres.
typedef struct {
    bool are_known, are_elements, suit_their_radii;
    double radius; // at which neighbours touch, or 0
} ParticleGuesses;

// What the data files of a film share, so that all of them are drawn alike.
typedef struct {
    Coordinates candidates, chosen; // of the last file whose names did not tell
    bool has_text_categories;       // the column of --color-by was text in some file
    TextMeaning color_text_meaning; // what that text was first taken for
    FormulaWarnings formula_warnings;
    ParticleGuesses particles;
} SharedGuesses;

// Chooses from the schema alone. Set `series`, `style` and `has_camera`, and zero the rest.
// `options` is the part of the style that came from the command line. The coordinates may be left
// as candidates.
bool columns_choose(ColumnChoice *choice, const Style *options, Blend blend,
                    Error *error) MUST_CHECK;

// What a file offers unasked: its column of radii, with what to multiply it by, or NO_COLUMN; and
// whether it has colours.
size_t schema_offered_radius(const Schema *schema, double *factor);
bool schema_offers_colors(const Schema *schema);

// For the column of --color-by.
bool style_means_categories(const Style *style, bool is_text);

// Marks the columns that the choice reads or may read.
void columns_mark_wanted(const ColumnChoice *choice, bool *wanted);

// Whether the colour column gives categories, and nothing needs it as numbers.
bool columns_have_bare_categories(const ColumnChoice *choice);

// Completes the choice from what only rows can tell, once its coordinates are known. `table` is
// the first that was read, or NULL.
bool columns_confirm(ColumnChoice *choice, const Table *table, const Style *options,
                     SharedGuesses *shared, Error *error) MUST_CHECK;

// Whether the layer needs a setting that is not given, and that only its rows can settle.
bool columns_lack(const ColumnChoice *choice, SettingId id);

static inline bool columns_have(const ColumnChoice *choice, Channel channel) {
    return channels_have(&choice->channels, channel);
}

// The column that users know a drawn one by. It may be NO_COLUMN.
static inline size_t column_as_known(const ColumnChoice *choice, size_t column) {
    return column != NO_COLUMN && choice->series->schema.columns[column].is_internal
               ? choice->radii_source
               : column;
}

static inline double style_radius_scale(const Style *style) {
    return style_has(style, SETTING_RADIUS_SCALE) ? style->radius_scale : 1;
}
