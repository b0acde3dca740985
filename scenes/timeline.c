#include "scenes/timeline.h"

#include <string.h>

static bool read_frame(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    Timeline *timeline = (Timeline *)series;
    *table = frame < series->frames ? timeline->make(timeline, frame, wanted, error) : NULL;
    return *table || frame >= series->frames;
}

void timeline_start(Timeline *timeline, uint64_t frames) {
    timeline->series.frames = frames;
    timeline->series.read = read_frame;
}

ColumnRole role_of_name(const char *name) {
    static const Column KNOWN[] = {
        {"x", COLUMN_NUMBER, ROLE_X, false},           {"y", COLUMN_NUMBER, ROLE_Y, false},
        {"z", COLUMN_NUMBER, ROLE_Z, false},           {"r", COLUMN_NUMBER, ROLE_RADIUS, false},
        {"radius", COLUMN_NUMBER, ROLE_RADIUS, false}, {"red", COLUMN_NUMBER, ROLE_RED, false},
        {"green", COLUMN_NUMBER, ROLE_GREEN, false},   {"blue", COLUMN_NUMBER, ROLE_BLUE, false},
        {"alpha", COLUMN_NUMBER, ROLE_ALPHA, false},
    };
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strcmp(name, KNOWN[i].name) == 0)
            return KNOWN[i].role;
    return ROLE_NONE;
}
