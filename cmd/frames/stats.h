// Where a render's time went.
#pragma once

#include "kernels/choose.h"

typedef enum { STAGE_READ, STAGE_DRAW, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT } Stage;

typedef struct {
    double seconds[STAGE_COUNT];
    uint64_t frames, circles, bytes;
} Tally;

typedef struct {
    double opening;  // seconds spent opening the inputs and settling the view and colours
    double starting; // the longest that a back end took to open, the start of CUDA included
    double total;
    Tally tally; // summed over the lanes
    uint64_t skipped;
    unsigned lanes, threads;
    bool is_stream;
} Stats;

void tally_add(Tally *sum, const Tally *part);

// To standard error.
void stats_print(const Stats *stats, const Choice *choice);
