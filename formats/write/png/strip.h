// A run of rows, filtered and deflated with no reference to any other. Each strip ends on a whole
// byte, so strips that were made in parallel join into one zlib stream.
#pragma once

#include "formats/write/writer.h"
#include "kernels/core/vectors.h"

typedef struct {
    Image rows;
    const uint8_t *above; // the row before them: zeros at the top of a picture
    uint8_t *memory;      // of strip_capacity(), for the result
    DeflatedStrip deflated;
} Strip;

// The rows in every strip of a picture but its last.
uint32_t strip_height(Compression compression, const Image *image);

// These two are for strips that are shaped like `largest`, or have fewer rows.
size_t strip_capacity(const Image *largest);

// One thread's working memory.
typedef struct StripEncoder StripEncoder;
StripEncoder *strip_encoder_open(Compression compression, const Image *largest, Vectors vectors,
                                 Error *error) MUST_CHECK;
// Accepts NULL.
void strip_encoder_close(StripEncoder *encoder);

void strip_encode(StripEncoder *encoder, Strip *strip);
