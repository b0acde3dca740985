// For tests that need a GPU, or its absence.
#pragma once

#include "tests/support/testing.h"

bool gpu_is_present(void);

// Skips the test where there is no GPU, saying why; fails it where $CIRCLER_REQUIRE_GPU is set.
void require_gpu(void);
