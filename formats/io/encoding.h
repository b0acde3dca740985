// Text becomes UTF-8. Without a stated encoding, UTF-16 is told by its first bytes, and a name or
// label that is not UTF-8 is taken for Windows-1252. Nothing else is guessed.
#pragma once

#include "formats/io/source.h"

// From here on, the source gives UTF-8 without a byte order mark. `encoding` is a name that iconv
// knows, or NULL. Call it before consuming anything.
bool source_decode_text(Source *source, const char *encoding, Error *error) MUST_CHECK;

// Fails with a usage error for a name that iconv does not know.
bool encoding_check(const char *encoding, Error *error) MUST_CHECK;

// A terminated copy to free(), converted from Windows-1252 unless it is valid UTF-8.
char *utf8_copy(Bytes text, Error *error) MUST_CHECK;

// The same for many texts. `*decoder` starts as NULL; close it at the end, unless it still is.
char *utf8_copy_with(Decoder **decoder, Bytes text, Error *error) MUST_CHECK;
