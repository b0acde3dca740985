// One line of a benchmark's results.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { ROW_MEASURED, ROW_SKIPPED, ROW_FAILED } RowState;
typedef enum { UNIT_NONE, UNIT_BYTES, UNIT_CIRCLES, UNIT_FRAMES } Unit;

// Rows of a case are compared with its peer and its limit in the same league only.
typedef enum { LEAGUE_NONE, LEAGUE_DEVICE, LEAGUE_BUS, LEAGUE_HOST } League;
typedef enum { PART_ENTRANT, PART_PEER, PART_LIMIT } Part;

typedef struct {
    const char *variant; // "circler" for the shipped code
    const char *backend;
    League league;
    Part part;
} Contender;

typedef struct {
    const char *suite;
    char *case_name;
    Contender contender;
    Unit unit;
    double amount; // of work in one run

    RowState state;
    char *reason; // why it was skipped or failed
    unsigned repeats;
    double ms, min_ms, max_ms; // `ms` is the median
} Row;

typedef struct {
    Row *items; // the rows of a suite, and of a case, are together
    size_t count;
} Rows;

// Each of these is 0 where it does not apply.

// Units a second.
double row_rate(const Row *row);
// The row's rate over its limit's, or the limit's time over the row's where the limit does no
// work. A limit that does no work holds for every case of its suite.
double row_share_of_limit(Rows rows, const Row *row);
// How many times as fast as the fastest peer.
double row_ratio_to_peer(Rows rows, const Row *row);
