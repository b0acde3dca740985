// An output's name, with a place for the frame number.
#pragma once

#include <limits.h>

#include "kernels/core/error.h"

typedef struct {
    char text[PATH_MAX]; // without the number
    bool is_numbered;
    int place;  // where in `text` the number goes
    int digits; // the least it has, with zeros in front
} NamePattern;

// %d or %0Nd takes the number, and %% is a percent sign. Any other percent sign stands for itself.
bool pattern_parse(const char *text, NamePattern *pattern, Error *error) MUST_CHECK;

void pattern_name(const NamePattern *pattern, uint64_t frame, char name[PATH_MAX]);
