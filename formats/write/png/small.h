// The slow way to deflate a strip, for --compression small: the best of PNG's filters, and zlib.
#pragma once

#include "kernels/core/band.h"
#include "kernels/core/error.h"

// Working memory, for strips of up to `filtered_size` bytes.
typedef struct SmallEncoder SmallEncoder;
SmallEncoder *small_encoder_open(size_t filtered_size, Error *error) MUST_CHECK;
// Accepts NULL.
void small_encoder_close(SmallEncoder *encoder);

// Where it finds fewer bytes for the rows than `strip` has, it gives the strip those and their
// Adler-32. They last until the next call.
void small_improve(SmallEncoder *encoder, const Image *rows, const uint8_t *above,
                   DeflatedStrip *strip);
