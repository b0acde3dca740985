#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/generate/program.h"
#include "scenes/mapping/sort.h"
#include "scenes/timeline.h"

typedef struct {
    const double *values;
    bool falling;
} Keys;

static void read_keys(const void *source, const uint32_t *rows, size_t count, uint64_t *keys) {
    const Keys *from = source;
    for (size_t i = 0; i < count; i++)
        keys[i] = sort_key(from->falling ? -from->values[rows[i]] : from->values[rows[i]]);
}

// Fills `sorted` with each variable's values in the new order.
static bool gather(const Program *program, size_t key, bool falling, double **sorted,
                   Error *error) {
    const size_t count = (size_t)program->setup.count;
    double *values = memory_bulk(count, sizeof *values, error);
    if (!values)
        return false;
    program_run(program, 0, 0, count, &key, 1, &values);
    uint32_t *order = NULL;
    bool ok = sort_rows(read_keys, &(Keys){values, falling}, (uint32_t)count, NULL, &order, error);
    for (size_t turn = 0; ok && turn < program->variable_count; turn++) {
        const size_t variable = (key + turn) % program->variable_count; // the key is at hand
        if (variable != key)
            program_run(program, 0, 0, count, &variable, 1, &values);
        sorted[variable] = memory_bulk(count, sizeof *values, error);
        ok = sorted[variable] != NULL;
        for (size_t i = 0; ok && i < count; i++)
            sorted[variable][i] = values[order ? order[i] : i];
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
