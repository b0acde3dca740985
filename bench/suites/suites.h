#pragma once

#include "bench/harness.h"

extern const Suite saxpy_suite;
extern const Suite scan_suite;
extern const Suite find_repeats_suite;
extern const Suite render_suite;
extern const Suite pipeline_suite;
