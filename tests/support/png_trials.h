// Seeded pictures that try every rule of kernels/core/png_scheme.h, and a sink for their files.
#pragma once

#include "formats/write/writer.h"
#include "tests/support/random_frame.h"

// With one filter or the other, it has runs of all awkward lengths, between literals that are few
// or many, and even or so uneven that their codes reach the longest length. Its rows are padded.
Image trial_picture(Random *random, uint32_t width, uint32_t height, uint32_t channels);

// The same in a random shape, of at most about so many pixels.
Image trial_picture_of_any_shape(Random *random, uint32_t most_pixels);

// The caller frees `data`.
typedef struct {
    char *data;
    size_t size, capacity;
    size_t limit; // writes past it fail
} MemoryFile;

Sink memory_file_sink(MemoryFile *file);
