// One thread's way from a frame to its file: a back end, a writer and an output.
#pragma once

#include "cmd/drawing.h"
#include "cmd/frames/feed.h"
#include "cmd/frames/stats.h"
#include "cmd/frames/turns.h"
#include "formats/io/output.h"

typedef struct {
    const Plan *plan;
    Drawing drawing; // with this lane's pool and share of the memory
    Turns *turns;
    Output *stream; // shared by all lanes; NULL where each frame has its file

    // The rest starts out zeroed.
    Backend *backend;
    Writer *writer;
    Tally tally;
    double starting; // seconds that the back end took to open

    Output *output;    // where the current frame's bytes go; NULL until its turn on a stream
    uint64_t position; // the current frame's
    double sink_seconds;
    uint8_t *spool; // its bytes, while earlier frames have the stream
    size_t spooled, spool_capacity;
} Lane;

// On a stream, this returns only after all earlier frames were written.
bool lane_render(Lane *lane, const Take *take, Error *error) MUST_CHECK;

void lane_close(Lane *lane);
