// Files that people bring, and that need converting first.
#pragma once

#include "formats/io/source.h"

enum { FOREIGN_SIGNATURE_SIZE = 10, FOREIGN_TEXT_PROBE = 16 << 10 };

// Fails, with advice, where the window starts with a known signature or is no text.
bool refuse_foreign_bytes(const Source *source, Error *error) MUST_CHECK;

// The same for text that is no table, but has enough rows of numbers to pass for one.
bool refuse_foreign_text(const Source *source, Error *error) MUST_CHECK;
