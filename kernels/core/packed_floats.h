// Measures the commonest huge input, short rows of float32, where they lie. That goes at the speed
// of memory; converting the cells first takes twice as long.
#pragma once

#include "kernels/core/row_statistics.h"

// The rows of one call are a multiple of this.
enum { PACKED_FLOAT_LANES = 48 };

typedef struct {
    const char *data; // the first row's first wanted cell
    size_t row_floats;
    size_t x, y, value; // places in a row; the last may be NO_COLUMN
} PackedFloats;

// False unless the channels are a position and perhaps a value, all in such rows.
bool packed_floats_find(PackedFloats *packed, const Table *table, const Channels *channels);

// A row must follow these. Returns false, and adds nothing, if a wanted cell is not finite.
bool packed_floats_measure(const PackedFloats *packed, uint64_t first, size_t count,
                           RowStatistics *sum);
