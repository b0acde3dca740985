// Small jobs on what users type: lists of numbers, and "did you mean".
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Start with {.word = what the user wrote}, offer each known word, then read `best`.
typedef struct {
    const char *word;
    const char *best; // NULL while nothing offered is near enough to be a likely slip
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *candidate);

// Reads finite numbers separated by commas from `length` bytes. Returns how many there are, or 0
// where the text is anything else or holds more than `capacity`.
size_t words_to_numbers(const char *text, size_t length, double *numbers, size_t capacity);

// The same for a whole text in which some may be ISO 8601 dates, which become seconds from 1970.
size_t words_to_numbers_or_dates(const char *text, double *numbers, bool *are_dates,
                                 size_t capacity);

// The shortest text that reads back as exactly this number.
typedef struct {
    char text[32];
} NumberText;
NumberText number_text(double number);
