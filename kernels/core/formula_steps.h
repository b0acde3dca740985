// Compiled formulas: a list of steps, and the arithmetic of each, which every back end compiles.
//
// Every circle of a pass draws equally many random numbers, so its place in the stream is known,
// and any range of circles can be computed without those before it.
#pragma once

#include "kernels/core/calendar.h"
#include "kernels/core/portable_math.h"
#include "kernels/core/table.h"

BEGIN_C_API

// A step runs over this many circles at a time, which hides the cost of choosing its operation.
// The CPU's values then still fit in its first cache, and a GPU thread's in its registers.
#ifdef __CUDACC__
enum { STEP_ROWS = 2 };
#else
enum { STEP_ROWS = 128 };
#endif

enum {
    PROGRAM_MAX_STEPS = 4096,
    PROGRAM_MAX_VARIABLES = 64,
    PROGRAM_MAX_INPUTS = 64,
    PROGRAM_MAX_PASSES = 8,
    PROGRAM_MAX_DRAWS = 64, // for one circle in one pass
    PROGRAM_SLOTS = 128,    // values that may be needed at one time
    VARIABLE_NAME_SIZE = 32,
};

// glibc's rand() gives w[n] / 2, where w[n] = w[n - 3] + w[n - 31] modulo 2^32.
enum { RANDOM_SHORT_LAG = 3, RANDOM_LAG = 31, RANDOM_JUMP_BITS = 64 };

// What finds any place in that stream.
typedef struct {
    uint32_t start[RANDOM_LAG]; // the words before the first draw, oldest first
    // w[n + 2^bit] is the sum of jumps[bit][j] * w[n + j]. The last term is 0, and pads a vector.
    uint32_t jumps[RANDOM_JUMP_BITS][RANDOM_LAG + 1];
} RandomSource;

typedef enum {
    OP_CONSTANT,
    OP_INDEX,
    OP_FRAME,
    OP_STORED,     // variable `item` as a sort left it
    OP_BEGIN_PASS, // makes the block's random words for pass `item`
    OP_DRAW,       // the `item`th of each circle's words
    OP_IN_PASS,    // whether pass `item` includes the circle
    OP_INPUT,      // input `item` of a ComputedRows
    OP_TIME,       // of a ComputedRows
    OP_ROW_COUNT,  // of its source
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
    OP_AND,
    OP_OR,
    OP_NOT,
    OP_MISSING,
    OP_UNLESS_MISSING, // the first input, or NaN where one of the others is
    OP_IF,
    OP_MIN,
    OP_MAX,
    OP_CLAMP,
    OP_MIX,
    OP_ABS,
    OP_FLOOR,
    OP_ROUND,
    OP_SQRT,
    OP_HYPOT,
    OP_HYPOT_OF_THREE,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ATAN2,
    OP_EXP,
    OP_LOG,
    OP_LOG10,
    OP_MONTHS_TO_SECONDS,
    OP_ROW_RANDOM, // from a row's number and the number of the call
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
} FormulaPass;

typedef struct {
    uint64_t count;
    uint64_t grid_columns; // 0 where the circles are no grid
    uint64_t frames;       // 0 where the scene states no length
    double fps;
    uint32_t seed;
    bool is_single; // each result is rounded to float32
} ProgramSetup;

// Its variables are the columns of its table.
struct Program {
    ProgramSetup setup;
    Step *steps;
    size_t step_count, step_capacity;
    Variable variables[PROGRAM_MAX_VARIABLES];
    size_t variable_count;
    FormulaPass passes[PROGRAM_MAX_PASSES];
    size_t pass_count;
    StepId pass_step; // the OP_BEGIN_PASS of the last pass
    RandomSource random;
};

// Sets `needed` for the steps that some variables depend on, and clears it for the others.
static inline void program_mark_needed(const Program *program, const size_t *variables,
                                       size_t variable_count, bool *needed) {
    memset(needed, 0, program->step_count * sizeof *needed);
    for (size_t i = 0; i < variable_count; i++)
        needed[program->variables[variables[i]].step] = true;
    for (size_t id = program->step_count; id-- > 0;)
        for (size_t input = 0; needed[id] && input < 3; input++)
            needed[program->steps[id].inputs[input]] = true;
}

SHARED_INLINE double clamp_between(double value, double low, double high) {
    const double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

// Reading both before choosing is what lets the loop be vectorised.
SHARED_INLINE double choose_double(double condition, double first, double second) {
    const uint64_t mask = condition != 0 ? UINT64_MAX : 0;
    return double_of_bits((bits_of_double(first) & mask) | (bits_of_double(second) & ~mask));
}

SHARED_INLINE double unless_missing(double value, double a, double b) {
    return choose_double(fabs(a) + fabs(b) >= 0 ? 1.0 : 0.0, value, (double)NAN);
}

// NaN stands for unknown. One side that is known can settle either of the first two.
SHARED_INLINE double logical_and(double a, double b) {
    return choose_double(a, choose_double(b, unless_missing(1, a, b), 0), 0);
}

SHARED_INLINE double logical_or(double a, double b) {
    const double true_sides = (fabs(a) > 0 ? 1.0 : 0.0) + (fabs(b) > 0 ? 1.0 : 0.0);
    return choose_double(true_sides, 1, unless_missing(0, a, b));
}

SHARED_INLINE double logical_not(double a) {
    return choose_double(a, unless_missing(0, a, a), 1);
}

// Halves go away from zero. Adding a whole half would carry the double just below one half to 1.
SHARED_INLINE double round_half_away(double value) {
    return copysign(floor(fabs(value) + 0x1.fffffffffffffp-2), value);
}

SHARED_INLINE double random_of_row(uint32_t salt, double row, double call) {
    const uint64_t stream = scramble(bits_of_double(call) + salt);
    const uint64_t bits = scramble(stream + bits_of_double(row + ROUNDING_SHIFT));
    return double_of_bits(bits_of_double(1) | bits >> 12) - 1;
}

// Box and Muller's transform. Half a step of the generator keeps the logarithm finite.
SHARED_INLINE double normal_of_draws(double first, double second) {
    const double size = sqrt(-2 * portable_log(clamp_between(first, 0x1p-32, 1)));
    return size * portable_cos(2 * M_PI * second);
}

SHARED_INLINE double draw_of_word(uint32_t word) {
    return (int32_t)(word >> 1) * 0x1p-31;
}

SHARED_INLINE double step_round(double value, bool is_single) {
    return is_single ? (double)(float)value : value;
}

// The body of a case that fills `out`.
#define EACH_ROW(value)                                                                            \
    for (int i = 0; i < STEP_ROWS; i++)                                                            \
        out[i] = step_round(value, is_single);                                                     \
    break

// Runs an operation from OP_ADD on, whose inputs are `a`, `b` and `c`.
// clang-format off
SHARED_INLINE void step_calculate(Operation operation, uint32_t salt, bool is_single,
                                  double *__restrict out, const double *__restrict a,
                                  const double *__restrict b, const double *__restrict c) {
    switch (operation) {
    case OP_ADD:      EACH_ROW(a[i] + b[i]);
    case OP_SUBTRACT: EACH_ROW(a[i] - b[i]);
    case OP_MULTIPLY: EACH_ROW(a[i] * b[i]);
    case OP_DIVIDE:   EACH_ROW(a[i] / b[i]);
    case OP_MODULO:   EACH_ROW(a[i] - b[i] * floor(a[i] / b[i]));
    case OP_POWER:    EACH_ROW(portable_pow(a[i], b[i]));
    case OP_NEGATE:   EACH_ROW(-a[i]);
    case OP_LESS:     EACH_ROW(a[i] < b[i] ? 1.0 : 0.0);
    case OP_AT_MOST:  EACH_ROW(a[i] <= b[i] ? 1.0 : 0.0);
    case OP_EQUAL:    EACH_ROW(a[i] == b[i] ? 1.0 : 0.0);
    case OP_UNEQUAL:  EACH_ROW(a[i] != b[i] ? 1.0 : 0.0);
    case OP_AND:      EACH_ROW(logical_and(a[i], b[i]));
    case OP_OR:       EACH_ROW(logical_or(a[i], b[i]));
    case OP_NOT:      EACH_ROW(logical_not(a[i]));
    case OP_MISSING:  EACH_ROW(isnan(a[i]) ? 1.0 : 0.0);
    case OP_UNLESS_MISSING: EACH_ROW(unless_missing(a[i], b[i], c[i]));
    case OP_IF:       EACH_ROW(choose_double(a[i], b[i], c[i]));
    case OP_MIN:      EACH_ROW(b[i] < a[i] ? b[i] : a[i]);
    case OP_MAX:      EACH_ROW(b[i] > a[i] ? b[i] : a[i]);
    case OP_CLAMP:    EACH_ROW(clamp_between(a[i], b[i], c[i]));
    case OP_MIX:      EACH_ROW(a[i] + (b[i] - a[i]) * c[i]);
    case OP_ABS:      EACH_ROW(fabs(a[i]));
    case OP_FLOOR:    EACH_ROW(floor(a[i]));
    case OP_ROUND:    EACH_ROW(round_half_away(a[i]));
    case OP_SQRT:     EACH_ROW(sqrt(a[i]));
    case OP_HYPOT:    EACH_ROW(sqrt(a[i] * a[i] + b[i] * b[i]));
    case OP_HYPOT_OF_THREE: EACH_ROW(sqrt(a[i] * a[i] + b[i] * b[i] + c[i] * c[i]));
    case OP_SIN:      EACH_ROW(portable_sin(a[i]));
    case OP_COS:      EACH_ROW(portable_cos(a[i]));
    case OP_TAN:      EACH_ROW(portable_tan(a[i]));
    case OP_ATAN2:    EACH_ROW(portable_atan2(a[i], b[i]));
    case OP_EXP:      EACH_ROW(portable_exp(a[i]));
    case OP_LOG:      EACH_ROW(portable_log(a[i]));
    case OP_LOG10:    EACH_ROW(portable_log10(a[i]));
    case OP_MONTHS_TO_SECONDS: EACH_ROW(seconds_of_months(a[i]));
    case OP_ROW_RANDOM: EACH_ROW(random_of_row(salt, a[i], b[i]));
    case OP_NOISE:    EACH_ROW(portable_noise(salt, a[i], b[i]));
    default:          EACH_ROW(normal_of_draws(a[i], b[i]));
    }
}
// clang-format on

END_C_API
