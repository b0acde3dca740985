// The primitives' tuning numbers, chosen by sweeps on an H100 at 1M, 10M and 40M values.
//
// Tried there without gain: bulk copies (TMA) in place of cp.async, prefetching later tiles into
// L2, looking back over more than 32 links at once, pausing between looks, and streaming stores.
#pragma once

#include "kernels/primitives/tile.cuh"

// Warps, and rows for each. Few warps with many rows beat the reverse at every tile size. Large
// tiles make fewer links to look back over, but leave more of the GPU idle on a short array.
using ScanShape = TileShape<4, 16>;
// It has little to write after its wait, so a shorter tile's quicker finish counts for more.
using RepeatsShape = TileShape<4, 12>;

constexpr unsigned SAXPY_THREADS = 256;
