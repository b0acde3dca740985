// Puts a computed series over a layer whose settings have formulas, or name columns of dates.
#pragma once

#include "scenes/resolve/open_document.h"

// Call this before the layer's columns are chosen. Each formula is then a column's name.
bool layer_add_formulas(const OpenDocument *open, size_t index, OpenLayer *layer,
                        Error *error) MUST_CHECK;

// Makes values of a colour column's text, where the first table shows that to be many dates.
bool layer_convert_color_dates(const OpenDocument *open, OpenLayer *layer, SharedGuesses *shared,
                               Error *error) MUST_CHECK;
