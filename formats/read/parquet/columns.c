#include "formats/read/parquet/columns.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "formats/read/parquet/chunk.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

// A name may be repeated within a file, and then the place decides.
const ParquetField *parquet_field_for(const ParquetPart *part, const Column *columns,
                                      size_t column) {
    const ParquetSchema *schema = &part->footer.schema;
    if (column < schema->count && strcmp(schema->fields[column].name, columns[column].name) == 0)
        return &schema->fields[column];
    for (size_t i = 0; i < schema->count; i++)
        if (strcmp(schema->fields[i].name, columns[column].name) == 0)
            return &schema->fields[i];
    return NULL;
}

const char *parquet_partition_value(const ParquetPart *part, const char *key) {
    for (size_t i = part->partition_count; i-- > 0;)
        if (strcmp(part->partition[i].key, key) == 0)
            return part->partition[i].value;
    return NULL;
}

typedef struct {
    bool is_pending;
    CellStorage storage;
    atomic_bool needs_missing;
} ColumnState;

// One column of one row group.
typedef struct {
    ChunkInput input;     // with NULL for its field where the part has no values for the column
    const char *constant; // and then the text of every cell, or NULL
    size_t column;
    uint64_t first;
    Labels labels; // its own, until they are merged into the column's
    int32_t *merged_labels;
} DecodeTask;

typedef struct {
    PageBuffers buffers;
    size_t failed_task; // counted from 1
    Error error;
} DecodeWorker;

typedef struct {
    const ParquetParts *parts;
    const Schema *schema;
    const ReadOptions *options;
    TypedTable *table;
    ColumnState *states;
    DecodeWorker *workers;
    DecodeTask *tasks;
    size_t task_count, task_capacity;
    uint64_t total_bytes;
    _Atomic uint64_t done_bytes;
    atomic_bool has_failed;
} DecodeJob;

static const ParquetField *field_with_values(const DecodeJob *job, size_t part, size_t column) {
    const ParquetField *field =
        parquet_field_for(&job->parts->items[part], job->schema->columns, column);
    return field && field->meaning != VALUES_NONE ? field : NULL;
}

static bool is_plain_number(const ParquetField *field) {
    return field->meaning == VALUES_NUMBERS && field->divisor == 1;
}

// Cells stay as they were written where all parts wrote them alike.
static CellStorage first_storage(const DecodeJob *job, size_t column) {
    if (job->schema->columns[column].type == COLUMN_TEXT)
        return STORE_AS_LABELS;
    const ParquetField *first = field_with_values(job, 0, column);
    for (size_t i = 0; i < job->parts->count; i++) {
        const ParquetField *field = field_with_values(job, i, column);
        if (!first || !field || !is_plain_number(field) || field->cell.kind != first->cell.kind ||
            field->cell.size != first->cell.size || field->date_unit != first->date_unit)
            return STORE_AS_DOUBLES;
    }
    return STORE_AS_WRITTEN;
}

static bool holds_only_integers(const DecodeJob *job, size_t column) {
    for (size_t i = 0; i < job->parts->count; i++) {
        const ParquetField *field = field_with_values(job, i, column);
        if (field && (!is_plain_number(field) ||
                      (field->cell.kind != CELL_SIGNED && field->cell.kind != CELL_UNSIGNED)))
            return false;
    }
    return true;
}

static bool has_long_numbers(const DecodeJob *job, size_t column) {
    const ColumnView view = job->table->columns[column].view;
    for (uint64_t row = 0; row < job->parts->rows; row++)
        if (fabs(cell_number(view.type, view.data + row * view.stride)) >= 0x1p53)
            return true;
    return false;
}

static bool locate_error(const DecodeJob *job, const DecodeTask *task, Error *error) {
    return error_prefix(error, "%s: column \"%s\"", source_name(task->input.source),
                        job->schema->columns[task->column].name);
}

// Where a part has no values for the column, its first field must show that it has the rows.
static bool add_tasks(DecodeJob *job, size_t column, Error *error) {
    DecodeTask task = {.column = column};
    for (size_t i = 0; i < job->parts->count; i++) {
        const ParquetPart *part = &job->parts->items[i];
        const ParquetFooter *footer = &part->footer;
        const ParquetField *field = field_with_values(job, i, column);
        const size_t place = field ? (size_t)(field - footer->schema.fields) : 0;
        if (!memory_reserve((void *)&job->tasks, &job->task_capacity,
                            job->task_count + footer->group_count, sizeof task, error))
            return false;
        task.constant = parquet_partition_value(part, job->schema->columns[column].name);
        for (size_t group = 0; group < footer->group_count; group++) {
            const ColumnChunk *chunk = &footer->chunks[group * footer->schema.count + place];
            task.input = (ChunkInput){part->source, footer->pages, chunk, field};
            if (!chunk_check(task.input, error))
                return locate_error(job, &task, error);
            job->tasks[job->task_count++] = task;
            job->total_bytes += chunk->size;
            task.first += chunk->rows;
        }
    }
    return true;
}

static bool allocate_column(DecodeJob *job, size_t column, Error *error) {
    const CellStorage storage = job->states[column].storage;
    TypedColumn *cells = &job->table->columns[column];
    if (storage == STORE_AS_LABELS)
        return typed_column_allocate_labels(cells, job->parts->rows, error);
    return typed_column_allocate(
        cells, storage == STORE_AS_DOUBLES ? DOUBLE_CELL : field_with_values(job, 0, column)->cell,
        job->parts->rows, error);
}

static bool fill_constant(DecodeTask *task, CellStorage storage, char *cells, Error *error) {
    const Bytes text = bytes_of(task->constant ? task->constant : "");
    int32_t label = NO_LABEL;
    double number = NAN;
    if (storage == STORE_AS_LABELS && !label_of_text(&task->labels, text, &label, error))
        return false;
    if (!word_to_number(text, &number))
        number = NAN;
    for (uint64_t row = 0; row < task->input.chunk->rows; row++)
        if (storage == STORE_AS_LABELS)
            ((int32_t *)cells)[row] = label;
        else
            ((double *)cells)[row] = number;
    return true;
}

static void decode_task(void *context, size_t index, unsigned worker_index) {
    DecodeJob *job = context;
    DecodeTask *task = &job->tasks[index];
    DecodeWorker *worker = &job->workers[worker_index];
    ColumnState *state = &job->states[task->column];
    if (job->has_failed || state->needs_missing)
        return;
    const TypedColumn *column = &job->table->columns[task->column];
    const CellType type = column->view.type;
    char *cells = column->cells + task->first * type.size;
    const ValueDecoder decoder = {.field = task->input.field,
                                  .storage = state->storage,
                                  .cell_size = type.size,
                                  .date_unit = job->schema->columns[task->column].dates,
                                  .labels = &task->labels,
                                  .buffers = &worker->buffers};
    bool needs_missing = false;
    if (!(task->input.field
              ? chunk_decode(task->input, decoder, type, cells, &needs_missing, &worker->error)
              : fill_constant(task, state->storage, cells, &worker->error))) {
        worker->failed_task = index + 1;
        job->has_failed = true;
    }
    if (needs_missing)
        state->needs_missing = true;
    const uint64_t size = task->input.chunk->size;
    report_progress(job->options->reporter, "reading",
                    atomic_fetch_add(&job->done_bytes, size) + size, job->total_bytes);
}

static bool run_tasks(DecodeJob *job, Error *error) {
    pool_run(job->options->pool, job->task_count, decode_task, job);
    const DecodeWorker *first = NULL;
    for (unsigned i = 0; i < pool_size(job->options->pool); i++)
        if (job->workers[i].failed_task > 0 &&
            (!first || job->workers[i].failed_task < first->failed_task))
            first = &job->workers[i];
    if (!first)
        return true;
    *error = first->error;
    return locate_error(job, &job->tasks[first->failed_task - 1], error);
}

static void renumber_task(void *context, size_t index, unsigned worker) {
    (void)worker;
    const DecodeJob *job = context;
    const DecodeTask *task = &job->tasks[index];
    if (!task->merged_labels)
        return;
    int32_t *cells = (int32_t *)job->table->columns[task->column].cells + task->first;
    for (uint64_t row = 0; row < task->input.chunk->rows; row++)
        cells[row] = cells[row] == NO_LABEL ? NO_LABEL : task->merged_labels[cells[row]];
}

// A column's tasks are in the order of their rows, so its labels are in order of first appearance.
static bool merge_labels(DecodeJob *job, Error *error) {
    for (size_t index = 0; index < job->task_count; index++) {
        DecodeTask *task = &job->tasks[index];
        if (task->labels.count == 0)
            continue;
        task->merged_labels = memory_zeroed(task->labels.count, sizeof(int32_t), error);
        for (size_t i = 0; i < task->labels.count; i++)
            if (!task->merged_labels ||
                !label_of_text(&job->table->columns[task->column].labels,
                               bytes_of(task->labels.texts[i]), &task->merged_labels[i], error))
                return false;
        labels_free(&task->labels);
    }
    pool_run(job->options->pool, job->task_count, renumber_task, job);
    return true;
}

static bool decode_pending(DecodeJob *job, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < job->schema->column_count; i++)
        ok = !job->states[i].is_pending ||
             (add_tasks(job, i, error) && allocate_column(job, i, error));
    ok = ok && run_tasks(job, error) && merge_labels(job, error);
    for (; job->task_count > 0; job->task_count--) {
        labels_free(&job->tasks[job->task_count - 1].labels);
        free(job->tasks[job->task_count - 1].merged_labels);
    }
    job->done_bytes = job->total_bytes;
    return ok;
}

// Integers are decoded again if they turn out to have nulls, or digits that must be kept.
static bool choose_repeats(DecodeJob *job, const bool *keeps_digits) {
    bool has_any = false;
    for (size_t i = 0; i < job->schema->column_count; i++) {
        ColumnState *state = &job->states[i];
        if (atomic_exchange(&state->needs_missing, false))
            state->storage = STORE_AS_DOUBLES;
        else if (state->is_pending && state->storage != STORE_AS_LABELS && keeps_digits[i] &&
                 holds_only_integers(job, i) && has_long_numbers(job, i))
            state->storage = STORE_AS_LABELS;
        else
            state->is_pending = false;
        has_any |= state->is_pending;
    }
    return has_any;
}

bool parquet_read_columns(const ParquetParts *parts, const Schema *schema, const bool *wanted,
                          const bool *keeps_digits, const ReadOptions *options, TypedTable *table,
                          Error *error) {
    DecodeJob job = {.parts = parts, .schema = schema, .options = options, .table = table};
    job.states = memory_zeroed(schema->column_count, sizeof *job.states, error);
    job.workers = memory_zeroed(pool_size(options->pool), sizeof *job.workers, error);
    bool ok = job.states && job.workers;
    for (size_t i = 0; ok && i < schema->column_count; i++)
        if ((job.states[i].is_pending = wanted[i]))
            job.states[i].storage = first_storage(&job, i);
    do
        ok = ok && decode_pending(&job, error);
    while (ok && choose_repeats(&job, keeps_digits));
    for (unsigned i = 0; job.workers && i < pool_size(options->pool); i++)
        page_buffers_free(&job.workers[i].buffers);
    free(job.workers);
    free(job.states);
    free(job.tasks);
    return ok;
}
