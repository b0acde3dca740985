// Draws and writes a plan's frames, several at once. It speaks only through the plan's reporter.
//
// Each thread takes the next frame from the film and sees it through to its file. Only taking, and
// writing to a stream, happen one frame at a time; so all stages overlap with no queue between
// them, and memory holds at most one frame for each thread. A single frame gets all the threads
// instead.
#pragma once

#include "cmd/drawing.h"
#include "cmd/frames/plan.h"
#include "cmd/frames/stats.h"

typedef enum {
    PIPELINE_DONE,
    PIPELINE_FAILED,
    // Failed, while a thread still waits for a pipe's writer. That thread uses the film and the
    // plan, so the caller can only end the process.
    PIPELINE_STALLED,
} PipelineResult;

// Stops at the first frame that fails, and names it. Frames before it are finished.
// Fills in all of `stats` but `opening` and `total`.
PipelineResult pipeline_run(const OutputPlan *plan, Film *film, const Drawing *drawing,
                            RenderStats *stats, Error *error) MUST_CHECK;
