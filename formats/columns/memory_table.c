#include "formats/columns/memory_table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

// One chunk's share of one column.
typedef struct {
    void *values; // NULL where they are all missing, or not kept
    size_t width; // of a float or of a double
} Strip;

typedef struct {
    uint64_t first;
    size_t rows;
    Strip *strips;
    void *block; // holds the values of all segments that were appended with this one
} Segment;

typedef struct {
    bool is_kept;
    Labels labels;
} KeptColumn;

typedef struct {
    Table table;
    Segment *segments;
    size_t segment_count, segment_capacity;
    LineRun *runs;
    size_t run_count, run_capacity;
    size_t column_count;
    KeptColumn columns[];
} MemoryTable;

// The last of `count` items whose leading uint64_t is at most `row`.
static size_t find_row(const void *items, size_t count, size_t size, uint64_t row) {
    size_t low = 0;
    for (; count > 1; count -= count / 2) {
        const uint64_t *first = (const void *)((const char *)items + (low + count / 2) * size);
        low += *first <= row ? count / 2 : 0;
    }
    return low;
}

static void read_strip(Strip strip, size_t first, size_t count, double *values) {
    if (!strip.values) {
        for (size_t i = 0; i < count; i++)
            values[i] = NAN;
    } else if (strip.width == sizeof(double)) {
        memcpy(values, (const double *)strip.values + first, count * sizeof(double));
    } else {
        const float *narrow = (const float *)strip.values + first;
        for (size_t i = 0; i < count; i++)
            values[i] = narrow[i];
    }
}

static void table_read(const Table *base, uint64_t first, size_t count, const size_t *columns,
                       size_t column_count, double *const *values) {
    const MemoryTable *table = (const MemoryTable *)base;
    size_t at = find_row(table->segments, table->segment_count, sizeof(Segment), first);
    for (size_t done = 0; done < count; at++) {
        const Segment *segment = &table->segments[at];
        const size_t offset = first + done - segment->first;
        const size_t part = MIN_OF(count - done, segment->rows - offset);
        for (size_t i = 0; i < column_count; i++)
            read_strip(segment->strips[columns[i]], offset, part, values[i] + done);
        done += part;
    }
}

static const char *const *table_labels(const Table *base, size_t column, size_t *count) {
    const Labels *labels = &((const MemoryTable *)base)->columns[column].labels;
    *count = labels->count;
    return labels->texts;
}

static uint64_t table_line_of_row(const Table *base, uint64_t row) {
    const MemoryTable *table = (const MemoryTable *)base;
    const LineRun run = table->runs[find_row(table->runs, table->run_count, sizeof run, row)];
    return run.line + (row - run.row);
}

static void table_close(Table *base) {
    MemoryTable *table = (MemoryTable *)base;
    for (size_t i = 0; i < table->segment_count; i++) {
        free(table->segments[i].strips);
        free(table->segments[i].block);
    }
    for (size_t i = 0; i < table->column_count; i++)
        labels_free(&table->columns[i].labels);
    free(table->segments);
    free(table->runs);
    free(table);
}

Table *memory_table_create(size_t column_count, const bool *wanted, Error *error) {
    MemoryTable *table = memory_zeroed(1, sizeof *table + column_count * sizeof(KeptColumn), error);
    if (!table)
        return NULL;
    table->table = (Table){.read = table_read, .labels = table_labels, .close = table_close};
    table->column_count = column_count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i].is_kept = !wanted || wanted[i];
    return &table->table;
}

// Turns a chunk's own label numbers into the table's.
static bool merge_labels(Labels *labels, ChunkColumn *column, size_t rows, Error *error) {
    if (column->labels.count == 0)
        return true;
    uint32_t *merged = memory_zeroed(column->labels.count, sizeof *merged, error);
    bool ok = merged != NULL;
    for (size_t i = 0; ok && i < column->labels.count; i++)
        ok = labels_index(labels, bytes_of(column->labels.texts[i]), &merged[i], error);
    for (size_t row = 0; ok && row < rows; row++)
        if (!isnan(column->values[row]))
            column->values[row] = merged[(uint32_t)column->values[row]];
    free(merged);
    return ok;
}

static bool add_runs(MemoryTable *table, const Chunk *chunk, Error *error) {
    if (!memory_reserve((void *)&table->runs, &table->run_capacity,
                        table->run_count + chunk->run_count, sizeof(LineRun), error))
        return false;
    for (size_t i = 0; i < chunk->run_count; i++)
        table->runs[table->run_count++] = (LineRun){table->table.rows + chunk->runs[i].row,
                                                    chunk->line_offset + chunk->runs[i].line};
    if (table->run_count > 0)
        table->table.line_of_row = table_line_of_row;
    return true;
}

static bool add_segment(MemoryTable *table, Chunk *chunk, Error *error) {
    if (table->table.rows + chunk->rows > FRAME_MAX_CIRCLES)
        return error_set(error, "more than the limit of 4 billion circles in a frame");
    for (size_t i = 0; i < table->column_count; i++)
        if (!merge_labels(&table->columns[i].labels, &chunk->columns[i], chunk->rows, error))
            return false;
    if (!add_runs(table, chunk, error) ||
        !memory_reserve((void *)&table->segments, &table->segment_capacity,
                        table->segment_count + 1, sizeof(Segment), error))
        return false;
    Strip *strips = memory_zeroed(table->column_count, sizeof *strips, error);
    if (!strips)
        return false;
    table->segments[table->segment_count++] = (Segment){table->table.rows, chunk->rows, strips, 0};
    table->table.rows += chunk->rows;
    return true;
}

typedef struct {
    const MemoryTable *table;
    Segment *segments;
    Chunk *const *chunks;
} Append;

static bool fits_floats(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]) && (fabs(values[i]) > FLT_MAX || (float)values[i] != values[i]))
            return false;
    return true;
}

static void choose_widths(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Append *append = context;
    const Chunk *chunk = append->chunks[task];
    for (size_t i = 0; i < chunk->column_count; i++)
        if (append->table->columns[i].is_kept && chunk->columns[i].values)
            append->segments[task].strips[i].width =
                fits_floats(chunk->columns[i].values, chunk->rows) ? sizeof(float) : sizeof(double);
}

// Returns the bytes that the strips take, and gives each its place if there is a block.
static size_t place_strips(const Append *append, size_t count, char *block) {
    size_t size = 0;
    for (const Segment *segment = append->segments; segment < append->segments + count; segment++) {
        for (size_t i = 0; i < append->table->column_count; i++) {
            Strip *strip = &segment->strips[i];
            strip->values = block && strip->width > 0 ? block + size : NULL;
            size += ROUND_UP(segment->rows * strip->width, sizeof(double));
        }
    }
    return size;
}

static void fill_strips(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Append *append = context;
    Chunk *chunk = append->chunks[task];
    for (size_t i = 0; i < chunk->column_count; i++) {
        const Strip strip = append->segments[task].strips[i];
        const double *values = chunk->columns[i].values;
        if (strip.width == sizeof(double))
            memcpy(strip.values, values, chunk->rows * sizeof(double));
        else if (strip.width == sizeof(float))
            for (size_t row = 0; row < chunk->rows; row++)
                ((float *)strip.values)[row] = (float)values[row];
    }
    chunk_clear(chunk);
}

bool memory_table_append(Table *table, Chunk *const *chunks, size_t count, Pool *pool,
                         Error *error) {
    MemoryTable *self = (MemoryTable *)table;
    if (count == 0)
        return true;
    for (size_t i = 0; i < count; i++)
        if (!add_segment(self, chunks[i], error))
            return false;
    Append append = {self, self->segments + self->segment_count - count, chunks};
    pool_run(pool, count, choose_widths, &append);
    append.segments->block = memory_bulk(place_strips(&append, count, NULL), 1, error);
    if (!append.segments->block)
        return false;
    place_strips(&append, count, append.segments->block);
    pool_run(pool, count, fill_strips, &append);
    return true;
}
