// Numbers as files store them, and their conversion to doubles, which every back end compiles.
#pragma once

#include "kernels/core/portable_math.h"

BEGIN_C_API

typedef enum {
    CELL_FLOAT,
    CELL_SIGNED,
    CELL_UNSIGNED,
    CELL_TIME, // signed, with the lowest value for "not a time"
} CellKind;

typedef struct {
    CellKind kind;
    uint32_t size;   // 1, 2, 4 or 8 bytes
    bool is_swapped; // its byte order is not this machine's
} CellType;

// A column whose cells lie `stride` bytes apart, with any alignment.
typedef struct {
    CellType type;
    const char *data;
    size_t stride;
} ColumnView;

SHARED_INLINE uint64_t cell_bits(const char *cell, uint32_t size, bool is_swapped) {
    uint16_t two = 0;
    uint32_t four = 0;
    uint64_t bits = (uint8_t)*cell;
    if (size == 8)
        memcpy(&bits, cell, 8);
    else if (size == 4)
        memcpy(&four, cell, 4), bits = four;
    else if (size == 2)
        memcpy(&two, cell, 2), bits = two;
    if (!is_swapped)
        return bits;
    const uint64_t bytes = UINT64_C(0x00FF00FF00FF00FF), pairs = UINT64_C(0x0000FFFF0000FFFF);
    bits = (bits & bytes) << 8 | (bits >> 8 & bytes);
    bits = (bits & pairs) << 16 | (bits >> 16 & pairs);
    return (bits << 32 | bits >> 32) >> (64 - 8 * size);
}

SHARED_INLINE double double_of_half(uint64_t bits) {
    const uint64_t exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    const uint64_t steps = exponent == 0 ? fraction : (0x400 | fraction) << (exponent - 1);
    const double special = fraction ? NAN : INFINITY;
    const double size = exponent == 0x1F ? special : (double)steps * 0x1p-24;
    return bits & 0x8000 ? -size : size;
}

SHARED_INLINE double cell_number(CellType type, const char *cell) {
    const uint64_t bits = cell_bits(cell, type.size, type.is_swapped);
    if (type.kind == CELL_UNSIGNED)
        return (double)bits;
    if (type.kind != CELL_FLOAT) {
        const uint64_t sign = UINT64_C(1) << (8 * type.size - 1);
        return type.kind == CELL_TIME && bits == sign ? (double)NAN
                                                      : (double)(int64_t)((bits ^ sign) - sign);
    }
    if (type.size != 4)
        return type.size == 8 ? double_of_bits(bits) : double_of_half(bits);
    const uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return narrow;
}

END_C_API
