// Verifying and timing one trial.
#pragma once

#include "bench/harness.h"

// Fills in the row's times. Fails if the trial does, or if its result is wrong.
bool sample_trial(Trial *trial, const Case *work, const BenchOptions *options, Row *row,
                  Error *error) MUST_CHECK;
