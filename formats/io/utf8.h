// Names and labels are UTF-8, whatever the file was saved as.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

enum { UTF8_LONGEST = 4 };

// Writes one character, and returns how many bytes it took.
size_t utf8_encode(uint32_t code, char *output);

bool utf8_is_valid(Bytes text);

// A terminated copy to free(). Text that is not valid UTF-8 is taken for Windows-1252, in which
// spreadsheets save Western European text.
char *utf8_copy(Bytes text, Error *error) MUST_CHECK;
