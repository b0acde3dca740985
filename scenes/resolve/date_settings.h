// What columns of dates change in the settings.
#pragma once

#include "scenes/resolve/open_document.h"

bool color_range_has_dates(const Style *style);

// Brings the dates in --view and --color-range to the units of a layer's columns, or refuses them
// where those hold no dates. An axis of dates is stretched unless --aspect is given. Call this once
// the layer has a table, since only that shows whether a formula over text gives dates.
bool date_settings_apply(OpenDocument *open, OpenLayer *layer, Error *error) MUST_CHECK;

// --view and --radius have always counted a NumPy date's own unit. Other dates become seconds.
bool keeps_date_units(const OpenDocument *open);

// NO_DATES too where no column gives the channel.
DateUnit dates_of_channel(const ColumnChoice *choice, Channel channel);
