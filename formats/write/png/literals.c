#include "formats/write/png/literals.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/core/api.h"

enum { BYTE_VALUES = 256 };
// No code is longer than 15 bits, so three can always be put at once.
enum { CODES_PER_WORD = 3, MOST_BYTES_PER_CODE = 2, BYTES_PER_RUN = 512 * CODES_PER_WORD };

bool literals_prepare(BlockCode *code, const uint8_t *bytes, size_t size, size_t step) {
    block_clear_counts(code);
    for (size_t i = 0; i < size; i += step)
        code->histogram.lit_len_histogram[bytes[i]] += step;
    return isal_create_hufftables(&code->tables, &code->histogram) == 0;
}

size_t literals_size(const BlockCode *code, const uint8_t *bytes, size_t size) {
    size_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits += code->tables.lit_table_sizes[bytes[i]];
    return code->tables.deflate_hdr_count + bits / 8;
}

SHARED_INLINE BitWriter put_each(BitWriter writer, const BlockCode *code, const uint8_t *bytes,
                                 size_t size) {
    const uint16_t *codes = code->tables.lit_table;
    const uint8_t *lengths = code->tables.lit_table_sizes, *end = bytes + size;
    for (; end - bytes >= CODES_PER_WORD; bytes += CODES_PER_WORD) {
        const uint8_t a = bytes[0], b = bytes[1], c = bytes[2];
        const uint64_t bits =
            ((uint64_t)codes[c] << lengths[b] | codes[b]) << lengths[a] | codes[a];
        put_bits(&writer, bits, (uint64_t)lengths[a] + lengths[b] + lengths[c]);
    }
    for (; bytes < end; bytes++)
        put_literal(&writer, code, *bytes);
    return writer;
}

#ifdef __x86_64__
#define FOR_VBMI __attribute__((target("avx512f,avx512bw,avx512vbmi,bmi2")))
enum { VECTOR_BYTES = 64, TABLE_VECTORS = BYTE_VALUES / VECTOR_BYTES, GROUP_BYTES = 8 };

// In each 64-bit lane, several codes end to end.
typedef struct {
    __m512i bits, count;
} Codes;

FOR_VBMI SHARED_INLINE __m512i look_up(const __m512i table[TABLE_VECTORS], __m512i bytes) {
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes),
                                  _mm512_permutex2var_epi8(table[0], bytes, table[1]),
                                  _mm512_permutex2var_epi8(table[2], bytes, table[3]));
}

// Takes a code in each 16-bit lane.
FOR_VBMI SHARED_INLINE Codes join_fours(__m512i bits, __m512i counts) {
    const __m512i word = _mm512_set1_epi32(UINT16_MAX), half = _mm512_set1_epi64(UINT32_MAX);
    const __m512i pairs =
        (bits & word) | _mm512_sllv_epi32(_mm512_srli_epi32(bits, 16), counts & word);
    const __m512i pair_counts = _mm512_madd_epi16(counts, _mm512_set1_epi16(1));
    return (Codes){(pairs & half) |
                       _mm512_sllv_epi64(_mm512_srli_epi64(pairs, 32), pair_counts & half),
                   _mm512_sad_epu8(counts, _mm512_setzero_si512())};
}

// The codes of each group of bytes. Where they overflow their lane, only the count is right.
FOR_VBMI SHARED_INLINE Codes join_groups(__m512i low, __m512i high, __m512i counts) {
    const __m512i zero = _mm512_setzero_si512();
    const Codes even =
        join_fours(_mm512_unpacklo_epi8(low, high), _mm512_unpacklo_epi8(counts, zero));
    const Codes odd =
        join_fours(_mm512_unpackhi_epi8(low, high), _mm512_unpackhi_epi8(counts, zero));
    const __m512i second = _mm512_sllv_epi64(_mm512_unpackhi_epi64(even.bits, odd.bits),
                                             _mm512_unpacklo_epi64(even.count, odd.count));
    return (Codes){_mm512_unpacklo_epi64(even.bits, odd.bits) | second,
                   _mm512_sad_epu8(counts, zero)};
}

// Writes what put_each() would for BYTES_PER_RUN bytes, but eight codes at once wherever they fit.
FOR_VBMI static BitWriter put_run_in_groups(BitWriter writer, const BlockCode *code,
                                            const uint8_t *bytes) {
    __m512i low[TABLE_VECTORS], high[TABLE_VECTORS], lengths[TABLE_VECTORS];
    const __m512i evens = _mm512_set_epi64( // the bytes 0, 2, 4 ... 126
        0x7E7C7A7876747270, 0x6E6C6A6866646260, 0x5E5C5A5856545250, 0x4E4C4A4846444240,
        0x3E3C3A3836343230, 0x2E2C2A2826242220, 0x1E1C1A1816141210, 0x0E0C0A0806040200);
#pragma GCC unroll 4
    for (size_t i = 0; i < TABLE_VECTORS; i++) {
        const uint16_t *codes = code->tables.lit_table + i * VECTOR_BYTES;
        const __m512i a = _mm512_loadu_si512(codes),
                      b = _mm512_loadu_si512(codes + VECTOR_BYTES / 2);
        low[i] = _mm512_permutex2var_epi8(a, evens, b);
        high[i] = _mm512_permutex2var_epi8(a, evens | _mm512_set1_epi8(1), b);
        lengths[i] = _mm512_loadu_si512(code->tables.lit_table_sizes + i * VECTOR_BYTES);
    }
    uint64_t bits[BYTES_PER_RUN / GROUP_BYTES], counts[BYTES_PER_RUN / GROUP_BYTES];
    for (size_t i = 0; i < BYTES_PER_RUN; i += VECTOR_BYTES) {
        const __m512i in = _mm512_loadu_si512(bytes + i);
        const Codes groups = join_groups(look_up(low, in), look_up(high, in), look_up(lengths, in));
        _mm512_storeu_si512(bits + i / GROUP_BYTES, groups.bits);
        _mm512_storeu_si512(counts + i / GROUP_BYTES, groups.count);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        if (__builtin_expect(counts[i] <= MOST_BITS_AT_ONCE, 1))
            put_bits(&writer, bits[i], counts[i]);
        else
            writer = put_each(writer, code, bytes + i * GROUP_BYTES, GROUP_BYTES);
    }
    return writer;
}
#endif

static BitWriter put_run(BitWriter writer, const BlockCode *code, const uint8_t *bytes,
                         size_t size) {
#ifdef __x86_64__
    if (size == BYTES_PER_RUN && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi2"))
        return put_run_in_groups(writer, code, bytes);
#endif
    return put_each(writer, code, bytes, size);
}

size_t literals_deflate(const BlockCode *code, Passage passage) {
    if (passage.room < BLOCK_OVERHEAD)
        return 0;
    BitWriter writer = block_begin(code, passage.result);
    for (size_t done = 0; done < passage.size; done += BYTES_PER_RUN) {
        const size_t count = MIN_OF(passage.size - done, BYTES_PER_RUN);
        const size_t used = (size_t)(writer.next - passage.result);
        if (used + count * MOST_BYTES_PER_CODE + BLOCK_OVERHEAD > passage.room)
            return 0;
        writer = put_run(writer, code, passage.bytes + done, count);
    }
    return (size_t)(block_end(writer, code, passage.is_last) - passage.result);
}
