// The rules by which the CPU and the GPU deflate a picture to the same bytes.
//
// A picture is cut into strips of rows, each with one filter. A filtered byte "repeats" if it
// equals the byte one pixel before it in its row, and a run of such bytes becomes deflate's matches
// at that distance; every other byte is a literal. A run is "uniform" if its bytes are all equal.
// Its distance is then 1, and it starts just after the first byte of the pixel before it, unless
// another run holds that byte. So a byte's fate depends only on its neighbours, and no search is
// needed.
//
// Each strip is one block (RFC 1951) with its own Huffman code. The code's lengths are found by
// package-merge, with the symbols sorted by count and then by value, and with a symbol placed
// before a package of the same weight.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kernels/core/api.h"

enum {
    // A strip stays in a core's second-level cache, and 1024 x 1024 has one for each of 16 cores.
    STRIP_BYTES = 192 << 10,
    STRIP_MOST_ROWS = 1024,

    // Two RGB pixels. With 8, hard-edged pictures are 3 to 7% larger, and 4 gains little.
    LEAST_RUN = 6,
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 258,

    LITERAL_SYMBOLS = 256,
    END_OF_BLOCK = 256,
    LONGEST_MATCH_SYMBOL = 285,
    SYMBOL_COUNT = 286,
    // Deflate allows 15. With 12, a code and its length fit in 16 bits, and two codes in 24.
    LONGEST_CODE = 12,

    // Literals are counted in whole pieces of a row, of which the last may be short.
    PIECE_BYTES = 32,
    SAMPLED_LITERALS = 4096,
    // Trying every piece would shrink files by about 1% more.
    PIECES_PER_TRIAL = 32,
};

// The byte that starts each row. The scheme uses only FILTER_NONE and FILTER_UP.
typedef enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_BY_ROW, // not a byte: for each row, whichever leaves the smallest differences
} Filter;

// The rows in every strip but a picture's last. `row_bytes` leaves out the filter's type.
SHARED_INLINE uint32_t strip_rows_for(uint32_t row_bytes) {
    return MIN_OF(DIVIDE_UP((uint32_t)STRIP_BYTES, row_bytes + 1), (uint32_t)STRIP_MOST_ROWS);
}

// The most that so many filtered bytes can become, with room for whole words to be stored past it.
SHARED_INLINE size_t deflated_capacity(size_t filtered_size) {
    return filtered_size * LONGEST_CODE / 8 + 256;
}

// Large or soft circles are smaller with the Up filter, and dots on a plain ground without it. So
// some pieces are tried both ways, and the values of their bytes that do not repeat are counted.
// This is the piece for each trial. It is uneven, to favour no column, and may be past the end.
SHARED_INLINE uint32_t trial_piece(uint32_t trial) {
    return trial * PIECES_PER_TRIAL + (trial * 0x9E3779B1U >> 24) % PIECES_PER_TRIAL;
}

// Only whole pieces that have a pixel before them are tried. `column` is in bytes.
SHARED_INLINE bool is_tried(uint32_t column, uint32_t row_bytes) {
    return column > 0 && column + PIECE_BYTES <= row_bytes;
}

typedef struct {
    uint32_t unfiltered, up;
} TrialCounts;

// In sixteenths of a bit, what a value takes that makes up `count` of `total` bytes. A float's
// exponent and first digits are its logarithm, near enough, and the same on every processor.
SHARED_INLINE uint32_t entropy_of(uint32_t count, uint32_t total) {
    const float numbers[] = {(float)count, (float)total};
    uint32_t bits[2];
    memcpy(bits, numbers, sizeof bits);
    return count * ((bits[1] >> 19) - (bits[0] >> 19));
}

// The sum of this over all values chooses the filter. The counts leave out what the matches cost,
// so Up is kept unless it loses by a sixteenth.
SHARED_INLINE int32_t loss_by_filtering(TrialCounts of_value, TrialCounts totals) {
    return (int32_t)(16 * entropy_of(of_value.up, totals.up)) -
           (int32_t)(17 * entropy_of(of_value.unfiltered, totals.unfiltered));
}

SHARED_INLINE Filter filter_for_loss(int32_t loss) {
    return loss > 0 ? FILTER_NONE : FILTER_UP;
}

// One bit for each byte, from the lowest, in which two words are equal.
SHARED_INLINE uint32_t equal_bytes(uint32_t a, uint32_t b) {
    const uint32_t differs = a ^ b, low = 0x7F7F7F7F;
    return ~(((differs & low) + low) | differs | low) * 0x00204081 >> 28;
}

// Given a bit for each byte that repeats, keeps those in runs. The result is right except in the
// LEAST_RUN - 1 bits at either end.
SHARED_INLINE uint64_t bits_in_runs(uint64_t repeats) {
    static_assert(LEAST_RUN >= 4 && LEAST_RUN <= 8, "three shifts must span a run");
    uint64_t bits = repeats & repeats >> 1;
    bits &= bits >> 2;
    bits &= bits >> (LEAST_RUN - 4);
    bits |= bits << 1;
    bits |= bits << 2;
    return bits | bits << (LEAST_RUN - 4);
}

// Given a bit for each byte that equals the one before, marks the last of each pixel's worth of
// equal bytes.
SHARED_INLINE uint64_t bits_after_equals(uint64_t equals, uint32_t channels) {
    return equals & equals << 1 & equals << (channels - 2);
}

// Adds the bytes by which uniform runs start earlier. The result is right except in the RUN_MARGIN
// bits at either end.
enum { RUN_MARGIN = LEAST_RUN + 4 };

SHARED_INLINE uint64_t bits_extended(uint64_t in_runs, uint64_t after_equals, uint32_t channels) {
    const uint64_t starts = in_runs & ~(in_runs << 1 | in_runs << channels) & after_equals << 1;
    return in_runs | starts >> 1 | starts >> 2 | starts >> (channels - 1);
}

// The matches that make up a run, in their order.
typedef struct {
    uint32_t longest;  // how many of LONGEST_MATCH
    bool has_shortest; // one of SHORTEST_MATCH, where the rest would be too short for a match
    uint32_t last;     // the length of the one that every run has
} RunMatches;

SHARED_INLINE RunMatches run_matches(uint32_t length) {
    const uint32_t longest = (length - SHORTEST_MATCH) / LONGEST_MATCH;
    const uint32_t rest = length - longest * LONGEST_MATCH;
    const bool has_shortest = rest > LONGEST_MATCH;
    const RunMatches matches = {longest, has_shortest, has_shortest ? rest - SHORTEST_MATCH : rest};
    return matches;
}

// Up to 32 bits, in the order of the stream from the lowest up.
typedef struct {
    uint32_t value, count;
} BitString;

SHARED_INLINE BitString bits_of(uint32_t value, uint32_t count) {
    const BitString bits = {value, count};
    return bits;
}

SHARED_INLINE BitString bits_joined(BitString first, BitString second) {
    return bits_of(first.value | second.value << first.count, first.count + second.count);
}

// Deflate writes a Huffman code from its highest bit down.
SHARED_INLINE BitString bits_of_code(uint32_t code, uint32_t length) {
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x0F0F) << 4 | (code >> 4 & 0x0F0F);
    return bits_of(((code & 0xFF) << 8 | code >> 8) >> (16 - length), length);
}

typedef struct {
    uint32_t symbol;
    BitString suffix; // the length's extra bits, and then the distance in one bit
} MatchCode;

SHARED_INLINE MatchCode match_code(uint32_t length, bool is_uniform) {
    const uint32_t number = length - SHORTEST_MATCH;
    const uint32_t extra = length == LONGEST_MATCH
                               ? 0U
                               : (uint32_t)(number >= 8) + (number >= 16) + (number >= 32) +
                                     (number >= 64) + (number >= 128);
    const MatchCode code = {
        length == LONGEST_MATCH ? (uint32_t)LONGEST_MATCH_SYMBOL
                                : END_OF_BLOCK + 1 + 4 * extra + (number >> extra),
        bits_joined(bits_of(number & ((1U << extra) - 1), extra), bits_of(!is_uniform, 1))};
    return code;
}

// Matches are all counted. Of the `literals` that a strip's pixels give, only those in every so
// many pieces are, and each of those as so many. The step is odd, to favour no column.
SHARED_INLINE uint32_t sample_step(uint32_t literals) {
    return literals / SAMPLED_LITERALS | 1;
}

// What is added to a symbol's count. Any literal that a sample may have missed needs a code, and
// the block's header lists the codes up to the last symbol's.
SHARED_INLINE uint32_t base_count(uint32_t symbol, Filter filter, uint32_t rows, uint32_t step) {
    if (symbol >= LITERAL_SYMBOLS)
        return symbol == END_OF_BLOCK || symbol == LONGEST_MATCH_SYMBOL;
    return (symbol == (uint32_t)filter ? rows : 0) + (step > 1);
}

// A block's header is its opening parts, header_entry() for each symbol that has a code, and
// header_ending(). The lengths in it have a fixed code: 3 bits for 0, and 4 bits for each of 1 to
// 12 and for the two kinds of repeated zeros.
enum { HEADER_OPENING_PARTS = 3 };

SHARED_INLINE BitString header_opening(uint32_t part) {
    // Not the last block, and with its own code: 286 symbols, 4 distances, 18 lengths of lengths.
    if (part == 0)
        return bits_of(2 << 1 | (SYMBOL_COUNT - 257) << 3 | (4 - 1) << 8 | (18 - 4) << 13, 17);
    // One octal digit each, from the right, for 16 17 18 0 8 7 9 6 10 and 5 11 4 12 3 13 2 14 1.
    return bits_of(part == 1 ? 0444443440 : 0404044444, 27);
}

// The code length of a symbol that follows `unused` others, at most 255, which have no code.
SHARED_INLINE BitString header_entry(uint32_t unused, uint32_t length) {
    BitString bits = {0, 0};
    while (unused >= 11) {
        const uint32_t zeros = MIN_OF(unused, 138U);
        bits = bits_joined(bits, bits_joined(bits_of_code(15, 4), bits_of(zeros - 11, 7)));
        unused -= zeros;
    }
    bits = bits_joined(bits, unused >= 3 ? bits_joined(bits_of_code(14, 4), bits_of(unused - 3, 3))
                                         : bits_of(0, 3 * unused));
    return bits_joined(bits, bits_of_code(length + 1, 4));
}

// The distances of a byte and of a pixel take one bit each.
SHARED_INLINE BitString header_ending(uint32_t channels) {
    return bits_joined(bits_joined(header_entry(0, 1), header_entry(channels - 2, 1)),
                       bits_of(0, 3 * (4 - channels)));
}

// After END_OF_BLOCK, an empty stored block brings a strip to a whole byte: so many zero bits,
// zeros up to the byte's end, and this word.
enum { STORED_BLOCK_TYPE_BITS = 3 };
#define STORED_BLOCK_EMPTY 0xFFFF0000U

// The CRC-32 of the letters "IDAT", with which that of a strip's chunk begins.
#define IDAT_TYPE_CRC 0x35AF061EU
