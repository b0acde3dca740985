// Files that people bring, and that need converting first.
#pragma once

#include "formats/io/source.h"

// Fails, with advice, where the window starts with a known signature or is no text.
bool refuse_foreign_bytes(Source *source, Error *error) MUST_CHECK;

// The same for text that is no table, but has enough rows of numbers to pass for one.
bool refuse_foreign_text(Source *source, Error *error) MUST_CHECK;
