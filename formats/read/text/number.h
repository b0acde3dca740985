// Decimal text to the nearest double, in any locale, at the speed of fast_float.
#pragma once

#include "kernels/core/api.h"

BEGIN_C_API

typedef struct {
    double value;
    const char *end; // just past the number; NULL where the text does not start with one
} Number;

// Reads the longest number at the start of [text, end). That may have a sign, lack the digits on
// either side of its point, or be nan or inf in any letter case. One too large is infinite.
Number number_parse(const char *text, const char *end);

// The same, with a decimal comma.
Number number_parse_comma(const char *text, const char *end);

END_C_API
