#include "scenes/tables/computed_table.h"

#include <pthread.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/tables/computed_values.h"

enum { TASK_ROWS = 1 << 15, READ_ROWS = 1024 };

typedef struct {
    const char **texts; // NULL where they are the source's
    size_t count;
} KeptLabels;

typedef struct {
    Table table;
    ComputedRows rows;
    const ComputedPlan *plan;
    SharedTable *source;
    KeptLabels *labels; // for each column
    pthread_mutex_t lock;
    _Atomic(uint32_t *) kept_list; // made before gathering
    ComputedColumn columns[];
} ComputedTable;

void shared_table_release(SharedTable *shared) {
    if (!shared || --shared->users > 0)
        return;
    shared->table->close(shared->table);
    free(shared);
}

SharedTable *computed_table_source(const Table *table) {
    return ((const ComputedTable *)table)->source;
}

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    computed_read(table->computed, first, count, columns, column_count, values);
}

static void gather_rows(const Table *table, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    computed_gather(table->computed, ((const ComputedTable *)table)->kept_list, rows, count,
                    columns, column_count, values);
}

typedef struct {
    const Table *table;
    uint32_t *rows;
} KeptListJob;

static void list_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const KeptListJob *job = context;
    uint32_t rows[TASK_ROWS + KEPT_WORD_ROWS];
    const uint64_t first = (uint64_t)task * TASK_ROWS;
    const size_t count = (size_t)MIN_OF(job->table->rows - first, TASK_ROWS);
    kept_rows_list(&job->table->computed->kept, first, count, rows);
    memcpy(job->rows + first, rows, count * sizeof *rows);
}

static bool prepare_rows(const Table *base, bool for_gathering, Pool *pool, Error *error) {
    ComputedTable *table = (ComputedTable *)base;
    const Table *source = table->rows.source;
    if (source->prepare && !source->prepare(source, for_gathering, pool, error))
        return false;
    if (!for_gathering || !table->rows.kept.words)
        return true;
    pthread_mutex_lock(&table->lock);
    KeptListJob job = {base, NULL};
    if (!table->kept_list && (job.rows = memory_bulk(base->rows, sizeof *job.rows, error))) {
        pool_run(pool, DIVIDE_UP(base->rows, TASK_ROWS), list_task, &job);
        table->kept_list = job.rows;
    }
    pthread_mutex_unlock(&table->lock);
    return table->kept_list != NULL;
}

static bool is_converted_text(const ComputedPlan *plan, size_t column) {
    return plan->origins[column].variable == NO_COLUMN && plan->dated_by[column] == DATED_ALWAYS;
}

static const char *const *labels_of(const Table *base, size_t column, size_t *count) {
    const ComputedTable *table = (const ComputedTable *)base;
    const ComputedColumn *origin = &table->columns[column];
    const Table *source = table->rows.source;
    *count = table->labels[column].count;
    if (table->labels[column].texts || origin->variable != NO_COLUMN || origin->cells.lookup)
        return table->labels[column].texts;
    return source->labels(source, origin->cells.column, count);
}

static uint64_t line_of_row(const Table *table, uint64_t row) {
    const Table *source = table->computed->source;
    return source->line_of_row(source, table_source_row(table, row));
}

static void close_table(Table *base) {
    ComputedTable *table = (ComputedTable *)base;
    for (size_t i = 0; i < PROGRAM_MAX_INPUTS; i++)
        free((void *)table->rows.inputs[i].lookup);
    for (size_t i = 0; table->labels && i < table->plan->column_count; i++) {
        free((void *)table->columns[i].cells.lookup);
        free((void *)table->labels[i].texts);
    }
    free(table->labels);
    free(table->kept_list);
    free(table->rows.kept.words);
    free(table->rows.kept.before);
    shared_table_release(table->source);
    free(table);
}

static uint64_t needed_inputs(const ComputedPlan *plan, const bool *wanted) {
    size_t variables[PROGRAM_MAX_VARIABLES] = {plan->condition};
    size_t count = plan->condition != NO_COLUMN;
    for (size_t i = 0; i < plan->column_count; i++)
        if (wanted[i] && plan->origins[i].variable != NO_COLUMN)
            variables[count++] = plan->origins[i].variable;
    bool needed[PROGRAM_MAX_STEPS];
    program_mark_needed(plan->scope.program, variables, count, needed);
    return program_needed_inputs(plan->scope.program, needed);
}

void computed_mark_needed(const ComputedPlan *plan, const bool *wanted, bool *source_wanted) {
    memset(source_wanted, 0, plan->source->schema.column_count * sizeof *source_wanted);
    for (size_t i = 0; i < plan->column_count; i++)
        if (wanted[i] && plan->origins[i].variable == NO_COLUMN)
            source_wanted[plan->origins[i].cells.column] = true;
    for (uint64_t left = needed_inputs(plan, wanted); left != 0; left &= left - 1)
        source_wanted[plan->scope.inputs[__builtin_ctzll(left)].column] = true;
}

static bool look_up_labels(ComputedPlan *plan, const Table *source, const FormulaInput *input,
                           SourceCells *cells, Error *error) {
    const ComputedSetup *setup = &plan->setup;
    LabelValues found;
    const bool is_made =
        label_values_make(&found, &plan->source->schema, source, input, setup->pool, error);
    *cells = (SourceCells){input->column, found.values, found.count};
    if (!is_made)
        return error_prefix(error, "%s", plan->source->name);
    for (size_t i = 0; found.are_dates && i < plan->column_count; i++)
        if (plan->dated_by[i] == input->column)
            plan->columns[i].dates = DATE_SECONDS;
    if (found.doubt.message[0] && !setup->warnings->has_doubted_labels) {
        report_notice(setup->reporter, NOTICE_WARNING, "%s%s: %s", plan->source->name,
                      plan->source->frames > 1 ? ", in at least one frame" : "",
                      found.doubt.message);
        setup->warnings->has_doubted_labels = true;
    }
    return true;
}

typedef struct {
    const Table *table;
    size_t column;
    atomic_bool *is_used; // for each label
} LabelUseJob;

static void mark_labels(void *context, size_t task, unsigned worker) {
    (void)worker;
    const LabelUseJob *job = context;
    const uint64_t end = MIN_OF(((uint64_t)task + 1) * TASK_ROWS, job->table->rows);
    double cells[READ_ROWS];
    for (uint64_t first = (uint64_t)task * TASK_ROWS; first < end; first += READ_ROWS) {
        const size_t count = (size_t)MIN_OF(end - first, READ_ROWS);
        read_rows(job->table, first, count, &job->column, 1, (double *const[]){cells});
        for (size_t i = 0; i < count; i++) // writing each time would make the cores share a line
            if (!isnan(cells[i]) && !job->is_used[(size_t)cells[i]])
                job->is_used[(size_t)cells[i]] = true;
    }
}

// Leaves out the labels that no kept row has, so that they take no colour and no place in a legend.
static bool keep_labels(ComputedTable *table, size_t column, Error *error) {
    size_t count = 0;
    const char *const *labels = labels_of(&table->table, column, &count);
    if (!labels)
        return true;
    LabelUseJob job = {&table->table, column, memory_zeroed(count, sizeof(atomic_bool), error)};
    if (!job.is_used)
        return false;
    pool_run(table->plan->setup.pool, DIVIDE_UP(table->table.rows, TASK_ROWS), mark_labels, &job);
    KeptLabels *kept = &table->labels[column];
    double *lookup = memory_zeroed(count, sizeof *lookup, error);
    table->columns[column].cells.lookup = lookup;
    table->columns[column].cells.lookup_count = count;
    kept->texts = lookup ? (const char **)memory_zeroed(count, sizeof *kept->texts, error) : NULL;
    for (size_t i = 0; kept->texts && i < count; i++) {
        lookup[i] = job.is_used[i] ? (double)kept->count : (double)NAN;
        if (job.is_used[i])
            kept->texts[kept->count++] = labels[i];
    }
    free(job.is_used);
    return kept->texts != NULL;
}

static bool keep_rows(ComputedTable *table, const bool *wanted, Error *error) {
    const ComputedPlan *plan = table->plan;
    const ComputedSetup *setup = &plan->setup;
    if (!computed_keep_rows(&table->rows, plan->condition, setup->pool, &table->table.rows, error))
        return false;
    for (size_t i = 0; table->rows.kept.words && i < plan->column_count; i++)
        if (wanted[i] && !keep_labels(table, i, error))
            return false;
    const bool is_still = plan->source->frames == 1 && setup->length <= 1 && table->rows.frame == 0;
    if (table->table.rows == 0 && table->rows.kept.words && is_still &&
        !setup->warnings->has_kept_no_rows) {
        report_notice(setup->reporter, NOTICE_WARNING, "%s: no row meets the condition of --where",
                      plan->source->name);
        setup->warnings->has_kept_no_rows = true;
    }
    return true;
}

static bool fill_table(ComputedTable *table, ComputedPlan *plan, const bool *wanted, Error *error) {
    const Table *source = table->rows.source;
    if (!(table->labels = memory_zeroed(plan->column_count, sizeof *table->labels, error)))
        return false;
    for (uint64_t left = needed_inputs(plan, wanted); left != 0; left &= left - 1) {
        const int item = __builtin_ctzll(left);
        if (!look_up_labels(plan, source, &plan->scope.inputs[item], &table->rows.inputs[item],
                            error))
            return false;
    }
    for (size_t i = 0; i < plan->column_count; i++) {
        SourceCells *cells = &table->columns[i].cells;
        if (wanted[i] && is_converted_text(plan, i) &&
            !look_up_labels(plan, source,
                            &(FormulaInput){.column = cells->column, .use = LABEL_AS_DATE}, cells,
                            error))
            return false;
    }
    return plan->condition == NO_COLUMN || keep_rows(table, wanted, error);
}

Table *computed_table_open(ComputedPlan *plan, SharedTable *source, uint64_t frame,
                           const bool *wanted, Error *error) {
    const size_t column_bytes = plan->column_count * sizeof(ComputedColumn);
    ComputedTable *table = memory_zeroed(1, sizeof *table + column_bytes, error);
    if (!table)
        return NULL;
    const Table *rows = source->table;
    table->table = (Table){.rows = rows->rows,
                           .has_step = rows->has_step,
                           .has_time = rows->has_time,
                           .step = rows->step,
                           .time = rows->time,
                           .computed = &table->rows,
                           .read = read_rows,
                           .gather = gather_rows,
                           .prepare = prepare_rows,
                           .labels = labels_of,
                           .line_of_row = rows->line_of_row ? line_of_row : NULL,
                           .close = close_table};
    if (!plan->moves_coordinates)
        table_copy_box(&table->table, rows);
    const double in_film = (double)(plan->setup.first_frame + frame);
    table->rows = (ComputedRows){rows,
                                 source->frame,
                                 plan->scope.program,
                                 in_film,
                                 rows->has_time ? rows->time : in_film / plan->setup.fps,
                                 .columns = table->columns};
    table->plan = plan;
    table->source = source;
    source->users++;
    table->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memcpy(table->columns, plan->origins, column_bytes);
    if (fill_table(table, plan, wanted, error))
        return &table->table;
    close_table(&table->table);
    return NULL;
}
