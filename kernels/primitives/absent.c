// Stands in for primitives.cu in a build without CUDA.
#include "kernels/primitives/primitives.h"

static bool refuse(Error *error) {
    return error_set(error, "this circler was built without CUDA");
}

size_t scan_scratch_bytes(size_t length) {
    (void)length;
    return 0;
}

// NOLINTBEGIN(readability-non-const-parameter): the header fixes these signatures
bool primitive_saxpy(float scale, const float *x, const float *y, float *out, size_t length,
                     void *stream, Error *error) {
    (void)scale, (void)x, (void)y, (void)out, (void)length, (void)stream;
    return refuse(error);
}

bool primitive_scan(const int32_t *in, int32_t *out, size_t length, ScanScratch *scratch,
                    void *stream, Error *error) {
    (void)in, (void)out, (void)length, (void)scratch, (void)stream;
    return refuse(error);
}

bool primitive_find_repeats(const int32_t *in, size_t length, int32_t *indices, uint32_t *count,
                            ScanScratch *scratch, void *stream, Error *error) {
    (void)in, (void)length, (void)indices, (void)count, (void)scratch, (void)stream;
    return refuse(error);
}
// NOLINTEND(readability-non-const-parameter)
