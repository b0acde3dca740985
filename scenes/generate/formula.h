// The text of a formula, such as "x = 0.5 + 0.4 * cos(angle)".
#pragma once

#include "scenes/generate/program.h"

// Adds one assignment to the program's last pass. The error points into the text.
bool formula_compile(Program *program, const char *text, Error *error) MUST_CHECK;
