// Runs a Program on the host. Its circles are computed when they are read, and take no memory.
#pragma once

#include "formats/read/series.h"
#include "kernels/core/vectors.h"
#include "scenes/tables/program.h"

// Writes `variables[i]` of circles [first, first + count) to `values[i]`. Any thread may call it.
// `vectors` changes only the speed.
void program_run(const Program *program, Vectors vectors, uint64_t frame, uint64_t first,
                 size_t count, const size_t *variables, size_t variable_count,
                 double *const *values);

// Reorders the circles made so far by one of their variables, stably. It stores them all.
bool program_sort(Program *program, const Variable *key, bool falling, Error *error) MUST_CHECK;

// A column for each variable of a finished program. It takes the program over, even when it fails,
// and borrows `name`.
Series *generator_open(Program *program, const char *name, Error *error) MUST_CHECK;
