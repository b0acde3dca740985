// A workload of the whole way from an input to a PNG file, with the stages one after another.
#pragma once

#include "bench/bench.h"
#include "bench/workload.h"

// The workload's stages, in the order of its stage_ms.
typedef enum {
    FILE_STAGE_READ,
    FILE_STAGE_DRAW,
    FILE_STAGE_ENCODE,
    FILE_STAGE_WRITE,
    FILE_STAGE_COUNT
} FileStage;

typedef struct FileJob {
    const BenchOptions *options;
    const char *input, *output;
    BackendOpen *open_backend;
} FileJob;

// Its output is the picture that libpng reads back from the file.
WorkloadOpen file_workload_open;
