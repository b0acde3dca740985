// The order in which a table's rows are painted: by rising key, and by row among equal keys.
#pragma once

#include <pthread.h>

#include "kernels/core/camera.h"
#include "kernels/core/portable_math.h"
#include "kernels/core/table.h"

BEGIN_C_API

typedef enum { ORDER_INPUT, ORDER_SHUFFLE, ORDER_RISING, ORDER_FALLING, ORDER_DEPTH } OrderKind;

// Set the members down to `lock`, and zero the rest.
typedef struct {
    OrderKind kind;
    size_t column; // that gives the keys; NO_COLUMN shuffles the row numbers
    uint64_t salt; // for a shuffle
    double *ranks; // of a text column's labels, or NULL
    size_t rank_count;
    uint64_t frame; // of the table that it was made for; later frames may share it
    // ORDER_DEPTH has these in place of `column`, and goes from far to near. z may be NO_COLUMN.
    size_t coordinates[3];
    double away[3];
    pthread_mutex_t lock;

    bool is_sorted;
    uint32_t *rows; // in order, once sorted; NULL where the table is in order already
} RowOrder;

// A shuffle's keys leave their high bits clear, which spares the sort some passes.
enum { SHUFFLE_KEY_BITS = 44 };

// The value that ORDER_DEPTH sorts by. A missing z counts as 0, as in block_fill_z().
SHARED_INLINE double row_nearness(const RowOrder *order, double x, double y, double z) {
    return -length_along(order->away, x, y, isnan(z) ? 0 : z);
}

// An integer that sorts as the row should. `value` is its cell, its nearness or its number. A row
// with a missing cell comes first.
SHARED_INLINE uint64_t row_key(const RowOrder *order, double value) {
    if (order->ranks && !isnan(value))
        value = order->ranks[(size_t)value];
    const uint64_t bits = bits_of_double(order->kind == ORDER_FALLING ? -value : value);
    const uint64_t sign = UINT64_C(1) << 63;
    const uint64_t rising = bits & sign ? 0 - bits : bits | sign; // -0 and 0 are equal
    const uint64_t key = isnan(value) ? 0 : rising;
    return order->kind == ORDER_SHUFFLE ? scramble(key ^ order->salt) >> (64 - SHUFFLE_KEY_BITS)
                                        : key;
}

// Sorts on the host, unless that is done. Any thread may call it.
bool row_order_sort(RowOrder *order, const Table *table, Pool *pool, Error *error) MUST_CHECK;

// Frees the order, its ranks and its rows. Accepts NULL.
void row_order_free(RowOrder *order);

END_C_API
