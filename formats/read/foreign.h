// Files that people bring, and that need converting first.
#pragma once

#include "formats/io/source.h"

// Fails, with advice, where the source starts with the signature of such a format.
bool refuse_foreign_signature(Source *source, Error *error) MUST_CHECK;

// Fails where what should be text is not.
bool refuse_binary(Source *source, Error *error) MUST_CHECK;

// The same for text that is no table, but has enough rows of numbers to pass for one.
bool refuse_foreign_text(Source *source, Error *error) MUST_CHECK;
