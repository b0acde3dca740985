#include "scenes/tables/computed_values.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"

enum {
    CHUNK_ROWS = 1024,
    MOST_OUTPUTS = 16, // computed together
    MOST_CELLS = PROGRAM_MAX_INPUTS + MOST_OUTPUTS,
    BUFFER_VALUES = PROGRAM_MAX_INPUTS * STEP_ROWS,
    // Converting a run of stored cells costs about a quarter of gathering as many.
    SPARSEST_READ_WHOLE = 4,
    TASK_GROUPS = 64,
    MOST_CONSTANTS = 8, // that are filled once, and not for each block
};

// Too large to clear, so evaluator_start() sets what is needed.
typedef struct {
    _Alignas(64) double slots[PROGRAM_SLOTS][STEP_ROWS];
    double input_buffer[BUFFER_VALUES];
    double constants[MOST_CONSTANTS][STEP_ROWS];
    const ComputedRows *rows;
    StepId needed[PROGRAM_MAX_STEPS];
    size_t needed_count;
    size_t chunk_rows;
    bool uses_index, has_constants;

    // What is read from the source: the program's inputs, then the outputs that are no formula.
    const SourceCells *cells[MOST_CELLS];
    size_t input_count, cell_count, column_of_cell[MOST_CELLS];
    // Each column is read once, into the first of its cells.
    size_t columns[MOST_CELLS], first_cells[MOST_CELLS], column_count;
    double *cell_values[MOST_CELLS];
    const double *inputs[PROGRAM_MAX_INPUTS];
    size_t variables[MOST_OUTPUTS], variable_count;
    double *variable_values[MOST_OUTPUTS];

    // The source's rows in the chunk at hand: those listed, or else those from `first` on.
    const uint32_t *listed;
    uint32_t own_list[CHUNK_ROWS + KEPT_WORD_ROWS];
    uint64_t first;
    uint64_t run_end; // unless 0, they are the kept ones from `first` to here
    size_t count;
} RowEvaluator;

static void add_cells(RowEvaluator *evaluator, const SourceCells *cells, double *values) {
    evaluator->cells[evaluator->cell_count] = cells;
    size_t place = 0;
    while (place < evaluator->column_count && evaluator->columns[place] != cells->column)
        place++;
    if (place == evaluator->column_count) {
        evaluator->columns[place] = cells->column;
        evaluator->first_cells[evaluator->column_count++] = evaluator->cell_count;
    }
    evaluator->column_of_cell[evaluator->cell_count] = place;
    evaluator->cell_values[evaluator->cell_count++] = values;
}

static void evaluator_start(RowEvaluator *evaluator, const ComputedRows *rows,
                            const ComputedColumn *const *outputs, size_t count,
                            double *const *values) {
    const Program *program = rows->program;
    evaluator->rows = rows;
    evaluator->cell_count = evaluator->column_count = evaluator->variable_count = 0;
    for (size_t i = 0; i < count; i++)
        if (outputs[i]->variable != NO_COLUMN) {
            evaluator->variables[evaluator->variable_count] = outputs[i]->variable;
            evaluator->variable_values[evaluator->variable_count++] = values[i];
        }
    bool is_needed[PROGRAM_MAX_STEPS];
    program_mark_needed(program, evaluator->variables, evaluator->variable_count, is_needed);
    evaluator->uses_index = evaluator->has_constants = false;
    evaluator->needed_count = 0;
    for (size_t id = 0; id < program->step_count; id++) {
        evaluator->uses_index |= program->steps[id].operation == OP_INDEX;
        if (is_needed[id])
            evaluator->needed[evaluator->needed_count++] = (StepId)id;
    }
    const uint64_t items = program_needed_inputs(program, is_needed);
    evaluator->input_count = (size_t)__builtin_popcountll(items);
    evaluator->chunk_rows =
        MIN_OF(PROGRAM_MAX_INPUTS / MAX_OF(evaluator->input_count, 1) * STEP_ROWS, CHUNK_ROWS);
    for (uint64_t left = items; left != 0; left &= left - 1) {
        double *buffer = evaluator->input_buffer + evaluator->cell_count * evaluator->chunk_rows;
        evaluator->inputs[__builtin_ctzll(left)] = buffer;
        add_cells(evaluator, &rows->inputs[__builtin_ctzll(left)], buffer);
    }
    for (size_t i = 0; i < count; i++)
        if (outputs[i]->variable == NO_COLUMN)
            add_cells(evaluator, &outputs[i]->cells, values[i]);
}

// Reads the kept rows of [start, end) by reading all of those rows.
static void pick_from_runs(const RowEvaluator *evaluator, uint64_t start, uint64_t end) {
    const ComputedRows *rows = evaluator->rows;
    const size_t longest =
        BUFFER_VALUES / evaluator->column_count / KEPT_WORD_ROWS * KEPT_WORD_ROWS;
    _Alignas(64) double buffer[BUFFER_VALUES];
    double *runs[MOST_CELLS];
    for (size_t i = 0; i < evaluator->column_count; i++)
        runs[i] = buffer + i * longest;
    size_t done = 0;
    for (uint64_t base = start - start % KEPT_WORD_ROWS; base < end; base += longest) {
        const uint64_t stop = MIN_OF(base + longest, end);
        rows->source->read(rows->source, base, (size_t)(stop - base), evaluator->columns,
                           evaluator->column_count, runs);
        size_t picked = 0;
        for (size_t i = 0; i < evaluator->column_count; i++)
            picked = kept_cells_pick(&rows->kept, MAX_OF(base, start), stop, runs[i],
                                     evaluator->cell_values[evaluator->first_cells[i]] + done);
        done += picked;
    }
}

static void read_source(const RowEvaluator *evaluator) {
    const Table *source = evaluator->rows->source;
    double *values[MOST_CELLS];
    for (size_t i = 0; i < evaluator->column_count; i++)
        values[i] = evaluator->cell_values[evaluator->first_cells[i]];
    if (evaluator->run_end > 0)
        pick_from_runs(evaluator, evaluator->first, evaluator->run_end);
    else if (evaluator->listed)
        source->gather(source, evaluator->listed, evaluator->count, evaluator->columns,
                       evaluator->column_count, values);
    else
        source->read(source, evaluator->first, evaluator->count, evaluator->columns,
                     evaluator->column_count, values);
    for (size_t cell = 0; cell < evaluator->cell_count; cell++)
        if (evaluator->first_cells[evaluator->column_of_cell[cell]] != cell)
            memcpy(evaluator->cell_values[cell], values[evaluator->column_of_cell[cell]],
                   evaluator->count * sizeof(double));
}

static void read_cells(const RowEvaluator *evaluator) {
    const size_t count = evaluator->count;
    read_source(evaluator);
    for (size_t cell = 0; cell < evaluator->cell_count; cell++) {
        double *values = evaluator->cell_values[cell];
        const double *lookup = evaluator->cells[cell]->lookup;
        for (size_t i = 0; lookup && i < count; i++)
            values[i] = look_up_cell(lookup, values[i]);
        if (cell < evaluator->input_count) // steps run over whole blocks
            memset(values + count, 0, (ROUND_UP(count, STEP_ROWS) - count) * sizeof *values);
    }
}

SHARED_INLINE void fetch(const RowEvaluator *evaluator, const Step *step, size_t done,
                         double *restrict out) {
    const bool is_index = step->operation == OP_INDEX;
    const double value =
        is_index ? (double)(evaluator->first + done) : computed_constant(evaluator->rows, step);
    if (!is_index)
        for (int i = 0; i < STEP_ROWS; i++)
            out[i] = value;
    else if (!evaluator->listed)
        for (int i = 0; i < STEP_ROWS; i++)
            out[i] = value + i;
    else
        for (size_t i = 0; i < STEP_ROWS; i++)
            out[i] = evaluator->listed[MIN_OF(done + i, evaluator->count - 1)];
}

// portable_log10() in two loops. As one, its chain of operations is too long for a processor to
// overlap several rows.
SHARED_INLINE void log10_in_two_loops(double *restrict out, const double *restrict values) {
    for (int i = 0; i < STEP_ROWS; i++)
        out[i] = portable_log(values[i]);
    for (int i = 0; i < STEP_ROWS; i++)
        out[i] = snap_to_whole(out[i] * M_LOG10E, 0x1p-51);
}

// Runs the steps for one block. `held` says where the value of each slot lies. The last step may
// write to `result`, unless that is NULL.
SHARED_INLINE void run_block(RowEvaluator *evaluator, size_t done, const double **held,
                             double *result) {
    const Program *program = evaluator->rows->program;
    const Step *steps = program->steps;
    const uint32_t salt = salt_of_seed(program->setup.seed);
    size_t constants = 0;
    for (size_t i = 0; i < evaluator->needed_count; i++) {
        const Step *step = &steps[evaluator->needed[i]];
        double *out =
            result && i + 1 == evaluator->needed_count ? result : evaluator->slots[step->slot];
        if (step->operation == OP_INPUT) {
            held[step->slot] = evaluator->inputs[step->item] + done;
            continue;
        }
        if (step->operation == OP_LOG10) {
            log10_in_two_loops(out, held[steps[step->inputs[0]].slot]);
        } else if (step->operation >= OP_ADD) {
            step_calculate(step->operation, salt, false, out, held[steps[step->inputs[0]].slot],
                           held[steps[step->inputs[1]].slot], held[steps[step->inputs[2]].slot]);
        } else {
            const bool is_kept = step->operation != OP_INDEX && constants < MOST_CONSTANTS;
            out = is_kept ? evaluator->constants[constants++] : out;
            if (!is_kept || !evaluator->has_constants)
                fetch(evaluator, step, done, out);
        }
        held[step->slot] = out;
    }
    evaluator->has_constants = true;
}

SHARED_INLINE void run_steps(RowEvaluator *evaluator) {
    const Program *program = evaluator->rows->program;
    const double *held[PROGRAM_SLOTS];
    for (size_t done = 0; done < evaluator->count; done += STEP_ROWS) {
        const size_t count = MIN_OF(evaluator->count - done, STEP_ROWS);
        const bool is_direct = evaluator->variable_count == 1 && count == STEP_ROWS;
        run_block(evaluator, done, held, is_direct ? evaluator->variable_values[0] + done : NULL);
        for (size_t i = 0; i < evaluator->variable_count; i++) {
            const double *values =
                held[program->steps[program->variables[evaluator->variables[i]].step].slot];
            if (values != evaluator->variable_values[i] + done)
                memcpy(evaluator->variable_values[i] + done, values, count * sizeof *values);
        }
    }
}
VECTOR_VARIANTS(RUN_STEPS, run_steps);

// Computes the chunk at hand, and moves the outputs past it.
static void run_chunk(RowEvaluator *evaluator) {
    if (evaluator->cell_count > 0)
        read_cells(evaluator);
    if (evaluator->variable_count > 0)
        RUN_STEPS[vectors_widest()](evaluator);
    for (size_t i = evaluator->input_count; i < evaluator->cell_count; i++)
        evaluator->cell_values[i] += evaluator->count;
    for (size_t i = 0; i < evaluator->variable_count; i++)
        evaluator->variable_values[i] += evaluator->count;
}

// Some of the table's rows: those listed, or else those from `first` on.
typedef struct {
    const uint32_t *listed, *kept_list;
    uint64_t first;
    size_t count;
} AskedRows;

// Turns the chunk's place among the kept rows into rows of the source.
static void find_kept_chunk(RowEvaluator *evaluator) {
    const KeptRows *kept = &evaluator->rows->kept;
    const uint64_t start = kept_row(kept, evaluator->first);
    const uint64_t end = kept_row(kept, evaluator->first + evaluator->count - 1) + 1;
    // A source that computes its rows gathers slowly.
    const bool reads_runs =
        evaluator->rows->source->prepare || end - start < SPARSEST_READ_WHOLE * evaluator->count;
    if (!reads_runs || evaluator->uses_index)
        kept_rows_list(kept, evaluator->first, evaluator->count, evaluator->own_list);
    evaluator->first = start;
    evaluator->run_end = reads_runs ? end : 0;
}

static void run_asked(RowEvaluator *evaluator, AskedRows asked) {
    const KeptRows *kept = &evaluator->rows->kept;
    uint32_t *rows = evaluator->own_list;
    for (size_t done = 0; done < asked.count; done += evaluator->count) {
        const uint32_t *listed = asked.listed ? asked.listed + done : NULL;
        evaluator->first = asked.first + done;
        evaluator->count = MIN_OF(asked.count - done, evaluator->chunk_rows);
        evaluator->listed = kept->words ? rows : listed;
        evaluator->run_end = 0;
        if (kept->words && !listed)
            find_kept_chunk(evaluator);
        for (size_t i = 0; kept->words && listed && i < evaluator->count; i++)
            rows[i] =
                asked.kept_list ? asked.kept_list[listed[i]] : (uint32_t)kept_row(kept, listed[i]);
        run_chunk(evaluator);
    }
}

static void compute(const ComputedRows *rows, AskedRows asked, const size_t *columns,
                    size_t column_count, double *const *values) {
    RowEvaluator evaluator;
    for (size_t done = 0; done < column_count; done += MOST_OUTPUTS) {
        const size_t count = MIN_OF(column_count - done, MOST_OUTPUTS);
        const ComputedColumn *outputs[MOST_OUTPUTS];
        for (size_t i = 0; i < count; i++)
            outputs[i] = &rows->columns[columns[done + i]];
        evaluator_start(&evaluator, rows, outputs, count, values + done);
        run_asked(&evaluator, asked);
    }
}

void computed_read(const ComputedRows *rows, uint64_t first, size_t count, const size_t *columns,
                   size_t column_count, double *const *values) {
    compute(rows, (AskedRows){NULL, NULL, first, count}, columns, column_count, values);
}

void computed_gather(const ComputedRows *rows, const uint32_t *kept_list, const uint32_t *listed,
                     size_t count, const size_t *columns, size_t column_count,
                     double *const *values) {
    compute(rows, (AskedRows){listed, kept_list, 0, count}, columns, column_count, values);
}

typedef struct {
    const ComputedRows *rows; // which still keeps all
    ComputedColumn condition;
    KeptRows kept; // with each group's own count in `before`
    size_t group;
    const double *values; // that group's
} KeepJob;

SHARED_INLINE void keep_group(const KeepJob *job) {
    uint32_t count = 0;
    for (size_t word = 0; word < KEPT_GROUP_WORDS; word++) {
        const double *values = job->values + word * KEPT_WORD_ROWS;
        uint64_t bits = 0;
        for (uint64_t i = 0; i < KEPT_WORD_ROWS; i++)
            bits |= (uint64_t)(condition_holds(values[i]) ? 1 : 0) << i;
        job->kept.words[job->group * KEPT_GROUP_WORDS + word] = bits;
        count += (uint32_t)__builtin_popcountll(bits);
    }
    job->kept.before[job->group] = count;
}
VECTOR_VARIANTS(KEEP_GROUP, keep_group);

static void keep_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    KeepJob job = *(const KeepJob *)context;
    _Alignas(64) double values[KEPT_GROUP_ROWS];
    RowEvaluator evaluator;
    job.values = values;
    evaluator_start(&evaluator, job.rows, (const ComputedColumn *[]){&job.condition}, 1,
                    (double *[]){values});
    for (job.group = task * TASK_GROUPS;
         job.group < MIN_OF((task + 1) * TASK_GROUPS, job.kept.group_count); job.group++) {
        const uint64_t first = (uint64_t)job.group * KEPT_GROUP_ROWS;
        const size_t count = (size_t)MIN_OF(job.rows->source->rows - first, KEPT_GROUP_ROWS);
        evaluator.variable_values[0] = values;
        run_asked(&evaluator, (AskedRows){.first = first, .count = count});
        memset(values + count, 0, (KEPT_GROUP_ROWS - count) * sizeof *values);
        KEEP_GROUP[vectors_widest()](&job);
    }
}

bool computed_keep_rows(ComputedRows *rows, size_t variable, Pool *pool, uint64_t *count,
                        Error *error) {
    const Table *source = rows->source;
    KeptRows kept = {.group_count = DIVIDE_UP(source->rows, KEPT_GROUP_ROWS)};
    const bool is_ready =
        (!source->prepare || source->prepare(source, false, pool, error)) &&
        (kept.words = memory_bulk(kept.group_count * KEPT_GROUP_WORDS, sizeof(uint64_t), error)) &&
        (kept.before = memory_bulk(kept.group_count, sizeof(uint32_t), error));
    if (is_ready)
        pool_run(pool, DIVIDE_UP(kept.group_count, TASK_GROUPS), keep_task,
                 &(KeepJob){rows, {.variable = variable}, kept, 0, NULL});
    *count = 0;
    for (size_t group = 0; is_ready && group < kept.group_count; group++) {
        const uint32_t own = kept.before[group];
        kept.before[group] = (uint32_t)*count;
        *count += own;
    }
    if (is_ready && *count < source->rows) {
        rows->kept = kept;
        return true;
    }
    free(kept.words);
    free(kept.before);
    return is_ready;
}
