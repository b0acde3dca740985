// One deflate block (RFC 1951), written bit by bit in a Huffman code that ISA-L builds.
#pragma once

#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { END_OF_BLOCK = 256 };
// What a block takes besides its symbols: its header, its end, and a word that is stored whole.
enum { BLOCK_OVERHEAD = ISAL_DEF_MAX_HDR_SIZE + 24 };
enum { MOST_BITS_AT_ONCE = 56 };

typedef struct {
    struct isal_huff_histogram histogram;
    struct isal_hufftables tables;
} BlockCode;

// Some bytes to deflate, and where the result goes.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_last; // of the stream
    uint8_t *result;
    size_t room;
} Passage;

typedef struct {
    uint8_t *next;
    uint64_t bits; // not yet counted in `next`, from the lowest up
    uint64_t count;
} BitWriter;

static inline void put_bits(BitWriter *writer, uint64_t bits, uint64_t count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    const uint64_t word = htole64(writer->bits);
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & MOST_BITS_AT_ONCE;
    writer->count %= 8;
}

static inline void put_literal(BitWriter *writer, const BlockCode *code, unsigned value) {
    put_bits(writer, code->tables.lit_table[value], code->tables.lit_table_sizes[value]);
}

static inline void block_clear_counts(BlockCode *code) {
    memset(code->histogram.lit_len_histogram, 0, sizeof code->histogram.lit_len_histogram);
    memset(code->histogram.dist_histogram, 0, sizeof code->histogram.dist_histogram);
}

static inline BitWriter block_begin(const BlockCode *code, uint8_t *result) {
    const struct isal_hufftables *tables = &code->tables;
    const size_t size = tables->deflate_hdr_count;
    const unsigned odd_bits = tables->deflate_hdr_extra_bits;
    memcpy(result, tables->deflate_hdr, size);
    result[0] &= (uint8_t)~1U; // not the final block
    BitWriter writer = {result + size, 0, 0};
    put_bits(&writer, tables->deflate_hdr[size] & ((1U << odd_bits) - 1), odd_bits);
    return writer;
}

// Ends on a whole byte, and returns the one after it.
static inline uint8_t *block_end(BitWriter writer, const BlockCode *code, bool is_last) {
    put_literal(&writer, code, END_OF_BLOCK);
    // An empty stored block: its type, padding to a whole byte, and a length of 0 with its inverse.
    put_bits(&writer, is_last, 3);
    put_bits(&writer, 0, (8 - writer.count) % 8);
    put_bits(&writer, 0xFFFF0000, 32);
    return writer.next;
}
