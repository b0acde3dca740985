// An input's first frame, and its picture as the serial painter draws it, to judge others by.
#pragma once

#include "bench/bench.h"

typedef struct ReferencePicture ReferencePicture;

// Paints in bands on all cores. `smooth` overrides the input's own edges. With it, and in a quick
// run, only a few thin bands are painted, spread over the picture: the painter is the slowest part
// of the benchmark.
ReferencePicture *reference_load(const BenchOptions *options, const char *input, bool smooth,
                                 Error *error);
// Accepts NULL.
void reference_free(ReferencePicture *reference);

// With all its circles in memory.
const Frame *reference_frame(const ReferencePicture *reference);

// About how long one thread would take to paint the whole frame.
double reference_serial_seconds(const ReferencePicture *reference);

// Fails, saying where, unless the image is as near to the reference as the picture contract asks.
bool reference_check(const ReferencePicture *reference, const Image *image,
                     Error *error) MUST_CHECK;
