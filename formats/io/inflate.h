// Decompresses DEFLATE data that is all in memory, and whose result has a known size.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

enum { DEFLATE_LARGEST_RATIO = 1032 };

typedef enum { DEFLATE_BARE, DEFLATE_IN_GZIP } DeflateWrapper;

// Whether the input is sound and gives exactly `size` bytes. It may have several gzip members.
bool inflate_exactly(DeflateWrapper wrapper, Bytes input, char *output, size_t size);

// Writes the start of bare data, and returns its size, which is 0 if that is damaged.
size_t inflate_start(Bytes input, char *output, uint32_t room);
