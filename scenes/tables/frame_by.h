// A long table as a film: each distinct value of one column, in rising order, is a frame.
#pragma once

#include "formats/read/reader.h"

// `source` must have one frame, and is taken over even when this fails. `option` is what messages
// call the setting. Without `can_reread`, the source is read only once.
Series *frame_by_open(Series *source, const char *option, const char *column, bool can_reread,
                      ReadOptions options, Error *error) MUST_CHECK;
