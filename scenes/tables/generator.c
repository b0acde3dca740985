#include "scenes/tables/generator.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/row_order.h"
#include "scenes/tables/columns.h"
#include "scenes/tables/random.h"

typedef struct {
    _Alignas(64) double slots[PROGRAM_SLOTS][STEP_ROWS];
    uint32_t buffer[RANDOM_LAG + STEP_ROWS * PROGRAM_MAX_DRAWS]; // for random_fill()
    size_t draws;                                                // words in it for each circle
    RandomStream streams[PROGRAM_MAX_PASSES];
    bool has_stream[PROGRAM_MAX_PASSES];
    bool needed[PROGRAM_MAX_STEPS];
    const Program *program;
    uint64_t frame, first;
    size_t count; // the rest of the block is computed too, and ignored
} Evaluator;

static void begin_pass(Evaluator *evaluator, size_t index) {
    const FormulaPass *pass = &evaluator->program->passes[index];
    const uint64_t start = MAX_OF(evaluator->first, pass->from);
    const size_t idle = (size_t)MIN_OF(start - evaluator->first, STEP_ROWS);
    evaluator->draws = pass->draws;
    memset(evaluator->buffer + RANDOM_LAG, 0, idle * pass->draws * sizeof(uint32_t));
    if (idle == STEP_ROWS)
        return;
    if (!evaluator->has_stream[index])
        evaluator->streams[index] = random_at(
            &evaluator->program->random, pass->random_start + (start - pass->from) * pass->draws);
    evaluator->has_stream[index] = true;
    random_fill(&evaluator->streams[index], evaluator->buffer + idle * pass->draws,
                (STEP_ROWS - idle) * pass->draws);
}

SHARED_INLINE void pick_words(const Evaluator *evaluator, size_t item, uint32_t *restrict out) {
    const uint32_t *words = evaluator->buffer + RANDOM_LAG + item;
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++)
        out[i] = words[i * evaluator->draws];
}

// The steps that compute from no other step.
// clang-format off
SHARED_INLINE void fetch(const Evaluator *evaluator, const Step *step, bool is_single,
                         double *restrict out) {
    const Program *program = evaluator->program;
    uint32_t draws[STEP_ROWS];
    const double first = (double)evaluator->first;
    switch (step->operation) {
    case OP_CONSTANT: EACH_ROW(step->constant);
    case OP_INDEX:    EACH_ROW(first + i);
    case OP_FRAME:    EACH_ROW((double)evaluator->frame);
    case OP_DRAW:     pick_words(evaluator, step->item, draws); EACH_ROW(draw_of_word(draws[i]));
    case OP_IN_PASS:  EACH_ROW(first + i >= (double)program->passes[step->item].from ? 1.0 : 0.0);
    default:
        memset(out, 0, STEP_ROWS * sizeof *out);
        memcpy(out, program->variables[step->item].stored + evaluator->first,
               evaluator->count * sizeof *out);
    }
}
// clang-format on

SHARED_INLINE void run_steps(Evaluator *evaluator, bool is_single) {
    const Program *program = evaluator->program;
    const uint32_t salt = salt_of_seed(program->setup.seed);
    for (size_t id = 0; id < program->step_count; id++) {
        const Step *step = &program->steps[id];
        double *out = evaluator->slots[step->slot];
        if (!evaluator->needed[id])
            continue;
        if (step->operation == OP_BEGIN_PASS) {
            begin_pass(evaluator, step->item);
            continue;
        }
        if (step->operation < OP_ADD)
            fetch(evaluator, step, is_single, out);
        else
            step_calculate(step->operation, salt, is_single, out,
                           evaluator->slots[program->steps[step->inputs[0]].slot],
                           evaluator->slots[program->steps[step->inputs[1]].slot],
                           evaluator->slots[program->steps[step->inputs[2]].slot]);
    }
}

SHARED_INLINE void run_block(Evaluator *evaluator) {
    if (evaluator->program->setup.is_single)
        run_steps(evaluator, true);
    else
        run_steps(evaluator, false);
}

VECTOR_VARIANTS(RUN_BLOCK, run_block);

void program_run(const Program *program, Vectors vectors, uint64_t frame, uint64_t first,
                 size_t count, const size_t *variables, size_t variable_count,
                 double *const *values) {
    Evaluator evaluator; // too large to clear for each call
    evaluator.program = program;
    evaluator.frame = frame;
    evaluator.draws = 0;
    memset(evaluator.has_stream, 0, sizeof evaluator.has_stream);
    program_mark_needed(program, variables, variable_count, evaluator.needed);
    for (size_t done = 0; done < count; done += STEP_ROWS) {
        evaluator.first = first + done;
        evaluator.count = MIN_OF(count - done, STEP_ROWS);
        RUN_BLOCK[vectors](&evaluator);
        for (size_t i = 0; i < variable_count; i++) {
            const Step *step = &program->steps[program->variables[variables[i]].step];
            memcpy(values[i] + done, evaluator.slots[step->slot], evaluator.count * sizeof(double));
        }
    }
}

typedef struct {
    Table table;
    size_t wanted[PROGRAM_MAX_VARIABLES], wanted_count;
    // Jumping to each row would be slow, so the wanted variables are stored before gathering.
    pthread_mutex_t lock;
    _Atomic(double *) stored; // [wanted variable][row]
} GeneratedTable;

typedef struct {
    Series series;
    Program *program;
    Column columns[PROGRAM_MAX_VARIABLES];
} GeneratedSeries;

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    program_run(table->program, vectors_widest(), table->frame, first, count, columns, column_count,
                values);
}

static bool prepare_rows(const Table *base, bool for_gathering, Pool *pool, Error *error) {
    GeneratedTable *table = (GeneratedTable *)base;
    if (!for_gathering)
        return true;
    pthread_mutex_lock(&table->lock);
    double *stored = NULL, *values[PROGRAM_MAX_VARIABLES];
    if (!table->stored &&
        (stored = memory_bulk(table->wanted_count * base->rows, sizeof *stored, error))) {
        for (size_t i = 0; i < table->wanted_count; i++)
            values[i] = stored + i * base->rows;
        table_copy(base, table->wanted, table->wanted_count, values, pool);
        table->stored = stored;
    }
    pthread_mutex_unlock(&table->lock);
    return table->stored != NULL;
}

static void gather_rows(const Table *base, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    const GeneratedTable *table = (const GeneratedTable *)base;
    const double *stored = table->stored;
    for (size_t i = 0; i < column_count; i++) {
        size_t place = 0;
        while (table->wanted[place] != columns[i])
            place++;
        for (size_t row = 0; stored && row < count; row++)
            values[i][row] = stored[place * base->rows + rows[row]];
        for (size_t row = 0; !stored && row < count; row++)
            read_rows(base, rows[row], 1, &columns[i], 1, (double *const[]){values[i] + row});
    }
}

static const char *const *no_labels(const Table *table, size_t column, size_t *count) {
    (void)table, (void)column;
    *count = 0;
    return NULL;
}

static void close_table(Table *table) {
    free(((GeneratedTable *)table)->stored);
    free(table);
}

static Table *open_table(const Program *program, uint64_t frame, const bool *wanted, Error *error) {
    GeneratedTable *table = memory_zeroed(1, sizeof *table, error);
    if (!table)
        return NULL;
    table->table = (Table){.rows = program->setup.count,
                           .program = program,
                           .frame = frame,
                           .read = read_rows,
                           .gather = gather_rows,
                           .prepare = prepare_rows,
                           .labels = no_labels,
                           .close = close_table};
    table->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (size_t i = 0; i < program->variable_count; i++)
        if (!wanted || wanted[i])
            table->wanted[table->wanted_count++] = i;
    return &table->table;
}

static bool read_frame(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    *table = NULL;
    return frame >= series->frames ||
           (*table = open_table(((GeneratedSeries *)series)->program, frame, wanted, error));
}

static void close_series(Series *series) {
    program_destroy(((GeneratedSeries *)series)->program);
    free(series);
}

Series *generator_open(Program *program, const char *name, Error *error) {
    GeneratedSeries *generated = memory_zeroed(1, sizeof *generated, error);
    if (!generated) {
        program_destroy(program);
        return NULL;
    }
    generated->program = program;
    for (size_t i = 0; i < program->variable_count; i++) {
        const Variable *variable = &program->variables[i];
        generated->columns[i] =
            (Column){variable->name, COLUMN_NUMBER, role_of_name(variable->name),
                     !program->steps[variable->step].depends_on_frame, .dates = NO_DATES};
    }
    generated->series =
        (Series){name,
                 {"json", generated->columns, program->variable_count, .has_header = true},
                 program_depends_on_frame(program) ? program->setup.frames : 1,
                 .read = read_frame,
                 .close = close_series};
    return &generated->series;
}

// Replaces each variable by its values in the order's sequence.
static bool store_in_order(Program *program, const Table *table, const uint32_t *rows,
                           Error *error) {
    for (size_t i = 0; i < program->variable_count; i++) {
        Variable *variable = &program->variables[i];
        const double *values = ((const GeneratedTable *)table)->stored + i * table->rows;
        free(variable->stored);
        if (!(variable->stored = memory_bulk(table->rows, sizeof(double), error)))
            return false;
        for (size_t row = 0; row < table->rows; row++)
            variable->stored[row] = values[rows ? rows[row] : row];
        const Step step = {.operation = OP_STORED, .item = (uint8_t)i};
        if (!program_append(program, step, &variable->step, error))
            return false;
    }
    return true;
}

bool program_sort(Program *program, const Variable *key, bool falling, Error *error) {
    if (program->setup.count > MAX_STORED_CIRCLES)
        return error_set(error, "cannot sort more than the limit of %" PRIu64 " circles",
                         MAX_STORED_CIRCLES);
    if (program_depends_on_frame(program))
        return error_set(error,
                         "cannot sort values that change from frame to frame; use \"order\"");
    Table *table = program_finish(program, error) ? open_table(program, 0, NULL, error) : NULL;
    if (!table)
        return false;
    RowOrder order = {falling ? ORDER_FALLING : ORDER_RISING, (size_t)(key - program->variables),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    const bool sorted = prepare_rows(table, true, NULL, error) &&
                        row_order_sort(&order, table, NULL, error) &&
                        store_in_order(program, table, order.rows, error);
    free(order.rows);
    close_table(table);
    return sorted;
}
