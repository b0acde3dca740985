// Opening a back end by kind, `auto` included.
//
// A job makes one Chooser, tells it what it learns, and opens any number of back ends from it. They
// share one decision and one start of CUDA. Every function may be called from any thread.
#pragma once

#include "kernels/auto/starter.h"

BEGIN_C_API

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_CPU, BACKEND_SERIAL } BackendKind;
enum { BACKEND_KIND_COUNT = BACKEND_SERIAL + 1 };

// As --backend spells them.
extern const char *const BACKEND_KIND_NAMES[BACKEND_KIND_COUNT];

// The way to a GPU, which tests replace.
typedef struct {
    GpuStart *start;
    BackendOpen *open;
    bool (*seems_present)(void);
} GpuAccess;

typedef struct {
    BackendKind kind;
    BackendOptions backend;
    unsigned cores;           // how many threads the whole job keeps busy
    const Reporter *reporter; // is warned, once, of a GPU that `auto` wanted and that failed
    const GpuAccess *gpu;     // NULL for the real one
} ChooserOptions;

typedef struct Chooser Chooser;

// For BACKEND_GPU this starts CUDA in the background, so call it before reading the input.
Chooser *chooser_create(const ChooserOptions *options, Error *error) MUST_CHECK;

// Close its back ends first. Waits for a start of CUDA that is still under way. Accepts NULL.
void chooser_destroy(Chooser *chooser);

// Optional, before the input is read: its size in all, and the pixels of one frame if they are
// known (else 0). A job that is sure to be heavy starts CUDA in the background.
void chooser_expect_input(Chooser *chooser, uint64_t bytes, uint64_t pixels);

// Measures generated and moving rows on the GPU, once that pays. It serves one thread, until
// chooser_expect_frames() is called.
LayerMeasurer chooser_measurer(Chooser *chooser);

// Decides `auto` from a sample of one frame and the number of frames that this process will draw,
// 0 if that is unknown. Only the first call counts. Without one, the first frame drawn stands in.
// A film that grows heavier may still move to the GPU.
void chooser_expect_frames(Chooser *chooser, const Frame *frame, uint64_t frames);

// Under `auto`, the back end never fails because of the GPU: it carries on with the CPU. Its `name`
// is that of the renderer that drew last.
Backend *chooser_open(Chooser *chooser, const BackendOptions *options, Error *error) MUST_CHECK;

typedef struct {
    const char *name; // "cpu", "gpu", "serial", or "cpu and gpu" where both have drawn
    char reason[512]; // a phrase for the user, on one line
} Choice;

// What has been used so far, and why.
Choice chooser_choice(Chooser *chooser);

END_C_API
