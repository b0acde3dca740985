// A trial of the whole way from an input to a PNG file, with the stages one after another.
#pragma once

#include "bench/bench.h"
#include "bench/trial.h"

// The trial's stages, in the order of its stage_ms.
typedef enum { STAGE_READ, STAGE_DRAW, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT } Stage;

typedef struct FileJob {
    const BenchOptions *options;
    const char *input, *output;
    BackendOpen *open_backend;
} FileJob;

// Its outcome is the picture that libpng reads back from the file.
TrialOpen file_trial_open;
