// The input is taken a batch at a time, so that its pages can be let go. A batch is cut into
// pieces at line ends, on the guess that none of those lies inside quotes. A piece that turns out
// not to start where the one before it stopped is parsed again, from there.
#include "formats/read/text/rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/columns/memory_table.h"
#include "formats/read/text/footer.h"
#include "formats/read/text/piece.h"
#include "kernels/core/memory.h"

enum {
    PIECE_SIZE = 128 << 10, // its text and its values stay in one core's cache
    PIECES_PER_THREAD = 16,
    FEWEST_PIECES = 4 * LINE_LIMIT / PIECE_SIZE, // so that a batch holds the longest record
    MOST_PIECES = 256,
};

typedef struct {
    Lines *lines;
    const RowPlan *plan;
    ReadOptions context;
    Findings *findings; // NULL for a strict format
    Table *table;
    Piece *pieces[MOST_PIECES];
} Job;

static size_t batch_size(const Job *job) {
    const size_t pieces = (size_t)pool_size(job->context.pool) * PIECES_PER_THREAD;
    return MIN_OF(MAX_OF(pieces, FEWEST_PIECES), MOST_PIECES) * PIECE_SIZE;
}

static Piece *job_piece(Job *job, size_t index, Error *error) {
    if (job->pieces[index])
        return job->pieces[index];
    Piece *piece = job->pieces[index] = memory_zeroed(1, sizeof *piece, error);
    if (!piece)
        return NULL;
    const size_t column_count = job->plan->schema->column_count;
    piece->chunk = chunk_create(column_count, job->plan->parsed, error);
    piece->findings.columns = memory_zeroed(column_count, sizeof(ColumnFindings), error);
    return piece->chunk && piece->findings.columns ? piece : NULL;
}

// Returns the table, unless the job has failed.
static Table *job_finish(Job *job, bool ok) {
    for (size_t i = 0; i < MOST_PIECES && job->pieces[i]; i++) {
        chunk_free(job->pieces[i]->chunk);
        free(job->pieces[i]->findings.columns);
        free(job->pieces[i]);
    }
    if (!ok && job->table)
        job->table->close(job->table);
    return ok ? job->table : NULL;
}

static bool cut_pieces(Job *job, Bytes batch, bool is_final, size_t *count, Error *error) {
    const char *start = batch.data, *end = bytes_end(batch);
    for (*count = 0; start < end; ++*count) {
        Piece *piece = job_piece(job, *count, error);
        if (!piece)
            return false;
        const size_t left = (size_t)(end - start);
        const bool is_last = left <= PIECE_SIZE || *count + 1 == MOST_PIECES;
        const char *feed = is_last ? NULL : memchr(start + PIECE_SIZE, '\n', left - PIECE_SIZE);
        piece->start = start;
        piece->limit = start = feed ? feed + 1 : end;
        piece->end = end;
        piece->is_final = is_final;
    }
    return true;
}

static void parse_task(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Job *job = context;
    piece_parse(job->pieces[task], job->plan);
}

static void add_oddity(Oddity *total, const Oddity *part, uint64_t first_line) {
    if (part->count > 0 && total->count == 0) {
        *total = *part;
        total->first_line += first_line;
    } else {
        total->count += part->count;
    }
}

static void add_findings(const Job *job, const Findings *part, uint64_t first_line) {
    add_oddity(&job->findings->short_rows, &part->short_rows, first_line);
    for (size_t i = 0; i < job->plan->schema->column_count; i++) {
        ColumnFindings *total = &job->findings->columns[i];
        add_oddity(&total->texts, &part->columns[i].texts, first_line);
        add_oddity(&total->other_marks, &part->columns[i].other_marks, first_line);
        add_oddity(&total->groups, &part->columns[i].groups, first_line);
    }
}

// Parses and consumes the whole records of a batch of whole lines.
static bool read_batch(Job *job, Bytes batch, bool is_final, Error *error) {
    size_t count = 0, done = 0;
    if (!cut_pieces(job, batch, is_final, &count, error))
        return false;
    pool_run(job->context.pool, count, parse_task, job);

    Chunk *chunks[MOST_PIECES];
    const char *stop = batch.data;
    uint64_t lines = 0;
    while (done < count && (done == 0 || stop >= job->pieces[done - 1]->limit)) {
        Piece *piece = job->pieces[done];
        if (piece->start != stop) {
            piece->start = stop;
            piece_parse(piece, job->plan);
        }
        const uint64_t first_line = job->lines->consumed + lines + 1;
        if (piece->has_failed) {
            *error = piece->error;
            return lines_locate(job->lines, first_line + piece->lines, error);
        }
        if (job->findings)
            add_findings(job, &piece->findings, first_line);
        piece->chunk->line_offset = first_line;
        chunks[done++] = piece->chunk;
        lines += piece->lines;
        stop = piece->stop;
    }
    if (!memory_table_append(job->table, chunks, done, job->context.pool, error))
        return error_prefix(error, "%s", source_name(job->lines->source));
    lines_consume(job->lines, (size_t)(stop - batch.data), lines);
    return true;
}

static bool read_final_batch(Job *job, Bytes batch, Error *error) {
    const Footer footer = footer_find(batch, job->plan->separator, job->plan->field_count);
    if (!read_batch(job, bytes_between(batch.data, footer.start), true, error))
        return false;
    const uint64_t line = job->lines->consumed + 1;
    job->findings->totals_line = footer.has_totals ? line : 0;
    job->findings->notes_line = footer.has_notes ? line + footer.lines_before_notes : 0;
    return true;
}

static bool read_to_end(Job *job, Error *error) {
    Source *source = job->lines->source;
    for (const size_t size = batch_size(job);;) {
        if (!source_extend(source, size + FOOTER_LIMIT + 1, error))
            return false;
        Bytes batch = source_window(source);
        if (batch.size <= size + FOOTER_LIMIT)
            return read_final_batch(job, batch, error);
        // A line too long to end near here is left in, for the parser to refuse in its turn.
        const char *feed = memrchr(batch.data + size - (LINE_LIMIT + 2), '\n', LINE_LIMIT + 2);
        batch.size = feed ? (size_t)(feed - batch.data) + 1 : size;
        if (!read_batch(job, batch, false, error))
            return false;
        source_report_progress(source, job->context.reporter);
    }
}

Table *rows_read_all(Lines *lines, const RowPlan *plan, ReadOptions context, Findings *findings,
                     Error *error) {
    Job job = {.lines = lines, .plan = plan, .context = context, .findings = findings};
    job.table = memory_table_create(plan->schema->column_count, plan->kept, error);
    return job_finish(&job, job.table && read_to_end(&job, error));
}

// The next lines of a frame that has `count` rows, of which `done` are behind.
static bool measure_rows(Lines *lines, uint64_t done, uint64_t count, size_t size, Span *span,
                         Error *error) {
    if (!lines_measure(lines, count - done, size, span, error))
        return false;
    return span->size > 0 || error_set(error,
                                       "%s is cut short: it ends after %" PRIu64 " of the %" PRIu64
                                       " rows that its last frame declares",
                                       source_name(lines->source), done, count);
}

static bool read_counted(Job *job, uint64_t count, Error *error) {
    Source *source = job->lines->source;
    while (job->table->rows < count) {
        Span span;
        if (!measure_rows(job->lines, job->table->rows, count, batch_size(job), &span, error) ||
            !read_batch(job, (Bytes){source_window(source).data, span.size}, true, error))
            return false;
        source_report_progress(source, job->context.reporter);
    }
    return true;
}

Table *rows_read(Lines *lines, const RowPlan *plan, uint64_t count, ReadOptions context,
                 Error *error) {
    Job job = {.lines = lines, .plan = plan, .context = context};
    job.table = memory_table_create(plan->schema->column_count, plan->kept, error);
    return job_finish(&job, job.table && read_counted(&job, count, error));
}

bool rows_skip(Lines *lines, uint64_t count, const Reporter *reporter, Error *error) {
    Span span;
    for (uint64_t done = 0; done < count; done += span.filled_lines) {
        if (!measure_rows(lines, done, count, PIECE_SIZE, &span, error))
            return false;
        lines_consume(lines, span.size, span.lines);
        source_report_progress(lines->source, reporter);
    }
    return true;
}
