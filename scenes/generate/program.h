// A generator's formulas as a list of operations, each of which runs over a block of circles.
//
// Every circle of a pass draws equally many random numbers, so its place in the stream is known,
// and any range of circles can be computed without those before it.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"
#include "kernels/core/vectors.h"

enum {
    PROGRAM_MAX_STEPS = 4096,
    PROGRAM_MAX_VARIABLES = 64,
    PROGRAM_MAX_PASSES = 8,
    PROGRAM_MAX_DRAWS = 64, // for one circle in one pass
    PROGRAM_SLOTS = 128,    // values that may be needed at one time
    VARIABLE_NAME_SIZE = 32,
};

typedef enum {
    OP_CONSTANT,
    OP_INDEX,
    OP_FRAME,
    OP_STORED,     // variable `item` as a sort left it
    OP_BEGIN_PASS, // makes the block's random words for pass `item`
    OP_DRAW,       // the `item`th of each circle's words
    OP_IN_PASS,    // whether pass `item` includes the circle
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_NEGATE,
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_IF,
    OP_MIN,
    OP_MAX,
    OP_CLAMP,
    OP_MIX,
    OP_ABS,
    OP_FLOOR,
    OP_SQRT,
    OP_HYPOT,
    OP_SIN,
    OP_COS,
    OP_ATAN2,
    OP_EXP,
    OP_LOG,
    OP_NOISE,
    OP_NORMAL, // from two draws
} Operation;

// A step's place in its program. Step 0 is the constant NaN, and stands for inputs not used.
typedef uint16_t StepId;

typedef struct {
    Operation operation;
    StepId inputs[3];
    uint8_t item;
    uint8_t slot; // where its result is kept
    bool depends_on_frame;
    double constant;
} Step;

typedef struct {
    char name[VARIABLE_NAME_SIZE];
    StepId step;    // that gives its latest value
    double *stored; // by a sort, or NULL
} Variable;

typedef struct {
    uint64_t from;         // the first circle
    uint64_t random_start; // that circle's place in the stream
    size_t draws;          // for each circle
} Pass;

typedef struct {
    uint64_t count;
    uint64_t grid_columns; // 0 where the circles are no grid
    uint64_t frames;       // 0 where the scene states no length
    double fps;
    uint32_t seed;
    bool is_single; // each result is rounded to float32
} ProgramSetup;

typedef struct {
    ProgramSetup setup;
    Vectors vectors;
    Step *steps;
    size_t step_count, step_capacity;
    Variable variables[PROGRAM_MAX_VARIABLES];
    size_t variable_count;
    Pass passes[PROGRAM_MAX_PASSES];
    size_t pass_count;
    StepId pass_step; // the OP_BEGIN_PASS of the last pass
} Program;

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

// NULL where there is none.
const Variable *program_variable(const Program *program, const char *name);

bool program_depends_on_frame(const Program *program);

// Reorders the circles made so far by one of their variables, stably. It stores them all.
bool program_sort(Program *program, const Variable *key, bool falling, Error *error) MUST_CHECK;

// Gives each step its slot. Call it before program_run().
bool program_finish(Program *program, Error *error) MUST_CHECK;

// Writes `variables[i]` of circles [first, first + count) to `values[i]`. Any thread may call it.
void program_run(const Program *program, uint64_t frame, uint64_t first, size_t count,
                 const size_t *variables, size_t variable_count, double *const *values);
