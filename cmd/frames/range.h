// Which frames a command works on.
#pragma once

#include "scenes/film/film.h"

// "K", "A:B", "A:B:STEP" or "last". A may be left out for 0, and B for the end of the film.
bool range_parse(const char *text, FrameRange *range, Error *error) MUST_CHECK;

// Gives "last", which is a range of one frame, its number in this film.
bool range_resolve(FrameRange *range, Film *film, Error *error) MUST_CHECK;

// How many of its frames a film of this length has.
uint64_t range_count(FrameRange range, uint64_t length);

// Once a film has been read as far as the range goes: fails where it lacks even the range's first
// frame, and warns where it ends before the range does. `found_any` is whether any frame was there.
bool range_check_against(FrameRange range, const Film *film, bool found_any,
                         const Reporter *reporter, Error *error) MUST_CHECK;
