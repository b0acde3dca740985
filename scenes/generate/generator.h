// Circles that are computed when they are read, so that any number of them takes no memory.
#pragma once

#include "formats/read/series.h"
#include "scenes/generate/program.h"

// A column for each variable of a finished program. It takes the program over, even when it fails,
// and borrows `name`.
Series *generator_open(Program *program, const char *name, Error *error) MUST_CHECK;
