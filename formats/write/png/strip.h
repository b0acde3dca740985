// A run of rows, filtered and deflated with no reference to any other. Each strip ends on a whole
// byte, so strips that were made in parallel join into one zlib stream.
#pragma once

#include "formats/write/writer.h"

typedef struct {
    Image rows;
    const uint8_t *above; // the row before them: zeros at the top of a picture
    bool is_last;
    uint8_t *bytes; // room for strip_capacity()

    size_t size;       // of the result; 0 if the compressor failed
    size_t input_size; // the filtered bytes that went in
    uint32_t checksum; // their Adler-32
} Strip;

// The rows in every strip of a picture but its last.
uint32_t strip_height(Compression compression, const Image *image);

// The most that `input_size` filtered bytes can become.
size_t strip_capacity(size_t input_size);

// One thread's working memory, for strips of up to `input_size` filtered bytes.
typedef struct StripEncoder StripEncoder;
StripEncoder *strip_encoder_open(Compression compression, size_t input_size,
                                 Error *error) MUST_CHECK;
void strip_encoder_close(StripEncoder *encoder);

void strip_encode(StripEncoder *encoder, Strip *strip);
