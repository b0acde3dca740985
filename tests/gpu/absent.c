// Lets the GPU tests link in a build without CUDA. They skip before they reach any of these.
#include "kernels/cuda/resident.h"

static bool refuse(const void *unused, Error *error) {
    (void)unused;
    return error_set(error, "built without CUDA");
}

ResidentFrame *resident_open(const Frame *frame, const BackendOptions *options, bool *is_unfit,
                             Error *error) {
    (void)options;
    *is_unfit = false;
    refuse(frame, error);
    return NULL;
}

void resident_close(ResidentFrame *resident) {
    (void)resident;
}

bool resident_upload(ResidentFrame *resident, Error *error) {
    return refuse(resident, error);
}

bool resident_draw(ResidentFrame *resident, Error *error) {
    return refuse(resident, error);
}

bool resident_download(ResidentFrame *resident, Image *image, Error *error) {
    (void)image;
    return refuse(resident, error);
}
