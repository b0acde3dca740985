// Turns a filtered strip into literals and matches, and counts them, as png_scheme.h lays down.
#pragma once

#include "kernels/core/image.h"
#include "kernels/core/png_scheme.h"
#include "kernels/core/vectors.h"

// A token is a symbol, or the suffix of a match as FIRST_SUFFIX + (1 << count | value). So each
// stands for one short string of bits, and they can be written without a branch.
enum { FIRST_SUFFIX = SYMBOL_COUNT, TOKEN_KINDS = 448 };
// Whole vectors are read and written, so buffers reach this many items past their contents.
enum { TOKENS_SLACK = 128 };

typedef struct {
    uint16_t symbol, suffix;
} MatchTokens;

typedef struct {
    uint32_t channels;
    MatchTokens matches[LONGEST_MATCH + 1][2]; // by length, and by whether the run is uniform
    uint8_t *repeats;                          // a bit for each filtered byte
    uint32_t *edges;                           // where runs start and end, by turns
    uint16_t *tokens;
    size_t token_count;
    uint32_t counts[TOKEN_KINDS]; // of the symbols; the rest is scratch
} Tokens;

// The memory that tokens_init() divides up, for strips of up to so many filtered bytes.
size_t tokens_memory(size_t filtered_size);
void tokens_init(Tokens *tokens, void *memory, size_t filtered_size, uint32_t channels);

// `filtered` holds `rows` after one filter, with TOKENS_SLACK readable bytes on either side.
void tokens_find(Tokens *tokens, const uint8_t *filtered, const Image *rows, Vectors vectors);
