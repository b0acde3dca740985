// Draws and writes a plan's frames, several at once.
//
// Each thread takes the next frame from the film and sees it through to its file. Only taking, and
// writing to a stream, happen one frame at a time; so all stages overlap with no queue between
// them, and memory holds at most one frame for each thread. A single frame gets all the threads
// instead.
#pragma once

#include "cmd/drawing.h"
#include "cmd/frames/plan.h"
#include "cmd/frames/stats.h"

// Stops at the first frame that fails, and names it. Frames before it are finished.
// Fills in all of `stats` but `opening` and `total`.
bool pipeline_run(const Plan *plan, Film *film, const Drawing *drawing, Stats *stats,
                  Error *error) MUST_CHECK;
