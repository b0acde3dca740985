// NumPy's scalar types.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"
#include "kernels/core/calendar.h"
#include "kernels/core/cells.h"
#include "kernels/core/error.h"

typedef enum {
    DTYPE_FLOAT = CELL_FLOAT,
    DTYPE_SIGNED = CELL_SIGNED,
    DTYPE_UNSIGNED = CELL_UNSIGNED,
    DTYPE_TIME = CELL_TIME,
    DTYPE_COMPLEX,
    DTYPE_BYTES,
    DTYPE_UNICODE,
    DTYPE_OPAQUE, // padding and raw bytes
} DtypeKind;

typedef struct {
    DtypeKind kind;
    uint32_t size;
    bool is_swapped; // its byte order is not this machine's
    DateUnit dates;
} Dtype;

// From a type string such as "<f4".
bool dtype_parse(Bytes type, Dtype *dtype, Error *error) MUST_CHECK;

static inline bool dtype_is_text(Dtype dtype) {
    return dtype.kind == DTYPE_BYTES || dtype.kind == DTYPE_UNICODE;
}

// For a type that is a real number.
static inline CellType dtype_cell_type(Dtype dtype) {
    return (CellType){(CellKind)dtype.kind, dtype.size, dtype.is_swapped};
}

enum { DTYPE_DIGITS_SIZE = 24 };

// The text of a string, or the digits of a 64-bit integer. `buffer` has the type's size, and at
// least DTYPE_DIGITS_SIZE.
Bytes dtype_read_text(Dtype dtype, const char *data, char *buffer);
