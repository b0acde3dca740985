// The rival designs that the shipped code is measured against. Only the benchmark uses them.
#pragma once

#include "bench/workload.h"

BEGIN_C_API

// Renderers. Each blends every circle that covers a pixel, as --exact does.
WorkloadOpen pixel_lists_open;
WorkloadOpen tile_batches_open;
WorkloadOpen sorted_tiles_open;

WorkloadOpen textbook_scan_open;
WorkloadOpen cub_scan_open;

WorkloadOpen three_step_repeats_open;
WorkloadOpen cub_repeats_open;

END_C_API
