// NumPy's scalar types.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"
#include "kernels/core/calendar.h"
#include "kernels/core/cells.h"
#include "kernels/core/error.h"

typedef enum {
    ELEMENT_FLOAT = CELL_FLOAT,
    ELEMENT_SIGNED = CELL_SIGNED,
    ELEMENT_UNSIGNED = CELL_UNSIGNED,
    ELEMENT_TIME = CELL_TIME,
    ELEMENT_COMPLEX,
    ELEMENT_BYTES,
    ELEMENT_UNICODE,
    ELEMENT_OPAQUE, // padding and raw bytes
} ElementKind;

typedef struct {
    ElementKind kind;
    uint32_t size;
    bool is_swapped; // its byte order is not this machine's
    DateUnit dates;
} Element;

// From a type string such as "<f4".
bool element_parse(Bytes type, Element *element, Error *error) MUST_CHECK;

static inline bool element_is_text(Element element) {
    return element.kind == ELEMENT_BYTES || element.kind == ELEMENT_UNICODE;
}

// For an element that is a real number.
static inline CellType element_cell_type(Element element) {
    return (CellType){(CellKind)element.kind, element.size, element.is_swapped};
}

enum { ELEMENT_DIGITS_SIZE = 24 };

// The text of a string, or the digits of a 64-bit integer. `buffer` has the element's size, and at
// least ELEMENT_DIGITS_SIZE.
Bytes element_read_text(Element element, const char *data, char *buffer);
