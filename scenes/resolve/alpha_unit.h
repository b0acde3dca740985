// Which value of an alpha column is opaque, where --alpha-max does not say.
#pragma once

#include "scenes/resolve/statistics.h"

typedef struct {
    double opaque;
    bool is_unused; // the column was offered for its name, and holds something else
} AlphaUnit;

// Tells `reporter` where the column runs neither from 0 to 1 nor from 0 to 255.
AlphaUnit alpha_unit_choose(const ColumnChoice *choice, const LayerStatistics *statistics,
                            Blend blend, const Reporter *reporter);
