#include "formats/read/parquet/page.h"

#include <isa-l/crc.h>
#include <lz4.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>

#include "formats/io/inflate.h"
#include "formats/read/parquet/thrift.h"
#include "kernels/core/memory.h"

// The numbers of fields in parquet.thrift.
enum {
    HEADER_TYPE = 1,
    HEADER_UNCOMPRESSED_SIZE,
    HEADER_COMPRESSED_SIZE,
    HEADER_CHECKSUM,
    HEADER_DATA,
    HEADER_DICTIONARY = 7,
    HEADER_DATA_V2,
};
enum { V1_COUNT = 1, V1_ENCODING, V1_LEVEL_ENCODING }; // a dictionary's too
enum { V2_ENCODING = 4, V2_DEFINITION_SIZE, V2_REPETITION_SIZE, V2_IS_COMPRESSED };

bool page_buffer_fit(PageBuffer *buffer, uint64_t size, Error *error) {
    if (buffer->data && size <= buffer->capacity)
        return true;
    free(buffer->data);
    buffer->capacity = size + size / 8;
    buffer->data = memory_bulk(buffer->capacity, 1, error);
    return buffer->data != NULL;
}

bool page_take(ByteCursor *pages, ParquetPage *page, Error *error) {
    int64_t header[HEADER_DATA] = {-1, -1, -1, -1};
    int64_t inner[THRIFT_MOST_INTEGERS] = {[V1_COUNT] = -1, [V2_IS_COMPRESSED] = true};
    bool has_checksum = false;
    for (ThriftField field = {0}; thrift_next(pages, &field);) {
        if (field.id < HEADER_DATA)
            header[field.id] = thrift_integer(pages, field);
        else if (field.id <= HEADER_DATA_V2)
            thrift_integers(pages, field, inner);
        else
            thrift_skip(pages, field);
        has_checksum |= field.id == HEADER_CHECKSUM;
    }
    const bool is_v2 = header[HEADER_TYPE] == PAGE_DATA_V2;
    *page = (ParquetPage){.type = header[HEADER_TYPE],
                          .encoding = inner[is_v2 ? V2_ENCODING : V1_ENCODING],
                          .level_encoding = is_v2 ? ENCODING_RLE : inner[V1_LEVEL_ENCODING],
                          .count = (uint64_t)inner[V1_COUNT],
                          .stored = take_span(pages, (uint64_t)header[HEADER_COMPRESSED_SIZE]),
                          .has_checksum = has_checksum,
                          .checksum = (uint32_t)header[HEADER_CHECKSUM],
                          .is_compressed = !is_v2 || inner[V2_IS_COMPRESSED]};
    ByteCursor content = {.rest = page->stored};
    take_span(&content, is_v2 ? (uint64_t)inner[V2_REPETITION_SIZE] : 0);
    page->levels = take_span(&content, is_v2 ? (uint64_t)inner[V2_DEFINITION_SIZE] : 0);
    page->body = content.rest;
    page->body_size =
        (uint64_t)header[HEADER_UNCOMPRESSED_SIZE] - (page->stored.size - page->body.size);
    return (!pages->failed && !content.failed && page->type >= 0 &&
            MAX_OF(page->body_size, page->body.size) <= INT32_MAX &&
            (page->count <= INT32_MAX || page->type == PAGE_INDEX)) ||
           error_set(error, "a page's header is damaged");
}

// Whether the input gives exactly `size` bytes.
typedef bool Decompress(Bytes input, char *output, size_t size);

static bool from_snappy(Bytes input, char *output, size_t size) {
    size_t written = size;
    return snappy_uncompress(input.data, input.size, output, &written) == SNAPPY_OK &&
           written == size;
}

static bool from_gzip(Bytes input, char *output, size_t size) {
    return inflate_exactly(DEFLATE_IN_GZIP, input, output, size);
}

static bool from_zstd(Bytes input, char *output, size_t size) {
    return ZSTD_decompress(output, size, input.data, input.size) == size;
}

static bool from_lz4(Bytes input, char *output, size_t size) {
    return LZ4_decompress_safe(input.data, output, (int)input.size, (int)size) == (int)size;
}

// Hadoop puts two big-endian sizes before each block. Other writers put one bare block under the
// same codec, and only trying tells them apart.
static bool from_hadoop_lz4(Bytes input, char *output, size_t size) {
    ByteCursor blocks = {.rest = input};
    size_t done = 0;
    while (blocks.rest.size > 0) {
        const uint64_t sizes = __builtin_bswap64(take_little_endian(&blocks, 8));
        const Bytes block = take_span(&blocks, (uint32_t)sizes);
        if (sizes >> 32 > size - done || !from_lz4(block, output + done, sizes >> 32))
            byte_cursor_fail(&blocks);
        done += sizes >> 32;
    }
    return (!blocks.failed && done == size) || from_lz4(input, output, size);
}

// In the order of parquet.thrift.
static const struct {
    const char *name;
    Decompress *decompress;
    uint64_t largest_ratio; // that the format can reach, so that a claimed size gets no memory
} CODECS[] = {
    {"none", NULL, 1},
    {"snappy", from_snappy, 22},
    {"gzip", from_gzip, DEFLATE_LARGEST_RATIO},
    {"LZO", NULL, 0},
    {"Brotli", NULL, 0},
    {"LZ4", from_hadoop_lz4, 256},
    {"zstd", from_zstd, 1 << 15},
    {"LZ4", from_lz4, 256},
};

bool page_decompress(ParquetPage *page, int64_t codec, PageBuffer *buffer, Error *error) {
    if (page->has_checksum &&
        crc32_gzip_refl(0, (const uint8_t *)page->stored.data, page->stored.size) != page->checksum)
        return error_set(error, "a page is damaged: its checksum is wrong");
    if (codec == 0 || !page->is_compressed || (page->body.size == 0 && page->body_size == 0))
        return true;
    const bool is_known = (uint64_t)codec < COUNT_OF(CODECS);
    if (!is_known || !CODECS[codec].decompress)
        return error_set(error, "it is compressed with %s: save it with zstd, snappy, LZ4 or gzip",
                         is_known ? CODECS[codec].name : "an unknown codec");
    const bool is_possible = page->body_size <= page->body.size * CODECS[codec].largest_ratio;
    if (is_possible && !page_buffer_fit(buffer, page->body_size, error))
        return false;
    if (!is_possible || !CODECS[codec].decompress(page->body, buffer->data, page->body_size))
        return error_set(error, "a page's %s data is damaged", CODECS[codec].name);
    page->body = (Bytes){buffer->data, page->body_size};
    return true;
}
