// A frame as the serial painter draws it, painted in bands on all cores, to judge pictures by.
#pragma once

#include "kernels/backend.h"

typedef struct Reference Reference;

// A `sampled` reference holds only a few thin bands, spread over the picture, which take a small
// part of the time.
Reference *reference_paint(const Frame *frame, Pool *pool, bool sampled, Error *error);
// Accepts NULL.
void reference_free(Reference *reference);

// About how long one thread would take to paint the whole frame.
double reference_serial_seconds(const Reference *reference);

// Fails, saying where, unless the image is as near to the reference as the picture contract asks.
bool reference_check(const Reference *reference, const Image *image, Error *error) MUST_CHECK;
