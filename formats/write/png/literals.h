// Deflate with no references to earlier bytes: only a Huffman code.
//
// Soft or noisy pictures are full of repeats of three or four bytes that save little and are slow
// to find. Coding each byte alone is several times quicker there.
#pragma once

#include "formats/write/png/block.h"

// Makes a code for every byte value, fitted to a sample of every `step`th byte.
bool literals_prepare(BlockCode *code, const uint8_t *bytes, size_t size, size_t step);

// What the bytes would take as a block of their own.
size_t literals_size(const BlockCode *code, const uint8_t *bytes, size_t size);

// Writes blocks that end on a whole byte. Returns their size, or 0 where they might not fit.
size_t literals_deflate(const BlockCode *code, Passage passage);
