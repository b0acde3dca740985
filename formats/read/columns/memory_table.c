#include "formats/read/columns/memory_table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/core/frame.h"
#include "kernels/core/memory.h"

enum { PAGE_ROWS = 1024, GATHER_BATCH = 256 };

// One column of one segment.
typedef struct {
    void *values; // NULL where they are all missing, or not kept
    size_t width; // of a float or of a double
} StoredValues;

// The rows of one appended buffer.
typedef struct {
    uint64_t first;
    size_t rows;
    StoredValues *stored;
} Segment;

typedef struct {
    bool is_kept, is_text;
    Labels labels;
} KeptColumn;

typedef struct {
    Table table;
    Segment *segments;
    size_t segment_count, segment_capacity;
    uint32_t *page_segments; // the segment that holds the first row of each PAGE_ROWS
    size_t page_count, page_capacity;
    LineRun *runs;
    size_t run_count, run_capacity;
    void **blocks; // the memory that holds the values
    size_t block_count, block_capacity;
    char *spare; // what is left of the last
    size_t spare_size;
    size_t column_count;
    KeptColumn columns[];
} MemoryTable;

static const Segment *segment_of_row(const MemoryTable *table, uint64_t row) {
    const Segment *segment = &table->segments[table->page_segments[row / PAGE_ROWS]];
    while (row >= segment->first + segment->rows)
        segment++;
    return segment;
}

static void read_stored(StoredValues stored, size_t first, size_t count, double *values) {
    if (!stored.values) {
        for (size_t i = 0; i < count; i++)
            values[i] = NAN;
    } else if (stored.width == sizeof(double)) {
        memcpy(values, (const double *)stored.values + first, count * sizeof(double));
    } else {
        const float *narrow = (const float *)stored.values + first;
        for (size_t i = 0; i < count; i++)
            values[i] = narrow[i];
    }
}

static void table_read(const Table *base, uint64_t first, size_t count, const size_t *columns,
                       size_t column_count, double *const *values) {
    const MemoryTable *table = (const MemoryTable *)base;
    for (size_t done = 0; done < count;) {
        const Segment *segment = segment_of_row(table, first + done);
        const size_t offset = first + done - segment->first;
        const size_t part = MIN_OF(count - done, segment->rows - offset);
        for (size_t i = 0; i < column_count; i++)
            read_stored(segment->stored[columns[i]], offset, part, values[i] + done);
        done += part;
    }
}

// Every cell is prefetched before any is used, so that their cache misses overlap.
static void gather_column(const Segment *const *segments, const uint32_t *rows, size_t count,
                          size_t column, double *values) {
    static const double MISSING = NAN;
    StoredValues cells[GATHER_BATCH];
    for (size_t i = 0; i < count; i++) {
        const StoredValues stored = segments[i]->stored[column];
        const size_t offset = (rows[i] - segments[i]->first) * stored.width;
        cells[i] = stored.values ? (StoredValues){(char *)stored.values + offset, stored.width}
                                 : (StoredValues){(void *)&MISSING, sizeof MISSING};
        __builtin_prefetch(cells[i].values, 0, 2);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = cells[i].width == sizeof(double) ? *(const double *)cells[i].values
                                                     : *(const float *)cells[i].values;
}

static void table_gather(const Table *base, const uint32_t *rows, size_t count,
                         const size_t *columns, size_t column_count, double *const *values) {
    const Segment *segments[GATHER_BATCH];
    for (size_t done = 0; done < count; done += GATHER_BATCH) {
        const size_t part = MIN_OF(count - done, GATHER_BATCH);
        for (size_t i = 0; i < part; i++)
            segments[i] = segment_of_row((const MemoryTable *)base, rows[done + i]);
        for (size_t i = 0; i < column_count; i++)
            gather_column(segments, rows + done, part, columns[i], values[i] + done);
    }
}

static const char *const *table_labels(const Table *base, size_t column, size_t *count) {
    const KeptColumn *kept = &((const MemoryTable *)base)->columns[column];
    *count = 0;
    return kept->is_text || kept->labels.count > 0 ? labels_list(&kept->labels, count) : NULL;
}

static uint64_t table_line_of_row(const Table *base, uint64_t row) {
    const MemoryTable *table = (const MemoryTable *)base;
    const LineRun *run = table->runs;
    for (size_t left = table->run_count; left > 1; left -= left / 2)
        run += run[left / 2].row <= row ? left / 2 : 0;
    return run->line + (row - run->row);
}

static void table_close(Table *base) {
    MemoryTable *table = (MemoryTable *)base;
    for (size_t i = 0; i < table->segment_count; i++)
        free(table->segments[i].stored);
    for (size_t i = 0; i < table->block_count; i++)
        free(table->blocks[i]);
    for (size_t i = 0; i < table->column_count; i++)
        labels_free(&table->columns[i].labels);
    free(table->segments);
    free(table->page_segments);
    free(table->runs);
    free((void *)table->blocks);
    free(table);
}

Table *memory_table_create(size_t column_count, const bool *wanted, Error *error) {
    MemoryTable *table = memory_zeroed(1, sizeof *table + column_count * sizeof(KeptColumn), error);
    if (!table)
        return NULL;
    table->table = (Table){
        .read = table_read, .gather = table_gather, .labels = table_labels, .close = table_close};
    table->column_count = column_count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i].is_kept = !wanted || wanted[i];
    return &table->table;
}

void memory_table_mark_text(Table *table, size_t column) {
    ((MemoryTable *)table)->columns[column].is_text = true;
}

// Turns a buffer's own label numbers into the table's.
static bool merge_labels(Labels *labels, BufferedColumn *column, size_t rows, Error *error) {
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

static bool add_runs(MemoryTable *table, const RowBuffer *buffer, Error *error) {
    if (!memory_reserve((void *)&table->runs, &table->run_capacity,
                        table->run_count + buffer->run_count, sizeof(LineRun), error))
        return false;
    for (size_t i = 0; i < buffer->run_count; i++)
        table->runs[table->run_count++] = (LineRun){table->table.rows + buffer->runs[i].row,
                                                    buffer->line_offset + buffer->runs[i].line};
    if (table->run_count > 0)
        table->table.line_of_row = table_line_of_row;
    return true;
}

static bool add_pages(MemoryTable *table, const RowBuffer *buffer, Error *error) {
    const size_t pages = DIVIDE_UP(table->table.rows + buffer->rows, PAGE_ROWS);
    if (!memory_reserve((void *)&table->page_segments, &table->page_capacity, pages,
                        sizeof *table->page_segments, error))
        return false;
    while (table->page_count < pages)
        table->page_segments[table->page_count++] = (uint32_t)table->segment_count;
    return true;
}

static bool add_segment(MemoryTable *table, RowBuffer *buffer, Error *error) {
    if (table->table.rows + buffer->rows > FRAME_MAX_CIRCLES)
        return error_set(error, "more than the limit of 4 billion circles in a frame");
    for (size_t i = 0; i < table->column_count; i++)
        if (!merge_labels(&table->columns[i].labels, &buffer->columns[i], buffer->rows, error))
            return false;
    if (!add_runs(table, buffer, error) || !add_pages(table, buffer, error) ||
        !memory_reserve((void *)&table->segments, &table->segment_capacity,
                        table->segment_count + 1, sizeof(Segment), error))
        return false;
    StoredValues *stored = memory_zeroed(table->column_count, sizeof *stored, error);
    if (!stored)
        return false;
    table->segments[table->segment_count++] = (Segment){table->table.rows, buffer->rows, stored};
    table->table.rows += buffer->rows;
    return true;
}

typedef struct {
    const MemoryTable *table;
    Segment *segments;
    RowBuffer *const *buffers;
} AppendJob;

static bool fits_floats(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]) && (fabs(values[i]) > FLT_MAX || (float)values[i] != values[i]))
            return false;
    return true;
}

static void choose_widths(void *context, size_t task, unsigned worker) {
    (void)worker;
    const AppendJob *job = context;
    const RowBuffer *buffer = job->buffers[task];
    for (size_t i = 0; i < buffer->column_count; i++)
        if (job->table->columns[i].is_kept && buffer->columns[i].values)
            job->segments[task].stored[i].width =
                fits_floats(buffer->columns[i].values, buffer->rows) ? sizeof(float)
                                                                     : sizeof(double);
}

static size_t stored_size(const Segment *segment, size_t column) {
    return ROUND_UP(segment->rows * segment->stored[column].width, sizeof(double));
}

// A large block is whole huge pages, and the next append uses what is left of them.
static bool add_block(MemoryTable *table, size_t size, Error *error) {
    enum { HUGE_PAGE = 2 << 20 };
    if (size >= HUGE_PAGE / 2)
        size = ROUND_UP(size, HUGE_PAGE);
    if (!memory_reserve((void *)&table->blocks, &table->block_capacity, table->block_count + 1,
                        sizeof *table->blocks, error))
        return false;
    table->spare = table->blocks[table->block_count] = memory_bulk(size, 1, error);
    table->spare_size = size;
    table->block_count++;
    return table->spare != NULL;
}

static bool allocate_values(MemoryTable *table, Segment *segments, size_t count, Error *error) {
    size_t unplaced = 0;
    for (const Segment *segment = segments; segment < segments + count; segment++)
        for (size_t i = 0; i < table->column_count; i++)
            unplaced += stored_size(segment, i);
    for (Segment *segment = segments; segment < segments + count; segment++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const size_t size = stored_size(segment, i);
            if (size == 0)
                continue;
            if (size > table->spare_size && !add_block(table, unplaced, error))
                return false;
            segment->stored[i].values = table->spare;
            table->spare += size;
            table->spare_size -= size;
            unplaced -= size;
        }
    }
    return true;
}

static void store_values(void *context, size_t task, unsigned worker) {
    (void)worker;
    const AppendJob *job = context;
    RowBuffer *buffer = job->buffers[task];
    for (size_t i = 0; i < buffer->column_count; i++) {
        const StoredValues stored = job->segments[task].stored[i];
        const double *values = buffer->columns[i].values;
        if (!stored.values)
            continue;
        if (stored.width == sizeof(double))
            memcpy(stored.values, values, buffer->rows * sizeof(double));
        else
            for (size_t row = 0; row < buffer->rows; row++)
                ((float *)stored.values)[row] = (float)values[row];
    }
    row_buffer_clear(buffer);
}

bool memory_table_append(Table *table, RowBuffer *const *buffers, size_t count, Pool *pool,
                         Error *error) {
    MemoryTable *self = (MemoryTable *)table;
    if (count == 0)
        return true;
    for (size_t i = 0; i < count; i++)
        if (!add_segment(self, buffers[i], error))
            return false;
    AppendJob job = {self, self->segments + self->segment_count - count, buffers};
    pool_run(pool, count, choose_widths, &job);
    if (!allocate_values(self, job.segments, count, error))
        return false;
    pool_run(pool, count, store_values, &job);
    return true;
}
