// The first frame of a series, set in motion.
#pragma once

#include "formats/read/series.h"
#include "kernels/core/motion.h"
#include "scenes/settings.h"

// `style` says which columns are x and y, and what radius a circle has where it gives none. Takes
// over `source`, even when it fails.
Series *motion_open(Series *source, const MotionRules *rules, const Style *style, uint64_t frames,
                    Pool *pool, Error *error) MUST_CHECK;
