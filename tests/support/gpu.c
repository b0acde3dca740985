#include "tests/support/gpu.h"

#include "kernels/gpu.h"

bool gpu_is_present(void) {
    int count = 0;
    Error error;
    return gpu_count(&count, &error);
}

void require_gpu(void) {
    int count = 0;
    Error error;
    if (!gpu_count(&count, &error))
        test_skip_unless_required("CIRCLER_REQUIRE_GPU", error.message);
}
