// What a table's cell means: a missing value, a number with either decimal mark, or text.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

typedef enum { MARK_POINT, MARK_COMMA, MARK_COUNT } DecimalMark;

typedef enum {
    VALUE_MISSING,
    VALUE_TEXT,
    VALUE_PLAIN,     // a number with no mark: 12
    VALUE_SURE,      // a number whose decimal mark can only be `mark`: 1,5 or 1.234,5
    VALUE_AMBIGUOUS, // a number in which `mark` is decimal or groups thousands: 1,234
} ValueKind;

typedef struct {
    ValueKind kind;
    DecimalMark mark;
    double under[MARK_COUNT]; // the number, if the column's decimal mark is that one; else NaN
} Value;

Value value_of(Bytes text);

static inline bool value_is_number(Value value) {
    return value.kind != VALUE_MISSING && value.kind != VALUE_TEXT;
}

// Stricter than VALUE_MISSING, since "None", "-" and "Na" are valid names for categories.
bool label_is_missing(Bytes text);

// A little text among numbers is a fault in those cells. More of it makes the column text, and
// sooner among whole numbers, which are often names: chromosomes 1 to 22, X and Y.
bool column_holds_text(uint64_t texts, uint64_t numbers, bool has_fractions);

// Whether this is a whole number with a leading zero, or with more digits than a double keeps.
bool number_loses_digits(Bytes text);

// Whether a text is, or has in brackets, two or three finely measured numbers and nothing else:
// "45.7601, 4.8357" or "POINT (4.8357 45.7601)".
bool text_is_place(Bytes text);
