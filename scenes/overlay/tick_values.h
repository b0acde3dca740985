// Round values along an axis, and how they are written.
#pragma once

#include "scenes/resolve/axes.h"

enum { MOST_TICKS = 128 };

typedef struct {
    double value;
    double share;     // of the way along the axis
    char label[64];   // "" for a minor tick
    char context[24]; // the year or the day that a date's label leaves out, where it is new
} Tick;

// In rising order of value.
typedef struct {
    size_t count;
    Tick ticks[MOST_TICKS];
} Ticks;

typedef struct {
    AxisMeaning meaning;
    bool is_longitude;
    const ColorRange *stops; // for a colour bar with more than two, or NULL
    bool has_powers;         // a log axis writes 10² for 100, to match another
} TickAxis;

// Whether it is a log axis whose decades are too long to write in full.
bool tick_axis_needs_powers(const TickAxis *axis);

// Each level has fewer ticks than the one before, down to one or none within TICK_LEVELS. False
// where a level has too many, or does not suit the axis. The shares are left to the caller.
enum { TICK_LEVELS = 64 };
bool ticks_at_level(const TickAxis *axis, int level, Ticks *ticks);

// The same, for seconds from the start of 1970.
bool date_ticks_at_level(Interval seconds, int level, Ticks *ticks);

// For a size key over several decades: a round value near the largest, and `count` - 1 powers of
// ten below it. False where the values suit even steps.
bool ticks_of_wide_sizes(Interval values, size_t count, Ticks *ticks);

// NULL where there is no room for another.
Tick *ticks_add(Ticks *ticks, double value);

double tick_axis_share(const TickAxis *axis, double value);
