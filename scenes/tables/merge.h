// Several series as parts of the same frames, such as one dump for each rank.
#pragma once

#include "formats/read/reader.h"

// Frames that have a step are matched by it, and others by their number. The columns are those of
// the first part, found in the others by name. Takes over the parts, even when it fails.
Series *merge_open(Series *const *parts, size_t count, ReadOptions options,
                   Error *error) MUST_CHECK;
