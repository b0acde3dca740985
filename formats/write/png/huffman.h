// The best Huffman code for a strip's symbols that has no code longer than LONGEST_CODE.
#pragma once

#include "kernels/core/png_scheme.h"

// At least two counts are not 0, and all are below 2^21. A symbol with none gets no bits.
void huffman_build(const uint32_t counts[SYMBOL_COUNT], BitString codes[SYMBOL_COUNT]);
