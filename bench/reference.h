// An input's first frame, and its picture as the serial painter draws it, to judge others by.
#pragma once

#include "bench/bench.h"

typedef struct Reference Reference;

// Paints in bands on all cores. For a quick run it paints only a few thin ones, spread over the
// picture. `smooth` overrides the input's own edges.
Reference *reference_load(const BenchOptions *options, const char *input, bool smooth,
                          Error *error);
// Accepts NULL.
void reference_free(Reference *reference);

// With all its circles in memory.
const Frame *reference_frame(const Reference *reference);

// About how long one thread would take to paint the whole frame.
double reference_serial_seconds(const Reference *reference);

// Fails, saying where, unless the image is as near to the reference as the picture contract asks.
bool reference_check(const Reference *reference, const Image *image, Error *error) MUST_CHECK;
