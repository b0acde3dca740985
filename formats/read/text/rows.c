// The input is taken a batch at a time, so that its pages can be released. A batch is split into
// tasks at line ends, assuming that none of those lies inside quotes. A task that turns out
// not to start where the one before it stopped is parsed again, from there.
#include "formats/read/text/rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/read/columns/memory_table.h"
#include "formats/read/text/footer.h"
#include "formats/read/text/parse_task.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

enum {
    TASK_SIZE = 128 << 10, // its text and its values stay in one core's cache
    TASKS_PER_THREAD = 16,
    FEWEST_TASKS = 4 * LINE_LIMIT / TASK_SIZE, // so that a batch holds the longest record
    MOST_TASKS = 256,
};

struct RowReader {
    Lines *lines;
    const RowFormat *format;
    ReadOptions context;
    Findings *findings; // NULL for a strict format
    Table *table;
    ParseTask *tasks[MOST_TASKS];
};

size_t row_reader_batch_size(const RowReader *reader) {
    const size_t tasks = (size_t)pool_size(reader->context.pool) * TASKS_PER_THREAD;
    return MIN_OF(MAX_OF(tasks, FEWEST_TASKS), MOST_TASKS) * TASK_SIZE;
}

static ParseTask *task_at(RowReader *reader, size_t index, Error *error) {
    if (reader->tasks[index])
        return reader->tasks[index];
    ParseTask *task = reader->tasks[index] = memory_zeroed(1, sizeof *task, error);
    if (!task)
        return NULL;
    const size_t column_count = reader->format->schema->column_count;
    task->buffer = row_buffer_create(column_count, reader->format->parsed, error);
    task->findings.columns = memory_zeroed(column_count, sizeof(ColumnFindings), error);
    return task->buffer && task->findings.columns ? task : NULL;
}

RowReader *row_reader_open(Lines *lines, const RowFormat *format, ReadOptions context,
                           Error *error) {
    RowReader *reader = memory_zeroed(1, sizeof *reader, error);
    if (!reader)
        return NULL;
    *reader = (RowReader){.lines = lines, .format = format, .context = context};
    reader->table = memory_table_create(format->schema->column_count, format->kept, error);
    if (!reader->table) {
        free(reader);
        return NULL;
    }
    for (const CellRule *rule = format->cells; rule < format->cells + format->cell_count; rule++)
        if (rule->use == CELL_TEXT || rule->use == CELL_DIGITS)
            memory_table_mark_text(reader->table, rule->column);
    return reader;
}

Table *row_reader_finish(RowReader *reader, bool ok) {
    for (size_t i = 0; i < MOST_TASKS && reader->tasks[i]; i++) {
        row_buffer_free(reader->tasks[i]->buffer);
        free(reader->tasks[i]->findings.columns);
        free(reader->tasks[i]);
    }
    Table *table = reader->table;
    free(reader);
    if (!ok)
        table->close(table);
    return ok ? table : NULL;
}

static bool split_batch(RowReader *reader, Bytes batch, bool is_final, size_t *count,
                        Error *error) {
    const char *start = batch.data, *end = bytes_end(batch);
    for (*count = 0; start < end; ++*count) {
        ParseTask *task = task_at(reader, *count, error);
        if (!task)
            return false;
        const size_t left = (size_t)(end - start);
        const bool is_last = left <= TASK_SIZE || *count + 1 == MOST_TASKS;
        const char *feed = is_last ? NULL : memchr(start + TASK_SIZE, '\n', left - TASK_SIZE);
        task->start = start;
        task->limit = start = feed ? feed + 1 : end;
        task->end = end;
        task->is_final = is_final;
    }
    return true;
}

static void run_task(void *context, size_t index, unsigned worker) {
    (void)worker;
    const RowReader *reader = context;
    parse_task_run(reader->tasks[index], reader->format);
}

void note_occurrence(Occurrences *occurrences, uint64_t line, Bytes text) {
    if (occurrences->count++ > 0)
        return;
    occurrences->first_line = line;
    (void)snprintf(occurrences->first_text, sizeof occurrences->first_text, "%.*s", EXCERPT(text));
}

static void add_occurrences(Occurrences *total, const Occurrences *part, uint64_t first_line) {
    if (part->count > 0 && total->count == 0) {
        *total = *part;
        total->first_line += first_line;
    } else {
        total->count += part->count;
    }
}

void findings_clear(Findings *findings, size_t column_count) {
    *findings = (Findings){.columns = findings->columns};
    memset(findings->columns, 0, column_count * sizeof *findings->columns);
}

static void add_findings(const RowReader *reader, const Findings *part, uint64_t first_line) {
    add_occurrences(&reader->findings->short_rows, &part->short_rows, first_line);
    add_occurrences(&reader->findings->repeated_headers, &part->repeated_headers, first_line);
    add_occurrences(&reader->findings->block_starts, &part->block_starts, first_line);
    for (StrayKind kind = 0; kind < STRAY_KIND_COUNT; kind++)
        add_occurrences(&reader->findings->strays[kind], &part->strays[kind], first_line);
    for (size_t i = 0; i < reader->format->schema->column_count; i++) {
        ColumnFindings *total = &reader->findings->columns[i];
        add_occurrences(&total->texts, &part->columns[i].texts, first_line);
        add_occurrences(&total->other_marks, &part->columns[i].other_marks, first_line);
        add_occurrences(&total->lost_digits, &part->columns[i].lost_digits, first_line);
        add_occurrences(&total->groups, &part->columns[i].groups, first_line);
    }
}

// Parses and consumes the whole records of a batch of whole lines.
static bool read_batch(RowReader *reader, Bytes batch, bool is_final, Error *error) {
    size_t count = 0, done = 0;
    if (!split_batch(reader, batch, is_final, &count, error))
        return false;
    pool_run(reader->context.pool, count, run_task, reader);

    RowBuffer *buffers[MOST_TASKS];
    const char *stop = batch.data;
    uint64_t lines = 0;
    while (done < count && (done == 0 || stop >= reader->tasks[done - 1]->limit)) {
        ParseTask *task = reader->tasks[done];
        if (task->start != stop) {
            task->start = stop;
            parse_task_run(task, reader->format);
        }
        const uint64_t first_line = reader->lines->consumed + lines + 1;
        if (task->has_failed) {
            *error = task->error;
            return lines_locate(reader->lines, first_line + task->lines, error);
        }
        if (reader->findings)
            add_findings(reader, &task->findings, first_line);
        task->buffer->line_offset = first_line;
        buffers[done++] = task->buffer;
        lines += task->lines;
        stop = task->stop;
    }
    if (!memory_table_append(reader->table, buffers, done, reader->context.pool, error))
        return error_prefix(error, "%s", source_name(reader->lines->source));
    lines_consume(reader->lines, (size_t)(stop - batch.data), lines);
    return true;
}

static bool read_final_batch(RowReader *reader, Bytes batch, Error *error) {
    const Footer footer = footer_find(batch, reader->format->separator, reader->format->cell_count);
    if (!read_batch(reader, bytes_between(batch.data, footer.start), true, error))
        return false;
    const uint64_t line = reader->lines->consumed + 1;
    reader->findings->totals_line = footer.has_totals ? line : 0;
    reader->findings->notes_line = footer.has_notes ? line + footer.lines_before_notes : 0;
    return true;
}

static bool read_to_end(RowReader *reader, Error *error) {
    Source *source = reader->lines->source;
    for (const size_t size = row_reader_batch_size(reader);;) {
        if (!source_extend(source, size + FOOTER_LIMIT + 1, error))
            return false;
        Bytes batch = source_window(source);
        if (batch.size <= size + FOOTER_LIMIT)
            return read_final_batch(reader, batch, error);
        // A line too long to end near here is left in, for the parser to refuse in its turn.
        const char *feed = memrchr(batch.data + size - (LINE_LIMIT + 2), '\n', LINE_LIMIT + 2);
        batch.size = feed ? (size_t)(feed - batch.data) + 1 : size;
        if (!read_batch(reader, batch, false, error))
            return false;
        source_report_progress(source, reader->context.reporter);
    }
}

Table *rows_read_all(Lines *lines, const RowFormat *format, ReadOptions context, Findings *findings,
                     Error *error) {
    RowReader *reader = row_reader_open(lines, format, context, error);
    if (!reader)
        return NULL;
    reader->findings = findings;
    return row_reader_finish(reader, read_to_end(reader, error));
}

bool row_reader_add(RowReader *reader, size_t size, Error *error) {
    return read_batch(reader, (Bytes){source_window(reader->lines->source).data, size}, true,
                      error);
}
