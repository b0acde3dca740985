// The rival designs that the shipped code is measured against. Only the benchmark uses them.
#pragma once

#include "bench/trial.h"

BEGIN_C_API

// Renderers. Each blends every circle that covers a pixel, as --exact does.
TrialOpen pixel_lists_open;
TrialOpen tile_batches_open;
TrialOpen sorted_tiles_open;

TrialOpen textbook_scan_open;
TrialOpen cub_scan_open;

TrialOpen three_step_repeats_open;
TrialOpen cub_repeats_open;

END_C_API
