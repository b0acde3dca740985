// Tells an input's length without parsing it, so that a shard can pass over the frames of others.
#pragma once

#include <stdbool.h>

// True only for a plain file with one JSON scene of one frame. Any doubt or failure gives false.
// `path` must not name a pipe.
bool glance_finds_one_frame(const char *path);
