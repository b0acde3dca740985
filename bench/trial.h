// One way of solving a problem, set up so that it can be verified and then timed again and again.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

// The input of a trial: a frame, arrays of four-byte values, or a job from file to file. It
// outlives the trial.
typedef struct {
    BackendOptions options;
    const Frame *frame;
    const void *values, *addends; // SAXPY's x and y; the other primitives have values only
    size_t length;
    const struct FileJob *job;
} Problem;

// The output of a trial, on the host: a picture, or an array of four-byte values.
typedef struct {
    Image image;
    const void *values;
    size_t length;
} Outcome;

enum { MOST_STAGES = 4 };

typedef struct Trial Trial;
struct Trial {
    // Before every run, and not timed: renews the input and spoils what the last run left.
    bool (*prepare)(Trial *trial, Error *error);
    bool (*run)(Trial *trial, Error *error);
    // Waits for the run. The outcome lasts until the next call.
    bool (*fetch)(Trial *trial, Outcome *outcome, Error *error);
    void (*close)(Trial *trial);
    // The cudaStream_t on which `run` only queues its work. With NULL, `run` returns when the work
    // is done, and the host's clock times it.
    void *stream;
    // Where `run` has stages that it times itself: the last run's.
    const double *stage_ms;
};

typedef struct {
    Error error;
    bool is_unfit; // nothing is wrong, but the design or the device cannot hold this problem
} Refusal;

typedef Trial *TrialOpen(const Problem *problem, Refusal *refusal);

#define SAXPY_SCALE 2.0F

// Every byte of a spoiled output. No input pattern leads to it.
enum { SPOILED_BYTE = 0xA5 };

END_C_API
