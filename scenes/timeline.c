#include "scenes/timeline.h"

#include <string.h>

static bool next(Series *series, const bool *wanted, Table **table, Error *error) {
    Timeline *timeline = (Timeline *)series;
    *table = NULL;
    if (timeline->position == timeline->frames)
        return true;
    *table = timeline->make(timeline, timeline->position++, wanted, error);
    return *table != NULL;
}

static bool skip(Series *series, bool *had_frame, Error *error) {
    (void)error;
    Timeline *timeline = (Timeline *)series;
    *had_frame = timeline->position < timeline->frames;
    timeline->position += *had_frame;
    return true;
}

static bool start_over(Series *series, Error *error) {
    (void)error;
    ((Timeline *)series)->position = 0;
    return true;
}

void timeline_start(Timeline *timeline, uint64_t frames) {
    timeline->frames = frames;
    timeline->series.can_rewind = true;
    timeline->series.next = next;
    timeline->series.skip = skip;
    timeline->series.rewind = start_over;
}

ColumnRole role_of_name(const char *name) {
    static const Column KNOWN[] = {
        {"x", COLUMN_NUMBER, ROLE_X},           {"y", COLUMN_NUMBER, ROLE_Y},
        {"z", COLUMN_NUMBER, ROLE_Z},           {"r", COLUMN_NUMBER, ROLE_RADIUS},
        {"radius", COLUMN_NUMBER, ROLE_RADIUS}, {"red", COLUMN_NUMBER, ROLE_RED},
        {"green", COLUMN_NUMBER, ROLE_GREEN},   {"blue", COLUMN_NUMBER, ROLE_BLUE},
        {"alpha", COLUMN_NUMBER, ROLE_ALPHA},
    };
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strcmp(name, KNOWN[i].name) == 0)
            return KNOWN[i].role;
    return ROLE_NONE;
}
