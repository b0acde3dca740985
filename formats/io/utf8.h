// Writing and checking UTF-8.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

enum { UTF8_LONGEST = 4 };

// Writes one character, and returns how many bytes it took.
size_t utf8_encode(uint32_t code, char *output);

bool utf8_is_valid(Bytes text);
