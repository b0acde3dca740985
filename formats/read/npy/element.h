// NumPy's scalar types, and their conversion to doubles.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

typedef enum {
    ELEMENT_FLOAT,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_TIME, // signed, with the lowest value for "not a time"
    ELEMENT_COMPLEX,
    ELEMENT_BYTES,
    ELEMENT_UNICODE,
    ELEMENT_OPAQUE, // padding and raw bytes
} ElementKind;

typedef struct {
    ElementKind kind;
    uint32_t size;
    bool is_swapped; // its byte order is not this machine's
} Element;

// From a type string such as "<f4".
bool element_parse(Bytes type, Element *element, Error *error) MUST_CHECK;

static inline bool element_is_text(Element element) {
    return element.kind == ELEMENT_BYTES || element.kind == ELEMENT_UNICODE;
}

// Real numbers that lie `stride` bytes apart.
typedef struct {
    Element element;
    const char *data;
    size_t stride;
} ElementArray;

void element_read_numbers(ElementArray array, uint64_t first, size_t count, double *values);
void element_gather_numbers(ElementArray array, const uint32_t *indices, size_t count,
                            double *values);

// Whether these are integers, of which one has more digits than a double keeps.
bool element_loses_digits(ElementArray array, uint64_t count);

enum { ELEMENT_DIGITS_SIZE = 24 };

// The text of a string, or the digits of a 64-bit integer. `buffer` has the element's size, and at
// least ELEMENT_DIGITS_SIZE.
Bytes element_read_text(Element element, const char *data, char *buffer);
