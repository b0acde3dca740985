#include "formats/read/npy/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formats/io/utf8.h"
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
                             type.data[0] == foreign_order};
        return true;
    }
    return error_set(error, "the type %.*s is not supported: save it as float32 or float64",
                     EXCERPT(type));
}

SHARED_INLINE uint64_t load_bits(const char *data, uint32_t size, bool is_swapped) {
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } bits;
    switch (size) {
    case 1:
        return (uint8_t)*data;
    case 2:
        memcpy(&bits.two, data, 2);
        return is_swapped ? __builtin_bswap16(bits.two) : bits.two;
    case 4:
        memcpy(&bits.four, data, 4);
        return is_swapped ? __builtin_bswap32(bits.four) : bits.four;
    default:
        memcpy(&bits.eight, data, 8);
        return is_swapped ? __builtin_bswap64(bits.eight) : bits.eight;
    }
}

static double half_to_double(uint64_t bits) {
    const uint64_t exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    const uint64_t steps = exponent == 0 ? fraction : (0x400 | fraction) << (exponent - 1);
    const double special = fraction ? NAN : INFINITY;
    const double size = exponent == 0x1F ? special : (double)steps * 0x1p-24;
    return bits & 0x8000 ? -size : size;
}

SHARED_INLINE double number_of(Element element, const char *data) {
    const uint64_t bits = load_bits(data, element.size, element.is_swapped);
    if (element.kind == ELEMENT_UNSIGNED)
        return (double)bits;
    if (element.kind != ELEMENT_FLOAT) {
        const uint64_t sign = UINT64_C(1) << (8 * element.size - 1);
        return element.kind == ELEMENT_TIME && bits == sign
                   ? NAN
                   : (double)(int64_t)((bits ^ sign) - sign);
    }
    if (element.size == 2)
        return half_to_double(bits);
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return element.size == 4 ? narrow.value : wide.value;
}

// Blocks of a fixed length are vectorised at -O2 wherever the stride is a constant.
SHARED_INLINE void convert(Element element, const char *restrict data, size_t stride, size_t count,
                           double *restrict values) {
    enum { BLOCK = 8 };
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK)
#pragma GCC unroll 8
        for (size_t i = done; i < done + BLOCK; i++)
            values[i] = number_of(element, data + i * stride);
    for (; done < count; done++)
        values[done] = number_of(element, data + done * stride);
}

#define SINGLE ((Element){ELEMENT_FLOAT, sizeof(float), false})
#define DOUBLE ((Element){ELEMENT_FLOAT, sizeof(double), false})

static bool is_same(Element a, Element b) {
    return a.kind == b.kind && a.size == b.size && a.is_swapped == b.is_swapped;
}

void element_read_numbers(ElementArray array, uint64_t first, size_t count, double *values) {
    const char *data = array.data + first * array.stride;
    if (is_same(array.element, DOUBLE))
        convert(DOUBLE, data, array.stride, count, values);
    else if (!is_same(array.element, SINGLE))
        convert(array.element, data, array.stride, count, values);
    else if (array.stride == 2 * sizeof(float))
        convert(SINGLE, data, 2 * sizeof(float), count, values);
    else
        convert(SINGLE, data, array.stride, count, values);
}

SHARED_INLINE void gather(Element element, ElementArray array, const uint32_t *indices,
                          size_t count, double *values) {
    enum { AHEAD = 32 }; // enough cache misses in flight to keep the memory busy
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(array.data + indices[MIN_OF(i + AHEAD, count - 1)] * array.stride, 0, 2);
        values[i] = number_of(element, array.data + indices[i] * array.stride);
    }
}

void element_gather_numbers(ElementArray array, const uint32_t *indices, size_t count,
                            double *values) {
    if (is_same(array.element, DOUBLE))
        gather(DOUBLE, array, indices, count, values);
    else if (is_same(array.element, SINGLE))
        gather(SINGLE, array, indices, count, values);
    else
        gather(array.element, array, indices, count, values);
}

bool element_loses_digits(ElementArray array, uint64_t count) {
    if (array.element.kind != ELEMENT_SIGNED && array.element.kind != ELEMENT_UNSIGNED)
        return false;
    for (uint64_t i = 0; array.element.size == sizeof(uint64_t) && i < count; i++)
        if (fabs(number_of(array.element, array.data + i * array.stride)) >= 0x1p53)
            return true;
    return false;
}

Bytes element_read_text(Element element, const char *data, char *buffer) {
    if (!element_is_text(element)) {
        const uint64_t bits = load_bits(data, sizeof bits, element.is_swapped);
        const bool is_negative = element.kind == ELEMENT_SIGNED && (int64_t)bits < 0;
        (void)snprintf(buffer, ELEMENT_DIGITS_SIZE, "%s%" PRIu64, is_negative ? "-" : "",
                       is_negative ? -bits : bits);
        return bytes_of(buffer);
    }
    if (element.kind == ELEMENT_BYTES)
        return (Bytes){data, strnlen(data, element.size)};
    size_t size = 0;
    for (uint32_t at = 0; at < element.size; at += 4) {
        const uint32_t code = (uint32_t)load_bits(data + at, 4, element.is_swapped);
        if (code == 0)
            break;
        size += utf8_encode(code <= 0x10FFFF ? code : '?', buffer + size);
    }
    return (Bytes){buffer, size};
}
