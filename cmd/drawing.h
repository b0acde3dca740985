// The options that choose a back end, for render and check.
#pragma once

#include "cmd/job.h"
#include "kernels/choose.h"

extern const OptionGroup drawing_options; // --backend, --device, --memory, --exact

typedef struct {
    Chooser *chooser;
    BackendOptions options; // with the job's pool and all of its memory
} Drawing;

// Call it before the input is read, so that CUDA can start meanwhile if it is needed. Without
// --device, a process takes GPU number `local_rank`, modulo the number on its machine. Release the
// chooser whether or not this succeeds.
bool drawing_prepare(Drawing *drawing, const Arguments *arguments, const Job *job,
                     unsigned local_rank, Error *error) MUST_CHECK;
