// Which columns are x and y. A plausible picture of the wrong ones is the worst result, so whatever
// the names and the first rows leave in doubt is refused.
#pragma once

#include "scenes/settings.h"
#include "scenes/tables/columns.h"

// Two coordinates, after at most two row counters.
enum { MAX_CANDIDATES = 4 };

typedef struct {
    size_t x, y; // NO_COLUMN while they are still among the candidates
    size_t z;    // the third that goes with them, or NO_COLUMN
    size_t candidates[MAX_CANDIDATES];
    size_t candidate_count; // 0 once x and y are known
    bool is_pair;           // the format or their names say that they belong together
    bool is_doubtful;       // only their numbering speaks for them
} Coordinates;

// Goes by the options, the format and the names. Where those do not tell, it leaves candidates.
// `options` is the part of `style` that came from the command line.
bool coordinates_from_schema(const Series *series, const Style *style, const Style *options,
                             Coordinates *coordinates, Error *error) MUST_CHECK;

// Chooses among the candidates, which `table` must hold, by leaving out row counters. Refuses a
// flag or an id.
bool coordinates_from_rows(const Series *series, const Table *table, const Reporter *reporter,
                           Coordinates *coordinates, Error *error) MUST_CHECK;

// Whether their names say longitude and latitude.
bool coordinates_are_degrees(const Column *x, const Column *y);
