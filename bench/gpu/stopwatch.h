// Times a trial's device work with CUDA events.
//
// A gate holds the stream until both events and all the work between them are queued, so the time
// that the host takes to launch kernels is not counted, for any variant.
#pragma once

#include "bench/trial.h"

BEGIN_C_API

typedef struct Stopwatch Stopwatch;

Stopwatch *stopwatch_open(Error *error);
// Accepts NULL.
void stopwatch_close(Stopwatch *stopwatch);

// The trial must have run before, since loading a kernel can wait for the gate.
bool stopwatch_time(Stopwatch *stopwatch, Trial *trial, double *ms, Error *error) MUST_CHECK;

END_C_API
