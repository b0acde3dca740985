// Verifying and timing one trial.
#pragma once

#include "bench/harness.h"

// Fills in the times of `rows`: first the whole run's, then those of the trial's stages. Fails if
// the trial does, or if its result is wrong.
bool sample_trial(Trial *trial, const Case *work, const BenchOptions *options, Row *rows,
                  size_t row_count, Error *error) MUST_CHECK;
