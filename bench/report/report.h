// A benchmark's results as text for people, or as JSON for scripts.
//
// These write to the caller's stream, and leave its errors for the caller to find with ferror().
#pragma once

#include <stdio.h>

#include "bench/bench.h"

void report_machine(FILE *out, const BenchMachine *machine, const char *version);

// An aligned table of one suite's rows, with the reasons for those that have no time beneath it.
void report_table(FILE *out, BenchResults results);

bool report_json(FILE *out, const BenchMachine *machine, const char *version, BenchResults results,
                 Error *error) MUST_CHECK;
