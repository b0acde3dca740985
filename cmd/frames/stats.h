// Where a render's time went.
#pragma once

#include "kernels/choose.h"

typedef enum { STAGE_READ, STAGE_DRAW, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT } Stage;

typedef struct {
    double seconds[STAGE_COUNT];
    uint64_t frames, circles, bytes;
} StageTotals;

typedef struct {
    double opening;  // seconds spent opening the inputs and settling the view and colours
    double starting; // the longest that a back end took to open, the start of CUDA included
    double total;
    StageTotals totals; // summed over the workers
    uint64_t skipped;
    unsigned workers, threads;
    bool is_stream;
} RenderStats;

// To standard error.
void stats_print(const RenderStats *stats, const Choice *choice);
