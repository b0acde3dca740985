// The GPU renderer without its transfers, for measuring: a frame whose circles are all on the
// device, drawn by the same slabs and launches as gpu_backend_open()'s into pixels that stay there.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

typedef struct ResidentFrame ResidentFrame;

// Allocates, and reads the frame's circles into pinned memory. `frame` must outlive the result.
// `is_unfit` tells whether a failure was only for want of room.
ResidentFrame *resident_open(const Frame *frame, const BackendOptions *options, bool *is_unfit,
                             Error *error);
// Accepts NULL.
void resident_close(ResidentFrame *resident);

// The cudaStream_t that the next three use.
void *resident_stream(const ResidentFrame *resident);

// Queues a fresh copy of the circles, and overwrites all that an earlier draw left on the device.
bool resident_upload(ResidentFrame *resident, Error *error) MUST_CHECK;

// Queues all device work from circles to finished pixels, without waiting for it.
bool resident_draw(ResidentFrame *resident, Error *error) MUST_CHECK;

// Waits for the pixels, which last until the next call.
bool resident_download(ResidentFrame *resident, Image *image, Error *error) MUST_CHECK;

END_C_API
