// Formats that circler does not read: naming them, with a way to convert them.
#pragma once

#include "formats/io/source.h"

// Fails where the source starts with the signature of such a format.
bool refuse_foreign_signature(Source *source, Error *error) MUST_CHECK;

// Fails where the start of the window is no text. `separator` may be a control character, or 0.
bool refuse_binary(const Source *source, char separator, Error *error) MUST_CHECK;

// Fails where a line shows text to be such a format, although it may have rows of numbers. Waits
// for the first kilobytes of a pipe.
bool refuse_foreign_text(Source *source, Error *error) MUST_CHECK;
