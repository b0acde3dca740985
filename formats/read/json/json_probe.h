// Telling JSON from other text, and JSON data from scenes. Nothing here consumes the source.
#pragma once

#include "formats/read/reader.h"

// Also matches JSON after comments, so that its reader can say that it takes none. Fails on an
// input that holds only white space.
ReaderProbe json_probe;

// Matches no JSON that could be drawn as a scene with these options.
ReaderProbe json_table_probe;

bool json_is_geographic(Source *source, bool *is_geographic, Error *error) MUST_CHECK;
