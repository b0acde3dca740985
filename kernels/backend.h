// What every renderer offers: a frame in, bands of finished pixels out.
#pragma once

#include "kernels/core/band.h"
#include "kernels/core/error.h"
#include "kernels/core/frame.h"
#include "kernels/core/pool.h"

BEGIN_C_API

#define BACKEND_LEAST_MEMORY ((size_t)32 << 20)

typedef struct {
    Pool *pool;        // borrowed; NULL works on the calling thread
    size_t memory;     // a cap on working memory, at least BACKEND_LEAST_MEMORY; 0 for the default
    int device;        // which GPU
    bool exact;        // visit hidden circles too
    bool may_compress; // the caller takes compressed bands as well as pixels
} BackendOptions;

// One thread uses a back end at a time. Several may be open at once, on one GPU too, where their
// copies and kernels overlap.
typedef struct Backend Backend;
struct Backend {
    const char *name;
    // Draws rows from `first_row` down, as many as fit in memory: all of them, for most pictures.
    // What the band points to is the back end's, and lasts until its next call. A call that starts
    // at the row where the last one ended must be for the same frame.
    bool (*draw)(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                 Error *error);
    void (*close)(Backend *backend);
    // As LayerMeasurer's. NULL in a back end that runs on the host.
    bool (*measure)(Backend *backend, const Layer *layer, size_t index, RowStatistics *statistics,
                    Error *error);
};

typedef Backend *BackendOpen(const BackendOptions *options, Error *error);

BackendOpen serial_backend_open;
BackendOpen cpu_backend_open;
BackendOpen gpu_backend_open;

// Draws every band into one image, with a back end that may not compress. The caller frees its
// pixels.
bool backend_draw_whole(Backend *backend, const Frame *frame, Image *image,
                        Error *error) MUST_CHECK;

// Accepts NULL.
void backend_close(Backend *backend);

END_C_API
