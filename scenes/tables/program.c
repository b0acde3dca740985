#include "scenes/tables/program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/tables/random.h"

Program *program_create(const ProgramSetup *setup, uint64_t random_start, Error *error) {
    Program *program = memory_zeroed(1, sizeof *program, error);
    if (!program)
        return NULL;
    program->setup = *setup;
    StepId missing = 0;
    if (program_append(program, (Step){.constant = (double)NAN}, &missing, error) &&
        program_begin_pass(program, 0, error)) {
        program->passes[0].random_start = random_start;
        return program;
    }
    program_destroy(program);
    return NULL;
}

void program_destroy(Program *program) {
    if (!program)
        return;
    for (size_t i = 0; i < program->variable_count; i++)
        free(program->variables[i].stored);
    free(program->steps);
    free(program);
}

uint64_t program_random_end(const Program *program) {
    if (program->pass_count == 0)
        return 0;
    const FormulaPass *last = &program->passes[program->pass_count - 1];
    return last->random_start + (program->setup.count - last->from) * last->draws;
}

bool program_begin_pass(Program *program, uint64_t from, Error *error) {
    if (program->pass_count == PROGRAM_MAX_PASSES)
        return error_set(error, "more than the limit of %d passes", PROGRAM_MAX_PASSES);
    const Step step = {.operation = OP_BEGIN_PASS, .item = (uint8_t)program->pass_count};
    program->passes[program->pass_count] = (FormulaPass){from, program_random_end(program), 0};
    program->pass_count++;
    return program_append(program, step, &program->pass_step, error);
}

bool program_append(Program *program, Step step, StepId *id, Error *error) {
    if (program->step_count == PROGRAM_MAX_STEPS)
        return error_set(error, "more than the limit of %d operations", PROGRAM_MAX_STEPS);
    if (!memory_reserve((void *)&program->steps, &program->step_capacity, program->step_count + 1,
                        sizeof step, error))
        return false;
    step.depends_on_frame = step.operation == OP_FRAME || step.operation == OP_TIME;
    for (size_t i = 0; i < COUNT_OF(step.inputs); i++)
        if (step.inputs[i] != 0)
            step.depends_on_frame |= program->steps[step.inputs[i]].depends_on_frame;
    *id = (StepId)program->step_count;
    program->steps[program->step_count++] = step;
    return true;
}

bool program_draw(Program *program, StepId *id, Error *error) {
    FormulaPass *pass = &program->passes[program->pass_count - 1];
    if (pass->draws == PROGRAM_MAX_DRAWS)
        return error_set(error, "more than the limit of %d random numbers a circle",
                         PROGRAM_MAX_DRAWS);
    const Step step = {
        .operation = OP_DRAW, .inputs = {program->pass_step}, .item = (uint8_t)pass->draws++};
    return program_append(program, step, id, error);
}

const Variable *program_variable(const Program *program, const char *name) {
    for (size_t i = 0; i < program->variable_count; i++)
        if (strcmp(program->variables[i].name, name) == 0)
            return &program->variables[i];
    return NULL;
}

bool program_depends_on_frame(const Program *program) {
    for (size_t i = 0; i < program->variable_count; i++)
        if (program->steps[program->variables[i].step].depends_on_frame)
            return true;
    return false;
}

bool program_assign(Program *program, const char *name, StepId value, Error *error) {
    const Variable *known = program_variable(program, name);
    const size_t index = known ? (size_t)(known - program->variables) : program->variable_count;
    if (index == PROGRAM_MAX_VARIABLES)
        return error_set(error, "more than the limit of %d names", PROGRAM_MAX_VARIABLES);
    Variable *variable = &program->variables[index];
    if (!known) {
        (void)snprintf(variable->name, sizeof variable->name, "%s", name);
        program->variable_count++;
    }
    const uint8_t pass = (uint8_t)(program->pass_count - 1);
    if (program->passes[pass].from == 0) {
        variable->step = value;
        return true;
    }
    Step choice = {.operation = OP_IF, .inputs = {0, value, variable->step}};
    return program_append(program, (Step){.operation = OP_IN_PASS, .item = pass}, &choice.inputs[0],
                          error) &&
           program_append(program, choice, &variable->step, error);
}

bool program_finish(Program *program, Error *error) {
    uint16_t last_use[PROGRAM_MAX_STEPS] = {0}, busy_until[PROGRAM_SLOTS] = {0};
    for (size_t id = 0; id < program->step_count; id++)
        for (size_t input = 0; input < 3; input++)
            last_use[program->steps[id].inputs[input]] = (uint16_t)id;
    for (size_t i = 0; i < program->variable_count; i++)
        last_use[program->variables[i].step] = PROGRAM_MAX_STEPS;
    // Slot 0 is step 0's, and no step writes where it reads.
    for (size_t id = 1; id < program->step_count; id++) {
        size_t slot = 1;
        while (slot < PROGRAM_SLOTS && busy_until[slot] >= id)
            slot++;
        if (slot == PROGRAM_SLOTS)
            return error_set(error, "the formulas need more than the limit of %d values at once",
                             PROGRAM_SLOTS);
        busy_until[slot] = last_use[id];
        program->steps[id].slot = (uint8_t)slot;
    }
    random_source_make(&program->random, program->setup.seed, program_random_end(program));
    return true;
}
