#include "formats/png/literals.h"

#include <endian.h>
#include <string.h>

#include "kernels/core/api.h"

enum { BYTE_VALUES = 256, END_OF_BLOCK = 256 };
// A prime, so that the sample favours no channel and no column.
enum { SAMPLE_STEP = 23 };
// No code is longer than 15 bits, so three fit in a word beside an unfinished byte.
enum { CODES_PER_WORD = 3, MOST_BYTES_PER_CODE = 2, BYTES_PER_ROOM_CHECK = 128 * CODES_PER_WORD };
// For a word that is stored whole, the end of the block, and an empty block after it.
enum { SPARE_BYTES = 24 };

typedef struct {
    uint8_t *next;
    uint64_t bits; // not yet counted in `next`, from the lowest up
    unsigned count;
} BitWriter;

static inline void put_bits(BitWriter *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    const uint64_t word = htole64(writer->bits);
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & ~7U;
    writer->count %= 8;
}

double literals_prepare(LiteralCode *code, const uint8_t *bytes, size_t size) {
    uint64_t *counts = code->histogram.lit_len_histogram;
    memset(counts, 0, sizeof code->histogram.lit_len_histogram);
    memset(code->histogram.dist_histogram, 0, sizeof code->histogram.dist_histogram);
    const size_t samples = DIVIDE_UP(size, SAMPLE_STEP);
    size_t zeros = 0;
    for (size_t i = 0; i < size; i += SAMPLE_STEP)
        zeros += bytes[i] == 0;
    if (zeros > samples * 2 / 3)
        return 0;
    for (size_t i = 0; i < size; i += SAMPLE_STEP)
        counts[bytes[i]] += SAMPLE_STEP;
    if (isal_create_hufftables(&code->tables, &code->histogram) != 0)
        return 0;
    uint64_t bits = 0;
    for (size_t value = 0; value < BYTE_VALUES; value++)
        bits += counts[value] * code->tables.lit_table_sizes[value];
    return (double)bits / 8 / (double)size;
}

static BitWriter put_literals(BitWriter writer, const struct isal_hufftables *tables,
                              const uint8_t *bytes, size_t size) {
    const uint16_t *codes = tables->lit_table;
    const uint8_t *lengths = tables->lit_table_sizes, *end = bytes + size;
    for (; end - bytes >= CODES_PER_WORD; bytes += CODES_PER_WORD) {
        const uint8_t a = bytes[0], b = bytes[1], c = bytes[2];
        const uint64_t bits =
            ((uint64_t)codes[c] << lengths[b] | codes[b]) << lengths[a] | codes[a];
        put_bits(&writer, bits, (unsigned)lengths[a] + lengths[b] + lengths[c]);
    }
    for (; bytes < end; bytes++)
        put_bits(&writer, codes[*bytes], lengths[*bytes]);
    return writer;
}

size_t literals_deflate(const LiteralCode *code, const uint8_t *bytes, size_t size, bool is_last,
                        uint8_t *result, size_t room) {
    const struct isal_hufftables *tables = &code->tables;
    const size_t header_size = tables->deflate_hdr_count;
    if (room < header_size + SPARE_BYTES)
        return 0;
    memcpy(result, tables->deflate_hdr, header_size);
    result[0] &= (uint8_t)~1U; // not the final block
    BitWriter writer = {result + header_size, 0, 0};
    put_bits(&writer,
             tables->deflate_hdr[header_size] & ((1U << tables->deflate_hdr_extra_bits) - 1),
             tables->deflate_hdr_extra_bits);

    for (size_t done = 0; done < size; done += BYTES_PER_ROOM_CHECK) {
        const size_t count = MIN_OF(size - done, BYTES_PER_ROOM_CHECK);
        if ((size_t)(writer.next - result) + count * MOST_BYTES_PER_CODE + SPARE_BYTES > room)
            return 0;
        writer = put_literals(writer, tables, bytes + done, count);
    }
    put_bits(&writer, tables->lit_table[END_OF_BLOCK], tables->lit_table_sizes[END_OF_BLOCK]);
    // An empty stored block: its type, padding to a whole byte, and a length of 0 with its inverse.
    put_bits(&writer, is_last, 3);
    put_bits(&writer, 0, (8 - writer.count) % 8);
    put_bits(&writer, 0xFFFF0000, 32);
    return (size_t)(writer.next - result);
}
