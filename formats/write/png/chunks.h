// The file around the compressed pixels, which libpng writes: an IDAT chunk for each strip, and
// one each for the start and the end of the zlib stream.
#pragma once

#include "formats/write/writer.h"

typedef struct {
    struct png_struct_def *png;
    struct png_info_def *info;
    Sink sink;
    Error *error;
    bool sink_failed;
    uint32_t checksum; // of the strips so far
} Chunks;

// Writes the header of a picture whose rows are shaped like `band`'s. `chunks` starts out zeroed or
// closed, and must be closed whether or not this succeeds.
bool chunks_begin(Chunks *chunks, const Image *band, uint32_t height, Sink sink,
                  Error *error) MUST_CHECK;

bool chunks_add(Chunks *chunks, const DeflatedStrip *strip, Error *error) MUST_CHECK;

// Ends the file, after its last strip.
bool chunks_end(Chunks *chunks, Error *error) MUST_CHECK;

void chunks_close(Chunks *chunks);
