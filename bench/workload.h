// One way of solving a problem, set up so that it can be verified and then timed again and again.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

// The input of a workload: a frame, arrays of four-byte values, or a job from file to file. It
// outlives the workload.
typedef struct {
    BackendOptions options;
    const Frame *frame;
    const void *values, *addends; // SAXPY's x and y; the other primitives have values only
    size_t length;
    const struct FileJob *job;
} BenchProblem;

// The output of a workload, on the host: a picture, or an array of four-byte values.
typedef struct {
    Image image;
    const void *values;
    size_t length;
} WorkloadOutput;

enum { MOST_STAGES = 4 };

typedef struct Workload Workload;
struct Workload {
    // Before every run, and not timed: renews the input and overwrites the output.
    bool (*prepare)(Workload *workload, Error *error);
    bool (*run)(Workload *workload, Error *error);
    // Waits for the run. The output lasts until the next call.
    bool (*fetch)(Workload *workload, WorkloadOutput *output, Error *error);
    void (*close)(Workload *workload);
    // The cudaStream_t on which `run` only queues its work. With NULL, `run` returns when the work
    // is done, and the host's clock times it.
    void *stream;
    // Where `run` has stages that it times itself: the last run's.
    const double *stage_ms;
};

// Why a workload could not be opened.
typedef struct {
    Error error;
    bool is_unsupported; // nothing is wrong, but the design or the device cannot hold this problem
} WorkloadFailure;

typedef Workload *WorkloadOpen(const BenchProblem *problem, WorkloadFailure *failure);

#define SAXPY_SCALE 2.0F

// What an output is filled with before a run. No input pattern leads to it.
enum { UNWRITTEN_BYTE = 0xA5 };

END_C_API
