// Deflate with no references to earlier bytes: only a Huffman code, which ISA-L builds.
//
// Soft or noisy pictures are full of repeats of three or four bytes that save little and are slow
// to find. Coding each byte alone is several times quicker there.
#pragma once

#include <isa-l/igzip_lib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct isal_huff_histogram histogram;
    struct isal_hufftables tables;
} LiteralCode;

// Makes a code from a sample of the bytes, and returns the share of their size that it would leave.
// Returns 0 and makes none where most are zeros, whose runs need references.
double literals_prepare(LiteralCode *code, const uint8_t *bytes, size_t size);

// Writes blocks that end on a whole byte. Returns their size, or 0 where they need more than
// `room`.
size_t literals_deflate(const LiteralCode *code, const uint8_t *bytes, size_t size, bool is_last,
                        uint8_t *result, size_t room);
