// How far apart two pictures are, in the picture contract's terms.
#pragma once

#include "kernels/core/api.h"
#include "kernels/core/image.h"

BEGIN_C_API

// The most that a channel may differ from the serial painter's.
enum { CONTRACT_LEVELS = 1 };

typedef struct {
    unsigned largest;              // in levels
    uint32_t column, row, channel; // the first place where it occurs
    uint64_t pixels;               // how many differ at all
} Difference;

// The images have one shape. With an alpha channel, colours are compared after multiplying by it.
Difference image_compare(const Image *a, const Image *b);

END_C_API
