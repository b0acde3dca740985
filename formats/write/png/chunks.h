// The file around the compressed pixels, which libpng writes: one IDAT chunk for each strip.
#pragma once

#include "formats/write/png/strip.h"

typedef struct {
    struct png_struct_def *png;
    struct png_info_def *info;
    Sink sink;
    Error *error;
    bool sink_failed;
    bool has_strips;
    uint32_t checksum; // of the strips so far
} Chunks;

// Writes the header of a picture whose rows are shaped like `band`'s. `chunks` starts out zeroed or
// closed, and must be closed whether or not this succeeds.
bool chunks_begin(Chunks *chunks, const Image *band, uint32_t height, Sink sink,
                  Error *error) MUST_CHECK;

// The last strip ends the file.
bool chunks_add(Chunks *chunks, const Strip *strip, Error *error) MUST_CHECK;

void chunks_close(Chunks *chunks);
