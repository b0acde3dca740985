// Telling JSON from other text.
#pragma once

#include "formats/read/reader.h"

// Also matches JSON after comments, so that its reader can say that it takes none. Fails on an
// input that holds only white space.
ReaderProbe json_probe;
