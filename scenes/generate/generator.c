#include "scenes/generate/generator.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/timeline.h"

typedef struct {
    Timeline timeline;
    Program *program;
    Column columns[PROGRAM_MAX_VARIABLES];
} Generator;

typedef struct {
    Table table;
    const Program *program;
    uint64_t frame;
} GeneratedTable;

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    const GeneratedTable *generated = (const GeneratedTable *)table;
    program_run(generated->program, generated->frame, first, count, columns, column_count, values);
}

static void close_table(Table *table) {
    free(table);
}

static Table *make_table(Timeline *timeline, uint64_t frame, const bool *wanted, Error *error) {
    (void)wanted;
    const Program *program = ((Generator *)timeline)->program;
    GeneratedTable *generated = memory_zeroed(1, sizeof *generated, error);
    if (!generated)
        return NULL;
    *generated = (GeneratedTable){
        {.rows = program->setup.count, .read = read_rows, .close = close_table}, program, frame};
    return &generated->table;
}

static void close_series(Series *series) {
    program_destroy(((Generator *)series)->program);
    free(series);
}

Series *generator_open(Program *program, const char *name, Error *error) {
    Generator *generator = memory_zeroed(1, sizeof *generator, error);
    if (!generator) {
        program_destroy(program);
        return NULL;
    }
    generator->program = program;
    for (size_t i = 0; i < program->variable_count; i++) {
        const char *variable = program->variables[i].name;
        generator->columns[i] = (Column){variable, COLUMN_NUMBER, role_of_name(variable), false};
    }
    const Schema schema = {"json", generator->columns, program->variable_count, true, {0}};
    generator->timeline = (Timeline){
        .series = {.name = name, .schema = schema, .close = close_series}, .make = make_table};
    timeline_start(&generator->timeline,
                   program_depends_on_frame(program) ? program->setup.frames : 1);
    return &generator->timeline.series;
}
