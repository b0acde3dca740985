// Splits a line into words, and compares and converts them.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

// For messages: "%.*s" takes at most the start of a long text.
#define EXCERPT(bytes) (int)((bytes).size < 40 ? (bytes).size : 40), (bytes).data

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

Bytes text_trim(Bytes text);

// Removes the first word from `text`, and returns it. It is empty where none is left.
Bytes word_take(Bytes *text);
size_t word_count(Bytes text);

// Removes the first line from `text`, and returns it without its line feed.
Bytes line_take(Bytes *text);

// These ignore letter case. `choices` are separated by spaces.
bool words_match(Bytes a, Bytes b);
bool word_is(Bytes word, const char *expected);
bool word_is_among(Bytes word, const char *choices);

// Digits only. A count too large for 64 bits becomes UINT64_MAX.
bool word_to_count(Bytes word, uint64_t *count);

// A number as C or Fortran prints it, and nothing more.
bool word_to_number(Bytes word, double *value);

// How many words at the start of `text` are numbers. Stores up to `capacity` of them.
size_t leading_numbers(Bytes text, double *values, size_t capacity);
