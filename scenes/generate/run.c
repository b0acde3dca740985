#include "kernels/core/portable_math.h"
#include "scenes/generate/program.h"
#include "scenes/generate/random.h"

enum { BLOCK = 128 }; // long enough to hide the dispatch, short enough for the first cache

typedef struct {
    _Alignas(64) double slots[PROGRAM_SLOTS][BLOCK];
    uint32_t buffer[RANDOM_LAG + BLOCK * PROGRAM_MAX_DRAWS]; // for random_fill()
    size_t draws;                                            // words in it for each circle
    RandomStream streams[PROGRAM_MAX_PASSES];
    bool has_stream[PROGRAM_MAX_PASSES];
    bool needed[PROGRAM_MAX_STEPS];
    const Program *program;
    uint64_t frame, first;
    size_t count; // the rest of the block is computed too, and ignored
} Machine;

static void begin_pass(Machine *machine, size_t index) {
    const Pass *pass = &machine->program->passes[index];
    const uint64_t start = MAX_OF(machine->first, pass->from);
    const size_t idle = (size_t)MIN_OF(start - machine->first, BLOCK);
    machine->draws = pass->draws;
    memset(machine->buffer + RANDOM_LAG, 0, idle * pass->draws * sizeof(uint32_t));
    if (idle == BLOCK)
        return;
    if (!machine->has_stream[index])
        machine->streams[index] = random_at(
            machine->program->setup.seed, pass->random_start + (start - pass->from) * pass->draws);
    machine->has_stream[index] = true;
    random_fill(&machine->streams[index], machine->buffer + idle * pass->draws,
                (BLOCK - idle) * pass->draws);
}

SHARED_INLINE double clamp(double value, double low, double high) {
    const double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

// Reading both before choosing is what lets the loop be vectorised.
SHARED_INLINE double choose(double condition, double first, double second) {
    const uint64_t mask = condition != 0 ? UINT64_MAX : 0;
    return double_of_bits((bits_of_double(first) & mask) | (bits_of_double(second) & ~mask));
}

// Box and Muller's transform. Half a step of the generator keeps the logarithm finite.
SHARED_INLINE double normal(double first, double second) {
    const double size = sqrt(-2 * portable_log(clamp(first, 0x1p-32, 1)));
    return size * portable_cos(2 * M_PI * second);
}

SHARED_INLINE double rounded(double value, bool is_single) {
    return is_single ? (double)(float)value : value;
}

SHARED_INLINE void draw(const Machine *machine, size_t item, int32_t *restrict out) {
    const uint32_t *words = machine->buffer + RANDOM_LAG + item;
#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i++)
        out[i] = (int32_t)(words[i * machine->draws] >> 1);
}

#define EACH(value)                                                                                \
    for (int i = 0; i < BLOCK; i++)                                                                \
        out[i] = rounded(value, is_single);                                                        \
    break

// clang-format off
SHARED_INLINE void calculate(Operation operation, uint32_t salt, bool is_single,
                             double *restrict out, const double *restrict a,
                             const double *restrict b, const double *restrict c) {
    switch (operation) {
    case OP_ADD:      EACH(a[i] + b[i]);
    case OP_SUBTRACT: EACH(a[i] - b[i]);
    case OP_MULTIPLY: EACH(a[i] * b[i]);
    case OP_DIVIDE:   EACH(a[i] / b[i]);
    case OP_MODULO:   EACH(a[i] - b[i] * floor(a[i] / b[i]));
    case OP_POWER:    EACH(portable_pow(a[i], b[i]));
    case OP_NEGATE:   EACH(-a[i]);
    case OP_LESS:     EACH(a[i] < b[i] ? 1.0 : 0.0);
    case OP_AT_MOST:  EACH(a[i] <= b[i] ? 1.0 : 0.0);
    case OP_EQUAL:    EACH(a[i] == b[i] ? 1.0 : 0.0);
    case OP_UNEQUAL:  EACH(a[i] != b[i] ? 1.0 : 0.0);
    case OP_IF:       EACH(choose(a[i], b[i], c[i]));
    case OP_MIN:      EACH(b[i] < a[i] ? b[i] : a[i]);
    case OP_MAX:      EACH(b[i] > a[i] ? b[i] : a[i]);
    case OP_CLAMP:    EACH(clamp(a[i], b[i], c[i]));
    case OP_MIX:      EACH(a[i] + (b[i] - a[i]) * c[i]);
    case OP_ABS:      EACH(fabs(a[i]));
    case OP_FLOOR:    EACH(floor(a[i]));
    case OP_SQRT:     EACH(sqrt(a[i]));
    case OP_HYPOT:    EACH(sqrt(a[i] * a[i] + b[i] * b[i]));
    case OP_SIN:      EACH(portable_sin(a[i]));
    case OP_COS:      EACH(portable_cos(a[i]));
    case OP_ATAN2:    EACH(portable_atan2(a[i], b[i]));
    case OP_EXP:      EACH(portable_exp(a[i]));
    case OP_LOG:      EACH(portable_log(a[i]));
    case OP_NOISE:    EACH(portable_noise(salt, a[i], b[i]));
    default:          EACH(normal(a[i], b[i]));
    }
}

// The steps that compute from no other step.
SHARED_INLINE void fetch(const Machine *machine, const Step *step, bool is_single,
                         double *restrict out) {
    const Program *program = machine->program;
    int32_t draws[BLOCK];
    const double first = (double)machine->first;
    switch (step->operation) {
    case OP_CONSTANT: EACH(step->constant);
    case OP_INDEX:    EACH(first + i);
    case OP_FRAME:    EACH((double)machine->frame);
    case OP_DRAW:     draw(machine, step->item, draws); EACH(draws[i] * 0x1p-31);
    case OP_IN_PASS:  EACH(first + i >= (double)program->passes[step->item].from ? 1.0 : 0.0);
    default:
        memset(out, 0, BLOCK * sizeof *out);
        memcpy(out, program->variables[step->item].stored + machine->first,
               machine->count * sizeof *out);
    }
}
// clang-format on

SHARED_INLINE void run_steps(Machine *machine, bool is_single) {
    const Program *program = machine->program;
    const uint32_t salt = salt_of_seed(program->setup.seed);
    for (size_t id = 0; id < program->step_count; id++) {
        const Step *step = &program->steps[id];
        double *out = machine->slots[step->slot];
        if (!machine->needed[id])
            continue;
        if (step->operation == OP_BEGIN_PASS) {
            begin_pass(machine, step->item);
            continue;
        }
        if (step->operation < OP_ADD)
            fetch(machine, step, is_single, out);
        else
            calculate(step->operation, salt, is_single, out,
                      machine->slots[program->steps[step->inputs[0]].slot],
                      machine->slots[program->steps[step->inputs[1]].slot],
                      machine->slots[program->steps[step->inputs[2]].slot]);
    }
}

SHARED_INLINE void run_block(Machine *machine) {
    if (machine->program->setup.is_single)
        run_steps(machine, true);
    else
        run_steps(machine, false);
}

VECTOR_VARIANTS(RUN_BLOCK, run_block);

static void mark_needed(Machine *machine, const size_t *variables, size_t variable_count) {
    const Program *program = machine->program;
    memset(machine->needed, 0, program->step_count * sizeof *machine->needed);
    for (size_t i = 0; i < variable_count; i++)
        machine->needed[program->variables[variables[i]].step] = true;
    for (size_t id = program->step_count; id-- > 0;)
        for (size_t input = 0; machine->needed[id] && input < 3; input++)
            machine->needed[program->steps[id].inputs[input]] = true;
}

void program_run(const Program *program, uint64_t frame, uint64_t first, size_t count,
                 const size_t *variables, size_t variable_count, double *const *values) {
    Machine machine; // too large to clear for each call
    machine.program = program;
    machine.frame = frame;
    machine.draws = 0;
    memset(machine.has_stream, 0, sizeof machine.has_stream);
    mark_needed(&machine, variables, variable_count);
    for (size_t done = 0; done < count; done += BLOCK) {
        machine.first = first + done;
        machine.count = MIN_OF(count - done, BLOCK);
        RUN_BLOCK[program->vectors](&machine);
        for (size_t i = 0; i < variable_count; i++) {
            const Step *step = &program->steps[program->variables[variables[i]].step];
            memcpy(values[i] + done, machine.slots[step->slot], machine.count * sizeof(double));
        }
    }
}
