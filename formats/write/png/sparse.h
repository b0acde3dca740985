// Deflate for bytes that are nearly all zero, as flat discs are once filtered.
//
// ISA-L remembers one place for each four bytes, and so spends most of its bits on far references
// to zeros that also lie next door. This searches only from the bytes that are not zero, which are
// so few that it can afford to compare several earlier places.
#pragma once

#include "formats/write/png/block.h"

enum { SPARSE_WINDOW = 1 << 15, SPARSE_HASH_BITS = 12, SPARSE_MOST_TOKENS = 1 << 15 };

typedef struct {
    uint16_t distance; // 0 for a literal
    uint16_t value;    // the literal, or the reference's length
} Token;

// Working memory, which carries nothing from one call to the next.
typedef struct {
    uint32_t latest[1 << SPARSE_HASH_BITS]; // for each hash, the last place with it, plus one
    uint32_t earlier[SPARSE_WINDOW];        // for each place, the same before it
    Token tokens[SPARSE_MOST_TOKENS];
    size_t token_count;
} Sparse;

// Writes blocks that end on a whole byte. Returns their size, or 0 where they might not fit or
// would hold more than `most_tokens`.
size_t sparse_deflate(Sparse *sparse, BlockCode *code, Passage passage, size_t most_tokens);
