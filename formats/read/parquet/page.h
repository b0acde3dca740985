// The pages of a column chunk: their headers, checksums and compression.
#pragma once

#include "formats/io/byte_cursor.h"
#include "kernels/core/error.h"

// The numbers are those of parquet.thrift.
typedef enum { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 } PageType;
enum {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA_BINARY_PACKED,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    ENCODING_DELTA_BYTE_ARRAY,
    ENCODING_RLE_DICTIONARY,
    ENCODING_BYTE_STREAM_SPLIT,
};

typedef struct {
    int64_t type, encoding, level_encoding;
    uint64_t count; // of values, nulls included
    Bytes stored;   // all that follows the header
    bool has_checksum;
    uint32_t checksum;
    Bytes levels; // in version 2, where they are never compressed
    Bytes body;
    bool is_compressed;
    uint64_t body_size; // once decompressed
} ParquetPage;

static inline bool page_has_rows(const ParquetPage *page) {
    return page->type == PAGE_DATA || page->type == PAGE_DATA_V2;
}

// Memory that one thread uses for page after page. All zeros is empty.
typedef struct {
    char *data;
    size_t capacity;
} PageBuffer;

// Makes room, and does not keep the content.
bool page_buffer_fit(PageBuffer *buffer, uint64_t size, Error *error) MUST_CHECK;

bool page_take(ByteCursor *pages, ParquetPage *page, Error *error) MUST_CHECK;

// Verifies any checksum, and points `body` at its decompressed bytes, which may lie in the buffer.
bool page_decompress(ParquetPage *page, int64_t codec, PageBuffer *buffer, Error *error) MUST_CHECK;
