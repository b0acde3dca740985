// Builds a Program, step by step.
#pragma once

#include "kernels/core/formula_steps.h"

// Starts the first pass, whose first draw is value `random_start` of the stream.
Program *program_create(const ProgramSetup *setup, uint64_t random_start, Error *error) MUST_CHECK;
void program_destroy(Program *program);

// Starts a pass over the circles from `from` on, which draws where the last one stopped.
bool program_begin_pass(Program *program, uint64_t from, Error *error) MUST_CHECK;

// The place in the stream after the last draw.
uint64_t program_random_end(const Program *program);

// Each adds to the last pass.
bool program_append(Program *program, Step step, StepId *id, Error *error) MUST_CHECK;
bool program_draw(Program *program, StepId *id, Error *error) MUST_CHECK;
bool program_assign(Program *program, const char *name, StepId value, Error *error) MUST_CHECK;

// Adds an assignment such as "x = 0.5 + 0.4 * cos(angle)". The error points into the text.
bool formula_compile(Program *program, const char *text, Error *error) MUST_CHECK;

// NULL where there is none.
const Variable *program_variable(const Program *program, const char *name);

bool program_depends_on_frame(const Program *program);

// Gives each step its slot, after which the program can run.
bool program_finish(Program *program, Error *error) MUST_CHECK;
