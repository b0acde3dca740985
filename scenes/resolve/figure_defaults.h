// The defaults that suit a plot. Each holds only with --figure, and where no option gives its part.
#pragma once

#include "scenes/resolve/categories.h"
#include "scenes/resolve/statistics.h"

// Whether a layer's values would be categories, if they proved to be a few whole numbers. A colour
// map for categories asks for that too.
bool layer_may_hold_kinds(const OpenDocument *open, const ColumnChoice *choice);

// Makes categories of such values, and shuffles categories. Call it before a document is resolved.
void figure_choose_categories(OpenDocument *open, const FilmStatistics *statistics);

// Maps --radius-by onto pixels where the axes share no unit of length, and puts circles that are
// sized so in falling order. The coordinates must be settled.
void figure_choose_sizes(const Settings *settings, ColumnChoice *choice);

// Equal where x and y seem to be in one unit. `size` is the picture's.
Aspect figure_aspect(const OpenDocument *open, const FilmStatistics *statistics, Size size);

// About how many of the loaded rows lie in the view. All of them, unless the view is fixed and
// some layer takes the default radius.
uint64_t figure_rows_in_view(const OpenDocument *open);

// In pixels. It keeps a lone circle visible where a column gives radii in data units.
double figure_min_radius(const Settings *settings, const ColumnChoice *choice);

// The default map, without the end that would be lost on a dark background.
Colormap figure_colormap(const Settings *settings);

// On a dark background, lightens the darkest of the categories' default colours.
void figure_lighten_categories(const Settings *settings, const Style *style, Legend *legend);
