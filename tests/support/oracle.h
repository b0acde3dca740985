// Compares the readers with each format's own Python library.
//
// $CIRCLER_PYTHON has the libraries; `make oracles` installs them. Where it is absent these skip
// the test, or fail it where $CIRCLER_REQUIRE_TOOLS is set.
#pragma once

#include "tests/support/run.h"

const char *oracle_python(void);

// Runs a script of tests/oracles/ in the current folder: run_oracle("parquet.py seeded").
Run run_oracle(const char *command);

// Reads each file that such a run has described by expected.py, and fails at the first difference.
// Returns how many files there were.
size_t assert_reads_as_expected(Run oracle);
