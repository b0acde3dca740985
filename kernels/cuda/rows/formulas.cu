// Splits a generator's steps by what they depend on, so that none runs more often than it must:
//   uniform   on no row: the host computes it, once a frame
//   fixed     on the row alone: the device computes it once, and keeps what later steps need
//   changing  on the row and the frame
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"
#include "kernels/cuda/rows/interpreter.cuh"
#include "kernels/cuda/rows/table.cuh"

enum class Dependence : uint8_t { UNIFORM, FIXED, CHANGING };

struct StepPlan {
    bool is_needed;
    Dependence dependence;
    bool is_kept;       // in an array: it is a wanted column, or a changing step reads it
    uint16_t array;     // among those of its dependence
    size_t input_bytes; // a row's, in the inputs before this step's own
    double value;       // of a uniform step
    // While instructions are written:
    uint8_t slot;
    uint16_t last_reader;
};

namespace {

// The buffer of inputs starts with the random source.
constexpr size_t INPUTS_OFFSET = ROUND_UP(sizeof(RandomSource), sizeof(double));

// The bytes a row that a step reads from outside: a pass's random words, or a sorted value.
size_t input_size(const Program &program, const Step &step) {
    if (step.operation == OP_BEGIN_PASS)
        return program.passes[step.item].draws * sizeof(uint32_t);
    return step.operation == OP_STORED ? sizeof(double) : 0;
}

bool is_calculated(const Step &step) {
    return step.operation >= OP_ADD;
}

Dependence dependence_of(const Step &step, const StepPlan *plans) {
    bool has_rows = step.operation == OP_INDEX || step.operation == OP_STORED ||
                    step.operation == OP_DRAW || step.operation == OP_IN_PASS;
    for (const StepId input : step.inputs)
        has_rows |= is_calculated(step) && plans[input].dependence != Dependence::UNIFORM;
    if (!has_rows)
        return Dependence::UNIFORM;
    return step.depends_on_frame ? Dependence::CHANGING : Dependence::FIXED;
}

void plan_steps(DeviceTable &self) {
    const Program &program = *self.table->program;
    GeneratedColumns &generated = self.generated;
    StepPlan *plans = generated.steps;
    bool needed[PROGRAM_MAX_STEPS];
    program_mark_needed(&program, self.wanted.items, self.wanted.count, needed);
    generated.fixed_count = generated.changing_count = generated.input_bytes = 0;
    for (size_t id = 0; id < program.step_count; id++) {
        const Step &step = program.steps[id];
        plans[id].is_needed = needed[id];
        plans[id].dependence = dependence_of(step, plans);
        plans[id].input_bytes = generated.input_bytes;
        generated.input_bytes += needed[id] ? input_size(program, step) : 0;
        for (const StepId input : step.inputs)
            plans[input].is_kept |= needed[id] && plans[id].dependence == Dependence::CHANGING &&
                                    plans[input].dependence == Dependence::FIXED;
    }
    for (size_t i = 0; i < self.wanted.count; i++)
        plans[program.variables[self.wanted.items[i]].step].is_kept = true;
    for (StepPlan *plan = plans; plan < plans + program.step_count; plan++)
        if (plan->is_kept && plan->dependence != Dependence::UNIFORM)
            plan->array = static_cast<uint16_t>(plan->dependence == Dependence::FIXED
                                                    ? generated.fixed_count++
                                                    : generated.changing_count++);
}

void compute_uniform_steps(const Table &table, StepPlan *plans) {
    const Program &program = *table.program;
    for (size_t id = 0; id < program.step_count; id++) {
        const Step &step = program.steps[id];
        if (!plans[id].is_needed || plans[id].dependence != Dependence::UNIFORM)
            continue;
        double in[3][STEP_ROWS] = {}, out[STEP_ROWS];
        out[0] = step.operation == OP_FRAME ? static_cast<double>(table.frame) : step.constant;
        for (int input = 0; input < 3; input++)
            in[input][0] = plans[step.inputs[input]].value;
        if (is_calculated(step))
            step_calculate(step.operation, salt_of_seed(program.setup.seed), false, out, in[0],
                           in[1], in[2]);
        plans[id].value = step_round(out[0], program.setup.is_single);
    }
}

RowArray kept_array(const DeviceTable &self, const StepPlan &plan) {
    const RowArrays &arrays =
        plan.dependence == Dependence::FIXED ? self.rows : self.generated.changing;
    return {arrays.address(plan.array * sizeof(double), sizeof(double)), sizeof(double), 0};
}

// Where a step's input lies while the rows from `first` on are computed.
RowArray input_array(const DeviceTable &self, size_t id, uint64_t first) {
    const Program &program = *self.table->program;
    const GeneratedColumns &generated = self.generated;
    const Step &step = program.steps[id];
    const size_t size = input_size(program, step);
    const uintptr_t start = reinterpret_cast<uintptr_t>(generated.inputs.bytes) + INPUTS_OFFSET +
                            generated.steps[id].input_bytes * generated.input_rows;
    return {start - first * size, size,
            step.operation == OP_BEGIN_PASS ? program.passes[step.item].from : 0};
}

Instruction instruction_for(const DeviceTable &self, size_t id, Dependence stage, uint64_t first) {
    const Program &program = *self.table->program;
    const Step &step = program.steps[id];
    const StepPlan *plans = self.generated.steps;
    Instruction instruction = {static_cast<uint32_t>(step.operation), plans[id].slot, {}, {}};
    if (plans[id].dependence != stage) {
        instruction.operation = OP_LOAD;
        instruction.array = kept_array(self, plans[id]);
    } else if (step.operation == OP_STORED) {
        instruction.array = input_array(self, id, first);
    } else if (step.operation == OP_DRAW) {
        instruction.array = input_array(self, step.inputs[0], first);
        instruction.array.address += step.item * sizeof(uint32_t);
    } else if (step.operation == OP_IN_PASS) {
        instruction.array = {0, 0, program.passes[step.item].from};
    } else {
        for (int i = 0; i < 3; i++) {
            const StepPlan &input = plans[step.inputs[i]];
            const bool is_uniform = input.dependence == Dependence::UNIFORM;
            instruction.inputs[i] = is_uniform ? Instruction::CONSTANT : input.slot;
            instruction.constants[i] = input.value;
        }
    }
    return instruction;
}

// Writes the instructions of the fixed or the changing steps, and returns how many there are. A
// slot is free again at its value's last reader, which reads before it writes.
size_t write_instructions(DeviceTable &self, Dependence stage, uint64_t first) {
    const Program &program = *self.table->program;
    GeneratedColumns &generated = self.generated;
    StepPlan *plans = generated.steps;
    const auto runs = [&](size_t id) {
        return plans[id].is_needed && plans[id].dependence == stage;
    };
    for (size_t id = 0; id < program.step_count; id++) {
        plans[id].last_reader = 0;
        for (const StepId input : program.steps[id].inputs)
            plans[input].last_reader =
                runs(id) ? static_cast<uint16_t>(id) : plans[input].last_reader;
    }
    uint16_t busy_until[PROGRAM_SLOTS] = {};
    size_t length = 0;
    generated.slots = 1;
    for (size_t id = 0; id < program.step_count; id++) {
        StepPlan &plan = plans[id];
        if (!runs(id) && (plan.dependence == Dependence::UNIFORM || plan.last_reader == 0))
            continue;
        plan.slot = 0;
        while (busy_until[plan.slot] > id) // the program has shown that one is free
            plan.slot++;
        busy_until[plan.slot] = plan.last_reader;
        generated.slots = MAX_OF(generated.slots, plan.slot + 1U);
        generated.instructions[length++] = instruction_for(self, id, stage, first);
        if (runs(id) && plan.is_kept) {
            Instruction &store = generated.instructions[length++];
            store = {OP_STORE, 0, {plan.slot}, {}};
            store.array = kept_array(self, plan);
        }
    }
    return length;
}

// The copy returns once it has taken its bytes, since they are not pinned.
bool run_stage(DeviceTable &self, cudaStream_t stream, Dependence stage, RowRange rows,
               Error *error) {
    const size_t length = write_instructions(self, stage, rows.first);
    GeneratedColumns &generated = self.generated;
    auto *code = generated.code.at<Instruction>(0);
    return cuda_ok(cudaMemcpyAsync(code, generated.instructions, length * sizeof *code,
                                   cudaMemcpyHostToDevice, stream),
                   "receiving formulas", error) &&
           cuda_ok(launch_instructions(code, length, generated.slots, self.table->program->setup,
                                       rows, stream),
                   "starting formulas", error);
}

void fill_sorted(const void *values, RowRange rows, uint8_t *const *arrays) {
    memcpy(arrays[0], static_cast<const double *>(values) + rows.first,
           rows.count() * sizeof(double));
}

bool load_input(DeviceTable &self, RowContext &context, size_t id, RowRange rows, Error *error) {
    const Program &program = *self.table->program;
    const Step &step = program.steps[id];
    const RowArray array = input_array(self, id, rows.first);
    if (step.operation == OP_STORED)
        return upload_rows(context.uploader,
                           {1,
                            {sizeof(double)},
                            {array.address},
                            fill_sorted,
                            program.variables[step.item].stored},
                           rows, false, error);

    const cudaStream_t stream = context.uploader.stream;
    auto *source = self.generated.inputs.at<RandomSource>(0);
    if (!self.generated.has_random_source &&
        !cuda_ok(cudaMemcpyAsync(source, &program.random, sizeof *source, cudaMemcpyHostToDevice,
                                 stream),
                 "receiving formulas", error))
        return false;
    self.generated.has_random_source = true;
    const FormulaPass &pass = program.passes[step.item];
    const uint64_t first = MAX_OF(rows.first, pass.from);
    return first >= rows.end ||
           cuda_ok(launch_random_words(
                       source, pass.random_start + (first - pass.from) * pass.draws,
                       (rows.end - first) * pass.draws,
                       reinterpret_cast<uint32_t *>(array.address + first * array.stride), stream),
                   "starting formulas", error);
}

bool compute_fixed(DeviceTable &self, RowContext &context, RowRange rows, Error *error) {
    const Program &program = *self.table->program;
    for (size_t id = 0; id < program.step_count; id++)
        if (self.generated.steps[id].is_needed && input_size(program, program.steps[id]) > 0 &&
            !load_input(self, context, id, rows, error))
            return false;
    return run_stage(self, context.uploader.stream, Dependence::FIXED, rows, error);
}

bool plan_program(DeviceTable &self, RowContext &context) {
    const uint64_t rows = self.table->rows;
    const size_t steps = self.table->program->step_count;
    GeneratedColumns &generated = self.generated;
    free(generated.steps);
    free(generated.instructions);
    Error ignored; // the host meets the same want of memory, and reports it
    generated.steps = static_cast<StepPlan *>(memory_zeroed(steps, sizeof(StepPlan), &ignored));
    generated.instructions =
        static_cast<Instruction *>(memory_bulk(2 * steps, sizeof(Instruction), &ignored));
    if (!generated.steps || !generated.instructions)
        return false;
    plan_steps(self);
    for (const Dependence stage : {Dependence::FIXED, Dependence::CHANGING}) {
        write_instructions(self, stage, 0);
        if (generated.slots > MOST_SLOTS)
            return false;
    }
    generated.has_random_source = false;
    generated.input_rows = ROUND_UP(
        MIN_OF(MIN_OF(rows, RUN_ROWS), FORMULA_INPUT_BYTES / MAX_OF(generated.input_bytes, 1)),
        ROW_ALIGNMENT);
    RowMemory &memory = context.memory;
    return memory.reserve(generated.code, 2 * steps * sizeof(Instruction)) &&
           memory.reserve(generated.inputs,
                          INPUTS_OFFSET + generated.input_rows * generated.input_bytes) &&
           generated.changing.reserve(memory, rows, generated.changing_count * sizeof(double),
                                      false, self.is_whole) &&
           self.rows.reserve(memory, rows, generated.fixed_count * sizeof(double), true,
                             self.is_whole);
}

} // namespace

bool generated_bind(DeviceTable &self, RowContext &context, bool is_new, bool is_new_frame) {
    if (is_new && !plan_program(self, context))
        return false;
    if (is_new_frame) {
        self.generated.changing.held = {};
        compute_uniform_steps(*self.table, self.generated.steps);
    }
    return true;
}

bool generated_load(DeviceTable &self, RowContext &context, RowRange rows, Error *error) {
    GeneratedColumns &generated = self.generated;
    const RowRange fixed = generated.fixed_count > 0 ? self.rows.admit(rows) : RowRange{};
    for (uint64_t first = fixed.first; first < fixed.end; first += generated.input_rows)
        if (!compute_fixed(self, context, {first, MIN_OF(first + generated.input_rows, fixed.end)},
                           error))
            return false;
    const RowRange changing =
        generated.changing_count > 0 ? generated.changing.admit(rows) : RowRange{};
    return changing.count() == 0 ||
           run_stage(self, context.uploader.stream, Dependence::CHANGING, changing, error);
}

DeviceColumn generated_column(const DeviceTable &self, size_t column) {
    const StepPlan &plan = self.generated.steps[self.table->program->variables[column].step];
    return plan.dependence == Dependence::UNIFORM
               ? column_of_constant(plan.value)
               : column_at(kept_array(self, plan).address, sizeof(double), DOUBLE_CELL);
}
