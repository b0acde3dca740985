#include "formats/read/npy/element.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/io/utf8.h"
#include "formats/read/text/date.h"
#include "formats/read/text/words.h"

enum { LARGEST_ELEMENT = 1 << 20 };

typedef struct {
    char letter;
    ElementKind kind;
    unsigned sizes; // the sum of those it comes in; 0 for any
} TypeCode;

static const TypeCode type_codes[] = {
    {'f', ELEMENT_FLOAT, 2 + 4 + 8},
    {'i', ELEMENT_SIGNED, 1 + 2 + 4 + 8},
    {'u', ELEMENT_UNSIGNED, 1 + 2 + 4 + 8},
    {'b', ELEMENT_UNSIGNED, 1},
    {'M', ELEMENT_TIME, 8},
    {'m', ELEMENT_TIME, 8},
    {'c', ELEMENT_COMPLEX, 8 + 16},
    {'S', ELEMENT_BYTES, 0},
    {'U', ELEMENT_UNICODE, 0},
    {'V', ELEMENT_OPAQUE, 0},
};

bool element_parse(Bytes type, Element *element, Error *error) {
    const char foreign_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
    const bool has_order = type.size > 0 && strchr("<>|=", type.data[0]);
    const Bytes code = bytes_after(type, has_order);
    if (bytes_start_with(code, "O"))
        return error_set(error, "the array holds pickled Python objects, which are not read: save "
                                "numbers instead, as with array.astype(float)");
    for (size_t i = 0; code.size > 0 && i < COUNT_OF(type_codes); i++) {
        const TypeCode *known = &type_codes[i];
        const char *unit = known->kind == ELEMENT_TIME ? memchr(code.data, '[', code.size) : NULL;
        uint64_t size = 0;
        if (code.data[0] != known->letter ||
            !word_to_count(bytes_between(code.data + 1, unit ? unit : bytes_end(code)), &size) ||
            size > LARGEST_ELEMENT ||
            (known->sizes && ((size & (size - 1)) != 0 || (size & known->sizes) == 0)))
            continue;
        *element = (Element){known->kind, (uint32_t)size * (known->kind == ELEMENT_UNICODE ? 4 : 1),
                             type.data[0] == foreign_order, NO_DATES};
        if (unit && known->letter == 'M' && unit + 1 < bytes_end(code)) // 'm' is a duration
            element->dates = date_unit_named(bytes_between(unit + 1, bytes_end(code) - 1));
        return true;
    }
    return error_set(error, "the type %.*s is not supported: save it as float32 or float64",
                     EXCERPT(type));
}

Bytes element_read_text(Element element, const char *data, char *buffer) {
    if (!element_is_text(element)) {
        const uint64_t bits = cell_bits(data, sizeof bits, element.is_swapped);
        const bool is_negative = element.kind == ELEMENT_SIGNED && (int64_t)bits < 0;
        (void)snprintf(buffer, ELEMENT_DIGITS_SIZE, "%s%" PRIu64, is_negative ? "-" : "",
                       is_negative ? -bits : bits);
        return bytes_of(buffer);
    }
    if (element.kind == ELEMENT_BYTES)
        return (Bytes){data, strnlen(data, element.size)};
    size_t size = 0;
    for (uint32_t at = 0; at < element.size; at += 4) {
        const uint32_t code = (uint32_t)cell_bits(data + at, 4, element.is_swapped);
        if (code == 0)
            break;
        size += utf8_encode(code <= 0x10FFFF ? code : '?', buffer + size);
    }
    return (Bytes){buffer, size};
}
