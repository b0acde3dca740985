#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/generate/program.h"
#include "scenes/portable_math.h"
#include "scenes/timeline.h"

static int compare(const void *left, const void *right, void *keys) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const double *values = keys;
    return values[a] < values[b] ? -1 : values[a] > values[b] ? 1 : a < b ? -1 : 1;
}

static uint32_t *sort_order(double *keys, size_t count, bool falling, Error *error) {
    (void)falling;
    uint32_t *order = memory_bulk(count, sizeof *order, error);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (uint32_t)i;
    if (order)
        qsort_r(order, count, sizeof *order, compare, keys);
    return order;
}

// Fills `sorted` with each variable's values in the new order.
static bool gather(const Program *program, size_t key, bool falling, double **sorted,
                   Error *error) {
    const size_t count = (size_t)program->setup.count;
    double *values = memory_bulk(count, sizeof *values, error);
    if (!values)
        return false;
    program_run(program, 0, 0, count, &key, 1, &values);
    if (falling)
        for (size_t i = 0; i < count; i++)
            values[i] = -values[i];
    uint32_t *order = sort_order(values, count, falling, error);
    bool ok = order != NULL;
    for (size_t variable = 0; ok && variable < program->variable_count; variable++) {
        sorted[variable] = memory_bulk(count, sizeof *values, error);
        ok = sorted[variable] != NULL;
        program_run(program, 0, 0, count, &variable, 1, &values);
        for (size_t i = 0; ok && i < count; i++)
            sorted[variable][i] = values[order[i]];
    }
    free(order);
    free(values);
    return ok;
}

bool program_sort(Program *program, const Variable *key, bool falling, Error *error) {
    if (program->setup.count > MAX_STORED_CIRCLES)
        return error_set(error, "cannot sort more than the limit of %" PRIu64 " circles",
                         MAX_STORED_CIRCLES);
    if (program_depends_on_frame(program))
        return error_set(error,
                         "cannot sort values that change from frame to frame; use \"order\"");
    double *sorted[PROGRAM_MAX_VARIABLES] = {0};
    bool ok = program_finish(program, error) &&
              gather(program, (size_t)(key - program->variables), falling, sorted, error);
    for (size_t i = 0; i < program->variable_count; i++) {
        Variable *variable = &program->variables[i];
        free(variable->stored);
        variable->stored = sorted[i];
        const Step step = {.operation = OP_STORED, .item = (uint8_t)i};
        ok = ok && program_append(program, step, &variable->step, error);
    }
    return ok;
}
