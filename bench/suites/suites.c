#include "bench/suites/suites.h"

const Suite *const bench_suites[SUITE_COUNT] = {&saxpy_suite, &scan_suite, &find_repeats_suite,
                                                &render_suite, &pipeline_suite};
