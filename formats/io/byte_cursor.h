// Reads bytes whose lengths nobody vouches for. After the first failure, every read gives zero, so
// a parser need check only once, at its end.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as the file has them");

typedef struct {
    Bytes rest;
    bool failed;
} ByteCursor;

static inline bool byte_cursor_fail(ByteCursor *cursor) {
    cursor->rest.size = 0;
    cursor->failed = true;
    return false;
}

static inline Bytes take_span(ByteCursor *cursor, uint64_t size) {
    const Bytes taken = {cursor->rest.data,
                         size <= cursor->rest.size || byte_cursor_fail(cursor) ? size : 0};
    cursor->rest = bytes_after(cursor->rest, taken.size);
    return taken;
}

// At most 8 bytes.
static inline uint64_t take_little_endian(ByteCursor *cursor, size_t size) {
    uint64_t value = 0;
    const Bytes taken = take_span(cursor, size);
    if (taken.size == size)
        memcpy(&value, taken.data, size);
    return value;
}

static inline uint64_t take_varint(ByteCursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = take_little_endian(cursor, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return byte_cursor_fail(cursor);
}

static inline int64_t take_zigzag(ByteCursor *cursor) {
    const uint64_t folded = take_varint(cursor);
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}
