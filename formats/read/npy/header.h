// The header of a NumPy array file: a Python dictionary with its type, order and shape.
#pragma once

#include "formats/io/source.h"
#include "formats/read/columns/column_list.h"
#include "formats/read/npy/dtype.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MOST_DIMENSIONS = 3 };

typedef struct {
    Dtype dtype;
    uint64_t offset; // within one item of the array
} NpyField;

typedef struct {
    bool may_be_text;          // set by the caller, to accept a plain array of strings
    bool has_unsupported_type; // why reading failed

    size_t size; // in bytes, up to the data
    bool is_fortran_order;
    uint64_t shape[NPY_MOST_DIMENSIONS];
    size_t dimensions;
    uint64_t item_size;

    // A plain array has one unnamed field, or two for complex numbers. A structured one's fields
    // are flattened, leaving out those that cannot be drawn.
    bool has_names;
    ColumnList columns;
    NpyField *fields;
    size_t field_capacity;
} NpyHeader;

// Consumes nothing. `header` starts as zeros, and is to be freed even after a failure.
bool npy_header_read(NpyHeader *header, Source *source, Error *error) MUST_CHECK;
void npy_header_free(NpyHeader *header);

// Products and sums of sizes that a file claims stop at UINT64_MAX.
static inline uint64_t claimed_product(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t claimed_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}
