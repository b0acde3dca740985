// What one thread needs to turn frames into files: a back end, a writer and an output.
#pragma once

#include "cmd/drawing.h"
#include "cmd/frames/queue.h"
#include "cmd/frames/stats.h"
#include "cmd/frames/turns.h"
#include "formats/io/output.h"

typedef struct {
    const OutputPlan *plan;
    Film *film;
    Drawing drawing; // with this worker's pool and share of the memory
    FrameTurns *turns;
    Output *stream; // shared by all workers; NULL where each frame has its file

    // The rest starts out zeroed.
    Backend *backend;
    Writer *writer;
    StageTotals totals;
    double starting; // seconds that the back end took to open

    Output *output;    // where the current frame's bytes go; NULL until its turn on a stream
    uint64_t position; // the current frame's
    double sink_seconds;
    uint8_t *held; // its bytes, while earlier frames have the stream
    size_t held_size, held_capacity;
} FrameWorker;

// On a stream, this returns only after all earlier frames were written.
bool worker_render(FrameWorker *worker, const QueuedFrame *queued, Error *error) MUST_CHECK;

void worker_close(FrameWorker *worker);
