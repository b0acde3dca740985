// A series whose length is known and whose every frame can be made from its number.
#pragma once

#include "formats/read/series.h"

// The most circles that a motion or a sort will hold in memory.
#define MAX_STORED_CIRCLES UINT64_C(100000000)

typedef struct Timeline Timeline;

// The first member of whatever implements it.
struct Timeline {
    Series series; // its owner sets `name`, `schema` and `close`
    Table *(*make)(Timeline *timeline, uint64_t frame, const bool *wanted, Error *error);
};

void timeline_start(Timeline *timeline, uint64_t frames);

// What a column of a scene's own is for, going by its name.
ColumnRole role_of_name(const char *name);
