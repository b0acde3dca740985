#include "formats/write/png/block.h"

#include <endian.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "formats/write/png/huffman.h"

enum { MOST_BITS_AT_ONCE = 56, CODES_AT_ONCE = MOST_BITS_AT_ONCE / LONGEST_CODE };
enum { LONGEST_SUFFIX = 6 };

typedef struct {
    uint8_t *next;
    uint64_t bits; // not yet counted in `next`, from the lowest up
    uint64_t count;
} BitWriter;

SHARED_INLINE void put_bits(BitWriter *writer, uint64_t bits, uint64_t count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    const uint64_t word = htole64(writer->bits);
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & MOST_BITS_AT_ONCE;
    writer->count %= 8;
}

SHARED_INLINE void put_string(BitWriter *writer, BitString bits) {
    put_bits(writer, bits.value, bits.count);
}

static BitWriter put_header(BitWriter writer, const BitString *codes, uint32_t channels) {
    for (uint32_t part = 0; part < HEADER_OPENING_PARTS; part++)
        put_string(&writer, header_opening(part));
    for (uint32_t symbol = 0, listed = 0; symbol < SYMBOL_COUNT; symbol++) {
        if (codes[symbol].count == 0)
            continue;
        put_string(&writer, header_entry(symbol - listed, codes[symbol].count));
        listed = symbol + 1;
    }
    put_string(&writer, header_ending(channels));
    return writer;
}

SHARED_INLINE BitWriter put_tokens(BitWriter writer, const BitString *codes, const uint16_t *token,
                                   const uint16_t *end) {
    for (; end - token >= CODES_AT_ONCE; token += CODES_AT_ONCE) {
        uint64_t bits = 0;
        uint32_t count = 0;
#pragma GCC unroll 4
        for (int i = CODES_AT_ONCE - 1; i >= 0; i--) {
            bits = bits << codes[token[i]].count | codes[token[i]].value;
            count += codes[token[i]].count;
        }
        put_bits(&writer, bits, count);
    }
    for (; token < end; token++)
        put_string(&writer, codes[*token]);
    return writer;
}

#ifdef __x86_64__
enum { LENGTH_BITS = 4, VECTOR_TOKENS = 32, TABLE_PAIRS = TOKEN_KINDS / (2 * VECTOR_TOKENS) };
// Codes are joined for a batch of tokens and then written, so that neither loop waits for the
// other.
enum { BATCH_TOKENS = 512 };

// In each 64-bit lane, several codes end to end.
typedef struct {
    __m512i bits, count;
} JoinedCodes;

// Each entry of the table is a code above its length.
FOR_AVX512 SHARED_INLINE __m512i look_up(const __m512i *table, __m512i tokens) {
    __m512i entries = _mm512_permutex2var_epi16(table[0], tokens, table[1]);
#pragma GCC unroll 8
    for (int pair = 1; pair < TABLE_PAIRS; pair++)
        entries = _mm512_mask_mov_epi16(
            entries,
            _mm512_cmpge_epu16_mask(tokens, _mm512_set1_epi16((short)(2 * VECTOR_TOKENS * pair))),
            _mm512_permutex2var_epi16(table[2 * pair], tokens, table[2 * pair + 1]));
    return entries;
}

FOR_AVX512 SHARED_INLINE JoinedCodes join_fours(__m512i entries) {
    const __m512i word = _mm512_set1_epi32(UINT16_MAX), half = _mm512_set1_epi64(UINT32_MAX);
    const __m512i bits = _mm512_srli_epi16(entries, LENGTH_BITS);
    const __m512i counts = entries & _mm512_set1_epi16((1 << LENGTH_BITS) - 1);
    const __m512i pairs =
        (bits & word) | _mm512_sllv_epi32(_mm512_srli_epi32(bits, 16), counts & word);
    const __m512i pair_counts = _mm512_madd_epi16(counts, _mm512_set1_epi16(1));
    return (JoinedCodes){(pairs & half) |
                             _mm512_sllv_epi64(_mm512_srli_epi64(pairs, 32), pair_counts & half),
                         _mm512_sad_epu8(counts, _mm512_setzero_si512())};
}

// Stores the codes of 32 tokens in their order, in eights where those fit in a word and else in
// fours. A word has their count in its lowest byte. Returns how many words that takes.
FOR_AVX512 SHARED_INLINE size_t store_joined(JoinedCodes fours, uint64_t *words) {
    const __mmask8 evens = 0x55;
    const __m512i own = _mm512_slli_epi64(fours.bits, 8) | fours.count;
    const __m512i next_count = _mm512_bsrli_epi128(fours.count, 8);
    const __m512i next_bits = _mm512_slli_epi64(_mm512_bsrli_epi128(fours.bits, 8), 8);
    const __mmask8 fit = _mm512_mask_cmple_epu64_mask(evens, fours.count + next_count,
                                                      _mm512_set1_epi64(MOST_BITS_AT_ONCE));
    const __m512i joined = _mm512_mask_add_epi64(
        own, fit, own, _mm512_sllv_epi64(next_bits, fours.count) | next_count);
    const __mmask8 kept = (__mmask8) ~(fit << 1);
    _mm512_storeu_si512(words, _mm512_mask_compress_epi64(joined, kept, joined));
    return (size_t)__builtin_popcount(kept);
}

FOR_AVX512 static BitWriter put_tokens_avx512(BitWriter writer, const BitString *codes,
                                              const uint16_t *token, const uint16_t *end) {
    uint16_t entries[TOKEN_KINDS];
    for (size_t i = 0; i < TOKEN_KINDS; i++)
        entries[i] = (uint16_t)(codes[i].value << LENGTH_BITS | codes[i].count);
    __m512i table[2 * TABLE_PAIRS];
    memcpy(table, entries, sizeof table);

    for (; end - token >= BATCH_TOKENS; token += BATCH_TOKENS) {
        uint64_t words[BATCH_TOKENS / 4];
        size_t count = 0;
        for (size_t i = 0; i < BATCH_TOKENS; i += VECTOR_TOKENS)
            count += store_joined(join_fours(look_up(table, _mm512_loadu_si512(token + i))),
                                  words + count);
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            put_bits(&writer, words[i] >> 8, words[i] & UINT8_MAX);
    }
    return put_tokens(writer, codes, token, end);
}
#endif

FOR_AVX2 static BitWriter put_tokens_avx2(BitWriter writer, const BitString *codes,
                                          const uint16_t *token, const uint16_t *end) {
    return put_tokens(writer, codes, token, end);
}

static BitWriter put_all(BitWriter writer, const BitString *codes, const Tokens *tokens,
                         Vectors vectors) {
    const uint16_t *first = tokens->tokens, *end = first + tokens->token_count;
#ifdef __x86_64__
    if (vectors == VECTORS_AVX512)
        return put_tokens_avx512(writer, codes, first, end);
#endif
    return vectors == VECTORS_AVX2 ? put_tokens_avx2(writer, codes, first, end)
                                   : put_tokens(writer, codes, first, end);
}

size_t block_write(const Tokens *tokens, Vectors vectors, uint8_t *result) {
    BitString codes[TOKEN_KINDS] = {0};
    huffman_build(tokens->counts, codes);
    for (uint32_t count = 1; count <= LONGEST_SUFFIX; count++)
        for (uint32_t value = 0; value < 1U << count; value++)
            codes[FIRST_SUFFIX + (1U << count | value)] = bits_of(value, count);

    BitWriter writer = put_header((BitWriter){result, 0, 0}, codes, tokens->channels);
    writer = put_all(writer, codes, tokens, vectors);
    put_string(&writer, codes[END_OF_BLOCK]);
    put_bits(&writer, 0, STORED_BLOCK_TYPE_BITS);
    put_bits(&writer, 0, (8 - writer.count) % 8);
    put_bits(&writer, STORED_BLOCK_EMPTY, 32);
    return (size_t)(writer.next - result);
}
