#include "formats/read/npy/dtype.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/io/utf8.h"
#include "formats/read/text/date.h"
#include "formats/read/text/words.h"

enum { LARGEST_ELEMENT = 1 << 20 };

typedef struct {
    char letter;
    DtypeKind kind;
    unsigned sizes; // the sum of those it comes in; 0 for any
} TypeCode;

static const TypeCode type_codes[] = {
    {'f', DTYPE_FLOAT, 2 + 4 + 8},
    {'i', DTYPE_SIGNED, 1 + 2 + 4 + 8},
    {'u', DTYPE_UNSIGNED, 1 + 2 + 4 + 8},
    {'b', DTYPE_UNSIGNED, 1},
    {'M', DTYPE_TIME, 8},
    {'m', DTYPE_TIME, 8},
    {'c', DTYPE_COMPLEX, 8 + 16},
    {'S', DTYPE_BYTES, 0},
    {'U', DTYPE_UNICODE, 0},
    {'V', DTYPE_OPAQUE, 0},
};

bool dtype_parse(Bytes type, Dtype *dtype, Error *error) {
    const char foreign_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
    const bool has_order = type.size > 0 && strchr("<>|=", type.data[0]);
    const Bytes code = bytes_after(type, has_order);
    if (bytes_start_with(code, "O"))
        return error_set(error, "the array holds pickled Python objects, which are not read: save "
                                "numbers instead, as with array.astype(float)");
    for (size_t i = 0; code.size > 0 && i < COUNT_OF(type_codes); i++) {
        const TypeCode *known = &type_codes[i];
        const char *unit = known->kind == DTYPE_TIME ? memchr(code.data, '[', code.size) : NULL;
        uint64_t size = 0;
        if (code.data[0] != known->letter ||
            !word_to_count(bytes_between(code.data + 1, unit ? unit : bytes_end(code)), &size) ||
            size > LARGEST_ELEMENT ||
            (known->sizes && ((size & (size - 1)) != 0 || (size & known->sizes) == 0)))
            continue;
        *dtype = (Dtype){known->kind, (uint32_t)size * (known->kind == DTYPE_UNICODE ? 4 : 1),
                         type.data[0] == foreign_order, NO_DATES};
        if (unit && known->letter == 'M' && unit + 1 < bytes_end(code)) // 'm' is a duration
            dtype->dates = date_unit_named(bytes_between(unit + 1, bytes_end(code) - 1));
        return true;
    }
    return error_set(error, "the type %.*s is not supported: save it as float32 or float64",
                     EXCERPT(type));
}

Bytes dtype_read_text(Dtype dtype, const char *data, char *buffer) {
    if (!dtype_is_text(dtype)) {
        const uint64_t bits = cell_bits(data, sizeof bits, dtype.is_swapped);
        const bool is_negative = dtype.kind == DTYPE_SIGNED && (int64_t)bits < 0;
        (void)snprintf(buffer, DTYPE_DIGITS_SIZE, "%s%" PRIu64, is_negative ? "-" : "",
                       is_negative ? -bits : bits);
        return bytes_of(buffer);
    }
    if (dtype.kind == DTYPE_BYTES)
        return (Bytes){data, strnlen(data, dtype.size)};
    size_t size = 0;
    for (uint32_t at = 0; at < dtype.size; at += 4) {
        const uint32_t code = (uint32_t)cell_bits(data + at, 4, dtype.is_swapped);
        if (code == 0)
            break;
        size += utf8_encode(code <= 0x10FFFF ? code : '?', buffer + size);
    }
    return (Bytes){buffer, size};
}
